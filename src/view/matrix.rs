//! Elements in rows and columns, with any strides.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::bounds::assert_bounds;
use super::{Axis, Chunk, Element, Read, RoundedToBf16, Span, SpanMut, Write};
use crate::isa::{self, Register, Vector};

/// Rows and columns of elements that other views may alias. The gaps are never touched.
///
/// Every element within the extents is valid as for [`Span::from_raw`]. Unsafe code relies on that,
/// so the fields are private to this file.
#[derive(Clone, Copy)]
pub struct Matrix<'a, Access = Read, T = f32> {
    origin: *mut T,
    rows: Axis,
    cols: Axis,
    access: PhantomData<Span<'a, Access, T>>,
}

/// A [`Matrix`] that can be written.
pub type MatrixMut<'a, T = f32> = Matrix<'a, Write, T>;

impl<'a, Access: Copy, T: Pod> Matrix<'a, Access, T> {
    /// The matrix whose element (0, 0) is `span[origin]`.
    #[inline(always)]
    pub fn within(span: Span<'a, Access, T>, origin: usize, rows: Axis, cols: Axis) -> Self {
        let inside = || {
            let ((up, down), (left, right)) = (rows.reach()?, cols.reach()?);
            origin.checked_add_signed(up.checked_add(left)?)?;
            Some(origin.checked_add_signed(down.checked_add(right)?)? < span.len())
        };
        assert_bounds!(rows.extent == 0 || cols.extent == 0 || inside() == Some(true));
        let origin = span.address().cast_mut().wrapping_add(origin);
        Self { origin, rows, cols, access: PhantomData }
    }

