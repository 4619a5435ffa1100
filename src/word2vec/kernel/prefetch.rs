//! Rows that later steps will need, fetched while the present one computes.
//!
//! A step on a large model waits for memory. Prefetching whole rows at once fills the CPU's miss
//! buffers and then stalls, so that fetching and computing take turns. Instead, each pass over some
//! rows takes a few *riders* from this queue, and asks for a chunk of each as it goes.

use crate::isa::prefetch;
use crate::view::{Chunk, MatrixMut};

const CAPACITY: usize = 32;
const MAX_PREFETCHED_ROWS: usize = 6;

/// A queue of rows of one length. It is only a hint: when it overflows, it forgets.
pub struct PrefetchQueue {
    ring: [*const f32; CAPACITY],
    pushed: usize,
    taken: usize,
}

impl PrefetchQueue {
    /// Until a row is pushed, `scratch_row` rides. It should be in the cache.
    #[inline(always)]
    pub fn new(scratch_row: *const f32) -> Self {
        Self { ring: [scratch_row; CAPACITY], pushed: 1, taken: 1 }
    }

    #[inline(always)]
    pub fn push(&mut self, matrix: MatrixMut, rows: &[u32]) {
        let mut pushed = self.pushed;
        for &row in rows {
            self.ring[pushed % CAPACITY] = matrix.address(row as usize, 0);
            pushed += 1;
        }
        self.pushed = pushed;
    }

    /// The `count` oldest rows. The latest one stands in for any that are missing, which costs less
    /// than a branch in the pass would.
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

/// The rows that ride with one pass.
#[derive(Clone, Copy)]
pub struct PrefetchedRows {
    rows: [*const f32; MAX_PREFETCHED_ROWS],
    count: usize,
}

impl PrefetchedRows {
    /// Asks for the start of a chunk of each row.
    #[inline(always)]
    pub fn prefetch_chunk(&self, chunk: Chunk) {
        self.prefetch_element(chunk.start());
    }

    /// Asks for the last of `len` elements, which may lie in a line that no chunk starts in.
    #[inline(always)]
    pub fn prefetch_last(&self, len: usize) {
        self.prefetch_element(len.wrapping_sub(1));
    }

    #[inline(always)]
    fn prefetch_element(&self, index: usize) {
        for row in &self.rows[..self.count] {
            prefetch::<2>(row.wrapping_add(index));
        }
    }
}
