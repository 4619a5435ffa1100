//! A queue of the rows that later steps will need, which are prefetched while this step computes.
//!
//! A step on a large model mostly waits for memory. Prefetching a whole row at once fills the CPU's
//! miss buffers and stalls it, so that fetching and computing take turns. On Zen 3 that is 30 to
//! 50% slower, and prefetching line by line through one row after another is 20% slower. Instead,
//! each pass takes two or three rows from the queue. Whenever it computes a chunk of its own rows,
//! it prefetches the same chunk of those.
//!
//! ```text
//!                      taken               pushed
//!                        v                   v
//! ring    | old | old |  A  |  B  |  C  |  D  |     |     |     each holds a row's address
//!                      \_________/
//!                        take(2)
//!
//! the pass computes    | chunk 0 | chunk 1 | chunk 2 | ...      of its own rows
//! and prefetches       | A0  B0  | A1  B1  | A2  B2  | ...
//! ```
//!
//! The prefetch is one for reading. One for writing costs 5% on Zen 3 and 20% on Zen 4.

use crate::isa::{LINE, prefetch};
use crate::view::{Chunk, MatrixMut};

const CAPACITY: usize = 32;
const MAX_PREFETCHED_ROWS: usize = 6;

/// A ring of the addresses of rows, which all have one length. A prefetch is only a hint, so a full
/// ring just overwrites its oldest rows.
pub struct PrefetchQueue {
    ring: [*const f32; CAPACITY],
    /// The rows that have been pushed and taken so far. Row n is at `ring[n % CAPACITY]`.
    pushed: usize,
    taken: usize,
}

impl PrefetchQueue {
    /// Until the first row is pushed, passes prefetch `scratch_row`, so that their loops need no
    /// branch. It should be in the cache already.
    #[inline(always)]
    pub fn new(scratch_row: *const f32) -> Self {
        Self { ring: [scratch_row; CAPACITY], pushed: 1, taken: 1 }
    }

    /// Appends some rows of a matrix.
    #[inline(always)]
    pub fn push(&mut self, matrix: MatrixMut, rows: &[u32]) {
        let mut pushed = self.pushed;
        for &row in rows {
            self.ring[pushed % CAPACITY] = matrix.address(row as usize, 0);
            pushed += 1;
        }
        self.pushed = pushed;
    }

    /// Prefetches the oldest rows at once if the passes have fallen behind. Rows have `len` elements.
    #[inline(always)]
    pub fn catch_up(&mut self, len: usize) {
        const MAX_BACKLOG: usize = 8;
        while self.pushed - self.taken > MAX_BACKLOG {
            let row = self.take(1);
            (0..len).step_by(LINE).for_each(|index| row.prefetch_element(index));
            row.prefetch_last(len);
        }
    }

    /// Removes the `count` oldest rows. If there are too few, the newest is repeated, as a useless
    /// prefetch costs less than a branch in the pass would.
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> PrefetchedRows {
        let Self { taken, pushed, .. } = *self;
        self.taken = pushed.min(taken + count);
        let mut rows = [std::ptr::null(); MAX_PREFETCHED_ROWS];
        for (index, row) in rows[..count].iter_mut().enumerate() {
            *row = self.ring[(pushed - 1).min(taken + index) % CAPACITY];
        }
        PrefetchedRows { rows, count }
    }
}

/// The rows that one pass prefetches.
#[derive(Clone, Copy)]
pub struct PrefetchedRows {
    rows: [*const f32; MAX_PREFETCHED_ROWS],
    count: usize,
}

/// Rows that a pass prefetches, a chunk at a time.
pub trait Prefetch: Copy {
    /// Prefetches this element of each row.
    fn prefetch_element(&self, index: usize);

    /// Prefetches the start of this chunk in each row.
    #[inline(always)]
    fn prefetch_chunk(&self, chunk: Chunk) {
        self.prefetch_element(chunk.start());
    }

    /// Prefetches the last of each row's `len` elements, which may lie in a cache line in which no
    /// chunk starts.
    #[inline(always)]
    fn prefetch_last(&self, len: usize) {
        self.prefetch_element(len.wrapping_sub(1));
    }
}

impl Prefetch for PrefetchedRows {
    #[inline(always)]
    fn prefetch_element(&self, index: usize) {
        for row in &self.rows[..self.count] {
            prefetch::<2>(row.wrapping_add(index));
        }
    }
}

/// The addresses of rows that are known without a queue.
impl<const N: usize> Prefetch for [*const f32; N] {
    #[inline(always)]
    fn prefetch_element(&self, index: usize) {
        for row in self {
            prefetch::<2>(row.wrapping_add(index));
        }
    }
}
