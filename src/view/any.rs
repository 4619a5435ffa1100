//! A matrix whose element type is known only at run time, so that one body of code serves them all.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::{Axis, Dtype, Matrix, Read, Span, Typed, Write};

/// A [`Matrix`] of any [`Dtype`].
#[derive(Clone, Copy)]
pub struct AnyMatrix<'a, Access = Read> {
    /// Its strides count elements, so it is good for shapes and never for access.
    shape: Matrix<'a, Access, u8>,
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
        let shift = dtype.size().trailing_zeros();
        assert!(memory.address().addr().trailing_zeros() >= shift);
        let shape = Matrix::within(memory.slice(0..memory.len() >> shift), origin, rows, cols);
        Self {
            shape: Matrix { origin: memory.start.wrapping_add(origin << shift), ..shape },
            dtype,
        }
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

    /// Whether neighbours in memory lie in one column, rather than in one row.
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
        let origin = self.address(rows.start, cols.start);
        Self { shape: Matrix { origin, ..self.shape.block(rows, cols) }, ..self }
    }

    #[inline(always)]
    pub fn has_contiguous_rows(self) -> bool {
        self.shape.has_contiguous_rows()
    }

    /// Where an element is, or would be if the matrix reached that far.
    #[inline(always)]
    pub fn address(self, row: usize, col: usize) -> *mut u8 {
        let elements = self.shape.address(row, col).addr().wrapping_sub(self.shape.origin.addr());
        self.shape.origin.wrapping_add(elements.wrapping_mul(self.dtype.size()))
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

    /// The elements as any type of their size.
    #[inline(always)]
    pub fn typed<T: Pod>(self) -> Matrix<'a, Access, T> {
        assert!(size_of::<T>() == self.dtype.size());
        let Matrix { origin, rows, cols, .. } = self.shape;
        Matrix { origin: origin.cast(), rows, cols, access: PhantomData }
    }

    /// The matrix, if a kernel can take it as it is: of type `T`, and with contiguous rows.
    #[inline(always)]
    pub fn direct<T: Typed>(self) -> Option<Matrix<'a, Access, T>> {
        (self.dtype == T::DTYPE && self.shape.has_contiguous_rows()).then(|| self.typed())
    }
}

impl<'a, Access, T: Typed> From<Matrix<'a, Access, T>> for AnyMatrix<'a, Access> {
    #[inline(always)]
    fn from(Matrix { origin, rows, cols, .. }: Matrix<'a, Access, T>) -> Self {
        let shape = Matrix { origin: origin.cast(), rows, cols, access: PhantomData };
        Self { shape, dtype: T::DTYPE }
    }
}
