//! What the kernel needs of a model: its settings, and views of its weights and tables.

use super::family::Family;
use super::input_rows::InputRows;
use super::negatives::NegativeSampling;
use super::random::Random;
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
    /// A document's tags and a whole window on either side do, with their rows end to end.
    #[cfg_attr(not(feature = "bindings"), allow(dead_code, reason = "only Python trains it"))]
    Concatenation {
        /// The word that fills the window beyond the ends of a document.
        null_word: u32,
        /// The number of tags. A document with any other number is skipped.
        tags: u32,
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
    /// Which rows an input has besides those of its words.
    pub family: Family<'a>,
    /// The most context words on either side. At least 1, unless the model has tags.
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

    /// The floats of an input, and so of an output row.
    pub fn input_len(&self) -> usize {
        self.inputs.cols() * self.slots()
    }

    /// The rows that lie end to end in an input.
    pub fn slots(&self) -> usize {
        match self.architecture {
            Architecture::Concatenation { tags, .. } => tags as usize + 2 * self.window as usize,
            _ => 1,
        }
    }

    /// Whether a document with that many tags is left out.
    pub fn skips_document(&self, count: usize) -> bool {
        matches!(self.architecture, Architecture::Concatenation { tags, .. } if tags as usize != count)
    }

    /// The tags of a line of a file: its number, if the model has such a tag.
    pub fn tag_of_line<'l>(&self, line: &'l u32) -> &'l [u32] {
        match self.family {
            Family::Doc2Vec(tags) if (*line as usize) < tags.rows.rows() => {
                std::slice::from_ref(line)
            }
            _ => &[],
        }
    }

    /// Whether the model has windows whose width may vary.
    pub fn can_reduce_windows(&self) -> bool {
        self.window > 0 && !matches!(self.architecture, Architecture::Concatenation { .. })
    }

    /// A function that draws the amount by which a window is narrowed, or gives 0 without a draw.
    pub fn reductions(&self, shrink_windows: bool) -> impl Fn(&mut Random) -> u32 + use<> {
        let window = u64::from(self.window);
        move |random| if shrink_windows { (random.draw() % window) as u32 } else { 0 }
    }
}

impl<'a> Model<'a> {
    #[inline(always)]
    pub(super) fn input_rows(&self) -> InputRows<'a> {
        InputRows { rows: self.inputs, locks: self.locks }
    }
}
