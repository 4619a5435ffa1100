//! Training on a batch of sentences.

use super::learn::StepState;
use super::model::{Architecture, Model};
use super::negatives::BatchNegatives;
use super::prefetch::PrefetchQueue;
use super::random::Random;
use super::step::Learner;
use super::windows::{ReducedWindows, Sentences, Windows, with_windows};
use crate::isa::{Isa, dispatch_narrow, prefetch};
use crate::runtime::Result;
use crate::view::{Span, SpanMut};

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
        let queue = PrefetchQueue::new(work.address());
        let state = StepState { alpha, loss: loss.is_some().then_some(0.0), work, queue };
        let mut learner = Learner { inputs: model.inputs, locks: model.locks, state };
        let (learning, start) = (&mut learner, *random);
        dispatch_narrow!(|isa| take_steps(isa, model, windows, hidden, learning, start));

        // The steps drew their negatives in blocks, from a copy of the state. Advance the caller's
        // state by just the draws that they used.
        let steps = match model.architecture {
            Architecture::SkipGram { shared: false } => windows.pairs(),
            _ => windows.words.len(),
        };
        let draws = model.negative.map_or(0, |sampling| sampling.draws as u64);
        random.skip(draws.wrapping_mul(steps as u64));
        if let Some((total, own)) = loss.zip(learner.state.loss) {
            *total += own;
        }
        windows.words.len()
    })
}

#[inline(always)]
fn take_steps<'a, I: Isa>(
    isa: I,
    model: Model,
    windows: Windows<'a>,
    hidden: SpanMut<'a>,
    learner: &mut Learner<'a>,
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
            learner.shared_step(isa, windows.context(position, false), sampling, word, negatives);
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
