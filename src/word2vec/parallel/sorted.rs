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

/// Which rows are the inputs of pairs.
#[derive(Clone, Copy, PartialEq)]
pub enum InputKind {
    /// The words of the target's context.
    Words,
    /// The tags of the target's document.
    Tags,
}

impl Sorted {
    /// A counting sort, which keeps the order of the text within each block. The positions have
    /// `total` pairs of this kind.
    pub fn fill(
        &mut self,
        (windows, kind): (Windows, InputKind),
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
        if total == 0 {
            return Ok(());
        }
        self.starts.make_room(count * count + 2)?;
        self.starts.resize(count * count + 2, 0);
        let (words, starts) = (windows.words, &mut self.starts[..]);
        let tags = if kind == InputKind::Tags { windows.all_tags } else { &[] };
        scratch::with(words.len() + tags.len() + 2 * total, |scratch: &mut [u32]| {
            let (parts, listed) = scratch.split_at_mut(words.len() + tags.len());
            let listed: &mut [[u32; 2]] = listed.as_chunks_mut().0;
            let (word_parts, tag_parts) = parts.split_at_mut(words.len());
            for (parts, rows) in [(&mut *word_parts, words), (&mut *tag_parts, tags)] {
                for (part, &row) in parts.iter_mut().zip(rows) {
                    *part = deal.part_of(row) as u32;
                }
            }
            list_pairs(&windows, kind, positions, listed);
            let (inputs, input_parts) = match kind {
                InputKind::Words => (words, &*word_parts),
                InputKind::Tags => (tags, &*tag_parts),
            };
            let pairs = listed.iter().map(|&[input, target]| [input as usize, target as usize]);
            let block = |[input, target]: [usize; 2]| {
                input_parts[input] as usize * count + word_parts[target] as usize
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
                    WordPair { input: inputs[input], target: words[target] };
                *next += 1;
            }
        })
    }

    pub fn block(&self, index: usize) -> &[WordPair] {
        let Some(&[start, end]) = self.starts.get(index..index + 2) else { return &[] };
        &self.pairs[start as usize..end as usize]
    }
}

/// Lists where the input and the target of each pair are. Of the sort's loops, only these have a
/// length that is hard to predict.
fn list_pairs(
    windows: &Windows,
    kind: InputKind,
    positions: Range<usize>,
    listed: &mut [[u32; 2]],
) {
    let mut len = 0;
    for target in positions.start as u32..positions.end as u32 {
        // A context skips its target, and nothing is skipped among the tags.
        let (inputs, skipped) = match kind {
            InputKind::Words => {
                let [left, right] = windows.reaches[target as usize];
                (target - left..target + right, target)
            }
            InputKind::Tags => {
                let [start, end] = windows.tag_spans[target as usize];
                (start..end, end)
            }
        };
        for input in inputs {
            listed[len] = [input + u32::from(input >= skipped), target];
            len += 1;
        }
    }
}
