//! Training on gensim's batches.

use pyo3::prelude::*;

use super::attributes::integer;
use super::generator::Generator;
use super::model::{Model, Tally};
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
        let mut tally = Tally::new(compute_loss);
        if self.workers > 1 {
            // No such run can be repeated. So the cuts need not be numpy's, which wait for the
            // lookups, and those need not hold the GIL.
            let mut state = self.generator.draw(py, |bits| bits.state())?;
            py.detach(|| model.train(skip_gram, &read.batch(), alpha, &mut state, &mut tally))?;
            return Ok(tally.totals());
        }
        let batch = read.batch();
        let (mut state, cuts) = self.generator.draw(py, |bits| {
            let state = model.first_state(bits);
            let cuts =
                |window| PyResult::Ok(bits.integers(window, model.count_kept(&batch, state)?));
            (state, model.shrinking_window().map(cuts).transpose())
        })?;
        let cuts = cuts?;
        // SAFETY: there is a cut for each word that this state keeps.
        py.detach(|| unsafe {
            model.train_with_cuts(skip_gram, &batch, cuts.as_deref(), alpha, &mut state, &mut tally)
        })?;
        Ok(tally.totals())
    }
}
