//! A copy of B for repeated use.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::panels::Panels;
use super::{PANEL, dots};
use crate::runtime::{AlignedBuffer, Error, Result};
use crate::view::{self, Bf16, Element, Matrix};

/// The type that B is rounded to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    F32,
    Bf16,
}

/// Panels, and then a row of `f32` for each column that is summed as dots. The layout follows from
/// K and N alone, so a row of C has the same bits whatever other rows are computed with it.
pub struct Packed {
    buffer: AlignedBuffer,
    storage: Storage,
    k: usize,
    n: usize,
    /// The columns in panels.
    chained: usize,
    /// The floats of the buffer that the panels take.
    panels_len: usize,
}

impl Packed {
    /// A `k` by `n` matrix of zeros.
    pub fn zeroed(k: usize, n: usize, storage: Storage) -> Result<Self> {
        let chained = dots::chained_columns(k, n);
        let row_len = if storage == Storage::F32 { PANEL } else { PANEL / 2 };
        let panels_width = chained.div_ceil(PANEL).saturating_mul(row_len);
        let len = panels_width.saturating_add(n - chained).checked_mul(k);
        let buffer = AlignedBuffer::zeroed(len.ok_or(Error::out_of_memory::<f32>(usize::MAX))?)?;
        buffer.prefer_huge_pages();
        Ok(Self { buffer, storage, k, n, chained, panels_len: panels_width * k })
    }

    /// Replaces the contents by `b`, which has the same shape.
    pub fn assign(&mut self, b: Matrix) {
        assert_eq!([b.rows(), b.cols()], self.shape());
        let (wide, thin) = (b.col_block(0..self.chained), b.col_block(self.chained..self.n));
        let (panels, rows) = self.buffer.split_at_mut(self.panels_len);
        let rows = Matrix::dense(rows, thin.cols(), self.k);
        match self.storage {
            Storage::F32 => {
                Panels::pack(wide, panels, self.k);
                view::copy(thin.transposed(), rows);
            }
            Storage::Bf16 => {
                Panels::<Bf16>::pack(wide, cast_slice_mut(panels), self.k);
                view::copy(thin.transposed().rounded_to_bf16(), rows);
            }
        }
    }

    /// K and N.
    pub fn shape(&self) -> [usize; 2] {
        [self.k, self.n]
    }

    /// The bytes that the copy takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buffer)
    }

    #[inline(always)]
    pub(super) fn storage(&self) -> Storage {
        self.storage
    }

    /// The number of columns that are summed as chains, which come first.
    #[inline(always)]
    pub(super) fn chained(&self) -> usize {
        self.chained
    }

    /// The panels, given the type of the storage.
    #[inline(always)]
    pub(super) fn panels<T: Element>(&self) -> Panels<'_, T> {
        Panels::over(cast_slice(&self.buffer[..self.panels_len]), [self.k, self.chained], self.k)
    }

    /// A row for each of `cols`, which lie after the chained ones.
    #[inline(always)]
    pub(super) fn columns(&self, depth: Range<usize>, cols: Range<usize>) -> Matrix<'_> {
        let rows = Matrix::dense(&self.buffer[self.panels_len..], self.n - self.chained, self.k);
        rows.block(cols.start - self.chained..cols.end - self.chained, depth)
    }
}
