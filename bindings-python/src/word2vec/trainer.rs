//! Training on gensim's batches.

use pyo3::prelude::*;

use super::generator::Generator;
use super::model::{Model, Paths, Tally};
use super::words::Words;

/// A gensim model, checked and ready to train from any number of threads.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Trainer {
    pub(super) model: Model,
    pub(super) words: Words,
    pub(super) generator: Generator,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(model: &Bound<PyAny>, paths: Option<Paths>) -> PyResult<Self> {
        Ok(Self {
            model: Model::for_training(model, paths)?,
            words: Words::of(model)?,
            generator: Generator::of(model)?,
        })
    }

    /// Trains on an iterable of sentences, and returns the number of kept words and the loss.
    /// It releases the GIL once.
    fn train_batch(
        &self,
        py: Python,
        sentences: &Bound<PyAny>,
        alpha: f32,
        compute_loss: bool,
    ) -> PyResult<(u64, f64)> {
        let (model, batch) = (&self.model, self.words.batch(sentences)?);
        let (mut state, cuts) = self.generator.draw(py, |bits| {
            let state = model.first_state(bits);
            let cuts =
                |window| PyResult::Ok(bits.integers(window, model.count_kept(&batch, state)?));
            (state, model.shrinking_window().map(cuts).transpose())
        })?;
        let (cuts, mut tally) = (cuts?, Tally::new(compute_loss));
        // SAFETY: there is a cut for each word that this state keeps.
        py.detach(|| unsafe {
            model.train_with_cuts(&batch, cuts.as_deref(), alpha, &mut state, &mut tally)
        })?;
        Ok((tally.kept, tally.loss.unwrap_or_default()))
    }
}
