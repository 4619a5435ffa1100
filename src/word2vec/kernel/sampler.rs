//! Negative samples: for a draw's key, the first word whose cumulative weight reaches it.
//!
//! A binary search of a large table misses the cache several times. So a *guide* holds, for the
//! key's upper bits, where a short search should start. Callers may change their tables between
//! calls, so the guide is only a hint that each use checks and, if need be, repairs. That also lets
//! all threads and tables share one guide, which nobody has to build.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::random::Random;
use crate::isa::prefetch;

/// A table uses a slot for each word or two, so only that much of the guide is ever touched.
static GUIDE: [AtomicU32; GUIDE_SLOTS] = [const { AtomicU32::new(0) }; GUIDE_SLOTS];
const GUIDE_SLOTS: usize = 1 << 20;
/// The entries that a short search covers.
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
    /// The lower bits of a key, which the guide ignores.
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

    /// Takes one draw.
    #[inline(always)]
    pub fn sample(self, random: &mut Random) -> u32 {
        self.find(self.key(random))
    }

    /// Takes a draw for each sample, in stages, so that their cache misses overlap.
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
            // The answer is here if the entries cross the key, or begin the table.
            let below = near.iter().map(|&entry| u32::from(entry < key)).sum::<u32>() as usize;
            if (1..SEARCH_LEN).contains(&(below + usize::from(start == 0))) {
                return (start + below) as u32;
            }
        }
        self.find_and_repair(key)
    }

    #[cold]
    fn find_and_repair(self, key: u32) -> u32 {
        let search = |key| self.table.partition_point(|&entry| entry < key);
        if let Some(last_start) = self.table.len().checked_sub(SEARCH_LEN) {
            let start = search(key >> self.shift << self.shift).saturating_sub(1).min(last_start);
            // Where many words share a slot, the hint was right, and a store would only disturb the
            // other threads.
            if self.slot(key).load(Relaxed) != start as u32 {
                self.slot(key).store(start as u32, Relaxed);
            }
        }
        search(key).min(self.table.len() - 1) as u32
    }
}
