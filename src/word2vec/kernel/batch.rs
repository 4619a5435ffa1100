//! Training on a batch of sentences.

use arrayvec::ArrayVec;

use super::input_rows::WordPair;
use super::learn::StepState;
use super::model::{Architecture, Model};
use super::negatives::BatchNegatives;
use super::prefetch::PrefetchQueue;
use super::random::Random;
use super::shared::PAIRS;
use super::step::Learner;
use super::windows::{ReducedWindows, Sentences, Windows, with_windows};
use crate::isa::{NarrowIsa, dispatch_narrow, prefetch};
use crate::runtime::Result;
use crate::view::{Exclusive, Sharing, Span, SpanMut};

/// Trains a valid model on valid sentences, adds to `loss`, and returns the number of kept words.
pub fn train_unchecked(
    model: Model,
    sentences: Sentences,
    reduced: ReducedWindows,
    alpha: f32,
    random: &mut Random,
    loss: Option<&mut f64>,
) -> Result<usize> {
    with_windows(model, sentences, reduced, random, |windows, [work, hidden], random| {
        let state = StepState::new(Exclusive, alpha, loss.is_some().then_some(0.0), work);
        let own = train_in_order(model, windows, hidden, state, *random);

        // The steps drew their negatives in blocks, from a copy of the state. Advance the caller's
        // state by just the draws that they used.
        let steps = match model.architecture {
            Architecture::SkipGram { shared: false } => windows.pairs(),
            _ => windows.words.len(),
        };
        let draws = model.negative.map_or(0, |sampling| sampling.draws as u64);
        random.skip(draws.wrapping_mul(steps as u64));
        if let Some((total, own)) = loss.zip(own) {
            *total += own;
        }
        windows.words.len()
    })
}

/// Takes the steps in the order of the text, with negatives that follow from the state `random`.
/// It returns the loss that `state` ends with.
pub fn train_in_order<'a>(
    model: Model<'a>,
    windows: Windows<'a>,
    hidden: SpanMut<'a>,
    state: StepState<'a, impl Sharing>,
    random: Random,
) -> Option<f64> {
    let mut learner = Learner { inputs: model.input_rows(), state };
    let learning = &mut learner;
    dispatch_narrow!(|isa| take_steps(isa, model, windows, hidden, learning, random));
    learner.state.loss
}

#[inline(always)]
fn take_steps<'a, I: NarrowIsa>(
    isa: I,
    model: Model,
    windows: Windows<'a>,
    hidden: SpanMut<'a>,
    learner: &mut Learner<'a, impl Sharing>,
    random: Random,
) {
    let shared = model.architecture == Architecture::SkipGram { shared: true };
    let mut sampling =
        model.negative.map(|sampling| (sampling, BatchNegatives::new(sampling, random)));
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

/// Queues the rows that will first be needed a few positions from now. `words` starts at the
/// current position.
#[inline(always)]
fn queue_later_rows(model: &Model, words: &[u32], queue: &mut PrefetchQueue) {
    /// How many positions ahead rows are queued. The speed is the same from 1 to 5.
    const LEAD: usize = 2;
    /// Only the last nodes of a path are queued. Those nearer to the root are shared by many words,
    /// and so are in the cache already.
    const DEEP_NODES: usize = 8;
    // The input row of the word that will enter the window then.
    if let Some(&entering) = words.get(LEAD + model.window as usize) {
        queue.push(model.inputs, &[entering]);
    }
    let Some(&[word, next, after]) = words.get(LEAD..LEAD + 3) else { return };
    if let Some(sampling) = &model.negative {
        queue.push(sampling.outputs, &[word]);
    }
    if let Some(tree) = &model.tree {
        let nodes = tree.path(word).rows;
        queue.push(tree.outputs, &nodes[nodes.len().saturating_sub(DEEP_NODES)..]);
        // Queueing those nodes reads the word's path, and finding the path reads its offset. So
        // prefetch the path one position earlier, and the offset two.
        let path = tree.path(next);
        Span::from(path.rows).prefetch_ends();
        Span::from(path.bits).prefetch_ends();
        prefetch::<1>(&tree.offsets[after as usize]);
    }
}
