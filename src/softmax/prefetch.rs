//! Prefetching the operands that come next, while the arithmetic hides the cache misses.

use crate::isa::prefetch;
use crate::view::AnyMatrix;

/// A place in a matrix of any type from which to prefetch. It may lie outside the matrix.
#[derive(Clone, Copy)]
pub struct Prefetcher {
    start: *const u8,
    /// The bytes from one element to the next.
    step: isize,
    /// The bytes from one row of the matrix to the next.
    row_step: isize,
}

impl Prefetcher {
    /// Prefetches the same address again and again. A loop with nothing to prefetch uses this, so
    /// that it needs no branch.
    pub const NONE: Self = Self { start: &0, step: 0, row_step: 0 };

    /// Starts at an element of `source`, and runs along its row.
    #[inline(always)]
    pub fn at(source: AnyMatrix, row: usize, col: usize) -> Self {
        // Elements that lie further apart would need too many prefetches, so they get none.
        let step = if source.col_bytes().unsigned_abs() <= 8 { source.col_bytes() } else { 0 };
        let start = source.address(row, col);
        Self { start, step, row_step: source.transposed().col_bytes() }
    }

    /// The same place, `rows` rows further down.
    #[inline(always)]
    pub fn down(self, rows: usize) -> Self {
        Self {
            start: self.start.wrapping_offset(self.row_step.wrapping_mul(rows as isize)),
            ..self
        }
    }

    /// Prefetches the sixteen elements from `index` on into cache `LEVEL`.
    #[inline(always)]
    pub fn prefetch<const LEVEL: u8>(self, index: usize) {
        prefetch::<LEVEL>(self.start.wrapping_offset(self.step * index as isize));
        if self.step.unsigned_abs() > 4 {
            prefetch::<LEVEL>(self.start.wrapping_offset(self.step * (index + 8) as isize));
        }
    }
}
