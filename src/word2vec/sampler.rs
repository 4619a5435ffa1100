//! Negative samples. They do not depend on the weights, so they are drawn ahead of their use:
//! several searches then overlap, and each row is on its way to the cache before it is needed.

use std::hint::select_unpredictable;

use super::Random;
use crate::view::MatrixMut;

/// The draws that are searched for together.
const SEARCHES: usize = 8;
/// How many draws ahead a row is prefetched.
const LEAD: usize = 8;
/// Room for the lead and one more search.
const RING: usize = LEAD + SEARCHES;

/// The settings and weights of negative sampling.
#[derive(Clone, Copy)]
pub struct Noise<'a> {
    /// The draws for each step.
    pub draws: usize,
    /// The words' cumulative weights. The last is not 0.
    pub cumulative: &'a [u32],
    /// The output vectors, a row per word.
    pub outputs: MatrixMut<'a>,
}

/// The negative samples of a known number of steps.
pub struct Negatives<'a> {
    pub noise: Noise<'a>,
    random: &'a mut Random,
    ring: [u32; RING],
    /// Of `total` draws, `drawn` are made, of which `prefetched` are announced and `taken` used.
    total: usize,
    drawn: usize,
    prefetched: usize,
    taken: usize,
}

impl<'a> Negatives<'a> {
    /// Once every step has taken its samples, `random` has advanced by exactly that many draws.
    #[inline(always)]
    pub fn new(noise: Noise<'a>, steps: usize, random: &'a mut Random) -> Self {
        let total = steps.saturating_mul(noise.draws);
        Self { noise, random, ring: [0; RING], total, drawn: 0, prefetched: 0, taken: 0 }
    }

    /// The next sample.
    #[inline(always)]
    pub fn take(&mut self) -> u32 {
        while self.prefetched < self.total.min(self.taken + LEAD) {
            if self.prefetched == self.drawn {
                self.draw_more();
            }
            self.noise.outputs.row(self.ring[self.prefetched % RING] as usize).prefetch_all();
            self.prefetched += 1;
        }
        self.taken += 1;
        self.ring[(self.taken - 1) % RING]
    }

    fn draw_more(&mut self) {
        let table = self.noise.cumulative;
        let count = SEARCHES.min(self.total - self.drawn);
        let mut keys = [0; SEARCHES];
        for key in &mut keys[..count] {
            *key = (self.random.draw() % u64::from(table[table.len() - 1])) as u32;
        }
        self.ring[self.drawn % RING..][..SEARCHES].copy_from_slice(&search(table, keys));
        self.drawn += count;
    }
}

/// For each key, the first index whose entry is at least that, or the last index if there is none.
/// The searches run in step and never branch on the data, so their cache misses overlap.
#[inline(always)]
fn search(table: &[u32], keys: [u32; SEARCHES]) -> [u32; SEARCHES] {
    let mut starts = [0; SEARCHES];
    let mut len = table.len();
    while len > 1 {
        let half = len / 2;
        let probes = &table[half - 1..];
        for (start, key) in starts.iter_mut().zip(keys) {
            *start = select_unpredictable(probes[*start] < key, *start + half, *start);
        }
        len -= half;
    }
    starts.map(|start| start as u32)
}
