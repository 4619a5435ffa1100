//! Sentences that are ready to be trained on.

use std::iter::zip;
use std::ops::Range;

use super::parts::step_shape;
use crate::runtime::{Result, TryGrow};
use crate::view::even_blocks;
use crate::word2vec::corpus::BATCH_WORDS;
use crate::word2vec::kernel::{
    Architecture, Family, Model, Random, ReducedWindows, Sentences, WindowList, Windows,
};
use crate::word2vec::ngrams::NgramTable;

/// Gives the tags of the document that a sentence is, or is a part of.
pub type TagsOf<'a> = &'a dyn Fn(usize) -> &'a [u32];

/// The words of some sentences that subsampling has kept, with their windows.
#[derive(Default)]
pub struct Batch {
    list: WindowList,
    /// The kept words and the tags, which gensim counts alike.
    pub(crate) counted: usize,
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
    /// `alpha`. All random draws follow from `seed`. Only Doc2Vec asks for tags.
    pub fn prepare(
        &mut self,
        model: Model,
        (sentences, tags_of): (Sentences, TagsOf),
        shrink_windows: bool,
        (items, alpha, seed): (u64, f32, u64),
    ) -> Result<()> {
        let (Self { list, counted, ends, .. }, random) = (&mut *self, &mut Random(seed >> 16));
        list.clear();
        let has_tags = matches!(model.family, Family::Doc2Vec(_));
        list.reserve(BATCH_WORDS, has_tags)?;
        if has_tags {
            *counted = 0;
            for index in 0..sentences.offsets.len().saturating_sub(1) {
                let (document, reduction) =
                    ((sentences.get(index), tags_of(index)), model.reductions(shrink_windows));
                *counted += list.push_document(&model, document, random, reduction)?;
            }
        } else {
            let reduced = if shrink_windows { ReducedWindows::Drawn } else { ReducedWindows::None };
            list.push_sentences(&model, sentences, reduced, random)?;
            *counted = list.windows().words.len();
        }
        ends.clear();
        let windows = self.list.windows();
        self.reach = windows.reaches.as_flattened().iter().copied().max().unwrap_or(0);
        (self.items, self.alpha, self.seed) = (items, alpha, random.0);
        match model.architecture {
            Architecture::SkipGram { .. } => cut_by_pairs(windows, &mut self.ends),
            _ => cut_into_minibatches(&model, &windows, alpha, &mut self.ends),
        }
    }

    /// The number of words that subsampling has kept.
    pub fn kept(&self) -> usize {
        self.windows().words.len()
    }

    pub(super) fn windows(&self) -> Windows<'_> {
        self.list.windows()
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
    let (total, mut pairs) = (windows.pairs() + windows.tag_pairs_at(0..windows.words.len()), 0);
    let share = total.div_ceil(total.div_ceil(MAX_PAIRS).max(1)).max(1);
    for (position, &[left, right]) in windows.reaches.iter().enumerate() {
        if pairs >= share {
            ends.try_push(position)?;
            pairs = 0;
        }
        pairs += left as usize + right as usize + windows.tags(position).len();
    }
    ends.try_push(windows.words.len())
}

/// In a context of the default size, a row makes up one part in this many of the input.
const USUAL_CONTEXT: u32 = 6;

/// The most uses of an input row whose gradients may be held back and then applied together. They
/// do not see each other, so more would overshoot. A use is a pair of skip-gram, or a context.
pub(super) fn most_held_back(model: &Model, alpha: f32) -> f32 {
    /// The limit with the default rate and negatives.
    const USES: f32 = 320.0;
    let draws = model.negative.map_or(0, |sampling| sampling.draws);
    // The gradients grow with the rate and with the targets. A high rate also makes the output rows
    // longer.
    let (rate, targets) = (alpha / 0.025, (1 + draws) as f32 / 6.0);
    USES / (rate * rate.max(1.0).sqrt() * targets.max(1.0))
}

/// About how many uses the word at a position has. It is in about as many contexts as its own has
/// words. In a short one it makes up so much of the input that it counts for more.
#[inline(always)]
pub(super) fn uses_at(model: &Model, windows: &Windows, position: usize) -> u32 {
    let [left, right] = windows.reaches[position];
    match model.architecture {
        Architecture::SkipGram { .. } => left + right,
        _ => USUAL_CONTEXT.max(left + right),
    }
}

/// CBOW holds back the gradients of the input rows until the end of a segment. So a segment also ends
/// where a word or a tag has had [`most_held_back`] uses.
fn cut_into_minibatches(
    model: &Model,
    windows: &Windows,
    alpha: f32,
    ends: &mut Vec<usize>,
) -> Result<()> {
    const MAX_POSITIONS: usize = 4096;
    /// The limit on the numbers of all gradients.
    const MAX_FLOATS: usize = 1 << 19;
    /// Rows with the same low bits share a count. That only makes a segment end a little early.
    const SLOTS: usize = 2048;

    let limit = most_held_back(model, alpha);
    let terms = model.negative.map_or(1, |sampling| step_shape(model, &sampling).terms());
    let mut longest = (MAX_FLOATS / terms / model.input_len()).clamp(1, MAX_POSITIONS);
    if let Family::FastText(subwords) = model.family {
        // Where words share many n-grams, a long segment would lose most of those rows' gradients to
        // damping. The rows that are shared at all have about twice the mean of the uses.
        let uses = 2.0 * USUAL_CONTEXT as f32 * shared_fraction(subwords.table, windows.words);
        longest = longest.min((limit / uses) as usize).max(1);
    }
    let limit = limit as u32;
    let concatenates = matches!(model.architecture, Architecture::Concatenation { .. });
    for block in even_blocks(0..windows.words.len(), longest) {
        let (mut of_words, mut of_tags, mut of_null_word) = ([0u32; SLOTS], [0u32; SLOTS], 0u32);
        for position in block.clone() {
            let (slot, tags) = (windows.words[position] as usize % SLOTS, windows.tags(position));
            let is_full = |&tag: &u32| of_tags[tag as usize % SLOTS] > limit;
            if of_words[slot].max(of_null_word) > limit || tags.iter().any(is_full) {
                ends.try_push(position)?;
                (of_words, of_tags, of_null_word) = ([0; SLOTS], [0; SLOTS], 0);
            }
            of_words[slot] = of_words[slot].saturating_add(uses_at(model, windows, position));
            let [left, right] = windows.reaches[position];
            for &tag in tags {
                let uses = USUAL_CONTEXT.div_ceil(left + right + tags.len() as u32);
                of_tags[tag as usize % SLOTS] += uses;
            }
            if concatenates {
                of_null_word = of_null_word.saturating_add(2 * model.window - left - right);
            }
        }
        ends.try_push(block.end)?;
    }
    Ok(())
}

/// The fraction of its rows that a word of the text has in common with another, judged by a sample.
/// In English that is a few thousandths.
fn shared_fraction(table: &NgramTable, words: &[u32]) -> f32 {
    const SAMPLE: usize = 256;
    let (first, second) = words.split_at(words.len() / 2);
    let (mut shared, mut all) = (0, 1);
    for (&word, &other) in zip(first, second).step_by(first.len().div_ceil(SAMPLE).max(1)) {
        if word != other {
            let (rows, others) = (table.of(word), table.of(other));
            shared += rows.iter().filter(|row| others.binary_search(row).is_ok()).count();
            all += 1 + rows.len();
        }
    }
    shared as f32 / all as f32
}
