//! Prefetches the segments of one pass over a tile, during the pass before it.
//!
//! A large model keeps the CPU waiting for memory. So each pass fetches at an even rate, all through
//! its arithmetic, and the pass after it finds its segments in the L2 cache:
//!
//! ```text
//! pass         | gradients of a tile | its steps           | its shares of the next batch |
//! prefetches   | its sums of squares | the shares' weights | the next tile's weights      |
//! ```

use std::mem;

use super::batch::BatchView;
use super::side::Side;
use super::slots::Slot;
use crate::view::Span;

/// A model of fewer floats stays in the cache, and prefetching it would only take time.
pub const CACHED_FLOATS: usize = 1 << 18;

/// The segments that have yet to be prefetched.
#[derive(Clone, Copy)]
pub struct PrefetchQueue<'a> {
    store: Span<'a>,
    /// The slots of one side, and then those of the other.
    first: (Side, &'a [Slot]),
    second: (Side, &'a [Slot]),
}

impl<'a> PrefetchQueue<'a> {
    /// The segments in `store` that a tile has for the examples that are learnt.
    pub fn new(batch: BatchView<'a>, [a, b]: [usize; 2], store: Span<'a>) -> Self {
        let slots = |group| if store.len() > CACHED_FLOATS { batch.slots(group) } else { &[] };
        Self {
            store,
            first: (Side::new(batch.tiling(), a, b), slots(a)),
            second: (Side::new(batch.tiling(), b, a), if a == b { &[] } else { slots(b) }),
        }
    }

    pub fn empty() -> Self {
        let side = (Side::default(), &[][..]);
        Self { store: Span::from(&[][..]), first: side, second: side }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.first.1.len() + self.second.1.len()
    }

    /// Prefetches the next `count` segments, or as many as are left.
    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize) {
        for _ in 0..count {
            if self.first.1.is_empty() {
                self.first = (self.second.0, mem::take(&mut self.second.1));
            }
            let Some(slot) = self.first.1.split_off_first() else { return };
            self.first.0.prefetch(self.store, slot.row);
        }
    }

    /// Prefetches all that are left.
    pub fn finish(mut self) {
        self.advance(self.len());
    }
}
