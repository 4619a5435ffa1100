//! Consecutive elements.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::bounds::assert_bounds;
use super::{Chunk, Read, Write};
use crate::isa::{self, Isa, LINE, Real, Vector};

/// Consecutive elements that other views may alias.
#[derive(Clone, Copy)]
pub struct Span<'a, Access = Read, T = f32> {
    start: *mut T,
    len: usize,
    access: PhantomData<(&'a [T], Access)>,
}

/// A [`Span`] that can be written.
pub type SpanMut<'a, T = f32> = Span<'a, Write, T>;

impl<T: Pod> Span<'_, Read, T> {
    /// # Safety
    /// As for [`Self::from_parts`].
    #[inline(always)]
    pub unsafe fn from_raw(start: *const T, len: usize) -> Self {
        Self { start: start.cast_mut(), len, access: PhantomData }
    }
}

impl<T: Pod> SpanMut<'_, T> {
    /// # Safety
    /// As for [`Self::from_parts`].
    #[inline(always)]
    pub unsafe fn from_raw_mut(start: *mut T, len: usize) -> Self {
        Self { start, len, access: PhantomData }
    }
}

impl<'a, Access: Copy, T: Pod> Span<'a, Access, T> {
    /// For code that is generic over `Access`, and has it from another view or a pointer's type.
    ///
    /// # Safety
    /// Throughout `'a`, each of the `len` elements at `start` that is used through this span is
    /// aligned and readable, and writable if `Access` is [`Write`]. No `&mut` reference to it is in
    /// use, nor, if the span writes it, any `&` reference.
    #[inline(always)]
    pub unsafe fn from_parts(start: *mut T, len: usize) -> Self {
        Self { start, len, access: PhantomData }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Where the first element is.
    #[inline(always)]
    pub fn address(self) -> *const T {
        self.start
    }

    /// Whether the addresses of the two spans intersect.
    #[inline(always)]
    pub fn overlaps<Other>(self, other: Span<Other, T>) -> bool {
        self.start < other.start.wrapping_add(other.len)
            && other.start < self.start.wrapping_add(self.len)
    }

    /// Whether the two spans cover the same addresses.
    #[inline(always)]
    pub fn coincides<Other>(self, other: Span<Other, T>) -> bool {
        self.start == other.start && self.len == other.len
    }

    /// Whether this span is the same as `output` or does not overlap it. Either way, writing an
    /// element of `output` changes no element of this span at another index.
    #[inline(always)]
    pub fn is_same_or_apart(self, output: SpanMut<T>) -> bool {
        !self.overlaps(output) || self.coincides(output)
    }

    #[inline(always)]
    pub fn read_only(self) -> Span<'a, Read, T> {
        Span { start: self.start, len: self.len, access: PhantomData }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert_bounds!(range.start <= range.end && range.end <= self.len);
        Self { start: self.start.wrapping_add(range.start), len: range.end - range.start, ..self }
    }

    /// The chunk's elements.
    #[inline(always)]
    pub(super) fn part(self, chunk: Chunk) -> Self {
        assert_bounds!(chunk.bound() <= self.len);
        Self { start: self.start.wrapping_add(chunk.start()), len: chunk.len(), ..self }
    }

    /// All elements as one chunk. There must be some.
    #[inline(always)]
    pub(super) fn all(self) -> Chunk {
        Chunk::at(0, self.len)
    }

    /// The same memory as bytes.
    #[inline(always)]
    pub fn bytes(self) -> Span<'a, Access, u8> {
        Span { start: self.start.cast(), len: self.len * size_of::<T>(), access: PhantomData }
    }

    /// The same memory as another type of the same layout.
    #[inline(always)]
    pub(super) fn cast<U: Pod>(self) -> Span<'a, Access, U> {
        const { assert!(size_of::<U>() == size_of::<T>() && align_of::<U>() == align_of::<T>()) };
        Span { start: self.start.cast(), len: self.len, access: PhantomData }
    }

    /// The same span, with its address hidden from the compiler by [`isa::opaque`].
    #[inline(always)]
    pub fn opaque(self) -> Self {
        Self { start: isa::opaque(self.start), ..self }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> T {
        assert_bounds!(index < self.len);
        // SAFETY: the index is in bounds.
        unsafe { self.start.add(index).read() }
    }

    /// How many elements come before the first one whose address is aligned to `lanes` elements.
    #[inline(always)]
    pub fn before_aligned(self, lanes: usize) -> usize {
        (self.start.addr() / size_of::<T>()).wrapping_neg() % lanes
    }

    /// Prefetches the element at `index`, which may lie outside the span.
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        isa::prefetch::<1>(self.start.wrapping_add(index));
    }

    /// Prefetches the first and the last element, which covers all of a short span.
    #[inline(always)]
    pub fn prefetch_ends(self) {
        self.prefetch(0);
        self.prefetch(self.len.wrapping_sub(1));
    }
}

