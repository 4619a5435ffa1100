//! An input that is formed from words' rows and from those of n-grams or tags.

use super::context::{Context, Sum};
use super::family::Family;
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
    model: &'a Model<'a>,
    words: Context<'a>,
    tags: &'a [u32],
}

impl<'a> Bag<'a> {
    /// The rows that predict the word at `position`, unless the model is skip-gram.
    #[inline(always)]
    pub fn at(model: &'a Model, windows: &Windows<'a>, position: usize) -> Self {
        let mean = model.architecture == Architecture::Cbow { mean: true };
        Self { model, words: windows.context(position, mean), tags: windows.tags(position) }
    }

    /// The rows of these words.
    #[inline(always)]
    pub fn of(model: &'a Model, words: Context<'a>) -> Self {
        Self { model, words, tags: &[] }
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
            return self.sum(
                isa,
                if self.words.mean { self.reciprocal() } else { 1.0 },
                hidden,
                state,
            );
        };
        outline!(isa, {
            for (slot, (inputs, row)) in self.slots(null_word).enumerate() {
                copy(isa, state.sharing, inputs.rows.row(row as usize), self.slice(hidden, slot));
            }
        });
    }

    /// Writes `factor` times the sum of the rows to `output`.
    #[inline(always)]
    pub fn sum<I: NarrowIsa, S: Sharing>(
        &self,
        isa: I,
        factor: f32,
        output: SpanMut,
        state: &mut StepState<S>,
    ) {
        outline!(isa, {
            let mut adds = false;
            if let Some(further) = self.model.family.further_rows() {
                for list in self.further_lists() {
                    list.sum(isa, &further.rows, Sum { factor: 1.0, adds, output }, state);
                    adds = true;
                }
            }
            self.words.sum(isa, &self.model.inputs, Sum { factor, adds, output }, state);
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
            if let Some(further) = self.model.family.further_rows() {
                for list in self.further_lists() {
                    list.update(isa, &further, gradient, state);
                }
            }
        });
    }

    /// The rows that lie end to end: the tags, and then a whole window on either side. The null
    /// word fills the places beyond the ends of the document.
    #[inline(always)]
    pub fn slots(&self, null_word: u32) -> impl Iterator<Item = (InputRows<'a>, u32)> {
        let Self { model, words: Context { before, after, .. }, tags } = *self;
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

    /// The n-grams of each word, or the tags.
    #[inline(always)]
    fn further_lists(&self) -> impl Iterator<Item = Context<'a>> {
        let Self { model, words, tags } = *self;
        let lists = if matches!(model.family, Family::FastText(_)) { words.len() } else { 1 };
        (0..lists).map(move |index| match &model.family {
            Family::FastText(subwords) => Context::list(subwords.table.of(words.word(index))),
            _ => Context::list(tags),
        })
    }

    /// One over the number of rows, or 1 if there is none.
    #[inline(always)]
    fn reciprocal(&self) -> f32 {
        let rows: usize = match self.model.family {
            Family::Summed { counts } => {
                self.words.words().map(|word| counts[word as usize] as usize).sum()
            }
            _ => self.words.len() + self.further_lists().map(Context::len).sum::<usize>(),
        };
        1.0 / rows.max(1) as f32
    }
}
