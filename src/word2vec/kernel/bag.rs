//! An input that is formed from words' rows and from those of n-grams or tags.

use std::slice;

use super::context::{Context, Sum};
use super::family::{Family, Subwords};
use super::input_rows::InputRows;
use super::learn::StepState;
use super::model::{Architecture, Model};
use super::rows::{add_scaled, copy};
use super::windows::Windows;
use crate::isa::{NarrowIsa, outline};
use crate::view::{Sharing, SpanMut};

/// The rows of one input.
#[derive(Clone, Copy)]
pub struct Bag<'a> {
    pub model: &'a Model<'a>,
    /// Rows of the model's own input vectors.
    pub words: Context<'a>,
    /// Rows of its n-grams or tags.
    pub further: Context<'a>,
    /// Rows that stand for several n-grams each.
    pub sums: Option<(InputRows<'a>, Context<'a>)>,
    /// The number of rows that all these stand for.
    pub rows: usize,
}

impl<'a> Bag<'a> {
    /// The words and tags that predict the word at `position`, unless the model is skip-gram.
    #[inline(always)]
    pub fn at(model: &'a Model, windows: &Windows<'a>, position: usize) -> Self {
        let (words, tags) = (windows.context(position, false), windows.tags(position));
        let rows = match model.family {
            Family::Summed { counts } => {
                words.words().map(|word| counts[word as usize] as usize).sum()
            }
            _ => words.len() + tags.len(),
        };
        Self { model, words, further: Context::list(tags), sums: None, rows }
    }

    /// A word's own row, and those of its n-grams.
    #[inline(always)]
    pub fn of_word(model: &'a Model, subwords: &Subwords<'a>, word: &'a u32) -> Self {
        let (words, further) =
            (Context::list(slice::from_ref(word)), Context::list(subwords.table.of(*word)));
        Self { model, words, further, sums: None, rows: 1 + further.len() }
    }

    /// Writes the input to `hidden`: the sum or the mean of the rows, or all of them end to end.
    #[inline(always)]
    pub fn form<I: NarrowIsa, S: Sharing>(
        &self,
        isa: I,
        hidden: SpanMut,
        state: &mut StepState<S>,
    ) {
        let Architecture::Concatenation { null_word, .. } = self.model.architecture else {
            let is_mean = self.model.architecture == Architecture::Cbow { mean: true };
            let factor = if is_mean { self.reciprocal() } else { 1.0 };
            return self.sum(isa, Sum { factor, adds: false, output: hidden }, state);
        };
        outline!(isa, {
            for (slot, (inputs, row)) in self.slots(null_word).enumerate() {
                copy(isa, state.sharing, inputs.rows.row(row as usize), self.slice(hidden, slot));
            }
        });
    }

    /// Adds up the rows.
    #[inline(always)]
    pub fn sum<I: NarrowIsa, S: Sharing>(&self, isa: I, mut total: Sum, state: &mut StepState<S>) {
        outline!(isa, {
            for (inputs, rows) in self.beside_words() {
                rows.sum(isa, &inputs.rows, Sum { factor: 1.0, ..total }, state);
                total.adds = true;
            }
            self.words.sum(isa, &self.model.inputs, total, state);
        });
    }

    /// What the input's gradient is multiplied by. See [`Context::gradient_factor`].
    #[inline(always)]
    pub fn gradient_factor(&self) -> f32 {
        let is_sum = self.model.architecture == Architecture::Cbow { mean: false };
        if is_sum { self.reciprocal() } else { 1.0 }
    }

    /// Adds the input's gradient to each row. If the rows lie end to end, each gets its own slice.
    #[inline(always)]
    pub fn update<I: NarrowIsa, S: Sharing>(
        &self,
        isa: I,
        gradient: SpanMut,
        state: &mut StepState<S>,
    ) {
        outline!(isa, {
            if let Architecture::Concatenation { null_word, .. } = self.model.architecture {
                for (slot, (inputs, row)) in self.slots(null_word).enumerate() {
                    let (factor, slice) = (inputs.lock_factor(row), self.slice(gradient, slot));
                    if factor != 0.0 {
                        let row = inputs.rows.row(row as usize);
                        add_scaled(isa, state.sharing, row, factor, slice, []);
                    }
                }
                return;
            }
            self.words.update(isa, &self.model.input_rows(), gradient, state);
            for (inputs, rows) in self.beside_words() {
                rows.update(isa, &inputs, gradient, state);
            }
        });
    }

    /// The rows that lie end to end: the tags, and then a whole window on either side. The null
    /// word fills the places beyond the ends of the document.
    #[inline(always)]
    pub fn slots(&self, null_word: u32) -> impl Iterator<Item = (InputRows<'a>, u32)> {
        let (Self { model, words: Context { before, after, .. }, .. }, tags) =
            (*self, self.further.before);
        let (words, window) = (model.input_rows(), model.window as usize);
        let tag_rows = model.family.further_rows().unwrap_or(words);
        (0..tags.len() + 2 * window).map(move |slot| {
            let word = match slot.checked_sub(tags.len()) {
                None => return (tag_rows, tags[slot]),
                Some(place) if place < window => {
                    before.get((before.len() + place).wrapping_sub(window))
                }
                Some(place) => after.get(place - window),
            };
            (words, word.copied().unwrap_or(null_word))
        })
    }

    #[inline(always)]
    fn slice<'v>(&self, vector: SpanMut<'v>, slot: usize) -> SpanMut<'v> {
        let size = self.model.inputs.cols();
        vector.slice(slot * size..(slot + 1) * size)
    }

    /// The other matrices that the bag has rows of, and those rows.
    #[inline(always)]
    fn beside_words(&self) -> impl Iterator<Item = (InputRows<'a>, Context<'a>)> {
        let further = self.model.family.further_rows().map(|inputs| (inputs, self.further));
        further.filter(|(_, rows)| rows.len() > 0).into_iter().chain(self.sums)
    }

    #[inline(always)]
    fn reciprocal(&self) -> f32 {
        1.0 / self.rows.max(1) as f32
    }
}
