//! Subsamples sentences, and finds the context of each word that is kept.
//!
//! A token is a word's number, or negative for an unknown word.

use std::ops::Range;

use super::context::Context;
use super::model::{Architecture, Model};
use super::random::Random;
use super::step::Input;
use crate::isa::LINE;
use crate::runtime::{Result, scratch};
use crate::view::SpanMut;

/// By how much the window of each kept word is narrowed on both sides.
#[derive(Clone, Copy)]
pub enum ReducedWindows<'a> {
    /// Not at all.
    None,
    /// By a random amount, from 0 to one less than the window.
    Drawn,
    /// By these amounts. There is one for each kept word, and each is less than the window.
    Given(&'a [u32]),
}

/// Sentence s is `tokens[offsets[s]..offsets[s + 1]]`.
#[derive(Clone, Copy)]
pub struct Sentences<'a> {
    /// Words' numbers, negative for unknown words.
    pub tokens: &'a [i32],
    /// One more than there are sentences.
    pub offsets: &'a [u64],
}

impl<'a> Sentences<'a> {
    /// The tokens of all sentences.
    pub fn all(self) -> &'a [i32] {
        match self.offsets {
            &[first, .., last] => &self.tokens[first as usize..last as usize],
            _ => &[],
        }
    }

    /// The tokens of one sentence.
    pub fn get(self, index: usize) -> &'a [i32] {
        &self.tokens[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

/// How many of `tokens` are known and survive subsampling.
pub fn count_kept(tokens: &[i32], thresholds: Option<&[u32]>, mut random: Random) -> usize {
    tokens.iter().map(|&token| usize::from(keeps(token, thresholds, &mut random))).sum()
}

/// Whether a token is known and survives subsampling. The CPU cannot predict the answer, so callers
/// add it to a count and do not branch on it.
#[inline(always)]
pub fn keeps(token: i32, thresholds: Option<&[u32]>, random: &mut Random) -> bool {
    token >= 0 && thresholds.is_none_or(|all| random.draw() <= all[token as usize].into())
}

/// The kept words of a batch, and how far the context of each reaches to the left and to the right.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub words: &'a [u32],
    pub reaches: &'a [[u32; 2]],
    /// For each word, the part of `all_tags` that its document has. Sentences have no such spans.
    pub tag_spans: &'a [[u32; 2]],
    pub all_tags: &'a [u32],
}

impl<'a> Windows<'a> {
    /// The inputs that predict the word at `position`. Skip-gram has one for each word of the
    /// context. CBOW has a single one, which it forms in `hidden`.
    #[inline(always)]
    pub fn inputs(
        self,
        position: usize,
        architecture: Architecture,
        hidden: SpanMut<'a>,
    ) -> impl Iterator<Item = Input<'a>> {
        let context = self.context(position, architecture == Architecture::Cbow { mean: true });
        let (Context { before, after, .. }, whole) =
            (context, matches!(architecture, Architecture::Cbow { .. }));
        (0..if whole { 1 } else { context.len() }).map(move |index| match index {
            _ if whole => Input::Context(context, hidden),
            index if index < before.len() => Input::Word(before[index]),
            index => Input::Word(after[index - before.len()]),
        })
    }

    #[inline(always)]
    pub fn context(self, position: usize, mean: bool) -> Context<'a> {
        let [left, right] = self.reaches[position].map(|reach| reach as usize);
        let (before, after) =
            (&self.words[position - left..position], &self.words[position + 1..][..right]);
        Context { before, after, mean }
    }

    /// The positions, and those that their contexts hold.
    pub fn covered_by(self, positions: Range<usize>) -> Range<usize> {
        let reaches = positions.clone().zip(&self.reaches[positions.clone()]);
        reaches.fold(positions, |covered, (position, &[left, right])| {
            covered.start.min(position - left as usize)
                ..covered.end.max(position + 1 + right as usize)
        })
    }

    /// The tags of the document that holds a position.
    #[inline(always)]
    pub fn tags(self, position: usize) -> &'a [u32] {
        let [start, end] = self.tag_spans.get(position).copied().unwrap_or_default();
        &self.all_tags[start as usize..end as usize]
    }

    /// The number of pairs of a word at one of `positions` and a tag of its document.
    pub fn tag_pairs_at(self, positions: Range<usize>) -> usize {
        let spans = self.tag_spans.get(positions).unwrap_or_default();
        spans.iter().map(|&[start, end]| (end - start) as usize).sum()
    }

    /// The number of pairs of a word and one of its context.
    pub fn pairs(self) -> usize {
        self.pairs_at(0..self.words.len())
    }

    /// The number of pairs of a word at one of `positions` and one of its context.
    pub fn pairs_at(self, positions: Range<usize>) -> usize {
        self.reaches[positions].as_flattened().iter().map(|&reach| reach as usize).sum()
    }
}

/// Calls `work` with the windows of the sentences, and with three rows of scratch.
pub fn with_windows<R>(
    model: Model,
    sentences: Sentences,
    reduced: ReducedWindows,
    random: &mut Random,
    work: impl FnOnce(Windows, [SpanMut; 3], &mut Random) -> R,
) -> Result<R> {
    let tokens = sentences.all().len();
    with_scratch(&model, 3 * tokens, |rows, scratch| {
        let (words, reaches) = scratch.split_at_mut(tokens);
        let reaches = reaches.as_chunks_mut().0;
        let len = find_windows(&model, sentences, reduced, random, words, reaches);
        let (words, reaches) = (&words[..len], &reaches[..len]);
        work(Windows { words, reaches, tag_spans: &[], all_tags: &[] }, rows, random)
    })
}

/// Calls `work` with scratch for N inputs, and for `len` numbers.
#[inline(always)]
pub fn with_scratch<const N: usize, R>(
    model: &Model,
    len: usize,
    work: impl FnOnce([SpanMut; N], &mut [u32]) -> R,
) -> Result<R> {
    let size = model.input_len();
    let row_room = size.next_multiple_of(LINE);
    scratch::with(N * row_room + len, |scratch| {
        let (rows, rest) = scratch.split_at_mut(N * row_room);
        let rows = SpanMut::from(rows);
        let rows = std::array::from_fn(|row| rows.slice(row * row_room..row * row_room + size));
        work(rows, bytemuck::cast_slice_mut(rest))
    })
}

/// Writes the parts of some [`Windows`], and returns their length. Both have room for all tokens.
///
/// To follow gensim's random stream, all words are subsampled before any window is reduced.
pub fn find_windows(
    model: &Model,
    sentences: Sentences,
    reduced: ReducedWindows,
    random: &mut Random,
    words: &mut [u32],
    reaches: &mut [[u32; 2]],
) -> usize {
    let mut len = 0;
    // Pack the kept words, and limit each window to its sentence.
    for &[start, end] in sentences.offsets.array_windows() {
        let first = len;
        for &token in &sentences.tokens[start as usize..end as usize] {
            words[len] = token as u32;
            len += usize::from(keeps(token, model.thresholds, random));
        }
        for (position, reach) in (first..len).zip(&mut reaches[first..len]) {
            let room = [position - first, len - 1 - position];
            *reach = room.map(|room| room.min(model.window as usize) as u32);
        }
    }
    // Then reduce the windows.
    for (position, reach) in reaches[..len].iter_mut().enumerate() {
        let reduction = match reduced {
            ReducedWindows::None => 0,
            ReducedWindows::Drawn => (random.draw() % u64::from(model.window)) as u32,
            ReducedWindows::Given(reduced) => reduced[position],
        };
        *reach = reach.map(|room| room.min(model.window - reduction));
    }
    len
}
