//! Scores of sentences.

use pyo3::prelude::*;

use super::model::Model;
use super::paths::Paths;
use super::words::Words;
use crate::shutdown::ShutdownGuard;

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
        let _guard = ShutdownGuard::new();
        Ok(Self { model: Model::for_scoring(model, paths)?, words: Words::of(model)? })
    }

    /// The log-likelihood of an iterable of words.
    fn score(&self, py: Python, skip_gram: bool, sentence: &Bound<PyAny>) -> PyResult<f64> {
        let _guard = ShutdownGuard::new();
        let tokens = self.words.tokens(sentence)?;
        self.model.refresh_paths(py, Some(&tokens))?;
        py.detach(|| self.model.score(skip_gram, &tokens))
    }
}
