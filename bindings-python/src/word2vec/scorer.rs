//! Scores of sentences.

use pyo3::prelude::*;

use super::model::{Model, Paths};
use super::words::Words;

/// A gensim model with hierarchical softmax, checked and ready to score from any thread.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Scorer {
    model: Model,
    words: Words,
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(model: &Bound<PyAny>, paths: Paths) -> PyResult<Self> {
        Ok(Self { model: Model::for_scoring(model, paths)?, words: Words::of(model)? })
    }

    /// The log-likelihood of an iterable of words.
    fn score(&self, py: Python, sentence: &Bound<PyAny>) -> PyResult<f64> {
        let tokens = self.words.tokens(sentence)?;
        py.detach(|| self.model.score(&tokens))
    }
}
