//! The layout of B that the tiles read: panels of sixteen columns, one after the other.

use std::ops::Range;

use super::{PANEL, PanelRow};
use crate::view::{Element, Matrix, MatrixMut, SpanMut, blocks};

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
    /// The panels at the start of `buffer` for a B of `depth` by `width`.
    #[inline(always)]
    pub fn over(buffer: &'a [T], depth: usize, width: usize) -> Self {
        Self { rows: buffer.as_chunks().0, stride: depth, depth, count: width.div_ceil(PANEL) }
    }

    /// Fills the start of `buffer`, by having `copy` bring blocks of B to their places. `by_rows`
    /// says whether B is best read row by row.
    pub fn pack(
        buffer: &'a mut [T],
        [depth, width]: [usize; 2],
        by_rows: bool,
        copy: impl Fn(Range<usize>, Range<usize>, MatrixMut<T>),
    ) -> Self {
        /// Rows of B that are copied across all panels before the next, so that B is read in order.
        const ROWS: usize = 16;
        buffer[width / PANEL * PANEL * depth..width.next_multiple_of(PANEL) * depth]
            .fill(T::zeroed());
        let memory = SpanMut::from(&mut *buffer);
        for rows in blocks(0..depth, if by_rows { ROWS } else { depth }) {
            for cols in blocks(0..width, PANEL) {
                let panel = memory.slice(cols.start * depth..(cols.start + PANEL) * depth);
                let panel = Matrix::with_stride(panel, depth, cols.len(), PANEL);
                copy(rows.clone(), cols, panel.row_block(rows.clone()));
            }
        }
        Self::over(buffer, depth, width)
    }

    /// The rows `depth` of the panels that hold `cols`, which start on a panel.
    #[inline(always)]
    pub fn block(self, depth: Range<usize>, cols: Range<usize>) -> Self {
        let rows = &self.rows[cols.start / PANEL * self.stride + depth.start..];
        Self { rows, depth: depth.len(), count: cols.len().div_ceil(PANEL), ..self }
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
