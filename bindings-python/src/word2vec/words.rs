//! Python's words as the library's tokens.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::model::attribute;

/// The token of a word that the model does not have.
pub const UNKNOWN: i32 = -1;

/// Sentences of tokens, end to end.
pub struct Batch {
    tokens: Vec<i32>,
    /// Where each sentence starts, and the last one ends.
    offsets: Vec<u64>,
}

impl Default for Batch {
    fn default() -> Self {
        Self { tokens: Vec::new(), offsets: vec![0] }
    }
}

impl Batch {
    pub fn tokens(&self) -> &[i32] {
        &self.tokens
    }

    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    pub fn sentences(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn clear(&mut self) {
        self.tokens.clear();
        self.offsets.truncate(1);
    }

    /// Appends a sentence of tokens.
    pub fn push(&mut self, sentence: impl Iterator<Item = i32>) {
        self.tokens.extend(sentence);
        self.offsets.push(self.tokens.len() as u64);
    }

    /// Appends an iterable of words, numbered as `numbers` has them now.
    pub fn look_up(&mut self, numbers: &Bound<PyDict>, sentence: &Bound<PyAny>) -> PyResult<()> {
        let mut push = |word: Bound<PyAny>| {
            let number = numbers.get_item(word)?;
            self.tokens.push(number.map_or(Ok(UNKNOWN), |number| number.extract())?);
            PyResult::Ok(())
        };
        match sentence.cast_exact::<PyList>() {
            Ok(list) => list.iter().try_for_each(push)?,
            Err(_) => sentence.try_iter()?.try_for_each(|word| push(word?))?,
        }
        self.offsets.push(self.tokens.len() as u64);
        Ok(())
    }
}

/// The model's own map from word to number.
pub fn numbers_of<'py>(model: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
    attribute(model, "wv.key_to_index")?
        .cast_into()
        .map_err(|_| PyValueError::new_err("`wv.key_to_index` must be a dict"))
}
