//! A matrix whose element type is known only at run time, so that one body of code serves all
//! types.

use std::ops::Range;

use bytemuck::Pod;

use super::{Axis, Dtype, Matrix, Read, Span, Typed, Write};

/// A [`Matrix`] of any [`Dtype`].
#[derive(Clone, Copy)]
pub struct AnyMatrix<'a, Access = Read> {
    /// The origin, extents and strides. Its own elements have no size, so it accesses no memory.
    ///
    /// The unsafe code here keeps one invariant: with elements of `dtype`, this is a valid matrix,
    /// and its origin is aligned for them.
    shape: Matrix<'a, Access, ()>,
    dtype: Dtype,
}

/// An [`AnyMatrix`] that can be written.
pub type AnyMatrixMut<'a> = AnyMatrix<'a, Write>;

impl<'a, Access: Copy> AnyMatrix<'a, Access> {
    /// The matrix whose element (0, 0) is element `origin` of the memory.
    #[inline(always)]
    pub fn within(
        memory: Span<'a, Access, u8>,
        dtype: Dtype,
        origin: usize,
        [rows, cols]: [Axis; 2],
    ) -> Self {
        let (start, shift) = (memory.address(), dtype.size().trailing_zeros());
        assert!(start.addr().trailing_zeros() >= shift);
        // SAFETY: elements without a size are valid anywhere. The span has one for each element of
        // `dtype` in the memory, so `Matrix::within` checks the bounds that the invariant needs.
        let shape = unsafe {
            let elements =
                Span::<Access, ()>::from_parts(start.cast_mut().cast(), memory.len() >> shift);
            let address = start.wrapping_add(origin << shift).cast_mut();
            Matrix::within(elements, origin, rows, cols).with_origin(address.cast())
        };
        Self { shape, dtype }
    }

    #[inline(always)]
    pub fn dtype(self) -> Dtype {
        self.dtype
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        self.shape.rows()
    }

    #[inline(always)]
    pub fn cols(self) -> usize {
        self.shape.cols()
    }

    /// Whether the elements of a column lie closer together in memory than those of a row.
    #[inline(always)]
    pub fn is_transposed(self) -> bool {
        let [down, along] =
            [self.shape.row_stride(), self.shape.col_stride()].map(isize::unsigned_abs);
        self.rows() > 1 && 0 < down && down < along
    }

    #[inline(always)]
    pub fn read_only(self) -> AnyMatrix<'a> {
        AnyMatrix { shape: self.shape.read_only(), dtype: self.dtype }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { shape: self.shape.transposed(), ..self }
    }

    #[inline(always)]
    pub fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let origin = self.address(rows.start, cols.start).cast();
        // SAFETY: `block` checks the ranges, and `origin` is where their first element is.
        Self { shape: unsafe { self.shape.block(rows, cols).with_origin(origin) }, ..self }
    }

    #[inline(always)]
    pub fn has_contiguous_rows(self) -> bool {
        self.shape.has_contiguous_rows()
    }

    /// Where an element is, or would be if the matrix reached that far.
    #[inline(always)]
    pub fn address(self, row: usize, col: usize) -> *mut u8 {
        let down = self.shape.row_stride().wrapping_mul(row as isize);
        let elements = down.wrapping_add(self.shape.col_stride().wrapping_mul(col as isize));
        self.origin().wrapping_offset(elements.wrapping_mul(self.dtype.size() as isize))
    }

    #[inline(always)]
    fn origin(self) -> *mut u8 {
        self.shape.address(0, 0).cast()
    }

    /// The bytes from one column to the next.
    #[inline(always)]
    pub fn col_bytes(self) -> isize {
        self.shape.col_stride().wrapping_mul(self.dtype.size() as isize)
    }

    /// All elements as one contiguous row, if that is how they lie in memory.
    #[inline(always)]
    pub fn as_one_row(self) -> Option<Self> {
        let all = self.shape.flatten()?;
        Some(Self { shape: Matrix::dense(all, 1, all.len()), ..self })
    }

    /// The matrix with elements of type `T`, which may be any type of their size.
    #[inline(always)]
    pub fn typed<T: Pod>(self) -> Matrix<'a, Access, T> {
        assert!(size_of::<T>() == self.dtype.size());
        // SAFETY: by the invariant, these are valid elements of that size. They are aligned for any
        // such type, and any bits are a valid `T`.
        unsafe { self.shape.with_origin(self.origin().cast()) }
    }

    /// The matrix, if a kernel can take it as it is: of type `T`, and with contiguous rows.
    #[inline(always)]
    pub fn direct<T: Typed>(self) -> Option<Matrix<'a, Access, T>> {
        (self.dtype == T::DTYPE && self.shape.has_contiguous_rows()).then(|| self.typed())
    }
}

impl<'a, Access: Copy, T: Typed> From<Matrix<'a, Access, T>> for AnyMatrix<'a, Access> {
    #[inline(always)]
    fn from(matrix: Matrix<'a, Access, T>) -> Self {
        // SAFETY: elements without a size are valid anywhere. The invariant holds because
        // `T::DTYPE` has the size and alignment of `T`.
        let shape = unsafe { matrix.with_origin(matrix.address(0, 0).cast()) };
        Self { shape, dtype: T::DTYPE }
    }
}
