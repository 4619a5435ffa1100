//! A gensim model in the form that the library takes.

use std::ptr::{null, null_mut};

use lanekit::ffi::word2vec::{
    W2vModel, w2v_count_kept, w2v_score_sentence_cbow, w2v_score_sentence_sg, w2v_train_batch_cbow,
    w2v_train_batch_sg,
};
use pyo3::prelude::*;

use super::attributes::{attribute, flag, integer};
use super::batch::Batch;
use super::generator::BitGenerator;
use super::paths::{PathTables, Paths};
use super::pinned::{Access, Element, Pinned};
use crate::error::last_refusal;

/// A model's settings as they were when it was made, and its arrays, which it shares with Python.
pub struct Model {
    raw: W2vModel,
    paths: Option<PathTables>,
    /// The words beyond `raw.vocab_len`.
    appended: usize,
    arrays: Pinned,
}

// SAFETY: `arrays` and `paths` keep the pointers valid on any thread.
unsafe impl Send for Model {}
// SAFETY: the library lets threads train the same matrices without locks.
unsafe impl Sync for Model {}

/// What training did.
pub struct Tally {
    pub kept: u64,
    /// `None` if it is not wanted.
    pub loss: Option<f64>,
}

impl Tally {
    pub fn new(compute_loss: bool) -> Self {
        Self { kept: 0, loss: compute_loss.then_some(0.0) }
    }

    /// The kept words and the loss.
    pub fn totals(&self) -> (u64, f64) {
        (self.kept, self.loss.unwrap_or_default())
    }
}

impl Model {
    /// Takes what `score` needs. The arrays may be read-only.
    pub fn for_scoring(model: &Bound<PyAny>, paths: Paths) -> PyResult<Self> {
        Self::new(model, Some(paths), Access::Read)
    }

    /// Takes what `train` needs. `paths` is for hierarchical softmax.
    pub fn for_training(model: &Bound<PyAny>, paths: Option<Paths>) -> PyResult<Self> {
        let mut this = Self::new(model, paths, Access::Write)?;
        let (words, size) = (this.raw.vocab_len as usize, this.raw.size as usize);
        this.raw.shrink_windows = flag(model, "shrink_windows")?.into();
        this.raw.words_lockf_len =
            attribute(model, "wv.vectors_lockf")?.len()?.max(1).try_into()?;
        let locks = this.raw.words_lockf_len as usize;
        this.raw.words_lockf = this.pin(model, "wv.vectors_lockf", &[locks], Access::Read)?;
        this.raw.negative = integer(model, "negative", 0)?;
        if this.raw.negative > 0 {
            this.raw.syn1neg = this.pin(model, "syn1neg", &[words, size], Access::Write)?;
            this.raw.cum_table = this.pin(model, "cum_table", &[words], Access::Read)?;
            this.raw.cum_table_len = words as u64;
        }
        // With None, gensim keeps every word, but still draws a number for each.
        if attribute(model, "sample")?.ne(0)? {
            let table = attribute(model, "wv.expandos")?.call_method1("get", ("sample_int",))?;
            this.raw.sample = 1;
            this.raw.sample_int =
                this.arrays.address("sample_int", &table, &[words], Access::Read)?;
        }
        // An empty batch meets the library's own checks now, rather than in a worker.
        this.train(false, &Batch::default(), 0.0, &mut 0, &mut Tally::new(false))?;
        Ok(this)
    }

    fn new(model: &Bound<PyAny>, paths: Option<Paths>, access: Access) -> PyResult<Self> {
        // A word that `add_vector` has appended has no output weights, and so takes no part.
        let all_words = attribute(model, "wv.index_to_key")?.len()?;
        let outputs = attribute(model, if paths.is_some() { "syn1" } else { "syn1neg" })?;
        let rows = outputs.getattr("shape").and_then(|shape| shape.extract::<(usize, usize)>());
        let words = rows.map_or(all_words, |(rows, _)| rows.min(all_words));
        let raw = W2vModel {
            hs: paths.is_some().into(),
            negative: 0,
            sample: 0,
            cbow_mean: flag(model, "cbow_mean")?.into(),
            window: integer(model, "window", 1)?,
            shrink_windows: 0,
            workers: 1,
            size: integer(model, "wv.vector_size", 1)?,
            vocab_len: words.try_into()?,
            words_lockf_len: 0,
            syn0: null_mut(),
            syn1: null_mut(),
            syn1neg: null_mut(),
            words_lockf: null_mut(),
            cum_table: null_mut(),
            cum_table_len: 0,
            sample_int: null(),
            code_offsets: null(),
            codes: null(),
            points: null(),
            next_random: 0,
            running_training_loss: 0.0,
        };
        let mut this =
            Self { raw, paths: None, appended: all_words - words, arrays: Pinned::default() };
        let shape = [words, raw.size as usize];
        this.raw.syn0 = this.pin(model, "wv.vectors", &shape, access)?;
        if let Some(paths) = paths {
            this.raw.syn1 = this.pin(model, "syn1", &shape, access)?;
            let paths = this.paths.insert(PathTables::new(paths, words)?);
            this.raw.code_offsets = paths.offsets;
            this.raw.codes = paths.bits;
            this.raw.points = paths.nodes;
        }
        Ok(this)
    }