    /// A matrix of the same extents and strides at another address, with elements of any type.
    ///
    /// # Safety
    /// Every element of the new matrix is valid as for [`Span::from_raw`].
    #[inline(always)]
    pub(super) unsafe fn with_origin<U>(self, origin: *mut U) -> Matrix<'a, Access, U> {
        Matrix { origin, rows: self.rows, cols: self.cols, access: PhantomData }
    }

    /// Contiguous rows that start `stride` elements apart.
    #[inline(always)]
    pub fn with_stride(span: Span<'a, Access, T>, rows: usize, cols: usize, stride: usize) -> Self {
        let end = || (rows - 1).checked_mul(stride)?.checked_add(cols);
        assert_bounds!(rows == 0 || cols == 0 || end().is_some_and(|end| end <= span.len()));
        // SAFETY: every element lies in the span.
        unsafe { Self::from_parts(span.address().cast_mut(), rows, cols, stride) }
    }

    /// [`Self::with_stride`] without any check.
    ///
    /// # Safety
    /// Every element is valid as for [`Span::from_raw`].
    #[inline(always)]
    pub unsafe fn from_parts(origin: *mut T, rows: usize, cols: usize, stride: usize) -> Self {
        Self {
            origin,
            rows: Axis { extent: rows, stride: stride as isize },
            cols: Axis { extent: cols, stride: 1 },
            access: PhantomData,
        }
    }

    /// Rows without gaps.
    #[inline(always)]
    pub fn dense(span: impl Into<Span<'a, Access, T>>, rows: usize, cols: usize) -> Self {
        let span = span.into();
        assert_bounds!(rows.checked_mul(cols).is_some_and(|len| len <= span.len()));
        let rows = Axis { extent: rows, stride: cols as isize };
        Self {
            origin: span.address().cast_mut(),
            rows,
            cols: Axis { extent: cols, stride: 1 },
            access: PhantomData,
        }
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        self.rows.extent
    }

    #[inline(always)]
    pub fn cols(self) -> usize {
        self.cols.extent
    }

    #[inline(always)]
    pub fn row_stride(self) -> isize {
        self.rows.stride
    }

    #[inline(always)]
    pub fn col_stride(self) -> isize {
        self.cols.stride
    }

    /// Whether [`Self::row`] can be used.
    #[inline(always)]
    pub fn has_contiguous_rows(self) -> bool {
        self.cols.is_contiguous()
    }

    #[inline(always)]
    pub fn read_only(self) -> Matrix<'a, Read, T> {
        Matrix { origin: self.origin, rows: self.rows, cols: self.cols, access: PhantomData }
    }

    /// The same matrix, with its address hidden from the compiler by [`isa::opaque`].
    #[inline(always)]
    pub fn opaque(self) -> Self {
        Self { origin: isa::opaque(self.origin), ..self }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, ..self }
    }

    /// The same memory as another type of the same size and alignment.
    #[inline(always)]
    pub(super) fn bits<U: Pod>(self) -> Matrix<'a, Access, U> {
        assert!(size_of::<U>() == size_of::<T>() && align_of::<U>() == align_of::<T>());
        // SAFETY: the elements are the same, and any bits are a valid `U`.
        unsafe { self.with_origin(self.origin.cast()) }
    }

    /// The columns in reverse order.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        let cols = Axis { stride: self.cols.stride.wrapping_neg(), ..self.cols };
        Self { origin: self.address(0, self.cols().saturating_sub(1)), cols, ..self }
    }

    /// All elements as one row in row-major order, if one stride steps through them.
    #[inline(always)]
    pub fn joined(self) -> Option<Self> {
        let cols = Axis { extent: self.rows() * self.cols(), ..self.cols };
        self.cols.continues_as(self.rows).then_some(Self { rows: Axis::UNIT, cols, ..self })
    }

    #[inline(always)]
    pub fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert_bounds!(rows.start <= rows.end && rows.end <= self.rows());
        assert_bounds!(cols.start <= cols.end && cols.end <= self.cols());
        Self {
            origin: self.address(rows.start, cols.start),
            rows: Axis { extent: rows.end - rows.start, ..self.rows },
            cols: Axis { extent: cols.end - cols.start, ..self.cols },
            ..self
        }
    }

    #[inline(always)]
    pub fn row_block(self, rows: Range<usize>) -> Self {
        self.block(rows, 0..self.cols())
    }

    #[inline(always)]
    pub fn col_block(self, cols: Range<usize>) -> Self {
        self.block(0..self.rows(), cols)
    }

    /// The chunk's rows.
    #[inline(always)]
    pub fn rows_at(self, chunk: Chunk) -> Self {
        assert_bounds!(chunk.bound() <= self.rows());
        let rows = Axis { extent: chunk.len(), ..self.rows };
        Self { origin: self.address(chunk.start(), 0), rows, ..self }
    }

    /// The chunk's columns.
    #[inline(always)]
    pub fn cols_at(self, chunk: Chunk) -> Self {
        self.transposed().rows_at(chunk).transposed()
    }

    /// `count` rows, at least one, from `first` on and `step` apart.
    #[inline(always)]
    pub fn spaced_rows(self, first: usize, step: usize, count: usize) -> Self {
        assert_bounds!(
            first < self.rows().saturating_sub(step.saturating_mul(count - 1)) && count > 0
        );
        let rows = Axis { extent: count, stride: self.rows.stride.wrapping_mul(step as isize) };
        Self { origin: self.address(first, 0), rows, ..self }
    }

    /// One row of a matrix with contiguous rows.
    #[inline(always)]
    pub fn row(self, row: usize) -> Span<'a, Access, T> {
        assert_bounds!(row < self.rows() && self.has_contiguous_rows());
        // SAFETY: the span holds exactly the elements of the row.
        unsafe { Span::from_parts(self.address(row, 0), self.cols()) }
    }

    /// All elements in row-major order, if that is how they lie in memory.
    #[inline(always)]
    pub fn flatten(self) -> Option<Span<'a, Access, T>> {
        let gapless = self.rows() <= 1 || self.rows.stride == self.cols() as isize;
        // SAFETY: without gaps, the span holds exactly the elements of the matrix.
        let all = || unsafe { Span::from_parts(self.origin, self.rows() * self.cols()) };
        (gapless && self.has_contiguous_rows()).then(all)
    }

    #[inline(always)]
    pub fn get(self, row: usize, col: usize) -> T {
        assert_bounds!(row < self.rows() && col < self.cols());
        // SAFETY: the element is in bounds.
        unsafe { self.address(row, col).read() }
    }

    /// Whether each element is at the same address in both matrices, which have the same shape and
    /// contiguous rows.
    #[inline(always)]
    pub fn coincides<Other>(self, other: Matrix<Other, T>) -> bool {
        self.origin == other.origin && (self.rows() <= 1 || self.rows == other.rows)
    }

    /// Whether two matrices may share an element. Both have contiguous rows at rising addresses.
    /// Different columns of one array are recognised as not overlapping.
    #[inline(always)]
    pub fn may_overlap<Other: Copy>(self, other: Matrix<Other, T>) -> bool {
        let end = self.address(self.rows().saturating_sub(1), self.cols());
        let other_end = other.address(other.rows().saturating_sub(1), other.cols());
        if end <= other.origin || other_end <= self.origin {
            return false;
        }
        let distance = other.origin.addr().wrapping_sub(self.origin.addr()) as isize;
        let stride = self.rows.stride;
        let interleaved = || {
            let col = (distance / size_of::<T>() as isize).rem_euclid(stride) as usize;
            self.cols() <= col && col + other.cols() <= stride as usize
        };
        !(stride > 0 && stride == other.rows.stride && interleaved())
    }

    /// [`Self::address`] of one column in each row from `row` down, without end.
    #[inline(always)]
    pub fn row_starts(self, row: usize, col: usize) -> impl Iterator<Item = *mut T> {
        let (mut next, stride) = (self.address(row, col), self.rows.stride);
        std::iter::repeat_with(move || {
            let start = isa::opaque(next);
            next = start.wrapping_offset(stride);
            start
        })
    }

    /// Where an element is, or would be if the matrix reached that far.
    #[inline(always)]
    pub fn address(self, row: usize, col: usize) -> *mut T {
        let row_start = self.origin.wrapping_offset(self.rows.stride.wrapping_mul(row as isize));
        row_start.wrapping_offset(self.cols.stride.wrapping_mul(col as isize))
    }
}

