//! What the kernel needs of a model: its settings, and views of its weights and tables.

use super::negatives::NegativeSampling;
use super::targets::Targets;
use crate::view::MatrixMut;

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
    pub negative: Option<NegativeSampling<'a>>,
}

impl Model<'_> {
    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.inputs.rows()
    }
}
