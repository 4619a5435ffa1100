//! A gensim model in the form that the library takes.

use std::fmt;
use std::ops::Range;

use lanekit::bindings::trace;
use lanekit::bindings::word2vec::{
    self, Architecture, CheckedBatch, Names, NegativeSampling, Random, ReducedWindows, Rounds,
    Sentences, Subsampled, Tree,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::attributes::{attribute, flag, integer};
use super::batch::Batch;
use super::claim::Claim;
use super::generator::BitGenerator;
use super::paths::{PathTables, Paths};
use super::pinned::{Access, Element, Pinned, overlap};
use crate::error::exception;

/// What gensim calls the things that the library may refuse.
const NAMES: Names = Names {
    word_count: "the number of trainable words",
    token: "wv.key_to_index[word]",
    token_hint: "",
    has_tree: "hs",
    path_offset: "code",
    path_node: "point",
    cumulative: "cum_table[]",
    cumulative_len: "len(cum_table)",
    locks_len: "len(wv.vectors_lockf)",
};

/// The same for a model with more words than rows of output weights.
const NAMES_AFTER_ADD_VECTOR: Names = Names {
    token_hint: "; the words that `add_vector` has appended have no output weights, and so must \
                 not occur in the text",
    ..NAMES
};

/// A model's settings as they were when it was made, and its arrays, which it shares with Python.
pub struct Model {
    /// The words that have both input and output weights.
    words: usize,
    size: usize,
    window: u32,
    shrink_windows: bool,
    cbow_mean: bool,
    /// Whether skip-gram's pairs share their negatives.
    shares_negatives: bool,
    inputs: Pinned<f32>,
    /// A model for scoring has none, and so the library refuses to train it.
    locks: Option<Pinned<f32>>,
    thresholds: Option<Pinned<u32>>,
    /// For hierarchical softmax: `syn1`, and the words' paths.
    tree: Option<(Pinned<f32>, PathTables)>,
    /// For negative sampling: `syn1neg`, `cum_table`, and the draws for each step.
    negative: Option<(Pinned<f32>, Pinned<u32>, usize)>,
    names: &'static Names,
}

/// What training has done so far.
pub struct Totals {
    pub kept: u64,
    /// `None` if it is not wanted.
    pub loss: Option<f64>,
}

impl Totals {
    pub fn new(compute_loss: bool) -> Self {
        Self { kept: 0, loss: compute_loss.then_some(0.0) }
    }
}

/// The kept words of a batch, and by how much the window of each is reduced.
pub struct Reduced {
    kept: Subsampled,
    reductions: Vec<u32>,
    /// The number of tokens before subsampling.
    tokens: usize,
}

impl Model {
    /// Takes what `score` needs. The arrays may be read-only.
    pub fn for_scoring(model: &Bound<PyAny>, paths: Paths) -> PyResult<Self> {
        Self::new(model, Some(paths), Access::Read)
    }

    /// Takes what `train` needs. `paths` is for hierarchical softmax.
    pub fn for_training(
        model: &Bound<PyAny>,
        paths: Option<Paths>,
        share_negatives: bool,
    ) -> PyResult<Self> {
        let mut this = Self::new(model, paths, Access::Write)?;
        let Self { words, size, .. } = this;
        this.shrink_windows = flag(model, "shrink_windows")?;
        let locks = attribute(model, "wv.vectors_lockf")?.len()?.max(1);
        this.locks = Some(pin(model, "wv.vectors_lockf", &[locks], Access::Read)?);
        let draws = integer(model, "negative", 0)? as usize;
        if draws > 0 {
            let outputs = pin(model, "syn1neg", &[words, size], Access::Write)?;
            this.negative =
                Some((outputs, pin(model, "cum_table", &[words], Access::Read)?, draws));
            this.shares_negatives = share_negatives;
        }
        // If `sample` is None, gensim keeps every word, but still draws a number for each.
        if attribute(model, "sample")?.ne(0)? {
            let table = attribute(model, "wv.expandos")?.call_method1("get", ("sample_int",))?;
            this.thresholds = Some(Pinned::new("sample_int", &table, &[words], Access::Read)?);
        }
        this.require_separate_tables()?;
        // Each batch is checked too, but that happens in a worker.
        this.view(false).validate(this.names).map_err(exception)?;
        Ok(this)
    }

    fn new(model: &Bound<PyAny>, paths: Option<Paths>, access: Access) -> PyResult<Self> {
        // A word that `add_vector` has appended has no output weights, and so takes no part.
        let all_words = attribute(model, "wv.index_to_key")?.len()?;
        let outputs = attribute(model, if paths.is_some() { "syn1" } else { "syn1neg" })?;
        let rows = outputs.getattr("shape").and_then(|shape| shape.extract::<(usize, usize)>());
        let words = rows.map_or(all_words, |(rows, _)| rows.min(all_words));
        let (cbow_mean, window) = (flag(model, "cbow_mean")?, integer(model, "window", 1)? as u32);
        let size = integer(model, "wv.vector_size", 1)? as usize;
        let tree = |paths| {
            let outputs = pin(model, "syn1", &[words, size], access)?;
            PyResult::Ok((outputs, PathTables::new(paths, words)?))
        };
        Ok(Self {
            words,
            size,
            window,
            shrink_windows: false,
            cbow_mean,
            shares_negatives: false,
            inputs: pin(model, "wv.vectors", &[words, size], access)?,
            locks: None,
            thresholds: None,
            tree: paths.map(tree).transpose()?,
            negative: None,
            names: if words < all_words { &NAMES_AFTER_ADD_VECTOR } else { &NAMES },
        })
    }

    /// Where the weights lie: the input vectors, and then the output vectors.
    fn matrices(&self) -> impl Iterator<Item = Range<usize>> {
        let outputs = [self.tree.as_ref().map(|it| &it.0), self.negative.as_ref().map(|it| &it.0)];
        [&self.inputs].into_iter().chain(outputs.into_iter().flatten()).map(Pinned::extent)
    }

    /// Refuses a table that training would write to.
    fn require_separate_tables(&self) -> PyResult<()> {
        let tables = [
            ("wv.vectors_lockf", self.locks.as_ref().map(Pinned::extent)),
            ("sample_int", self.thresholds.as_ref().map(Pinned::extent)),
            ("cum_table", self.negative.as_ref().map(|it| it.1.extent())),
        ];
        for (name, table) in tables {
            if table.is_some_and(|table| self.matrices().any(|it| overlap(&it, &table))) {
                let text = format!("`{name}` overlaps the weights; it must have its own memory");
                return Err(PyValueError::new_err(text));
            }
        }
        Ok(())
    }

    /// Whether a program has made the input vectors serve as output vectors too.
    fn has_tied_weights(&self) -> bool {
        self.matrices().skip(1).any(|outputs| overlap(&outputs, &self.inputs.extent()))
    }

    /// Queues for the right to train the weights.
    pub fn claim(&self, py: Python) -> Claim {
        Claim::new(py, self.matrices().collect())
    }

    /// The library's view of the model. Train it only within a [`Self::claim`], and with no other
    /// rounds than those of [`Self::rounds`].
    pub fn view(&self, skip_gram: bool) -> word2vec::Model<'_> {
        // SAFETY: each matrix was pinned with this shape, and stays so while `self` is borrowed.
        // It is writable unless the model is for scoring, in which case nothing can train it.
        // No table lies in it, and a claim keeps other calls from training it meanwhile.
        let matrix = |array: &Pinned<f32>| unsafe {
            word2vec::weights(array.address(), self.words, self.size)
        };
        word2vec::Model {
            architecture: if skip_gram {
                Architecture::SkipGram { shared: self.shares_negatives }
            } else {
                Architecture::Cbow { mean: self.cbow_mean }
            },
            family: word2vec::Family::Word2Vec,
            window: self.window,
            inputs: matrix(&self.inputs),
            locks: self.locks.as_ref().map_or(&[], Pinned::as_slice),
            thresholds: self.thresholds.as_ref().map(Pinned::as_slice),
            tree: self.tree.as_ref().map(|(outputs, paths)| Tree {
                outputs: matrix(outputs),
                offsets: paths.offsets.as_slice(),
                nodes: paths.nodes.as_slice(),
                bits: paths.bits.as_slice(),
            }),
            negative: self.negative.as_ref().map(|(outputs, cumulative, draws)| NegativeSampling {
                draws: *draws,
                cumulative: cumulative.as_slice(),
                outputs: matrix(outputs),
            }),
        }
    }

    /// The rounds of an epoch of about that many words.
    pub fn rounds(&self, skip_gram: bool, words: u64, epochs: u32, with_loss: bool) -> Rounds {
        /// Dealing this many words of the vocabulary into parts takes as long as training on one.
        const DEALT_PER_TRAINED: u64 = 8;
        let is_short = words < self.words as u64 / DEALT_PER_TRAINED;
        let new = if is_short || self.has_tied_weights() { Rounds::in_order } else { Rounds::new };
        new(self.view(skip_gram), words.saturating_mul(epochs.into()), with_loss)
    }

    /// Whether the [`Self::rounds`] of another model can go on with this one.
    pub fn fits_rounds_of(&self, other: &Self) -> bool {
        let shape = |it: &Self| {
            let sampling = it.negative.as_ref().map(|(_, table, draws)| (table.extent(), *draws));
            (it.words, it.size, it.tree.is_some(), sampling, it.has_tied_weights())
        };
        shape(self) == shape(other)
    }

    /// Refuses sentences that the model cannot be trained on.
    pub fn check(&self, sentences: Sentences) -> lanekit::Result<()> {
        CheckedBatch::new(self.view(false), sentences, self.names).map(drop)
    }

    /// Whether skip-gram's pairs share their negatives.
    pub fn shares_negatives(&self) -> bool {
        self.shares_negatives
    }

    /// Copies the Huffman paths of these tokens anew, or those of all words for `None`.
    pub fn refresh_paths(&self, py: Python, tokens: Option<&[i32]>) -> PyResult<()> {
        self.tree.as_ref().map_or(Ok(()), |(_, paths)| paths.refresh(py, tokens))
    }

    /// A state for the library's generator. gensim draws one only for a model that samples.
    pub fn first_state(&self, bits: &BitGenerator) -> Random {
        if self.thresholds.is_none() && self.negative.is_none() { Random(0) } else { bits.state() }
    }

    /// Whether each word's window is reduced by a random amount.
    pub fn shrinks_windows(&self) -> bool {
        self.shrink_windows
    }

    /// Trains on the batch, and adds to `totals`. Reduced windows are drawn from `state`.
    pub fn train(
        &self,
        skip_gram: bool,
        batch: &Batch,
        alpha: f32,
        state: &mut Random,
        totals: &mut Totals,
    ) -> lanekit::Result<()> {
        let reduced =
            if self.shrink_windows { ReducedWindows::Drawn } else { ReducedWindows::None };
        self.run_batch(skip_gram, batch.tokens().len(), totals, |model, loss| {
            CheckedBatch::new(model, batch.view(), self.names)?.train(reduced, alpha, state, loss)
        })
    }

    /// Subsamples the batch with draws from `state`.
    pub fn subsample(&self, batch: Batch, state: &mut Random) -> PyResult<Subsampled> {
        let (tokens, offsets) = batch.into_parts();
        Subsampled::new(self.view(false), tokens, offsets, state, self.names).map_err(exception)
    }

    /// Subsamples the batch with draws from `state`, and then reduces the window of each kept word
    /// by a draw from numpy's generator, as gensim does.
    pub fn reduce(
        &self,
        batch: Batch,
        state: &mut Random,
        bits: &BitGenerator,
    ) -> PyResult<Reduced> {
        let (len, kept) = (batch.tokens().len(), self.subsample(batch, state)?);
        Ok(Reduced { reductions: bits.integers(self.window, kept.count()), kept, tokens: len })
    }

    /// `train` on the result of `reduce`, with the state that it has left.
    pub fn train_reduced(
        &self,
        skip_gram: bool,
        batch: &Reduced,
        alpha: f32,
        state: &mut Random,
        totals: &mut Totals,
    ) -> lanekit::Result<()> {
        self.run_batch(skip_gram, batch.tokens, totals, |model, loss| {
            batch.kept.train(model, &batch.reductions, alpha, state, loss, self.names)
        })
    }

    /// Calls `train` with the model and the loss, and adds the words that it has kept to `totals`.
    fn run_batch(
        &self,
        skip_gram: bool,
        tokens: usize,
        totals: &mut Totals,
        train: impl FnOnce(word2vec::Model, Option<&mut f64>) -> lanekit::Result<usize>,
    ) -> lanekit::Result<()> {
        let work = || train(self.view(skip_gram), totals.loss.as_mut());
        totals.kept += self.trace_training(skip_gram, tokens, work)? as u64;
        Ok(())
    }

    /// Calls `work`, which trains on that many tokens, and reports it for `LANEKIT_VERBOSE`.
    pub fn trace_training<R>(&self, skip_gram: bool, tokens: usize, work: impl FnOnce() -> R) -> R {
        let function = if skip_gram { "train_batch_sg" } else { "train_batch_cbow" };
        trace(function, self.shape(tokens), work)
    }

    /// The log-likelihood of a sentence.
    pub fn score(&self, skip_gram: bool, tokens: &[i32]) -> PyResult<f64> {
        let function = if skip_gram { "score_sentence_sg" } else { "score_sentence_cbow" };
        let work = || word2vec::score(self.view(skip_gram), tokens, self.names);
        trace(function, self.shape(tokens.len()), work).map_err(exception)
    }

    /// The size of a call, for `LANEKIT_VERBOSE`.
    fn shape(&self, tokens: usize) -> impl Fn(&mut fmt::Formatter) -> fmt::Result {
        move |f| write!(f, "tokens={tokens} size={}", self.size)
    }
}

/// The array that is the model's attribute `name`.
fn pin<T: Element>(
    model: &Bound<PyAny>,
    name: &str,
    shape: &[usize],
    access: Access,
) -> PyResult<Pinned<T>> {
    Pinned::new(name, &attribute(model, name)?, shape, access)
}
