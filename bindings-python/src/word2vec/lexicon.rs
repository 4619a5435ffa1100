//! A model's words, in a form that needs no GIL.

use lanekit::internals;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

use super::words::{UNKNOWN, numbers_of};
use crate::error::exception;

/// The keys of a model that can occur in a text file.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Lexicon {
    pub(super) words: internals::Lexicon,
    /// The model's token for each number of `words`. They differ once a key has been left out.
    tokens: Vec<i32>,
    source: Py<PyDict>,
    source_len: usize,
}

#[pymethods]
impl Lexicon {
    #[new]
    fn new(model: &Bound<PyAny>) -> PyResult<Self> {
        let source = numbers_of(model)?;
        let (mut words, mut tokens) = (internals::Lexicon::default(), Vec::new());
        for (key, token) in &source {
            if let Some(word) = spelling(&key)
                && words.insert(word).map_err(exception)? as usize == tokens.len()
            {
                tokens.push(token.extract()?);
            }
        }
        Ok(Self { words, tokens, source_len: source.len(), source: source.unbind() })
    }

    /// Whether it still has the model's words. An update adds to gensim's dict; a sort or a reset
    /// replaces it.
    fn is_of(&self, model: &Bound<PyAny>) -> PyResult<bool> {
        let source = numbers_of(model)?;
        Ok(source.is(&self.source) && source.len() == self.source_len)
    }
}

impl Lexicon {
    /// The model's token for a number of `words`, or for a negative one.
    pub fn token(&self, number: i32) -> i32 {
        self.tokens.get(number as usize).copied().unwrap_or(UNKNOWN)
    }
}

/// How a key would appear in a UTF-8 file, if it can. gensim matches keys of bytes too.
fn spelling<'a>(key: &'a Bound<PyAny>) -> Option<&'a str> {
    let text = match key.cast::<PyString>() {
        Ok(key) => key.to_str().ok(),
        Err(_) => str::from_utf8(key.cast::<PyBytes>().ok()?.as_bytes()).ok(),
    };
    text.filter(|text| !text.contains('\0'))
}
