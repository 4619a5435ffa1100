//! The layouts of B that the kernels read.

use std::ops::Range;

use super::{Operand, PANEL, PanelRow};
use crate::isa::dispatch;
use crate::runtime::{AlignedBuffer, Error, Result};
use crate::view::{self, Matrix, SpanMut, blocks};

/// Whether a B of `k` by `n` is better served by dot products than by one part-filled panel.
pub fn is_narrow(k: usize, n: usize) -> bool {
    n <= 12 && k >= 32 * n
}

/// Part of B as panels, each a run of [`PanelRow`]s. The last panel is padded with zeros.
#[derive(Clone, Copy)]
pub struct Panels<'a> {
    rows: &'a [PanelRow],
    /// The distance from one panel to the next, in rows.
    stride: usize,
    depth: usize,
}

impl<'a> Panels<'a> {
    /// Packs `b` into the start of `buffer`.
    pub fn pack(b: Matrix, buffer: &'a mut [f32]) -> Self {
        /// Rows of B that are copied across all panels before the next, so that B is read in order.
        const ROWS: usize = 16;
        let (depth, width) = (b.rows(), b.cols());
        buffer[width / PANEL * PANEL * depth..width.next_multiple_of(PANEL) * depth].fill(0.0);
        let memory = SpanMut::from(&mut *buffer);
        for rows in blocks(0..depth, if b.has_contiguous_rows() { ROWS } else { depth }) {
            for cols in blocks(0..width, PANEL) {
                let panel = memory.slice(cols.start * depth..(cols.start + PANEL) * depth);
                let target =
                    Matrix::with_stride(panel, depth, cols.len(), PANEL).row_block(rows.clone());
                let source = b.block(rows.clone(), cols);
                dispatch!(|isa| view::copy(isa, source, target));
            }
        }
        Self::over(buffer, depth)
    }

    fn over(buffer: &'a [f32], depth: usize) -> Self {
        Self { rows: buffer.as_chunks().0, stride: depth, depth }
    }

    /// The rows `depth` of the panels from `first` on.
    #[inline(always)]
    pub fn block(self, depth: Range<usize>, first: usize) -> Self {
        Self { rows: &self.rows[first * self.stride + depth.start..], depth: depth.len(), ..self }
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        self.depth
    }

    #[inline(always)]
    pub fn panel(self, index: usize) -> &'a [PanelRow] {
        &self.rows[index * self.stride..][..self.depth]
    }

    /// Where panel `index` starts, or would if there were one.
    #[inline(always)]
    pub fn address(self, index: usize) -> *const f32 {
        self.rows.as_ptr().wrapping_add(index * self.stride).cast()
    }
}

/// A copy of B for repeated use. Its layout follows from K and N alone, so a row of C has the same
/// bits whatever other rows are computed with it.
pub struct Packed {
    buffer: AlignedBuffer,
    k: usize,
    n: usize,
}

impl Packed {
    /// A `k` by `n` matrix of zeros.
    pub fn zeroed(k: usize, n: usize) -> Result<Self> {
        let width = if is_narrow(k, n) { Some(n) } else { n.checked_next_multiple_of(PANEL) };
        let len = width.and_then(|width| width.checked_mul(k));
        let buffer = AlignedBuffer::zeroed(len.ok_or(Error::out_of_memory::<f32>(usize::MAX))?)?;
        Ok(Self { buffer, k, n })
    }

    /// Replaces the contents by `b`, which has the same shape.
    pub fn assign(&mut self, b: Matrix) {
        assert_eq!((b.rows(), b.cols()), (self.k, self.n));
        if is_narrow(self.k, self.n) {
            let target = Matrix::dense(&mut self.buffer[..], self.n, self.k);
            dispatch!(|isa| view::copy(isa, b.transposed(), target));
        } else {
            Panels::pack(b, &mut self.buffer);
        }
    }

    pub fn operand(&self) -> Operand<'_> {
        if is_narrow(self.k, self.n) {
            Operand::Dots(Matrix::dense(&self.buffer[..], self.n, self.k))
        } else {
            Operand::Panels(Panels::over(&self.buffer, self.k))
        }
    }

    /// The floats that the copy takes.
    pub fn floats(&self) -> usize {
        self.buffer.len()
    }
}
