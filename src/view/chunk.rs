//! Ways to cut a length into pieces.

use std::ops::Range;

use super::bounds::assert_bounds;
use crate::isa::out_of_line;

/// The elements of a span that one vector holds. It is never empty.
///
/// Unsafe code relies on these fields, so only this file makes chunks.
#[derive(Clone, Copy)]
pub struct Chunk {
    start: usize,
    len: usize,
    bound: usize,
}

impl Chunk {
    /// Elements `start..start + len`.
    #[inline(always)]
    pub fn at(start: usize, len: usize) -> Self {
        let bound = start.wrapping_add(len);
        assert_bounds!(bound > start);
        Self { start, len, bound }
    }

    /// Element `index` of `0..len`. The index is checked here, so that views of that length need
    /// not check it again.
    #[inline(always)]
    pub fn one_of(index: usize, len: usize) -> Self {
        assert_bounds!(index < len);
        Self { start: index, len: 1, bound: len }
    }

    /// Cuts `0..len` into chunks of `lanes` elements and perhaps a shorter one.
    #[inline(always)]
    pub fn split(lanes: usize, len: usize) -> (impl Iterator<Item = Self>, Option<Self>) {
        let (whole, rest) = (len / lanes, len % lanes);
        let body =
            (0..whole).map(move |index| Self { start: index * lanes, len: lanes, bound: len });
        (body, (rest > 0).then_some(Self { start: len - rest, len: rest, bound: len }))
    }

    /// The whole chunks of `lanes` elements in `range`.
    #[inline(always)]
    pub fn split_range(lanes: usize, range: Range<usize>) -> impl Iterator<Item = Self> {
        let Range { start, end: bound } = range;
        (0..range.len() / lanes).map(move |index| Self {
            start: start + index * lanes,
            len: lanes,
            bound,
        })
    }

    /// Windows of `size` elements that start `step` apart, and the elements from where the next
    /// window would start. `size` is at least `step`.
    #[inline(always)]
    pub fn windows(self, size: usize, step: usize) -> (impl Iterator<Item = Self>, Option<Self>) {
        assert_bounds!(size >= step);
        let count = self.len.saturating_sub(size - step) / step;
        let from = move |offset, len| Self { start: self.start + offset, len, ..self };
        let (whole, done) = ((0..count).map(move |index| from(index * step, size)), count * step);
        (whole, (done < self.len).then(|| from(done, self.len - done)))
    }

    /// The same memory, counted in elements that are `factor` times smaller. `factor` is at least
    /// 1.
    #[inline(always)]
    pub fn scaled(self, factor: usize) -> Self {
        let bound = self.bound.checked_mul(factor).filter(|_| factor > 0).unwrap();
        Self { start: self.start * factor, len: self.len * factor, bound }
    }

    /// `len` elements from `offset` within the chunk.
    #[inline(always)]
    pub fn part(self, offset: usize, len: usize) -> Self {
        assert_bounds!(0 < len && len <= self.len && offset <= self.len - len);
        Self { start: self.start + offset, len, ..self }
    }

    /// Cuts the chunk into falling powers of two, and returns the part of `size` elements if there
    /// is one. A chunk of 7 has parts of 4, 2 and 1; one of 5 has no part of 2.
    #[inline(always)]
    pub fn binary_part(self, size: usize) -> Option<Self> {
        assert_bounds!(size.is_power_of_two());
        let start = self.start + (self.len & !(2 * size - 1));
        (self.len & size != 0).then_some(Self { start, len: size, ..self })
    }

    /// The same elements, as a chunk of a span that starts `offset` elements earlier.
    #[inline(always)]
    pub fn moved_by(self, offset: usize) -> Self {
        let bound = self.bound.wrapping_add(offset);
        assert_bounds!(bound >= offset);
        Self { start: self.start + offset, bound, ..self }
    }

    /// Cuts the chunk into chunks of `lanes` elements and perhaps a shorter one.
    #[inline(always)]
    pub fn pieces(self, lanes: usize) -> impl Iterator<Item = Self> {
        (0..self.len.div_ceil(lanes)).map(move |index| Self {
            start: self.start + index * lanes,
            len: lanes.min(self.len - index * lanes),
            ..self
        })
    }

    /// A chunk for each element.
    #[inline(always)]
    pub fn elements(self) -> impl Iterator<Item = Self> {
        (0..self.len).map(move |index| Self { start: self.start + index, len: 1, ..self })
    }

    /// The item of `items` at the chunk's start.
    #[inline(always)]
    pub fn of<T>(self, items: &[T]) -> &T {
        assert_bounds!(self.bound <= items.len());
        // SAFETY: a chunk starts below its bound.
        unsafe { items.get_unchecked(self.start) }
    }

    /// The chunk's items of `items`.
    #[inline(always)]
    pub fn all_of<T>(self, items: &[T]) -> &[T] {
        assert_bounds!(self.bound <= items.len());
        // SAFETY: a chunk ends within its bound.
        unsafe { items.get_unchecked(self.start..self.start + self.len) }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// The index of the first element.
    #[inline(always)]
    pub fn start(self) -> usize {
        self.start
    }

    /// An index that is at least `start + len`. Views check their length against this and not
    /// against the chunk's end. It is the same for every chunk of a loop, so the compiler moves the
    /// check out of the loop.
    #[inline(always)]
    pub(super) fn bound(self) -> usize {
        self.bound
    }
}

/// `for_each_chunk!(lanes, len, |chunk| body)` runs the body on each chunk of `0..len`.
///
/// The body is compiled twice: for whole vectors, where the chunk's length is a constant, and for
/// the tail. Both share their arithmetic, so an element's position never changes its result.
macro_rules! for_each_chunk {
    ($lanes:expr, $len:expr, |$chunk:ident| $body:expr) => {{
        let (whole, tail) = $crate::view::Chunk::split($lanes, $len);
        for $chunk in whole {
            $body
        }
        if let Some($chunk) = tail {
            $body
        }
    }};
}

pub(crate) use for_each_chunk;

/// Visits the chunks of a range that is shorter than `N` whole chunks, in unrolled code. That takes
/// one jump in all, where a loop would take one for each chunk.
#[inline(always)]
pub fn for_few_chunks<const N: usize>(
    lanes: usize,
    range: Range<usize>,
    mut visit: impl FnMut(Chunk),
) {
    let (len, bound) = (range.len(), range.end);
    debug_assert!(len < N * lanes);
    assert_bounds!(lanes > 0);
    for index in 0..N - 1 {
        if len < (index + 1) * lanes {
            break;
        }
        visit(Chunk { start: range.start + index * lanes, len: lanes, bound });
    }
    if len % lanes > 0 {
        out_of_line();
        visit(Chunk { start: bound - len % lanes, len: len % lanes, bound });
    }
}

/// Cuts `range` into blocks of `size`; the last may be shorter.
#[inline(always)]
pub fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let block = start..start + size.min(range.end - start);
        start = block.end;
        (!block.is_empty()).then_some(block)
    })
}

/// Cuts `range` into the fewest blocks of at most `size`, whose lengths differ by at most 1.
/// An empty range is one empty block.
#[inline(always)]
pub fn even_blocks(
    range: Range<usize>,
    size: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    // One block needs no division, which a small product would notice.
    let (mut count, mut len, mut longer) = (1, range.len(), 0);
    if len > size {
        count = len.div_ceil(size);
        (len, longer) = (len / count, len % count);
    }
    let start = move |index: usize| range.start + index * len + index.min(longer);
    (0..count).map(move |index| start(index)..start(index + 1))
}