impl<Access: Copy, T: Element> Matrix<'_, Access, T> {
    /// The chunk's columns of one row in the first lanes, at any stride, and zeros in the rest.
    #[inline(always)]
    pub fn gather<V: Register>(self, isa: V::Isa, row: usize, cols: Chunk) -> V {
        let mut lanes = [T::zeroed(); 16];
        assert_bounds!(row < self.rows() && cols.bound() <= self.cols() && V::LANES <= lanes.len());
        if T::IS_F32 && V::LANES > 4 && cols.len() == V::LANES {
            let first = self.address(row, cols.start()).cast();
            // SAFETY: the chunk ends within its bound.
            unsafe {
                match self.col_stride() {
                    2 => return V::load_spaced::<f32, 2>(isa, first),
                    3 => return V::load_spaced::<f32, 3>(isa, first),
                    _ => {}
                }
            }
        }
        for (lane, col) in lanes.iter_mut().zip(cols.elements()) {
            // SAFETY: the chunk ends within its bound.
            *lane = unsafe {
                let address = self.address(row, col.start());
                // The volatile read forces a load of its own. The compiler would otherwise insert
                // the 16 bits straight into a vector register, which waits for that register's old
                // value.
                if size_of::<T>() == 2 { address.read_volatile() } else { address.read() }
            };
        }
        Span::from(&lanes[..]).load(isa, Chunk::at(0, V::LANES))
    }

    /// [`Self::gather`], but by one load if the row is contiguous.
    #[inline(always)]
    pub fn read<V: Register>(self, isa: V::Isa, row: usize, cols: Chunk) -> V {
        match self.has_contiguous_rows() {
            true => self.row(row).load(isa, cols),
            false => self.gather(isa, row, cols),
        }
    }

    /// Columns `col..col + 4` of the rows `row`, `row + step` and so on, one row per quad.
    #[inline(always)]
    pub fn load_quads<V: Register>(self, isa: V::Isa, row: usize, step: u8, col: usize) -> V {
        self.quads_from(isa, [row, col], step, false)
    }

    /// A vector of the elements from (`row`, `col`) on. If the row ends first, the vector continues
    /// at the start of the next row; each row must then supply exactly one quad.
    #[inline(always)]
    pub fn load_wrapped<V: Register>(self, isa: V::Isa, row: usize, col: usize) -> V {
        if V::LANES <= self.cols().saturating_sub(col) {
            return self.row(row).load(isa, Chunk::at(col, V::LANES));
        }
        self.quads_from(isa, [row, col], 1, true)
    }

    /// One quad from every `step`-th row, starting `at` a row and column. With `wraps`, all quads
    /// but the first come from the start of their rows.
    #[inline(always)]
    fn quads_from<V: Register>(self, isa: V::Isa, at: [usize; 2], step: u8, wraps: bool) -> V {
        let ([row, col], mut quads) = (at, [[T::zeroed(); 4]; 4]);
        assert_bounds!(!wraps || (col + 4 == self.cols() && (col == 0 || V::LANES == 8)));
        let back = if wraps { col } else { 0 };
        let stride = self.quad_stride::<V>(row, step, col).wrapping_sub_unsigned(back);
        // SAFETY: `quad_stride` has checked the rows, and each quad lies within its own.
        unsafe {
            let source = self.address(row, col);
            if T::IS_F32 {
                return V::load_quads(isa, source.cast(), stride);
            }
            for (index, quad) in (0..).zip(&mut quads[..V::LANES / 4]) {
                *quad = source.offset(index * stride).cast::<[T; 4]>().read();
            }
        }
        Span::from(quads.as_flattened()).load(isa, Chunk::at(0, V::LANES))
    }

    /// Checks that a register's quads lie within the matrix, and returns the distance between them.
    #[inline(always)]
    fn quad_stride<V: Register>(self, row: usize, step: u8, col: usize) -> isize {
        assert_bounds!(row < self.rows().saturating_sub((V::LANES / 4 - 1) * usize::from(step)));
        assert_bounds!(col < self.cols().saturating_sub(3) && self.cols.stride == 1);
        self.rows.stride.wrapping_mul(step.into())
    }
}

