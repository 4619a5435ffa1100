//! Sorts skip-gram's pairs by the parts of their two words.

use std::ops::Range;

use super::parts::Deal;
use crate::runtime::{Result, TryGrow, scratch, try_zeroed};
use crate::word2vec::kernel::{Windows, WordPair};

/// The pairs of one segment, sorted by block. Block b is `pairs[starts[b]..starts[b + 1]]`.
/// With P parts, b is P times the input's part, plus the target's.
#[derive(Default)]
pub struct Sorted {
    pairs: Vec<WordPair>,
    starts: Vec<u32>,
}

impl Sorted {
    /// A counting sort, which keeps the order of the text within each block. The positions have
    /// `total` pairs.
    pub fn fill(
        &mut self,
        windows: Windows,
        positions: Range<usize>,
        total: usize,
        deal: Deal,
    ) -> Result<()> {
        let count = deal.parts();
        if self.pairs.len() < total {
            self.pairs = vec![];
            self.pairs = try_zeroed(total + total / 16)?;
        }
        self.starts.clear();
        self.starts.make_room(count * count + 2)?;
        self.starts.resize(count * count + 2, 0);
        let (words, starts) = (windows.words, &mut self.starts[..]);
        scratch::with(words.len() + 2 * total, |scratch: &mut [u32]| {
            let (parts, listed) = scratch.split_at_mut(words.len());
            let listed: &mut [[u32; 2]] = listed.as_chunks_mut().0;
            for (part, &word) in parts.iter_mut().zip(words) {
                *part = deal.part_of(word) as u32;
            }
            // List the positions of each pair's words. Only this loop's length is hard to predict.
            let mut len = 0;
            for target in positions {
                let [left, right] = windows.reaches[target].map(|reach| reach as usize);
                for other in target - left..target + right {
                    listed[len] = [(other + usize::from(other >= target)) as u32, target as u32];
                    len += 1;
                }
            }
            let pairs = listed.iter().map(|&[input, target]| [input as usize, target as usize]);
            let block = |[input, target]: [usize; 2]| {
                parts[input] as usize * count + parts[target] as usize
            };
            // Block b is counted two places on. Summing turns place b + 1 into its start, and
            // filling moves that to its end, which is the start of the next.
            pairs.clone().for_each(|pair| starts[block(pair) + 2] += 1);
            for index in 1..starts.len() {
                starts[index] += starts[index - 1];
            }
            for pair @ [input, target] in pairs {
                let next = &mut starts[block(pair) + 1];
                self.pairs[*next as usize] =
                    WordPair { input: words[input], target: words[target] };
                *next += 1;
            }
        })
    }

    pub fn block(&self, index: usize) -> &[WordPair] {
        &self.pairs[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