/// The loads from which each [`Stored`](super::Stored) type builds its own: of floats as they are,
/// and of bytes that are still to be converted.
impl<T: Pod> Span<'_, Read, T> {
    #[inline(always)]
    pub(super) fn load_lanes<V: Vector<T>>(self, isa: V::Isa, chunk: Chunk) -> V
    where
        T: Real,
    {
        assert_bounds!(chunk.bound() <= self.len && chunk.len() <= V::LANES);
        // SAFETY: a chunk is not empty and ends within its bound.
        unsafe { V::load(isa, self.start.add(chunk.start()), chunk.len()) }
    }

    #[inline(always)]
    pub(super) fn load_bytes(self, isa: impl Isa, chunk: Chunk, lanes: &mut [u8]) {
        assert_bounds!(chunk.bound() <= self.len && chunk.len() <= lanes.len() / size_of::<T>());
        let bytes = chunk.len() * size_of::<T>();
        // SAFETY: a chunk ends within its bound, and `lanes` has room for it.
        unsafe { isa.load_bytes(self.start.add(chunk.start()).cast(), bytes, lanes) }
    }
}

/// The matching stores.
impl<T: Pod> SpanMut<'_, T> {
    /// Prefetches every element, and takes its cache line from any other core that holds it.
    #[inline(always)]
    pub fn prefetch_for_writing(self) {
        for index in (0..self.len).step_by(LINE).chain([self.len.wrapping_sub(1)]) {
            isa::prefetch_for_writing(self.start.wrapping_add(index));
        }
    }

    #[inline(always)]
    pub(super) fn store_lanes<V: Vector<T>>(self, chunk: Chunk, value: V)
    where
        T: Real,
    {
        assert_bounds!(chunk.bound() <= self.len && chunk.len() <= V::LANES);
        // SAFETY: a chunk is not empty and ends within its bound.
        unsafe { value.store(self.start.add(chunk.start()), chunk.len()) }
    }

    #[inline(always)]
    pub(super) fn store_bytes(self, isa: impl Isa, chunk: Chunk, lanes: &[u8]) {
        assert_bounds!(chunk.bound() <= self.len && chunk.len() <= lanes.len() / size_of::<T>());
        let bytes = chunk.len() * size_of::<T>();
        // SAFETY: a chunk ends within its bound, and `lanes` fills it.
        unsafe { isa.store_bytes(lanes, self.start.add(chunk.start()).cast(), bytes) }
    }
}

impl<Access: Copy> Span<'_, Access> {
    /// The chunk's first element in every lane.
    #[inline(always)]
    pub fn broadcast<V: Vector>(self, isa: V::Isa, chunk: Chunk) -> V {
        assert_bounds!(chunk.bound() <= self.len);
        // SAFETY: a chunk starts below its bound.
        V::splat(isa, unsafe { self.start.add(chunk.start()).read() })
    }

    /// Prefetches every element.
    #[inline(always)]
    pub fn prefetch_all(self) {
        for line in 0..self.len.div_ceil(LINE) {
            self.prefetch(line * LINE);
        }
        // A span that starts within a cache line may reach into one more.
        self.prefetch(self.len.wrapping_sub(1));
    }
}

impl<T: Pod> SpanMut<'_, T> {
    #[inline(always)]
    pub fn set(self, index: usize, value: T) {
        assert_bounds!(index < self.len);
        // SAFETY: the index is in bounds.
        unsafe { self.start.add(index).write(value) }
    }

    /// Copies the elements of an equally long span.
    #[inline(always)]
    pub fn copy_from(self, source: Span<Read, T>) {
        assert_bounds!(source.len == self.len);
        // SAFETY: both have that many elements, and this copy allows them to overlap.
        unsafe { self.start.copy_from(source.start, self.len) }
    }

    /// Writes `values` from `index` on.
    #[inline(always)]
    pub fn set_all(self, index: usize, values: &[T]) {
        assert_bounds!(index <= self.len && values.len() <= self.len - index);
        // SAFETY: the range is in bounds, and a span that writes aliases no reference.
        unsafe { self.start.add(index).copy_from_nonoverlapping(values.as_ptr(), values.len()) }
    }
}

impl<'a, T: Pod> From<&'a [T]> for Span<'a, Read, T> {
    #[inline(always)]
    fn from(elements: &'a [T]) -> Self {
        // SAFETY: the span only reads, and keeps the slice borrowed.
        unsafe { Self::from_raw(elements.as_ptr(), elements.len()) }
    }
}

impl<'a, T: Pod> From<&'a mut [T]> for SpanMut<'a, T> {
    #[inline(always)]
    fn from(elements: &'a mut [T]) -> Self {
        // SAFETY: the span takes over the exclusive borrow.
        unsafe { Self::from_raw_mut(elements.as_mut_ptr(), elements.len()) }
    }
}
