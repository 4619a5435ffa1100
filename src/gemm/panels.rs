//! The layout of B that the tiles read: panels of sixteen columns, one after another.
//!
//! A panel holds its rows without gaps, so a tile reads it straight through. The last panel is
//! padded with zeros.
//!
//! ```text
//!        B, K by 40                     in memory
//!      0       16      32  40
//!      +-------+-------+---+            panel 0:  k=0: B[0][0..16]   k=1: B[1][0..16]   ...
//!      |       |       |   :
//!    K |   0   |   1   | 2 : zeros      panel 1:  k=0: B[0][16..32]  k=1: B[1][16..32]  ...
//!      |       |       |   :
//!      +-------+-------+---+            panel 2:  k=0: B[0][32..40] and 8 zeros         ...
//! ```

use std::array::from_fn;
use std::ops::Range;

use super::format::WeightFormat;
use super::{PANEL, PanelRow};
use crate::isa::{Isa, dispatch};
use crate::view::{self, Chunk, Element, Matrix, MatrixMut, Read, SpanMut};

/// Part of B as panels in the format `F`.
#[derive(Clone, Copy)]
pub struct Panels<'a, F: WeightFormat> {
    blocks: &'a [F::Block],
    /// The distance from one panel to the next, in the format's blocks.
    stride: usize,
    /// The number of B's rows.
    depth: usize,
    count: usize,
}

impl<'a, F: WeightFormat> Panels<'a, F> {
    /// The panels of a B of `depth` by `width`, which start `stride` blocks apart.
    #[inline(always)]
    pub fn over(blocks: &'a [F::Block], [depth, width]: [usize; 2], stride: usize) -> Self {
        Self { blocks, stride, depth, count: width.div_ceil(PANEL) }
    }

    /// The rows `depth` of the panels that hold `cols`. The rows start on one of the format's
    /// blocks, and the columns on a panel.
    #[inline(always)]
    pub fn block(self, depth: Range<usize>, cols: Range<usize>) -> Self {
        let start = cols.start / PANEL * self.stride + depth.start / F::BLOCK_DEPTH;
        Self::over(&self.blocks[start..], [depth.len(), cols.len()], self.stride)
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        self.depth
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn panel(self, index: usize) -> &'a [F::Block] {
        &self.blocks[index * self.stride..][..self.depth.div_ceil(F::BLOCK_DEPTH)]
    }

    /// Where panel `index` starts, or would start if there were one.
    #[inline(always)]
    pub fn address(self, index: usize) -> *const u8 {
        self.blocks.as_ptr().wrapping_add(index * self.stride).cast()
    }
}

/// Packs `b` into panels of floats of type `T`, which start `stride` rows apart.
pub fn pack_floats<S: Element, T: Element>(
    b: Matrix<Read, S>,
    panels: &mut [PanelRow<T>],
    stride: usize,
) {
    let mut first = 0;
    while first < b.cols() {
        let (b, rows) = (b.col_block(first..b.cols()), &mut panels[first / PANEL * stride..]);
        let width = b.cols().min(PANEL);
        first += if !b.has_contiguous_rows() {
            let panel = rows[..b.rows()].as_flattened_mut();
            if width < PANEL {
                panel.fill(T::zeroed());
            }
            let target = Matrix::with_stride(panel.into(), b.rows(), width, PANEL);
            view::copy(b.col_block(0..width), target);
            width
        } else if b.cols() >= 2 * PANEL {
            // Two panels at once read longer runs of each row. That is faster, above all when the
            // rows lie a power of two apart.
            dispatch!(|isa| pack_rows::<_, S, T, 2>(isa, b.col_block(0..2 * PANEL), rows, stride));
            2 * PANEL
        } else {
            dispatch!(|isa| pack_rows::<_, S, T, 1>(isa, b.col_block(0..width), rows, stride));
            width
        };
    }
}

/// Copies `b` row by row into `COUNT` panels, the last of which may be part-filled.
#[inline(always)]
fn pack_rows<I: Isa, S: Element, T: Element, const COUNT: usize>(
    isa: I,
    b: Matrix<Read, S>,
    panels: &mut [PanelRow<T>],
    stride: usize,
) {
    let panels = SpanMut::from(panels.as_flattened_mut());
    let targets: [MatrixMut<T>; COUNT] = from_fn(|panel| {
        Matrix::dense(panels.slice(panel * stride * PANEL..panels.len()), b.rows(), PANEL)
    });
    for row in 0..b.rows() {
        for (panel, target) in targets.iter().enumerate() {
            let cols = Chunk::at(panel * PANEL, PANEL.min(b.cols() - panel * PANEL));
            let value: I::F32x16 = b.row(row).load(isa, cols);
            target.row(row).store(Chunk::at(0, PANEL), value);
        }
    }
}