    fn pin<T: Element>(
        &mut self,
        model: &Bound<PyAny>,
        name: &str,
        shape: &[usize],
        access: Access,
    ) -> PyResult<*mut T> {
        self.arrays.address(name, &attribute(model, name)?, shape, access)
    }

    /// Takes in any writes to the Huffman paths of these tokens, or of all words for `None`.
    pub fn refresh_paths(&self, py: Python, tokens: Option<&[i32]>) -> PyResult<()> {
        self.paths.as_ref().map_or(Ok(()), |paths| paths.refresh(py, tokens))
    }

    /// A state for the library's generator. gensim draws one only for a model that samples.
    pub fn first_state(&self, bits: &BitGenerator) -> u64 {
        if self.raw.sample == 0 && self.raw.negative == 0 {
            return 0;
        }
        bits.state()
    }

    /// The window, if each word's is cut by a random amount.
    pub fn shrinking_window(&self) -> Option<u32> {
        (self.raw.shrink_windows != 0).then_some(self.raw.window as u32)
    }

    /// The words of the batch that `train` would keep from this state.
    pub fn count_kept(&self, batch: &Batch, state: u64) -> PyResult<usize> {
        let tokens = batch.tokens();
        // SAFETY: the constructors checked each array against the model's extents.
        let kept =
            unsafe { w2v_count_kept(&self.raw, tokens.as_ptr(), tokens.len() as u64, state) };
        kept.try_into().map_err(|_| self.refusal())
    }

    /// Trains on the batch, and adds to `tally`. The windows' cuts are drawn from `state`.
    pub fn train(
        &self,
        skip_gram: bool,
        batch: &Batch,
        alpha: f32,
        state: &mut u64,
        tally: &mut Tally,
    ) -> PyResult<()> {
        // SAFETY: there are no cuts.
        unsafe { self.train_with_cuts(skip_gram, batch, None, alpha, state, tally) }
    }

    /// `train`, with the caller's cuts if it has any.
    ///
    /// # Safety
    /// `cuts` has `count_kept` entries.
    pub unsafe fn train_with_cuts(
        &self,
        skip_gram: bool,
        batch: &Batch,
        cuts: Option<&[u32]>,
        alpha: f32,
        state: &mut u64,
        tally: &mut Tally,
    ) -> PyResult<()> {
        let train = if skip_gram { w2v_train_batch_sg } else { w2v_train_batch_cbow };
        let (tokens, offsets) = (batch.tokens().as_ptr(), batch.offsets().as_ptr());
        let (sentences, cuts) = (batch.sentences() as u64, cuts.map_or(null(), <[u32]>::as_ptr));
        let loss = tally.loss.as_mut().map_or(null_mut(), |loss| loss);
        // SAFETY: the constructors checked the arrays, a `Batch` keeps its offsets within its
        // tokens, and the caller vouches for the cuts.
        let kept =
            unsafe { train(&self.raw, tokens, offsets, sentences, cuts, alpha, state, loss) };
        tally.kept += u64::try_from(kept).map_err(|_| self.refusal())?;
        Ok(())
    }

    /// The log-likelihood of a sentence.
    pub fn score(&self, skip_gram: bool, tokens: &[i32]) -> PyResult<f64> {
        let score = if skip_gram { w2v_score_sentence_sg } else { w2v_score_sentence_cbow };
        // SAFETY: the constructors checked each array against the model's extents.
        let score = unsafe { score(&self.raw, tokens.as_ptr(), tokens.len() as u64) };
        if score.is_nan() { Err(self.refusal()) } else { Ok(score) }
    }

    fn refusal(&self) -> PyErr {
        let count = self.appended;
        let hint = format!(
            "; the last {count} words have no output weights, as after `add_vector`, and so must \
             not occur in the text"
        );
        last_refusal(if count > 0 { &hint } else { "" })
    }
}
