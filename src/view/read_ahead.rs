//! Brings a matrix into the caches a little at a time, while a kernel works on something else.

use std::marker::PhantomData;

use super::AnyMatrix;
use crate::isa;

const LINE_BYTES: usize = 64;
/// One core gets more from memory on several streams than on one.
const STREAMS: usize = 4;

/// A cursor that goes through the four quarters of a matrix side by side.
#[derive(Clone, Copy)]
pub struct ReadAhead<'a> {
    /// The current row of the first quarter, and the place in it. All distances are in bytes.
    row: *const u8,
    offset: usize,
    row_len: usize,
    row_stride: isize,
    quarter_stride: isize,
    /// The rows that are left in each quarter, with the current one.
    rows: usize,
    matrix: PhantomData<AnyMatrix<'a>>,
}

impl<'a> ReadAhead<'a> {
    /// The bytes that one step covers.
    pub const STEP: usize = STREAMS * LINE_BYTES;

    /// It leaves out up to three rows at the end, and all if the rows are not contiguous.
    pub fn new(matrix: AnyMatrix<'a>) -> Self {
        let start = matrix.address(0, 0).cast_const();
        let to_row = |row| matrix.address(row, 0).addr().wrapping_sub(start.addr()).cast_signed();
        let row_len = matrix.cols() * matrix.dtype().size();
        let is_readable = matrix.has_contiguous_rows() && row_len > 0;
        let rows = if is_readable { matrix.rows() / STREAMS } else { 0 };
        let (row_stride, quarter_stride) = (to_row(1), to_row(rows));
        // Rows without gaps are one long row, in which short ones share their lines.
        let (rows, row_len) = match row_stride == row_len.cast_signed() {
            true => (rows.min(1), rows * row_len),
            false => (rows, row_len),
        };
        Self {
            row: start,
            offset: 0,
            row_len,
            row_stride,
            quarter_stride,
            rows,
            matrix: PhantomData,
        }
    }

    /// A step for a kernel that is bound by arithmetic, and must not wait.
    #[inline(always)]
    pub fn prefetch(&mut self) {
        self.step(isa::prefetch::<2>);
    }

    /// A step for a kernel that is bound by memory. It really loads a byte of each line, as only
    /// loads make the CPU's own prefetcher run ahead. On Zen 3 that is 40% faster from memory.
    #[inline(always)]
    pub fn touch(&mut self) {
        // SAFETY: a step visits only bytes of the matrix's elements.
        self.step(|address| _ = unsafe { address.read_volatile() });
    }

    #[inline(always)]
    fn step(&mut self, visit: impl Fn(*const u8)) {
        if self.rows == 0 {
            return;
        }
        let first = self.row.wrapping_add(self.offset);
        for quarter in 0..STREAMS as isize {
            visit(first.wrapping_offset(quarter.wrapping_mul(self.quarter_stride)));
        }
        self.offset += LINE_BYTES;
        if self.offset >= self.row_len {
            (self.row, self.offset) = (self.row.wrapping_offset(self.row_stride), 0);
            self.rows -= 1;
        }
    }
}
