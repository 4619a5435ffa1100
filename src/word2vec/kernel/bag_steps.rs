//! The steps of FastText and Doc2Vec, in the order of the text.

use super::bag::Bag;
use super::context::{Context, Sum};
use super::family::{Family, Subwords};
use super::input_rows::InputRows;
use super::later_rows::{LATER, queue_later_rows};
use super::learn::{InputAndGradient, StepState};
use super::model::{Architecture, Model};
use super::negatives::{BatchNegatives, Stream};
use super::rows::{copy, recover_gradient};
use super::sigmoid::Sigmoid;
use super::split_words::{SplitWords, blocks};
use super::windows::Windows;
use crate::isa::{NarrowIsa, dispatch_narrow, outline};
use crate::runtime::Result;
use crate::view::{Sharing, Span, SpanMut};

/// Consecutive positions that have one learning rate.
#[derive(Clone, Copy)]
pub struct Run {
    /// Where they end.
    pub end: usize,
    pub alpha: f32,
}

/// Takes the steps of the runs, with negatives from one stream after another. Only Doc2Vec has more
/// than one run. It returns the loss that `state` ends with.
pub fn train_bags<'a>(
    model: &'a Model<'a>,
    windows: &Windows<'a>,
    (runs, streams): (&[Run], &'a [Stream]),
    [hidden, before]: [SpanMut<'a>; 2],
    state: StepState<'a, impl Sharing>,
) -> Result<Option<f64>> {
    let negatives = model.negative.map(|sampling| BatchNegatives::new(sampling, streams));
    let mut steps = Steps { model, negatives, state, hidden, before };
    let taking = &mut steps;
    if let (Architecture::Cbow { .. }, Family::FastText(subwords)) =
        (model.architecture, &model.family)
    {
        let rows = (subwords, taking.state.sharing);
        for block in blocks(windows) {
            SplitWords::train(rows, windows, block.clone(), |words| {
                let taking = &mut *taking;
                dispatch_narrow!(|isa| for position in block {
                    taking.predict_from_ngrams(isa, words, windows, position);
                });
            })?;
        }
        return Ok(steps.state.loss);
    }
    dispatch_narrow!(|isa| {
        let mut start = 0;
        for &Run { end, alpha } in runs {
            taking.state.alpha = alpha;
            for position in std::mem::replace(&mut start, end)..end {
                taking.take(isa, windows, position);
            }
        }
    });
    Ok(steps.state.loss)
}

#[derive(Clone, Copy, PartialEq)]
enum Objective {
    Tree,
    Negatives,
}

struct Steps<'a, S> {
    model: &'a Model<'a>,
    negatives: Option<BatchNegatives<'a>>,
    state: StepState<'a, S>,
    /// Scratch for an input, and for its first value.
    hidden: SpanMut<'a>,
    before: SpanMut<'a>,
}

impl<'a, S: Sharing> Steps<'a, S> {
    /// Takes the steps of one position.
    #[inline(always)]
    fn take<I: NarrowIsa>(&mut self, isa: I, windows: &Windows<'a>, position: usize) {
        let (model, words) = (self.model, &windows.words[position..]);
        queue_later_rows(model, words, &mut self.state.queue);
        let context = windows.context(position, false);
        match (model.architecture, &model.family) {
            (Architecture::SkipGram { .. }, Family::FastText(subwords)) => {
                self.queue_ngrams(subwords, &words[words.len().min(LATER)..]);
                self.state.queue.catch_up(self.hidden.len());
                self.predict_context(isa, subwords, &words[0], context);
            }
            (Architecture::SkipGram { .. }, family) => {
                for input in context.words() {
                    self.predict_from_row(isa, &model.input_rows(), input, words[0]);
                }
                if let Family::Doc2Vec(tags) = family {
                    for &tag in windows.tags(position) {
                        self.predict_from_row(isa, tags, tag, words[0]);
                    }
                }
            }
            _ => {
                let bag = Bag::at(model, windows, position);
                self.predict_from_bag(isa, &bag, self.objectives(), words[0]);
            }
        }
    }

