//! Counts the words of text, without the GIL.

use lanekit::Result;
use lanekit::bindings::TryGrow;
use lanekit::bindings::word2vec::{Lexicon, Lookups};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::counts::Counts;
use super::pause;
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
        let mut keep = keeps.iter();
        old.drain(|word| match keep.next() {
            Some(true) => self.lexicon.insert(word).map(drop).map_err(exception),
            _ => Ok(()),
        })
    }

    fn into_words(self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let words = PyList::empty(py);
        self.lexicon.drain(|word| words.append(word).and_then(|()| pause(py, words.len())))?;
        Ok(words)
    }
}
