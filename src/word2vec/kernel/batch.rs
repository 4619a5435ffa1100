//! Training on a batch of sentences.

use arrayvec::ArrayVec;

use super::bag_steps::{Run, train_bags};
use super::family::Family;
use super::input_rows::WordPair;
use super::later_rows::queue_later_rows;
use super::learn::StepState;
use super::model::{Architecture, Model};
use super::negatives::{BatchNegatives, Stream};
use super::random::Random;
use super::shared::PAIRS;
use super::step::Learner;
use super::windows::{ReducedWindows, Sentences, Windows, with_windows};
use crate::isa::{NarrowIsa, dispatch_narrow};
use crate::runtime::Result;
use crate::view::{Exclusive, Sharing, SpanMut};

/// Trains a valid model on valid sentences, adds to `loss`, and returns the number of kept words.
pub fn train_unchecked(
    model: Model,
    sentences: Sentences,
    reduced: ReducedWindows,
    alpha: f32,
    random: &mut Random,
    loss: Option<&mut f64>,
) -> Result<usize> {
    with_windows(model, sentences, reduced, random, |windows, [work, rows @ ..], random| {
        let state = StepState::new(Exclusive, alpha, loss.is_some().then_some(0.0), work);
        let own = train_in_order(model, windows, rows, state, *random)?;

        // The steps drew their negatives in blocks, from a copy of the state. Advance the caller's
        // state by just the draws that they used.
        let steps = match model.architecture {
            Architecture::SkipGram { .. } if !shares_negatives(&model) => windows.pairs(),
            _ => windows.words.len(),
        };
        let draws = model.negative.map_or(0, |sampling| sampling.draws as u64);
        random.skip(draws.wrapping_mul(steps as u64));
        if let Some((total, own)) = loss.zip(own) {
            *total += own;
        }
        Ok(windows.words.len())
    })?
}

/// Takes the steps in the order of the text, with negatives that follow from the state `random`.
/// It returns the loss that `state` ends with.
pub fn train_in_order<'a>(
    model: Model<'a>,
    windows: Windows<'a>,
    rows @ [hidden, _]: [SpanMut<'a>; 2],
    state: StepState<'a, impl Sharing>,
    random: Random,
) -> Result<Option<f64>> {
    let streams = &[Stream::endless(random)];
    if !matches!(model.family, Family::Word2Vec) {
        let runs = &[Run { end: windows.words.len(), alpha: state.alpha }];
        return train_bags(&model, &windows, (runs, streams), rows, state);
    }
    let mut learner = Learner { inputs: model.input_rows(), state };
    let learning = &mut learner;
    dispatch_narrow!(|isa| take_steps(isa, model, windows, hidden, learning, streams));
    Ok(learner.state.loss)
}

/// In the order of the text only word2vec does. All of FastText's pairs there have one input.
fn shares_negatives(model: &Model) -> bool {
    model.architecture == Architecture::SkipGram { shared: true }
        && matches!(model.family, Family::Word2Vec)
}

#[inline(always)]
fn take_steps<'a, I: NarrowIsa>(
    isa: I,
    model: Model,
    windows: Windows<'a>,
    hidden: SpanMut<'a>,
    learner: &mut Learner<'a, impl Sharing>,
    streams: &[Stream],
) {
    let shared = shares_negatives(&model);
    let mut sampling =
        model.negative.map(|sampling| (sampling, BatchNegatives::new(sampling, streams)));
    for (position, &word) in windows.words.iter().enumerate() {
        queue_later_rows(&model, &windows.words[position..], &mut learner.state.queue);
        for input in windows.inputs(position, model.architecture, hidden) {
            if let Some(tree) = &model.tree {
                learner.tree_step(isa, input, &tree.outputs, tree.path(word));
            }
            if !shared && let Some((sampling, negatives)) = &mut sampling {
                learner.negative_step(isa, input, sampling, word, negatives);
            }
        }
        if shared && let Some((sampling, negatives)) = &mut sampling {
            let context = windows.context(position, false);
            let mut all = context.words().map(|input| WordPair { input, target: word });
            for _ in 0..context.len().div_ceil(PAIRS) {
                let pairs = ArrayVec::<_, PAIRS>::from_iter(all.by_ref().take(PAIRS));
                learner.shared_step(isa, (&pairs, &[]), sampling, negatives);
            }
        }
    }
}
