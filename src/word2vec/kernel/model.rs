//! What the kernel needs of a model: its settings, and views of its weights and tables.

use super::input_rows::InputRows;
use super::negatives::NegativeSampling;
use super::targets::Targets;
use crate::view::MatrixMut;

/// What predicts a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// Each word of the context does, one after another.
    SkipGram {
        /// Whether a whole window shares one set of negatives, or each pair draws its own.
        shared: bool,
    },
    /// The whole context does, at once.
    Cbow {
        /// Whether the input is the mean of the context's rows, or their sum.
        mean: bool,
    },
}

/// The weights and paths of hierarchical softmax.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// A row per node.
    pub outputs: MatrixMut<'a>,
    /// The path of word w is `offsets[w]..offsets[w + 1]` of `nodes` and `bits`.
    pub offsets: &'a [u64],
    /// The nodes of each path, from the root down.
    pub nodes: &'a [u32],
    /// The branch that is taken at each node.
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
    /// Skip-gram or CBOW.
    pub architecture: Architecture,
    /// The most context words on either side. At least 1.
    pub window: u32,
    /// The input vectors, a row per word.
    pub inputs: MatrixMut<'a>,
    /// The update of word w's input row is multiplied by `locks[w % locks.len()]`. A factor of 0
    /// freezes the row, which then keeps its bits. There is at least one.
    pub locks: &'a [f32],
    /// For subsampling: word w is kept if a random draw is at most `thresholds[w]`.
    pub thresholds: Option<&'a [u32]>,
    /// Hierarchical softmax, if it is trained.
    pub tree: Option<Tree<'a>>,
    /// Negative sampling, if it is trained.
    pub negative: Option<NegativeSampling<'a>>,
}

impl Model<'_> {
    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.inputs.rows()
    }
}

impl<'a> Model<'a> {
    pub(super) fn input_rows(&self) -> InputRows<'a> {
        InputRows { rows: self.inputs, locks: self.locks }
    }
}
