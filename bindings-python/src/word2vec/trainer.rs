//! Training on gensim's batches.

use pyo3::prelude::*;

use super::attributes::integer;
use super::generator::Generator;
use super::model::{Model, Totals};
use super::paths::Paths;
use super::schedule::Schedule;
use super::words::Words;
use crate::shutdown::ShutdownGuard;

/// A gensim model, checked and ready to train from any number of threads.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Trainer {
    pub(super) model: Model,
    pub(super) words: Words,
    pub(super) generator: Generator,
    pub(super) workers: usize,
    /// For a `corpus_file`. With a batch, gensim passes the rate.
    pub(super) schedule: Schedule,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(model: &Bound<PyAny>, paths: Option<Paths>) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        Ok(Self {
            model: Model::for_training(model, paths)?,
            words: Words::of(model)?,
            generator: Generator::of(model)?,
            workers: integer(model, "workers", 1)? as usize,
            schedule: Schedule::of(model)?,
        })
    }

    /// Trains on an iterable of sentences, and returns the number of kept words and the loss.
    /// It releases the GIL once.
    fn train_batch(
        &self,
        py: Python,
        skip_gram: bool,
        sentences: &Bound<PyAny>,
        alpha: f32,
        compute_loss: bool,
    ) -> PyResult<(u64, f64)> {
        let _guard = ShutdownGuard::new();
        let (model, read) = (&self.model, self.words.read(sentences)?);
        model.refresh_paths(py, read.tokens())?;
        let mut totals = Totals::new(compute_loss);
        if self.workers > 1 {
            // A run on several workers cannot be repeated anyway. So the library draws the reduced
            // windows in place of numpy, and then the lookups need not hold the GIL.
            let mut state = self.generator.draw(py, |bits| bits.state())?;
            py.detach(|| model.train(skip_gram, &read.batch(), alpha, &mut state, &mut totals))?;
        } else if model.shrinks_windows() {
            let batch = read.batch();
            let (batch, mut state) = self.generator.draw(py, |bits| {
                let mut state = model.first_state(bits);
                model.reduce(batch, &mut state, bits).map(|batch| (batch, state))
            })??;
            py.detach(|| model.train_reduced(skip_gram, &batch, alpha, &mut state, &mut totals))?;
        } else {
            let mut state = self.generator.draw(py, |bits| model.first_state(bits))?;
            py.detach(|| model.train(skip_gram, &read.batch(), alpha, &mut state, &mut totals))?;
        }
        Ok((totals.kept, totals.loss.unwrap_or_default()))
    }
}
