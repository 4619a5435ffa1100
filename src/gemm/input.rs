//! A factor of the product. Types other than `f32` are converted one block at a time.

use std::ops::Range;

use super::panels::{self, Panels};
use super::prefetch::NextBlock;
use crate::view::{self, Bf16, Matrix, Read, RoundedToBf16};

/// A matrix that is only read.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    F32(Matrix<'a>),
    Bf16(Matrix<'a, Read, Bf16>),
    /// `f32` in memory, of which each element is rounded to bf16 as it is read.
    Rounded(Matrix<'a, Read, RoundedToBf16>),
}

/// Evaluates the body with the matrix, whatever its type. With `same` before the body, the result
/// is a matrix of that type and becomes an `Input` again.
macro_rules! with_matrix {
    ($input:expr, |$matrix:ident| same $body:expr) => {
        match $input {
            Input::F32($matrix) => Input::F32($body),
            Input::Bf16($matrix) => Input::Bf16($body),
            Input::Rounded($matrix) => Input::Rounded($body),
        }
    };
    ($input:expr, |$matrix:ident| $body:expr) => {
        match $input {
            Input::F32($matrix) => $body,
            Input::Bf16($matrix) => $body,
            Input::Rounded($matrix) => $body,
        }
    };
}

impl<'a> Input<'a> {
    #[inline(always)]
    pub fn rows(self) -> usize {
        with_matrix!(self, |matrix| matrix.rows())
    }

    #[inline(always)]
    pub fn cols(self) -> usize {
        with_matrix!(self, |matrix| matrix.cols())
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        with_matrix!(self, |matrix| same matrix.transposed())
    }

    #[inline(always)]
    pub(super) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        with_matrix!(self, |matrix| same matrix.block(rows, cols))
    }

    /// The matrix, if the kernels can read its rows where they are.
    #[inline(always)]
    pub(super) fn in_place(self) -> Option<Matrix<'a>> {
        match self {
            Self::F32(matrix) if matrix.has_contiguous_rows() => Some(matrix),
            _ => None,
        }
    }

    /// The matrix as contiguous rows of `f32`: in place if possible, and else in `buffer`.
    #[inline(always)]
    pub(super) fn staged(self, buffer: &'a mut [f32]) -> Matrix<'a> {
        self.in_place().unwrap_or_else(|| {
            let copy = Matrix::dense(buffer, self.rows(), self.cols());
            with_matrix!(self, |matrix| view::copy(matrix, copy));
            copy.read_only()
        })
    }

    /// Where this block of B lies, so that the tiles can prefetch it.
    #[inline(always)]
    pub(super) fn as_next_block(self) -> NextBlock {
        with_matrix!(self, |matrix| NextBlock::of(matrix))
    }

    /// Packs the matrix as `f32` panels into `buffer`, with `stride` rows from one to the next.
    pub(super) fn pack(self, buffer: &mut [f32], stride: usize) -> Panels<'_, f32> {
        let rows = buffer.as_chunks_mut().0;
        with_matrix!(self, |matrix| panels::pack_floats(matrix, rows, stride));
        Panels::over(rows, [self.rows(), self.cols()], stride)
    }
}
