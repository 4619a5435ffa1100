//! The input that comes next, prefetched while there is arithmetic to hide the misses behind.

use crate::isa::prefetch;
use crate::view::AnyMatrix;

/// The start of a row, and the bytes from one element to the next, and from one row to the next.
#[derive(Clone, Copy)]
pub struct Upcoming {
    start: *const u8,
    step: isize,
    row_step: isize,
}

impl Upcoming {
    /// Asks for nothing new: one address, again and again.
    pub const IDLE: Self = Self { start: &0, step: 0, row_step: 0 };

    /// The row of `source` from an element on, which may lie outside it.
    #[inline(always)]
    pub fn at(source: AnyMatrix, row: usize, col: usize) -> Self {
        // Elements that lie further apart need more prefetches than there is room for.
        let step = if source.col_bytes().unsigned_abs() <= 8 { source.col_bytes() } else { 0 };
        let start = source.address(row, col);
        Self { start, step, row_step: source.transposed().col_bytes() }
    }

    /// The same, `rows` rows further down.
    #[inline(always)]
    pub fn down(self, rows: usize) -> Self {
        Self {
            start: self.start.wrapping_offset(self.row_step.wrapping_mul(rows as isize)),
            ..self
        }
    }

    /// Asks for the sixteen elements from `index` on, in cache `LEVEL`.
    #[inline(always)]
    pub fn prefetch<const LEVEL: u8>(self, index: usize) {
        prefetch::<LEVEL>(self.start.wrapping_offset(self.step * index as isize));
        if self.step.unsigned_abs() > 4 {
            prefetch::<LEVEL>(self.start.wrapping_offset(self.step * (index + 8) as isize));
        }
    }
}
