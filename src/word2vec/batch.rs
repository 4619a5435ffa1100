//! Training on a batch of sentences.

use super::learn::Lesson;
use super::lookahead::Lookahead;
use super::negatives::Blocks;
use super::step::Learner;
use super::targets::Targets;
use super::windows::{Cuts, Sentences, Windows, with_windows};
use super::{Noise, Random};
use crate::isa::{Isa, dispatch_narrow, prefetch};
use crate::runtime::Result;
use crate::view::{MatrixMut, Span, SpanMut};

/// How a word and its context meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Architecture {
    /// With one set of negatives for each window, or else for each word of it.
    SkipGram { shared: bool },
    /// With the mean of the context, or else its sum.
    Cbow { mean: bool },
}

/// The weights and paths of hierarchical softmax.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// A row per node.
    pub outputs: MatrixMut<'a>,
    /// Word w owns `offsets[w]..offsets[w + 1]` of `nodes` and `bits`.
    pub offsets: &'a [u64],
    pub nodes: &'a [u32],
    pub bits: &'a [u8],
}

impl<'a> Tree<'a> {
    #[inline(always)]
    pub(super) fn path(self, word: u32) -> Targets<'a> {
        let own = self.offsets[word as usize] as usize..self.offsets[word as usize + 1] as usize;
        Targets { rows: &self.nodes[own.clone()], bits: &self.bits[own] }
    }
}

/// A model's settings and weights.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub architecture: Architecture,
    /// The most context words on either side. At least 1.
    pub window: u32,
    pub inputs: MatrixMut<'a>,
    /// See [`Learner::locks`].
    pub locks: &'a [f32],
    /// For subsampling: the greatest draw that keeps each word.
    pub thresholds: Option<&'a [u32]>,
    pub tree: Option<Tree<'a>>,
    pub noise: Option<Noise<'a>>,
}

/// Trains on the sentences, adds to `loss`, and returns the number of kept words.
pub fn train(
    model: Model,
    sentences: Sentences,
    cuts: Cuts,
    alpha: f32,
    random: &mut Random,
    loss: Option<&mut f64>,
) -> Result<usize> {
    with_windows(model, sentences, cuts, random, |windows, [work, hidden], random| {
        let lookahead = Lookahead::new(work.address());
        let lesson = Lesson { alpha, loss: loss.is_some().then_some(0.0), work, lookahead };
        let mut learner = Learner { inputs: model.inputs, locks: model.locks, lesson };
        let (learning, start) = (&mut learner, *random);
        dispatch_narrow!(|isa| take_steps(isa, model, windows, hidden, learning, start));

        let steps = match model.architecture {
            Architecture::SkipGram { shared: false } => windows.pairs(),
            _ => windows.words.len(),
        };
        random.skip(model.noise.map_or(0, |noise| (steps as u64).wrapping_mul(noise.draws as u64)));
        if let Some((total, own)) = loss.zip(learner.lesson.loss) {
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
    let mut noise = model.noise.map(|noise| (noise, Blocks::new(noise, random)));
    for (position, &word) in windows.words.iter().enumerate() {
        announce(&model, &windows.words[position..], &mut learner.lesson.lookahead);
        for input in windows.inputs(position, model.architecture, hidden) {
            if let Some(tree) = &model.tree {
                learner.tree_step(isa, input, &tree.outputs, tree.path(word));
            }
            if !shared && let Some((noise, negatives)) = &mut noise {
                learner.noise_step(isa, input, noise, word, negatives);
            }
        }
        if shared && let Some((noise, negatives)) = &mut noise {
            learner.shared_step(isa, windows.context(position, false), noise, word, negatives);
        }
    }
}

/// Queues the rows that a position a little way into `words` will be the first to need.
#[inline(always)]
fn announce(model: &Model, words: &[u32], lookahead: &mut Lookahead) {
    /// In positions. Anything from 1 to 5 does as well.
    const LEAD: usize = 2;
    /// The nodes nearer to the root are shared by many words, and so are in the cache.
    const DEEP_NODES: usize = 8;
    if let Some(&entering) = words.get(LEAD + model.window as usize) {
        lookahead.extend(model.inputs, &[entering]);
    }
    let Some(&[word, next, after]) = words.get(LEAD..LEAD + 3) else { return };
    if let Some(noise) = &model.noise {
        lookahead.extend(noise.outputs, &[word]);
    }
    if let Some(tree) = &model.tree {
        let nodes = tree.path(word).rows;
        lookahead.extend(tree.outputs, &nodes[nodes.len().saturating_sub(DEEP_NODES)..]);
        // The path itself has to be fetched before that, and its place earlier still.
        let path = tree.path(next);
        Span::from(path.rows).prefetch_ends();
        Span::from(path.bits).prefetch_ends();
        prefetch::<1>(&tree.offsets[after as usize]);
    }
}
