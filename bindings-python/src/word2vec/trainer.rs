//! All that training reads of a gensim model.

use lanekit::bindings::Schedule;
use lanekit::bindings::word2vec::{BATCH_WORDS, Random, Rounds, mix};
use pyo3::prelude::*;

use super::attributes::{attribute, integer};
use super::generator::Generator;
use super::jobs::Job;
use super::model::Model;
use super::paths::Paths;
use super::words::Words;
use crate::shutdown::ShutdownGuard;

/// Which of gensim's kernels a call stands for. It is `lanekit.gensim._calls.Kernel`.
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
    fn new(model: &Bound<PyAny>, paths: Option<Paths>, share_negatives: bool) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let number = |name| attribute(model, name)?.extract::<f64>();
        Ok(Self {
            model: Model::for_training(model, paths, share_negatives)?,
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
    fn stretch_words(&self, epoch_words: u64) -> usize {
        let kernel = Kernel { skip_gram: false, compute_loss: false };
        // gensim's jobs fall a little short of a batch. The half keeps that from adding one more.
        self.rounds(kernel, epoch_words).stretch_len() * BATCH_WORDS - BATCH_WORDS / 2
    }

    /// Looks up and subsamples an iterable of sentences. All draws for them follow from the epoch's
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
        let read = self.words.read(sentences)?;
        self.model.refresh_paths(py, read.tokens())?;
        py.detach(|| {
            let (batch, seed) = (read.batch(), mix(seed, number));
            let (sentences, words) = (batch.sentences(), batch.tokens().len());
            let subsampled = self.model.subsample(batch, &mut Random(seed >> 16))?;
            Ok(Job { sentences, words, subsampled, alpha, seed })
        })
    }
}

impl Trainer {
    /// The rounds of an epoch of about that many words.
    pub(super) fn rounds(&self, kernel: Kernel, words: u64) -> Rounds {
        self.model.rounds(kernel.skip_gram, words, self.schedule.epochs, kernel.compute_loss)
    }
}
