//! A caller's model, and its checked views.

use std::ffi::{c_int, c_ulonglong};

use crate::ffi::support::arguments::{at_least, matrix, sizes, slice};
use crate::runtime::Result;
use crate::word2vec::kernel::{Architecture, Family, Model, Names, NegativeSampling, Tree};

/// What `word2vec.h` calls the arguments of a batch.
pub(super) const NAMES: Names = Names {
    word_count: "`vocab_len`",
    token: "tokens[]",
    token_hint: "",
    has_tree: "hs",
    path_offset: "code_offsets[]",
    path_node: "points[]",
    cumulative: "cum_table[]",
    cumulative_len: "cum_table_len",
    locks_len: "words_lockf_len",
};

/// A model in the caller's memory. Pointers that its settings leave unused may be NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct W2vModel {
    /// Unless 0, hierarchical softmax is trained.
    pub hs: c_int,
    /// The negative samples per step; 0 switches negative sampling off.
    pub negative: c_int,
    /// Unless 0, frequent words are thinned.
    pub sample: c_int,
    /// Unless 0, CBOW takes the mean of the context rather than its sum.
    pub cbow_mean: c_int,
    /// The most context words on either side; at least 1.
    pub window: c_int,
    /// Unless 0, each word's window is cut.
    pub shrink_windows: c_int,
    /// Read by `init_w2v_config` alone.
    pub workers: c_int,
    /// The floats in a row; at least 1.
    pub size: c_int,
    /// V, the number of words.
    pub vocab_len: u32,
    /// The floats in `words_lockf`; at least 1.
    pub words_lockf_len: u32,
    /// The input vectors: V rows.
    pub syn0: *mut f32,
    /// With `hs`, a row for each node that `points` names, which is below V.
    pub syn1: *mut f32,
    /// With `negative`, the output vectors: V rows.
    pub syn1neg: *mut f32,
    /// Factors of the input rows' updates, repeated over the words. 0 freezes a row.
    pub words_lockf: *mut f32,
    /// With `negative`, the words' cumulative weights. They never fall, and the last is not 0.
    pub cum_table: *mut u32,
    /// The entries in `cum_table`; at most V.
    pub cum_table_len: c_ulonglong,
    /// With `sample`, the greatest draw that keeps each word: V entries.
    pub sample_int: *const u32,
    /// With `hs`, V + 1 offsets. Word w owns `codes` and `points` from entry w up to entry w + 1.
    pub code_offsets: *const c_ulonglong,
    /// With `hs`, the bit taken at each node of each path.
    pub codes: *const u8,
    /// With `hs`, the nodes of each path, from the root down.
    pub points: *const u32,
    /// Read by `init_w2v_config` alone.
    pub next_random: c_ulonglong,
    /// Read by `init_w2v_config` alone.
    pub running_training_loss: f64,
}

/// # Safety
/// For each unsafe method, the arrays that it takes are as the fields' documentation says.
impl W2vModel {
    pub(super) fn cbow(&self) -> Architecture {
        Architecture::Cbow { mean: self.cbow_mean != 0 }
    }

    pub(super) unsafe fn thresholds(&self) -> Result<Option<&[u32]>> {
        let thresholds = || slice("sample_int", self.sample_int, self.vocab_len as usize);
        (self.sample != 0).then(thresholds).transpose()
    }

    /// The parts that a score reads. The other pointers may be anything.
    pub(super) unsafe fn for_scoring(&self, architecture: Architecture) -> Result<Model<'_>> {
        let (window, size) = (at_least(1, "window", self.window)?, at_least(1, "size", self.size)?);
        Ok(Model {
            architecture,
            family: Family::Word2Vec,
            window: window as u32,
            inputs: matrix("syn0", self.syn0, self.vocab_len as usize, size)?,
            locks: &[],
            thresholds: None,
            tree: (self.hs != 0).then(|| self.tree(size)).transpose()?,
            negative: None,
        })
    }

    pub(super) unsafe fn for_training(&self, architecture: Architecture) -> Result<Model<'_>> {
        let model = self.for_scoring(architecture)?;
        let negative = || self.negative_sampling(model.inputs.cols());
        Ok(Model {
            locks: slice("words_lockf", self.words_lockf, self.words_lockf_len as usize)?,
            thresholds: self.thresholds()?,
            negative: (self.negative != 0).then(negative).transpose()?,
            ..model
        })
    }

    unsafe fn tree(&self, size: usize) -> Result<Tree<'_>> {
        let words = self.vocab_len as usize;
        let offsets = slice("code_offsets", self.code_offsets, words + 1)?;
        Ok(Tree {
            outputs: matrix("syn1", self.syn1, words, size)?,
            offsets,
            nodes: slice("points", self.points, offsets[words] as usize)?,
            bits: slice("codes", self.codes, offsets[words] as usize)?,
        })
    }

    unsafe fn negative_sampling(&self, size: usize) -> Result<NegativeSampling<'_>> {
        let (draws, len) = (at_least(0, "negative", self.negative)?, self.cum_table_len as usize);
        sizes([("cum_table_len", len)])?;
        Ok(NegativeSampling {
            draws,
            cumulative: slice("cum_table", self.cum_table, len)?,
            outputs: matrix("syn1neg", self.syn1neg, self.vocab_len as usize, size)?,
        })
    }
}
