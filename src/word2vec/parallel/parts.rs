//! Deals the words into parts, and draws negatives from within a part.
//!
//! With P parts, each group of P consecutive words gives one word to each part, in a random order.
//! Words are numbered by falling count, so all parts get nearly the same mixture of frequent and
//! rare ones. Which part a word is in takes one multiplication to compute, and no table.
//!
//! ```text
//! word   | 0 1 2 3 | 4 5 6 7 | 8 9 10 11 | ...
//! part   | 2 3 0 1 | 1 0 3 2 | 3 2  1  0 | ...
//! ```
//!
//! A word is only ever contrasted with the others of its part. So the parts are kept large, and are
//! dealt anew again and again.
//!
//! That still shifts how often each word is a negative, as a frequent one fills much of its part. Word
//! vectors do not mind, but Doc2Vec does: it compares trained vectors with inferred ones, whose
//! negatives are exact. So there the negatives are *apart*. They take a step of their own, in a part
//! that is drawn by its weight.

use std::hint::{black_box, select_unpredictable};

use bytemuck::Zeroable;

use crate::runtime::{Result, Team, TryGrow, try_zeroed};
use crate::word2vec::kernel::{Family, Model, NegativeSampling, StepShape, mix};

/// The most parts, and so the most threads that can train at once.
pub const MAX_PARTS: usize = 64;

/// The slots of the table from which a part is drawn.
const NOISE_SLOTS: usize = 1 << 12;

/// The steps that train one input.
pub fn step_shape(model: &Model, sampling: &NegativeSampling) -> StepShape {
    StepShape::new(sampling.draws, matches!(model.family, Family::Doc2Vec(_)))
}

/// A word's weight as a negative. One beyond the table has none.
#[inline]
pub fn weight(cumulative: &[u32], word: usize) -> u32 {
    let before = || word.checked_sub(1).map_or(0, |before| cumulative[before]);
    cumulative.get(word).map_or(0, |sum| sum.saturating_sub(before()))
}

/// Which word is in which part.
#[derive(Clone, Copy, Default)]
pub struct Deal {
    /// There are 2^`bits` parts.
    bits: u32,
    seed: u64,
}

impl Deal {
    #[inline(always)]
    pub fn parts(self) -> usize {
        1 << self.bits
    }

    #[inline(always)]
    pub fn part_of(self, word: u32) -> usize {
        (word as usize ^ mix(self.seed, (word >> self.bits).into()) as usize) & (self.parts() - 1)
    }

    /// The word that a group gives to a part. That of the last group may not exist.
    #[inline(always)]
    fn word(self, group: usize, part: usize) -> u32 {
        let first = (group as u32) << self.bits;
        first | (self.part_of(first) ^ part) as u32
    }
}

/// A deal, and the tables to draw from each of its parts.
#[derive(Default)]
pub struct Parts {
    pub deal: Deal,
    tables: Vec<Table>,
    /// Each part, in a share of the slots that equals its share of all weights.
    by_weight: Vec<u8>,
}

/// The alias table of a part (Walker, 1977), with an entry for each group.
#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    /// The sum of its words' weights.
    weight: u64,
}

/// A draw picks an entry at random, and then either the entry's own word or its alias.
#[derive(Clone, Copy, Zeroable)]
struct Entry {
    /// The upper bits are the chance of the own word, out of 2^32. The lower ones, below
    /// [`MAX_PARTS`], are that word's place in its group.
    own: u32,
    alias: u32,
}

const PLACE: u32 = MAX_PARTS as u32 - 1;

impl Parts {
    /// Deals `words` words into `parts`, a power of two that is at most their number.
    pub fn deal_anew(
        &mut self,
        team: &mut Team,
        (words, cumulative): (usize, &[u32]),
        parts: usize,
        seed: u64,
    ) -> Result<()> {
        // Until all tables are built there is one part, which needs none.
        let (deal, groups) = (Deal { bits: parts.ilog2(), seed }, words.div_ceil(parts));
        if std::mem::take(&mut self.deal).parts() != parts {
            self.tables.clear();
        }
        if parts == 1 {
            return Ok(());
        }
        self.tables.make_room(parts)?;
        self.tables.resize_with(parts, Table::default);
        let build = |part, Table { entries: table, weight: total }: &mut Table| {
            let len = groups - usize::from(deal.word(groups - 1, part) as usize >= words);
            let mut weights: Vec<u32> = try_zeroed(len)?;
            for (group, own) in weights.iter_mut().enumerate() {
                *own = weight(cumulative, deal.word(group, part) as usize);
            }
            table.clear();
            table.make_room(groups)?;
            table.extend((0..len).map(|group| {
                let word = deal.word(group, part);
                Entry { own: word & (parts as u32 - 1), alias: word }
            }));
            *total = weights.iter().map(|&weight| u64::from(weight)).sum();
            set_aliases(table, &weights, *total);
            Ok(())
        };
        team.for_each(&mut self.tables, build, None)?;
        self.by_weight.clear();
        self.by_weight.make_room(NOISE_SLOTS)?;
        let (total, mut sum) = (self.tables.iter().map(|table| table.weight).sum::<u64>(), 0);
        for (part, table) in self.tables.iter().enumerate() {
            sum += table.weight;
            let end = (sum * NOISE_SLOTS as u64).checked_div(total).unwrap_or(NOISE_SLOTS as u64);
            self.by_weight.resize(end as usize, part as u8);
        }
        self.deal = deal;
        Ok(())
    }

