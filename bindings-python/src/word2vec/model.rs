//! A gensim model in the form that the library takes.

use std::fmt;
use std::ops::Range;

use lanekit::bindings::trace;
use lanekit::bindings::word2vec::{
    self, Architecture, CheckedBatch, Documents, Names, NegativeSampling, Random, ReducedWindows,
    Rounds, Sentences, Subsampled, Tree,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::attributes::{attribute, flag, integer};
use super::batch::Batch;
use super::claim::Claim;
use super::family::{Family, PinnedRows, Tables};
use super::generator::BitGenerator;
use super::paths::{PathTables, Paths};
use super::pinned::{Access, Pinned, overlap};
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
    /// The floats of an output row.
    input_len: usize,
    window: u32,
    shrink_windows: bool,
    cbow_mean: bool,
    /// Whether skip-gram's pairs share their negatives.
    shares_negatives: bool,
    inputs: PinnedRows,
    family: Family,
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
        Self::new(model, Tables { paths: Some(paths), ngrams: None, has_tags: false }, Access::Read)
    }

    /// Takes what `infer_vector` needs. The arrays may be read-only.
    pub fn for_inference(model: &Bound<PyAny>, tables: Tables) -> PyResult<Self> {
        Self::new(model, tables, Access::Read)?.with_sampling(model, Access::Read)
    }

    /// Takes what `train` needs.
    pub fn for_training(
        model: &Bound<PyAny>,
        tables: Tables,
        share_negatives: bool,
    ) -> PyResult<Self> {
        let share_negatives = share_negatives && !tables.has_tags;
        let mut this =
            Self::new(model, tables, Access::Write)?.with_sampling(model, Access::Write)?;
        this.shares_negatives = share_negatives && this.negative.is_some();
        this.require_separate_tables()?;
        // Each batch is checked too, but that happens in a worker.
        this.view(false).validate(this.names).map_err(exception)?;
        Ok(this)
    }

    fn new(model: &Bound<PyAny>, tables: Tables, access: Access) -> PyResult<Self> {
        // A word that `add_vector` has appended has no output weights, and so takes no part.
        let all_words = attribute(model, "wv.index_to_key")?.len()?;
        let outputs = if tables.paths.is_some() { "syn1" } else { "syn1neg" };
        let rows = attribute(model, outputs)?
            .getattr("shape")
            .and_then(|shape| shape.extract::<(usize, usize)>());
        let words = rows.map_or(all_words, |(rows, _)| rows.min(all_words));
        let size = integer(model, "wv.vector_size", 1)? as usize;
        let inputs = match &tables {
            Tables { ngrams: Some(_), .. } => "wv.vectors_vocab",
            // DBOW's inference reads no word's row either, so any array of that shape will do.
            Tables { has_tags: true, .. } if access == Access::Read && flag(model, "sg")? => {
                outputs
            }
            _ => "wv.vectors",
        };
        let family = Family::new(model, &tables, (inputs, [words, size]), access)?;
        let window = family.window(model)?;
        let mut this = Self {
            words,
            input_len: size,
            window,
            shrink_windows: false,
            cbow_mean: flag(model, "cbow_mean")?,
            shares_negatives: false,
            inputs: PinnedRows::new(model, inputs, [words, size], access)?,
            family,
            thresholds: None,
            tree: None,
            negative: None,
            names: if words < all_words { &NAMES_AFTER_ADD_VECTOR } else { &NAMES },
        };
        this.input_len = this.view(false).input_len();
        if let Some(paths) = tables.paths {
            let outputs = Pinned::attribute(model, "syn1", &[words, this.input_len], access)?;
            this.tree = Some((outputs, PathTables::new(paths, words)?));
        }
        Ok(this)
    }

    /// Adds all that is drawn at random: the kept words, the windows and the negatives.
    fn with_sampling(mut self, model: &Bound<PyAny>, access: Access) -> PyResult<Self> {
        let words = self.words;
        self.shrink_windows = flag(model, "shrink_windows")?;
        let draws = integer(model, "negative", 0)? as usize;
        if draws > 0 {
            let outputs = Pinned::attribute(model, "syn1neg", &[words, self.input_len], access)?;
            let cumulative = Pinned::attribute(model, "cum_table", &[words], Access::Read)?;
            self.negative = Some((outputs, cumulative, draws));
        }
        // If `sample` is None, gensim keeps every word, but still draws a number for each.
        if attribute(model, "sample")?.ne(0)? {
            let table = attribute(model, "wv.expandos")?.call_method1("get", ("sample_int",))?;
            self.thresholds = Some(Pinned::new("sample_int", &table, &[words], Access::Read)?);
        }
        Ok(self)
    }

    /// The input rows of the words, and of any n-grams or tags.
    fn input_rows(&self) -> impl Iterator<Item = &PinnedRows> {
        [&self.inputs].into_iter().chain(self.family.rows())
    }

    /// Where the weights lie.
    fn matrices(&self) -> impl Iterator<Item = Range<usize>> {
        let outputs = [self.tree.as_ref().map(|it| &it.0), self.negative.as_ref().map(|it| &it.0)];
        let outputs = outputs.into_iter().flatten().map(Pinned::extent);
        self.input_rows().map(PinnedRows::extent).chain(outputs)
    }

    /// Refuses a table that training would write to.
    fn require_separate_tables(&self) -> PyResult<()> {
        let tables = self.input_rows().map(PinnedRows::locks).chain([
            ("sample_int", self.thresholds.as_ref().map(Pinned::extent)),
            ("cum_table", self.negative.as_ref().map(|it| it.1.extent())),
        ]);
        for (name, table) in tables {
            if table.is_some_and(|table| self.matrices().any(|it| overlap(&it, &table))) {
                let text = format!("`{name}` overlaps the weights; it must have its own memory");
                return Err(PyValueError::new_err(text));
            }
        }
        Ok(())
    }

    /// Whether a program has made one array serve as two, such as for inputs and for outputs.
    fn has_tied_weights(&self) -> bool {
        let overlaps_later = |(index, matrix): (usize, Range<usize>)| {
            self.matrices().skip(index + 1).any(|later| overlap(&later, &matrix))
        };
        self.matrices().enumerate().any(overlaps_later)
    }

    /// The rows of tags, if the model is a Doc2Vec.
    pub fn tag_count(&self) -> Option<usize> {
        let word2vec::Family::Doc2Vec(tags) = self.view(false).family else { return None };
        Some(tags.rows.rows())
    }

    /// Queues for the right to train the weights.
    pub fn claim(&self, py: Python) -> Claim {
        Claim::new(py, self.matrices().collect())
    }

    /// The library's view of the model. Train it only within a [`Self::claim`], and with no other
    /// rounds than those of [`Self::rounds`].
    pub fn view(&self, skip_gram: bool) -> word2vec::Model<'_> {
        // SAFETY: each matrix was pinned with its shape, and stays so while `self` is borrowed.
        // It is writable unless the model is only read, in which case nothing trains it.
        // No table lies in it, and a claim keeps other calls from training it meanwhile.
        let (inputs, family, matrix) = unsafe {
            let matrix = |array: &Pinned<f32>| {
                word2vec::weights(array.address(), self.words, self.input_len)
            };
            (self.inputs.view(), self.family.view(), matrix)
        };
        word2vec::Model {
            architecture: if skip_gram {
                Architecture::SkipGram { shared: self.shares_negatives }
            } else {
                self.family.concatenation().unwrap_or(Architecture::Cbow { mean: self.cbow_mean })
            },
            family,
            window: self.window,
            inputs: inputs.rows,
            locks: inputs.locks,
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
            (it.words, it.input_len, it.tree.is_some(), sampling, it.has_tied_weights())
        };
        shape(self) == shape(other)
    }

    /// Refuses sentences that the model cannot be trained on.
    pub fn check(&self, sentences: Sentences) -> lanekit::Result<()> {
        // A model that is only read has no locks.
        let view = word2vec::Model { locks: &[1.0], ..self.view(false) };
        CheckedBatch::new(view, sentences, self.names).map(drop)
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

    /// Appends a checked document with the draws that gensim takes for it, and returns the number
    /// of its kept words and tags. `view` is this model's.
    pub fn push_document(
        &self,
        view: &word2vec::Model,
        documents: &mut Documents,
        document: (&[i32], &[u32]),
        alpha: f32,
        bits: &BitGenerator,
    ) -> lanekit::Result<usize> {
        let bound = if self.shrink_windows { self.window } else { 1 };
        documents.push(view, document, alpha, &mut self.first_state(bits), |_| bits.integer(bound))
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
        let function = match self.family {
            Family::Word2Vec if skip_gram => "train_batch_sg",
            Family::Word2Vec => "train_batch_cbow",
            Family::FastText(..) => "train_batch_any",
            Family::Doc2Vec(..) => "train_documents",
        };
        trace(function, self.shape(tokens), work)
    }

    /// The log-likelihood of a sentence.
    pub fn score(&self, skip_gram: bool, tokens: &[i32]) -> PyResult<f64> {
        let function = if skip_gram { "score_sentence_sg" } else { "score_sentence_cbow" };
        let work = || word2vec::score(self.view(skip_gram), tokens, self.names);
        trace(function, self.shape(tokens.len()), work).map_err(exception)
    }

    /// The size of a call, for `LANEKIT_VERBOSE`.
    pub fn shape(&self, tokens: usize) -> impl Fn(&mut fmt::Formatter) -> fmt::Result {
        move |f| write!(f, "tokens={tokens} size={}", self.input_len)
    }
}
