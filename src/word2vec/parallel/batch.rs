//! Sentences that are ready to be trained on.

use std::ops::Range;

use crate::runtime::{Result, TryGrow};
use crate::view::even_blocks;
use crate::word2vec::kernel::{
    Architecture, Model, Random, ReducedWindows, Sentences, Windows, find_windows,
};

/// The words of some sentences that subsampling has kept, with their windows.
#[derive(Default)]
pub struct Batch {
    words: Vec<u32>,
    reaches: Vec<[u32; 2]>,
    /// Where each [`Self::segments`] ends.
    ends: Vec<usize>,
    /// The farthest that any context reaches, which short sentences keep far below a wide window.
    pub(super) reach: u32,
    /// How much progress the batch counts for, in words or in sentences.
    pub(super) items: u64,
    pub(super) alpha: f32,
    /// Seeds the negatives.
    pub(super) seed: u64,
}

impl Batch {
    /// Replaces the content by valid sentences, which count for `items` and are trained at the rate
    /// `alpha`. All random draws follow from `seed`.
    pub fn prepare(
        &mut self,
        model: Model,
        sentences: Sentences,
        shrink_windows: bool,
        (items, alpha, seed): (u64, f32, u64),
    ) -> Result<()> {
        let (tokens, Self { words, reaches, ends, .. }) = (sentences.all().len(), &mut *self);
        words.make_room(tokens.saturating_sub(words.len()))?;
        reaches.make_room(tokens.saturating_sub(reaches.len()))?;
        words.resize(tokens, 0);
        reaches.resize(tokens, [0; 2]);
        let reduced = if shrink_windows { ReducedWindows::Drawn } else { ReducedWindows::None };
        let mut random = Random(seed >> 16);
        let kept = find_windows(model, sentences, reduced, &mut random, words, reaches);
        words.truncate(kept);
        reaches.truncate(kept);
        ends.clear();
        self.reach = reaches.as_flattened().iter().copied().max().unwrap_or(0);
        (self.items, self.alpha, self.seed) = (items, alpha, random.0);

        let windows = Windows { words: &self.words, reaches: &self.reaches };
        match model.architecture {
            Architecture::SkipGram { .. } => cut_by_pairs(windows, &mut self.ends),
            Architecture::Cbow { .. } => {
                cut_into_minibatches(model, windows, alpha, &mut self.ends)
            }
        }
    }

    /// The number of words that subsampling has kept.
    pub fn kept(&self) -> usize {
        self.words.len()
    }

    pub(super) fn windows(&self) -> Windows<'_> {
        Windows { words: &self.words, reaches: &self.reaches }
    }

    /// The positions, cut into runs that are small enough to be handled at once. There is at least
    /// one.
    pub(super) fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| start..end)
    }
}

/// Skip-gram sorts the pairs of a segment, which should fit the L2 cache.
fn cut_by_pairs(windows: Windows, ends: &mut Vec<usize>) -> Result<()> {
    const MAX_PAIRS: usize = 1 << 16;
    let (total, mut pairs) = (windows.pairs(), 0);
    let share = total.div_ceil(total.div_ceil(MAX_PAIRS).max(1)).max(1);
    for (position, &[left, right]) in windows.reaches.iter().enumerate() {
        if pairs >= share {
            ends.try_push(position)?;
            pairs = 0;
        }
        pairs += left as usize + right as usize;
    }
    ends.try_push(windows.words.len())
}

/// CBOW holds back the gradients of the input rows until the end of a segment. Those of one word do
/// not see each other, and would overshoot if there were too many. So a segment also ends where a word
/// has been in too many contexts.
fn cut_into_minibatches(
    model: Model,
    windows: Windows,
    alpha: f32,
    ends: &mut Vec<usize>,
) -> Result<()> {
    const MAX_POSITIONS: usize = 4096;
    /// The limit on the numbers of all gradients.
    const MAX_FLOATS: usize = 1 << 19;
    /// The limit on the contexts that hold one word, with the default rate and negatives.
    const MAX_CONTEXTS: f32 = 320.0;
    /// In a shorter context, a word makes up so much of the input that it counts for this many.
    const MIN_CONTEXTS: u32 = 6;

    let draws = model.negative.map_or(0, |sampling| sampling.draws);
    let longest = (MAX_FLOATS / model.inputs.cols()).clamp(1, MAX_POSITIONS);
    // The gradients grow with the rate and with the targets. A high rate also makes the output rows
    // longer.
    let (rate, targets) = (alpha / 0.025, (1 + draws) as f32 / 6.0);
    let limit = (MAX_CONTEXTS / (rate * rate.max(1.0).sqrt() * targets.max(1.0))) as u32;
    for block in even_blocks(0..windows.words.len(), longest) {
        // Words with the same low bits share a count. That only makes a segment end a little early.
        let mut contexts = [0u32; 2048];
        for position in block.clone() {
            let slot = windows.words[position] as usize % contexts.len();
            if contexts[slot] > limit {
                ends.try_push(position)?;
                contexts.fill(0);
            }
            // A word is in about as many contexts as its own has words.
            let [left, right] = windows.reaches[position];
            contexts[slot] = contexts[slot].saturating_add(MIN_CONTEXTS.max(left + right));
        }
        ends.try_push(block.end)?;
    }
    Ok(())
}