    /// FastText's CBOW. Unlike Doc2Vec, it forms the input anew for each objective.
    #[inline(always)]
    fn predict_from_ngrams<I: NarrowIsa>(
        &mut self,
        isa: I,
        split: &SplitWords,
        windows: &Windows,
        position: usize,
    ) {
        let (bag, words) = (split.bag(self.model, windows, position), &windows.words[position..]);
        queue_later_rows(self.model, words, &mut self.state.queue);
        for objective in self.objectives() {
            self.predict_from_bag(isa, &bag, [objective].into_iter(), words[0]);
        }
    }

    /// FastText's skip-gram, in which a word predicts each word of its context.
    ///
    /// Each step would add up the word's rows, and then add a gradient to each of them. But that
    /// just moves their sum by a known gain. So the steps train the sum, and the rows are read once
    /// before them and updated once afterwards.
    #[inline(always)]
    fn predict_context<I: NarrowIsa>(
        &mut self,
        isa: I,
        subwords: &Subwords,
        word: &'a u32,
        context: Context,
    ) {
        if context.len() == 0 {
            return;
        }
        let Self { model, hidden, before, .. } = *self;
        let bag = Bag::of_word(model, subwords, word);
        let factor = subwords.skip_gram_factor(*word);
        bag.sum(isa, Sum { factor, adds: false, output: hidden }, &mut self.state);
        copy(isa, self.state.sharing, hidden, before);
        let gain = subwords.gain(*word, model.input_rows().lock_factor(*word));
        for target in context.words() {
            for objective in self.objectives() {
                let input = InputAndGradient::of_row(hidden, gain, self.state.work);
                self.learn(isa, objective, input, target);
            }
        }
        if recover_gradient(isa, before, hidden, gain) {
            bag.update(isa, before, &mut self.state);
        }
    }

    #[inline(always)]
    fn predict_from_row<I: NarrowIsa>(
        &mut self,
        isa: I,
        inputs: &InputRows<'a>,
        row: u32,
        target: u32,
    ) {
        for objective in self.objectives() {
            self.learn(isa, objective, inputs.of(row, self.state.work), target);
        }
    }

    #[inline(always)]
    fn predict_from_bag<I: NarrowIsa>(
        &mut self,
        isa: I,
        bag: &Bag,
        objectives: impl Iterator<Item = Objective>,
        target: u32,
    ) {
        let (vector, work, factor) = (self.hidden, self.state.work, bag.gradient_factor());
        bag.form(isa, vector, &mut self.state);
        work.clear(isa);
        for objective in objectives {
            self.learn(
                isa,
                objective,
                InputAndGradient { vector, from: work, factor, to: work },
                target,
            );
        }
        bag.update(isa, work, &mut self.state);
    }

    #[inline(always)]
    fn objectives(&self) -> impl Iterator<Item = Objective> + use<S> {
        let has = [self.model.tree.is_some(), self.negatives.is_some()];
        [Objective::Tree, Objective::Negatives].into_iter().filter(move |&it| has[it as usize])
    }

    #[inline(always)]
    fn learn<I: NarrowIsa>(
        &mut self,
        isa: I,
        objective: Objective,
        mut input: InputAndGradient<'a>,
        target: u32,
    ) {
        let Self { model, negatives, state, .. } = self;
        outline!(isa, {
            state.sigmoid = Sigmoid::of(model, objective == Objective::Negatives);
            match (objective, &model.tree, &model.negative, negatives) {
                (Objective::Tree, Some(tree), ..) => {
                    state.learn(isa, &mut input, &tree.outputs, tree.path(target), true);
                }
                (_, _, Some(sampling), Some(negatives)) => {
                    state.learn_with_negatives(isa, &mut input, sampling, target, negatives);
                }
                _ => unreachable!("the model has the objective"),
            }
        });
    }

    /// Queues the n-gram rows of the first of `words`, and prefetches the list of the second's.
    #[inline(always)]
    fn queue_ngrams(&mut self, subwords: &Subwords, words: &[u32]) {
        if let &[first, second, ..] = words {
            self.state.queue.push(subwords.rows, subwords.table.of(first));
            Span::from(subwords.table.of(second)).prefetch_ends();
        }
    }
}
