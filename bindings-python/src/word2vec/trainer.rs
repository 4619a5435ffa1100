//! All that training reads of a gensim model.

use lanekit::bindings::Schedule;
use lanekit::bindings::word2vec::{BATCH_WORDS, Random, Rounds, mix};
use pyo3::prelude::*;

use super::attributes::{attribute, integer};
use super::batch::Batch;
use super::family::Tables;
use super::generator::Generator;
use super::jobs::Job;
use super::model::Model;
use super::tags::{TagKeys, Tags};
use super::words::{Read, Words};
use crate::shutdown::ShutdownGuard;

/// Which of gensim's kernels a call stands for. It is `lanekit.gensim._models.calls.Kernel`.
#[derive(Clone, Copy, PartialEq, FromPyObject)]
pub struct Kernel {
    pub skip_gram: bool,
    pub compute_loss: bool,
}

/// A gensim model, checked and ready to train. Any thread may use it.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Trainer {
    pub(super) model: Model,
    pub(super) words: Words,
    /// For Doc2Vec.
    pub(super) tag_keys: Option<TagKeys>,
    pub(super) generator: Generator,
    /// The model's setting.
    #[pyo3(get)]
    pub(super) workers: u32,
    /// It lacks the size of an epoch. With a job, gensim passes the rate.
    pub(super) schedule: Schedule,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(model: &Bound<PyAny>, tables: Tables, share_negatives: bool) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let number = |name| attribute(model, name)?.extract::<f64>();
        let ours = Model::for_training(model, tables, share_negatives)?;
        Ok(Self {
            tag_keys: ours.tag_count().map(|rows| TagKeys::of(model, rows)).transpose()?,
            model: ours,
            words: Words::of(model)?,
            generator: Generator::of(model)?,
            workers: integer(model, "workers", 1)? as u32,
            schedule: Schedule {
                epochs: number("epochs")? as u32,
                items: 0,
                first_rate: number("alpha")?,
                last_rate: number("min_alpha")?,
            },
        })
    }

    /// Whether training keeps gensim's batches and random stream, and so stays on one thread.
    pub(super) fn follows_gensim(&self, skip_gram: bool) -> bool {
        self.workers == 1 && !(skip_gram && self.model.shares_negatives())
    }

    /// A seed from the model's `random`.
    pub(super) fn draw_seed(&self, py: Python) -> PyResult<u64> {
        let _guard = ShutdownGuard::new();
        self.generator.draw(py, |bits| bits.state().0)
    }

    /// How many words the jobs of a stretch should have, in an epoch of about `epoch_words`.
    fn stretch_words(&self, kernel: Kernel, epoch_words: u64) -> usize {
        // gensim's jobs fall a little short of a batch. The half keeps that from adding one more.
        self.rounds(kernel, epoch_words).stretch_len() * BATCH_WORDS - BATCH_WORDS / 2
    }

    /// Looks up and subsamples an iterable of sentences or documents. All draws for them follow from the epoch's
    /// seed and the job's number. It releases the GIL once.
    fn subsample(
        &self,
        py: Python,
        sentences: &Bound<PyAny>,
        alpha: f32,
        seed: u64,
        number: u64,
    ) -> PyResult<Job> {
        let _guard = ShutdownGuard::new();
        let (read, tags) = self.read(sentences)?;
        py.detach(|| {
            let (batch, seed) = (read.batch(), mix(seed, number));
            let (sentences, words) = (batch.sentences(), batch.tokens().len());
            let subsampled = self.model.subsample(batch, &mut Random(seed >> 16))?;
            let (view, mut kept) = (self.model.view(false), 0);
            for (index, tokens) in Batch::each(subsampled.sentences()).enumerate() {
                let tags = tags.of(index).len();
                kept += if view.skips_document(tags) { 0 } else { tokens.len() + tags };
            }
            Ok(Job { sentences, words, kept, subsampled, tags, alpha, seed })
        })
    }
}

impl Trainer {
    /// Does the part of reading a job that needs the GIL.
    pub(super) fn read(&self, job: &Bound<PyAny>) -> PyResult<(Read<'_>, Tags)> {
        let (sentences, tags) = match &self.tag_keys {
            Some(keys) => keys.split(job)?,
            None => (job.clone(), Tags::default()),
        };
        let read = self.words.read(&sentences)?;
        self.model.refresh_paths(job.py(), read.tokens())?;
        Ok((read, tags))
    }

    /// The rounds of an epoch of about that many words.
    pub(super) fn rounds(&self, kernel: Kernel, words: u64) -> Rounds {
        self.model.rounds(kernel.skip_gram, words, self.schedule.epochs, kernel.compute_loss)
    }
}
