//! The layout of B that the tiles read: panels of sixteen columns, one after the other.

use std::array::from_fn;
use std::ops::Range;

use super::{PANEL, PanelRow};
use crate::isa::{Isa, dispatch};
use crate::view::{self, Chunk, Element, Matrix, MatrixMut, Read, SpanMut};

/// Part of B as panels, each a run of [`PanelRow`]s. The last panel is padded with zeros.
#[derive(Clone, Copy)]
pub struct Panels<'a, T> {
    rows: &'a [PanelRow<T>],
    /// The distance from one panel to the next, in rows.
    stride: usize,
    depth: usize,
    count: usize,
}

impl<'a, T: Element> Panels<'a, T> {
    /// The panels at the start of `buffer` for a B of `depth` by `width`, with `stride` rows from
    /// one to the next.
    #[inline(always)]
    pub fn over(buffer: &'a [T], [depth, width]: [usize; 2], stride: usize) -> Self {
        Self { rows: buffer.as_chunks().0, stride, depth, count: width.div_ceil(PANEL) }
    }

    /// Packs `b` into the start of `buffer`, as [`Self::over`] expects it.
    pub fn pack<S: Element>(b: Matrix<Read, S>, buffer: &'a mut [T], stride: usize) -> Self {
        let (rows, mut first) = (buffer.as_chunks_mut().0, 0);
        while first < b.cols() {
            let (b, rows) = (b.col_block(first..b.cols()), &mut rows[first / PANEL * stride..]);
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
                // Longer runs of each row are read faster, above all at a stride of a power of two.
                dispatch!(|isa| pack_rows::<_, S, T, 2>(
                    isa,
                    b.col_block(0..2 * PANEL),
                    rows,
                    stride
                ));
                2 * PANEL
            } else {
                dispatch!(|isa| pack_rows::<_, S, T, 1>(isa, b.col_block(0..width), rows, stride));
                width
            };
        }
        Self::over(buffer, [b.rows(), b.cols()], stride)
    }

    /// The rows `depth` of the panels that hold `cols`, which start on a panel.
    #[inline(always)]
    pub fn block(self, depth: Range<usize>, cols: Range<usize>) -> Self {
        let rows = &self.rows[cols.start / PANEL * self.stride + depth.start..];
        Self { rows, depth: depth.len(), count: cols.len().div_ceil(PANEL), ..self }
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
    pub fn panel(self, index: usize) -> &'a [PanelRow<T>] {
        &self.rows[index * self.stride..][..self.depth]
    }

    /// Where panel `index` starts, or would if there were one.
    #[inline(always)]
    pub fn address(self, index: usize) -> *const T {
        self.rows.as_ptr().wrapping_add(index * self.stride).cast()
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
