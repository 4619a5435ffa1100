//! A short list of spans that all have one length.

use std::marker::PhantomData;

use arrayvec::ArrayVec;

use super::SpanMut;
use super::bounds::assert_bounds;

/// Up to `CAPACITY` entries, each of `K` spans and a value. The length is checked when an entry is
/// pushed and stored only once, so an inner loop over the entries checks no bounds.
pub struct SpanTable<'a, T, const K: usize, const CAPACITY: usize> {
    len: usize,
    entries: ArrayVec<([*mut f32; K], T), CAPACITY>,
    spans: PhantomData<SpanMut<'a>>,
}

impl<'a, T, const K: usize, const CAPACITY: usize> SpanTable<'a, T, K, CAPACITY> {
    /// An empty table for spans of `len` elements.
    #[inline(always)]
    pub fn new(len: usize) -> Self {
        Self { len, entries: ArrayVec::new(), spans: PhantomData }
    }

    #[inline(always)]
    pub fn push(&mut self, spans: [SpanMut<'a>; K], value: T) {
        let mut starts = [std::ptr::null_mut(); K];
        for (start, span) in starts.iter_mut().zip(spans) {
            assert_bounds!(span.len() == self.len);
            *start = span.address().cast_mut();
        }
        self.entries.push((starts, value));
    }

    /// Calls `visit` with each entry. `len` is the spans' length, which a caller's loop then shares
    /// with them.
    #[inline(always)]
    pub fn for_each(&self, len: usize, mut visit: impl FnMut([SpanMut<'a>; K], &T)) {
        assert_bounds!(len == self.len);
        for (starts, value) in &self.entries {
            let mut spans = [SpanMut::from(&mut [][..]); K];
            for (span, &start) in spans.iter_mut().zip(starts) {
                // SAFETY: a span with this start, length and lifetime was pushed.
                *span = unsafe { SpanMut::from_raw_mut(start, len) };
            }
            visit(spans, value);
        }
    }
}
