//! Training on a batch of sentences, and scoring one.

use super::sigmoid::log_likelihood;
use super::step::{Learner, Objective, Path};
use super::windows::{Cuts, Sentences, Windows, with_windows};
use super::{Negatives, Noise, Random};
use crate::isa::{Isa, dispatch};
use crate::runtime::Result;
use crate::vector;
use crate::view::{MatrixMut, SpanMut};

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
    fn path(self, word: u32) -> Path<'a> {
        let own = self.offsets[word as usize] as usize..self.offsets[word as usize + 1] as usize;
        Path { nodes: &self.nodes[own.clone()], bits: &self.bits[own] }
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
    with_windows(model, sentences, cuts, random, |windows, [error, hidden], random| {
        let steps = match model.architecture {
            Architecture::SkipGram { shared: false } => windows.pairs(),
            _ => windows.words.len(),
        };
        let mut negatives = model.noise.map(|noise| Negatives::new(noise, steps, random));
        let Model { inputs, locks, .. } = model;
        let mut learner =
            Learner { inputs, locks, alpha, error, loss: loss.is_some().then_some(0.0) };
        let (learning, negatives) = (&mut learner, &mut negatives);
        dispatch!(|isa| take_steps(isa, model, windows, hidden, learning, negatives));
        if let Some((total, own)) = loss.zip(learner.loss) {
            *total += own;
        }
        windows.words.len()
    })
}

#[inline(always)]
fn take_steps<I: Isa>(
    isa: I,
    model: Model,
    windows: Windows,
    hidden: SpanMut,
    learner: &mut Learner,
    negatives: &mut Option<Negatives>,
) {
    let shared = model.architecture == Architecture::SkipGram { shared: true };
    for (position, &word) in windows.words.iter().enumerate() {
        prefetch_after(model, windows, position);
        for input in windows.inputs(position, model.architecture, hidden) {
            if let Some(tree) = model.tree {
                learner.step(isa, input, Objective::Tree(tree.outputs, tree.path(word)));
            }
            if let Some(negatives) = negatives
                && !shared
            {
                learner.step(isa, input, Objective::Noise(word, negatives));
            }
        }
        if let Some(negatives) = negatives
            && shared
        {
            learner.shared_step(isa, windows.context(position, false), word, negatives);
        }
    }
}

/// Asks for the rows that the next position is the first to need.
#[inline(always)]
fn prefetch_after(model: Model, windows: Windows, position: usize) {
    /// The nodes nearer to the root are shared by many words, and so are in the cache.
    const DEEP_NODES: usize = 6;
    if let Some(&entering) = windows.words.get(position + 1 + model.window as usize) {
        model.inputs.row(entering as usize).prefetch_all();
    }
    let Some(&next) = windows.words.get(position + 1) else { return };
    if let Some(noise) = model.noise {
        noise.outputs.row(next as usize).prefetch_all();
    }
    if let Some(tree) = model.tree {
        for &node in tree.path(next).nodes.iter().rev().take(DEEP_NODES) {
            tree.outputs.row(node as usize).prefetch_all();
        }
    }
}

/// The log-likelihood of a sentence under hierarchical softmax, with whole windows and all words.
pub fn score(model: Model, tree: Tree, tokens: &[i32]) -> Result<f64> {
    let sentence = Sentences { tokens, offsets: &[0, tokens.len() as u64] };
    let model = Model { thresholds: None, ..model };
    with_windows(model, sentence, Cuts::None, &mut Random(0), |windows, [hidden, _], _| {
        dispatch!(|isa| {
            let mut total = 0.0;
            for (position, &word) in windows.words.iter().enumerate() {
                for input in windows.inputs(position, model.architecture, hidden) {
                    let input = input.vector(isa, model.inputs.read_only());
                    for target in tree.path(word).targets() {
                        let row = tree.outputs.row(target.row as usize).read_only();
                        total += log_likelihood(vector::dot(isa, input, row), target.label);
                    }
                }
            }
            total
        })
    })
}
