//! Draws negative samples. A random *key* picks the first word whose cumulative weight is at least
//! that key.
//!
//! A binary search of a large table misses the cache several times. So a *guide table*, indexed by
//! the key's upper bits, says where to start, and one comparison of 16 entries finds the word:
//!
//! ```text
//! key      | upper bits | lower bits |
//!                v
//! guide    | .. | start | .. |
//!                   v
//! table    | ...    | 16 entries, of which n are below the key | ...     the word is start + n
//! ```
//!
//! Callers may change their tables between calls, so the guide is only a hint. Each use checks it,
//! and repairs it if it is wrong. That also lets all threads and tables share one static guide,
//! which nobody has to build.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::random::Random;
use crate::isa::prefetch;

/// A table uses one slot for every word or two. The rest of the guide is never touched, and so
/// takes no memory.
static GUIDE: [AtomicU32; GUIDE_SLOTS] = [const { AtomicU32::new(0) }; GUIDE_SLOTS];
const GUIDE_SLOTS: usize = 1 << 20;
/// The entries that are compared with the key at once.
const SEARCH_LEN: usize = 16;

/// The index of the first entry that is at least `key`, or the table's length if there is none.
/// The entries never fall.
#[inline]
pub fn lower_bound(table: &[u32], key: u64) -> usize {
    table.partition_point(|&entry| u64::from(entry) < key)
}

/// A table of cumulative weights, and its place in the guide.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    table: &'a [u32],
    total: u64,
    /// How many lower bits of a key the guide ignores.
    shift: u32,
    first_slot: usize,
}

impl<'a> Sampler<'a> {
    #[inline(always)]
    pub fn new(table: &'a [u32]) -> Self {
        let total = table.last().map_or(1, |&total| total.max(1));
        let slot_bits = table.len().clamp(2, GUIDE_SLOTS).ilog2();
        // Different tables start far apart, by Fibonacci hashing.
        let hash = (table.as_ptr().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self {
            table,
            total: total.into(),
            shift: (total.ilog2() + 1).saturating_sub(slot_bits),
            first_slot: (hash >> (u64::BITS - GUIDE_SLOTS.ilog2())) as usize,
        }
    }

    /// Draws one sample.
    #[inline(always)]
    pub fn sample(self, random: &mut Random) -> u32 {
        self.find(self.key(random))
    }

    /// Draws many samples. Each of three loops prefetches what the next one reads, so that the
    /// cache misses of all samples overlap.
    #[inline(always)]
    pub fn fill(self, samples: &mut [u32], random: &mut Random) {
        for key in &mut *samples {
            *key = self.key(random);
            prefetch::<1>(self.slot(*key));
        }
        for &key in &*samples {
            let start = self.table.as_ptr().wrapping_add(self.slot(key).load(Relaxed) as usize);
            prefetch::<1>(start);
            prefetch::<1>(start.wrapping_add(SEARCH_LEN - 1));
        }
        for sample in samples {
            *sample = self.find(*sample);
        }
    }

    #[inline(always)]
    fn key(self, random: &mut Random) -> u32 {
        (random.draw() % self.total) as u32
    }

    #[inline(always)]
    fn slot(self, key: u32) -> &'static AtomicU32 {
        &GUIDE[(self.first_slot + (key >> self.shift) as usize) % GUIDE_SLOTS]
    }

    #[inline(always)]
    fn find(self, key: u32) -> u32 {
        let start = self.slot(key).load(Relaxed) as usize;
        if let Some(near) = self.table.get(start..).and_then(<[u32]>::first_chunk::<SEARCH_LEN>) {
            // The hint was right if some entries are below the key and some are not. At the start
            // of the table, none need be below it.
            let below = near.iter().map(|&entry| u32::from(entry < key)).sum::<u32>() as usize;
            if (1..SEARCH_LEN).contains(&(below + usize::from(start == 0))) {
                return (start + below) as u32;
            }
        }
        self.find_and_repair(key)
    }

    /// Does the binary search, and stores the right start for the key's slot.
    #[cold]
    fn find_and_repair(self, key: u32) -> u32 {
        let search = |key| self.table.partition_point(|&entry| entry < key);
        if let Some(last_start) = self.table.len().checked_sub(SEARCH_LEN) {
            let start = search(key >> self.shift << self.shift).saturating_sub(1).min(last_start);
            // A slot that covers more than 16 words may be right and still fail. Storing the same
            // value again would only take its cache line from the other threads.
            if self.slot(key).load(Relaxed) != start as u32 {
                self.slot(key).store(start as u32, Relaxed);
            }
        }
        search(key).min(self.table.len() - 1) as u32
    }
}