    /// A part for negatives that are apart: the draw with a number in the stream `seed`.
    #[inline(always)]
    pub fn noise_part(&self, seed: u64, number: usize) -> usize {
        self.by_weight[mix(!seed, number as u64) as usize % NOISE_SLOTS].into()
    }

    /// Reads a part's table into the cache, unless most of it would go unused by that many steps.
    /// In order, that takes far less time than the misses of the draws would.
    pub fn warm_up(&self, part: usize, steps: usize) {
        const MAX_ENTRIES: usize = 8192;
        let table = &self.tables[part].entries;
        if table.len() <= MAX_ENTRIES.min(16 * steps) {
            black_box(table.iter().step_by(8).fold(0, |all, entry| all | entry.own));
        }
    }

    /// A function that gives the two draws with a number in the stream `seed`. They are words of
    /// this part.
    #[inline(always)]
    pub fn sampler(&self, part: usize, seed: u64) -> impl Fn(usize) -> [u32; 2] + Copy {
        let (table, bits) = (&self.tables[part].entries[..], self.deal.bits);
        move |number| {
            // The whole part of the product picks an entry, and the fraction one of its two words.
            let draw = |random: u32| {
                let product = u64::from(random) * table.len() as u64;
                let (group, fraction) = ((product >> 32) as u32, product as u32);
                let Entry { own, alias } = table[group as usize];
                select_unpredictable(fraction | PLACE < own, group << bits | own & PLACE, alias)
            };
            let random = mix(seed, number as u64);
            [draw(random as u32), draw((random >> 32) as u32)]
        }
    }
}

/// Completes a table in which each entry is its own alias. With no weight at all it stays so, and
/// gives each word the same chance.
///
/// Each entry stands for the mean weight. A light word takes a part of its own entry, and a heavy
/// one takes the rest. Once what is left of the heavy word is light, the next heavy one tops it up.
fn set_aliases(table: &mut [Entry], weights: &[u32], total: u64) {
    // All weights are multiplied by their number, which makes the mean an integer.
    let mean = total;
    let scaled = || weights.iter().map(|&it| u64::from(it) * weights.len() as u64).enumerate();
    let mut heavies = scaled().filter(|&(_, weight)| weight > mean);
    let Some((mut heavy, mut left)) = heavies.next() else { return };
    let per_unit = (1u64 << 32) as f64 / mean as f64;
    let mut top_up = |light: usize, weight: u64, heavy: usize| {
        table[light].own |= (weight as f64 * per_unit) as u32 & !PLACE;
        table[light].alias = table[heavy].alias;
        mean - weight
    };
    for (light, weight) in scaled().filter(|&(_, weight)| weight < mean) {
        left -= top_up(light, weight, heavy);
        while left < mean {
            let (next, weight) = heavies.next().expect("the weights add up to their mean");
            (heavy, left) = (next, weight - top_up(heavy, left, next));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_stay_in_their_part_and_follow_the_weights() {
        const DRAWS: usize = 200_000;
        let shapes: [fn(usize) -> u32; 4] =
            [|word| 1_000_000 / (word as u32 + 1), |_| 7, |word| word as u32 % 3, |_| 0];
        for (shape, (words, count)) in shapes.into_iter().zip([(203, 4), (64, 2), (99, 8), (9, 2)])
        {
            let sums = (0..words).scan(0, |sum, word| {
                *sum += shape(word);
                Some(*sum)
            });
            let (cumulative, mut parts) = (Vec::from_iter(sums), Parts::default());
            let team = &mut Team::new("test", 2).unwrap();
            parts.deal_anew(team, (words, &cumulative), count, 5).unwrap();
            for part in 0..count {
                let mut seen = vec![0.0; words];
                (0..DRAWS / 2)
                    .flat_map(parts.sampler(part, 1))
                    .for_each(|word| seen[word as usize] += 1.0);
                let own = |word: usize| parts.deal.part_of(word as u32) == part;
                assert!((0..words).filter(|&word| own(word)).count().abs_diff(words / count) <= 1);
                let weightless = cumulative[words - 1] == 0;
                let weight =
                    |word| f64::from(own(word)) * f64::from(shape(word) + u32::from(weightless));
                let total: f64 = (0..words).map(weight).sum();
                for (word, &seen) in seen.iter().enumerate() {
                    let want = DRAWS as f64 * weight(word) / total;
                    assert!((seen - want).abs() <= 5.0 * want.sqrt(), "{word}: {seen}, not {want}");
                }
            }
        }
    }
}
