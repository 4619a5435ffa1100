//! Brings the next keys and values into L2, a few lines at a time, while the kernels work.
//!
//! A block's keys are used first, and then its values. Both are fetched all the time, at half the
//! pace, because one core gets more from memory on two streams than on one.

use std::ops::Range;

use super::BLOCK;
use crate::isa;
use crate::view::AnyMatrix;

const LINE_BYTES: usize = 64;

/// A cursor in the keys, and one in the values.
#[derive(Clone, Copy)]
pub struct Prefetcher([Cursor; 2]);

impl Prefetcher {
    /// The bytes that one step covers.
    pub const STEP: usize = 4 * LINE_BYTES;

    /// For a block's worth of tokens from `start` on.
    pub fn new([keys, values]: [AnyMatrix; 2], start: usize) -> Self {
        let rows = keys.rows().min(start)..keys.rows().min(start + BLOCK);
        Self([Cursor::new(keys, rows.clone()), Cursor::new(values, rows)])
    }

    #[inline(always)]
    pub fn step(&mut self) {
        self.0[0].step();
        self.0[1].step();
    }
}

/// A place in some rows of a matrix. Distances are in bytes.
#[derive(Clone, Copy)]
struct Cursor {
    address: *const u8,
    /// What is left of the current row. After the last one, the cursor stays where it is.
    rest: usize,
    /// The rows after the current one.
    rows: usize,
    next_row: *const u8,
    row_len: usize,
    row_stride: isize,
}

impl Cursor {
    fn new(matrix: AnyMatrix, rows: Range<usize>) -> Self {
        let [address, next_row] = [0, 1].map(|it| matrix.address(rows.start + it, 0).cast_const());
        let row_stride = next_row.addr().wrapping_sub(address.addr()).cast_signed();
        let row_len = matrix.cols() * matrix.dtype().size();
        let (rest, rows) = match rows.len() {
            count if count == 0 || !matrix.has_contiguous_rows() => (0, 0),
            // Rows without gaps are one long row.
            count if row_stride == row_len.cast_signed() => (count * row_len, 0),
            count => (row_len, count - 1),
        };
        Self { address, rest, rows, next_row, row_len, row_stride }
    }

    #[inline(always)]
    fn step(&mut self) {
        isa::prefetch::<2>(self.address);
        isa::prefetch::<2>(self.address.wrapping_add(LINE_BYTES));
        if self.rest > 2 * LINE_BYTES {
            self.address = self.address.wrapping_add(2 * LINE_BYTES);
            self.rest -= 2 * LINE_BYTES;
        } else if self.rows > 0 {
            (self.address, self.rest, self.rows) = (self.next_row, self.row_len, self.rows - 1);
            self.next_row = self.next_row.wrapping_offset(self.row_stride);
        }
    }
}
