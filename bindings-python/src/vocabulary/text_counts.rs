//! Counts the words of text, without the GIL.

use lanekit::Result;
use lanekit::bindings::TryGrow;
use lanekit::bindings::word2vec::{Lexicon, Lookups};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::counts::Counts;
use crate::error::exception;

pub struct TextCounts {
    lexicon: Lexicon,
    counts: Vec<u64>,
    /// Memory for the numbers of the words that are being added.
    numbers: Vec<i32>,
}

impl TextCounts {
    pub fn new() -> Self {
        Self { lexicon: Lexicon::allowing_nul(), counts: vec![], numbers: vec![] }
    }

    /// All words are looked up first, so that the cache misses overlap. Then the new ones go in.
    pub fn add<'w>(&mut self, words: impl Iterator<Item = &'w str> + Clone) -> Result<()> {
        let Self { lexicon, counts, numbers } = self;
        let mut lookups = Lookups::reusing(lexicon, std::mem::take(numbers));
        words.clone().for_each(|word| lookups.push(word.as_bytes()));
        *numbers = std::mem::take(lookups.finish());
        drop(lookups);
        for (word, &found) in words.zip(&*numbers) {
            let number = u32::try_from(found).or_else(|_| lexicon.insert(word))? as usize;
            match counts.get_mut(number) {
                Some(count) => *count += 1,
                None => counts.try_push(1)?,
            }
        }
        Ok(())
    }
}

impl<'py> Counts<'py> for TextCounts {
    fn counts(&self) -> impl ExactSizeIterator<Item = u64> {
        self.counts.iter().copied()
    }

    fn word(&self, py: Python<'py>, number: usize) -> Bound<'py, PyAny> {
        PyString::new(py, self.lexicon.word(number as u32)).into_any()
    }

    fn retain(&mut self, keeps: &[bool]) -> PyResult<()> {
        let old = std::mem::replace(&mut self.lexicon, Lexicon::allowing_nul());
        let mut keep = keeps.iter();
        self.counts.retain(|_| keep.next() == Some(&true));
        let kept = (0..).zip(keeps).filter(|&(_, &keep)| keep).map(|(number, _)| old.word(number));
        self.lexicon.insert_all(kept, |_| Ok(())).map_err(exception)
    }

    fn into_words(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        ScannedWords(self.lexicon).into_bound_py_any(py)
    }
}

/// A sequence that makes each string when it is asked for. Most words of a text are too rare to be
/// kept, and their strings would leave holes between the others, which Python cannot give back.
#[pyclass(frozen, sequence, module = "lanekit._native")]
pub struct ScannedWords(Lexicon);

#[pymethods]
impl ScannedWords {
    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __getitem__(&self, number: usize) -> PyResult<&str> {
        let word = (number < self.0.count()).then(|| self.0.word(number as u32));
        word.ok_or_else(|| PyIndexError::new_err(number))
    }
}
