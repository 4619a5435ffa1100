//! Rows that later steps will need, fetched while the present one computes.
//!
//! A step on a large model waits for memory. Prefetching whole rows at once fills the CPU's miss
//! buffers and then stalls, so that fetching and computing take turns. Instead, each pass over some
//! rows takes a few *riders* from this queue, and asks for a chunk of each as it goes.

use crate::isa::prefetch;
use crate::view::{Chunk, MatrixMut};

const CAPACITY: usize = 32;
const MOST_RIDERS: usize = 6;

/// A queue of rows of one length. It is only a hint: when it overflows, it forgets.
pub struct Lookahead {
    ring: [*const f32; CAPACITY],
    pushed: usize,
    taken: usize,
}

impl Lookahead {
    /// Until a row is pushed, `idle` rides. It should be in the cache.
    #[inline(always)]
    pub fn new(idle: *const f32) -> Self {
        Self { ring: [idle; CAPACITY], pushed: 1, taken: 1 }
    }

    #[inline(always)]
    pub fn extend(&mut self, matrix: MatrixMut, rows: &[u32]) {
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
    pub fn riders(&mut self, count: usize) -> Riders {
        let Self { taken, pushed, .. } = *self;
        self.taken = pushed.min(taken + count);
        let mut rows = [std::ptr::null(); MOST_RIDERS];
        for (index, row) in rows[..count].iter_mut().enumerate() {
            *row = self.ring[(pushed - 1).min(taken + index) % CAPACITY];
        }
        Riders { rows, count }
    }
}

/// The rows that ride with one pass.
#[derive(Clone, Copy)]
pub struct Riders {
    rows: [*const f32; MOST_RIDERS],
    count: usize,
}

impl Riders {
    /// Asks for the start of a chunk of each row.
    #[inline(always)]
    pub fn fetch(&self, chunk: Chunk) {
        self.fetch_element(chunk.start());
    }

    /// Asks for the last of `len` elements, which may lie in a line that no chunk starts in.
    #[inline(always)]
    pub fn finish(&self, len: usize) {
        self.fetch_element(len.wrapping_sub(1));
    }

    #[inline(always)]
    fn fetch_element(&self, index: usize) {
        for row in &self.rows[..self.count] {
            prefetch::<2>(row.wrapping_add(index));
        }
    }
}
