//! Scores of sentences.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::model::{Model, Paths};
use super::words::{Batch, numbers_of};

/// A gensim model with hierarchical softmax, checked and ready to score from any thread.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Scorer {
    model: Model,
    numbers: Py<PyDict>,
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(model: &Bound<PyAny>, paths: Paths) -> PyResult<Self> {
        Ok(Self { model: Model::for_scoring(model, paths)?, numbers: numbers_of(model)?.unbind() })
    }

    /// The log-likelihood of an iterable of words.
    fn score(&self, py: Python, sentence: &Bound<PyAny>) -> PyResult<f64> {
        let mut batch = Batch::default();
        batch.look_up(self.numbers.bind(py), sentence)?;
        py.detach(|| self.model.score(batch.tokens()))
    }
}
