//! Prefetching short runs of memory with gaps between them.
//!
//! The CPU's own prefetcher needs a long run to get going. Without it, loads wait for memory a few at
//! a time, and a burst of prefetches is up to twice as fast.

use std::ops::Range;

use bytemuck::Pod;

use super::{AnyMatrix, Matrix};
use crate::isa::{LINE, prefetch};

const LINE_BYTES: usize = LINE * size_of::<f32>();
/// The CPU's prefetcher serves runs of more bytes than this.
const SHORT_RUN: usize = 2048;

/// The memory of a matrix, as runs that start `step` bytes apart.
#[derive(Clone, Copy)]
struct ShortRuns {
    /// The lowest byte of the first run.
    start: *const u8,
    bytes: usize,
    step: isize,
    count: usize,
}

impl ShortRuns {
    /// `None` unless there are several runs, which are short and lie apart. Each of the `axes` is an
    /// extent, and the bytes of a step.
    #[inline(never)]
    fn of(origin: *const u8, size: usize, mut axes: [(usize, isize); 2]) -> Option<Self> {
        let [first, second] = axes.map(|(extent, step)| (extent < 2, step.unsigned_abs()));
        if first < second {
            axes.swap(0, 1);
        }
        let [(count, step), (len, spacing)] = axes;
        let reach = spacing.wrapping_mul(len.checked_sub(1)? as isize);
        let (start, bytes) = (origin.wrapping_offset(reach.min(0)), reach.unsigned_abs() + size);
        let is_short = bytes <= SHORT_RUN && spacing.unsigned_abs() <= LINE_BYTES;
        let lie_apart = count > 1 && step.unsigned_abs() >= bytes + LINE_BYTES;
        (is_short && lie_apart).then_some(Self { start, bytes, step, count })
    }

    /// Prefetches all of them into cache `LEVEL`.
    #[inline(never)]
    fn prefetch<const LEVEL: u8>(self) {
        for run in 0..self.count as isize {
            let start = self.start.wrapping_offset(run.wrapping_mul(self.step));
            for line in 0..self.bytes.div_ceil(LINE_BYTES) {
                prefetch::<LEVEL>(start.wrapping_add(line * LINE_BYTES));
            }
            // A run that is not aligned reaches into one more line.
            prefetch::<LEVEL>(start.wrapping_add(self.bytes - 1));
        }
    }
}

impl<Access: Copy> AnyMatrix<'_, Access> {
    #[inline(always)]
    fn short_runs(self) -> Option<ShortRuns> {
        let axes = [(self.rows(), self.transposed().col_bytes()), (self.cols(), self.col_bytes())];
        ShortRuns::of(self.address(0, 0), self.dtype().size(), axes)
    }

    /// Whether the matrix lies in several runs, which are short and lie apart.
    #[inline(always)]
    pub fn has_short_runs(self) -> bool {
        self.short_runs().is_some()
    }

    /// Prefetches the matrix into L1, if it [has short runs](Self::has_short_runs).
    #[inline(always)]
    pub fn prefetch(self) {
        self.short_runs().into_iter().for_each(ShortRuns::prefetch::<1>);
    }
}

impl<Access: Copy, T: Pod> Matrix<'_, Access, T> {
    /// As [`AnyMatrix::prefetch`].
    #[inline(always)]
    pub fn prefetch(self) {
        let bytes = |stride: isize| stride.wrapping_mul(size_of::<T>() as isize);
        let axes =
            [(self.rows(), bytes(self.row_stride())), (self.cols(), bytes(self.col_stride()))];
        let runs = ShortRuns::of(self.address(0, 0).cast(), size_of::<T>(), axes);
        runs.into_iter().for_each(ShortRuns::prefetch::<1>);
    }

    /// Prefetches some contiguous `rows` into L2. They may lie outside the matrix. Of a long row, the
    /// start is enough.
    #[inline(always)]
    pub(super) fn prefetch_rows(self, rows: Range<usize>) {
        let bytes = self.cols() * size_of::<T>();
        let runs = ShortRuns {
            start: self.address(rows.start, 0).cast(),
            bytes: if bytes <= 8 * LINE_BYTES { bytes } else { 3 * LINE_BYTES },
            step: self.row_stride().wrapping_mul(size_of::<T>() as isize),
            count: rows.len(),
        };
        runs.prefetch::<2>();
    }
}