impl<'a> Matrix<'a> {
    /// A matrix without rows or columns.
    #[inline(always)]
    pub fn empty() -> Self {
        Self::dense(&[][..], 0, 0)
    }

    /// The columns of one register's worth of `rows`. The matrix has `WIDTH` columns, from 2 to 8,
    /// and no gaps.
    #[inline(always)]
    pub fn load_columns<V: Register, const WIDTH: usize>(
        self,
        isa: V::Isa,
        rows: Chunk,
    ) -> [V; WIDTH] {
        assert_bounds!(self.cols() == WIDTH && self.cols.stride == 1);
        assert_bounds!(self.rows.stride == WIDTH as isize);
        assert_bounds!(rows.bound() <= self.rows() && rows.len() == V::LANES);
        // SAFETY: those rows lie in the matrix, one after another.
        unsafe { V::load_columns(isa, self.origin.add(rows.start() * WIDTH)) }
    }

    /// The same memory, rounded as it is read.
    #[inline(always)]
    pub fn rounded_to_bf16(self) -> Matrix<'a, Read, RoundedToBf16> {
        // SAFETY: the new type is a transparent wrapper of `f32`.
        unsafe { self.with_origin(self.origin.cast()) }
    }
}

impl<'a, Access: Copy> Matrix<'a, Access, u64> {
    /// The same memory as twice as many columns of floats. The rows are contiguous.
    #[inline(always)]
    pub fn halves(self) -> Matrix<'a, Access> {
        assert_bounds!(self.has_contiguous_rows());
        let rows = Axis { stride: self.rows.stride.wrapping_mul(2), ..self.rows };
        let cols = Axis { extent: 2 * self.cols(), stride: 1 };
        Matrix { origin: self.origin.cast(), rows, cols, access: PhantomData }
    }
}

impl<T: Pod> MatrixMut<'_, T> {
    #[inline(always)]
    pub fn set(self, row: usize, col: usize, value: T) {
        assert_bounds!(row < self.rows() && col < self.cols());
        // SAFETY: the element is in bounds.
        unsafe { self.address(row, col).write(value) }
    }
}

impl<T: Element> MatrixMut<'_, T> {
    /// The reverse of [`Self::gather`]. It writes the lanes in order.
    #[inline(always)]
    pub fn scatter<V: Vector>(self, row: usize, cols: Chunk, value: V) {
        let mut lanes = [T::zeroed(); 16];
        assert_bounds!(row < self.rows() && cols.bound() <= self.cols());
        SpanMut::from(&mut lanes[..]).store(Chunk::at(0, V::LANES), value);
        for (lane, col) in lanes.into_iter().zip(cols.elements()) {
            // SAFETY: the chunk ends within its bound.
            unsafe { self.address(row, col.start()).write(lane) };
        }
    }

    /// The reverse of [`Self::read`].
    #[inline(always)]
    pub fn write<V: Vector>(self, row: usize, cols: Chunk, value: V) {
        match self.has_contiguous_rows() {
            true => self.row(row).store(cols, value),
            false => self.scatter(row, cols, value),
        }
    }

    /// The reverse of [`Self::load_quads`].
    #[inline(always)]
    pub fn store_quads<V: Register>(self, row: usize, step: u8, col: usize, value: V) {
        let stride = self.quad_stride::<V>(row, step, col);
        let (target, mut quads) = (self.address(row, col), [[T::zeroed(); 4]; 4]);
        // SAFETY: `quad_stride` has checked every quad.
        unsafe {
            if T::IS_F32 {
                return value.store_quads(target.cast(), stride);
            }
            SpanMut::from(quads.as_flattened_mut()).store(Chunk::at(0, V::LANES), value);
            for (index, &quad) in (0..).zip(&quads[..V::LANES / 4]) {
                target.offset(index * stride).cast::<[T; 4]>().write(quad);
            }
        }
    }
}
