//! A caller's model, and its checked views.

use std::ffi::{c_int, c_ulonglong};

use super::steps;
use crate::ffi::support::arguments::{at_least, matrix, slice};
use crate::runtime::{Result, require};
use crate::word2vec::batch::{Architecture, Model, Tree};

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

/// Each unsafe method needs the model to be true to its documentation.
impl W2vModel {
    pub(super) fn cbow(&self) -> Architecture {
        Architecture::Cbow { mean: self.cbow_mean != 0 }
    }

    pub(super) fn check_tokens(&self, tokens: &[i32], first_index: usize) -> Result<()> {
        let words = i64::from(self.vocab_len);
        for (index, &token) in (first_index..).zip(tokens) {
            require!(
                i64::from(token) < words,
                format!("tokens[{index}]"),
                token,
                "be below `vocab_len`, {words}"
            );
        }
        Ok(())
    }

    pub(super) unsafe fn thresholds(&self) -> Result<Option<&[u32]>> {
        // SAFETY: the caller vouches for the model.
        let thresholds =
            || unsafe { slice("sample_int", self.sample_int, self.vocab_len as usize) };
        (self.sample != 0).then(thresholds).transpose()
    }

    pub(super) unsafe fn tree(&self) -> Result<Tree<'_>> {
        let words = self.vocab_len as usize;
        // SAFETY: the caller vouches for the model.
        unsafe {
            let offsets = slice("code_offsets", self.code_offsets, words + 1)?;
            Ok(Tree {
                outputs: matrix("syn1", self.syn1, words, at_least(1, "size", self.size)?)?,
                offsets,
                nodes: slice("points", self.points, offsets[words] as usize)?,
                bits: slice("codes", self.codes, offsets[words] as usize)?,
            })
        }
    }

    pub(super) unsafe fn without_objectives(
        &self,
        architecture: Architecture,
    ) -> Result<Model<'_>> {
        let (window, size) =
            (at_least(1, "window", self.window)? as u32, at_least(1, "size", self.size)?);
        // SAFETY: the caller vouches for the model.
        let inputs = unsafe { matrix("syn0", self.syn0, self.vocab_len as usize, size) }?;
        Ok(Model {
            architecture,
            window,
            inputs,
            locks: &[1.0],
            thresholds: None,
            tree: None,
            noise: None,
        })
    }

    pub(super) unsafe fn for_training(&self, architecture: Architecture) -> Result<Model<'_>> {
        // SAFETY: the caller vouches for the model.
        unsafe {
            let model = self.without_objectives(architecture)?;
            let (words, size) = (model.inputs.rows(), model.inputs.cols());
            let noise = || {
                let len = self.cum_table_len;
                require!(
                    len <= words as u64,
                    "cum_table_len",
                    len,
                    "be at most `vocab_len`, {words}"
                );
                steps::noise(
                    self.negative,
                    self.cum_table,
                    self.cum_table_len,
                    self.syn1neg,
                    words,
                    size,
                )
            };
            Ok(Model {
                locks: steps::locks(self.words_lockf, "words_lockf_len", self.words_lockf_len)?,
                thresholds: self.thresholds()?,
                tree: (self.hs != 0).then(|| self.tree()).transpose()?,
                noise: (self.negative != 0).then(noise).transpose()?,
                ..model
            })
        }
    }
}

/// Checks the paths that the tokens use. All V would cost more than a short batch does.
pub(super) fn check_paths(tree: Tree, tokens: &[i32]) -> Result<()> {
    let (words, last) = (tree.outputs.rows(), tree.nodes.len() as u64);
    for word in tokens.iter().filter_map(|&token| usize::try_from(token).ok()) {
        let (start, end) = (tree.offsets[word], tree.offsets[word + 1]);
        let name = move || format!("code_offsets[{}]", word + 1);
        require!((start..=last).contains(&end), name(), end, "lie in {start} to {last}");
        for (index, &node) in (start..).zip(&tree.nodes[start as usize..end as usize]) {
            require!(
                (node as usize) < words,
                format!("points[{index}]"),
                node,
                "be below `vocab_len`, {words}"
            );
        }
    }
    Ok(())
}
