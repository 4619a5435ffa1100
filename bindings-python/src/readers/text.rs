//! Text that has been split into words and sentences.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::PyList;

/// Sentences. The words after the last one belong to a sentence that has not ended yet.
#[derive(Default)]
pub struct Text {
    pub(super) text: String,
    /// Where each word lies in `text`, which is shorter than 4 GiB.
    pub(super) spans: Vec<Range<u32>>,
    /// The number of words up to the end of each sentence.
    pub(super) ends: Vec<usize>,
}

impl Text {
    /// The number of sentences.
    pub fn sentences(&self) -> usize {
        self.ends.len()
    }

    /// The number of words in the first `sentence` sentences.
    #[inline]
    pub fn words_before(&self, sentence: usize) -> usize {
        sentence.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// The words of these sentences.
    #[inline]
    pub fn words(&self, sentences: Range<usize>) -> impl ExactSizeIterator<Item = &str> + Clone {
        let spans = self.words_before(sentences.start)..self.words_before(sentences.end);
        self.spans[spans].iter().map(|span| self.at(span.clone()))
    }

    #[inline]
    pub(super) fn at(&self, span: Range<u32>) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The sentences as lists of strings.
    pub fn lists<'py>(
        &self,
        py: Python<'py>,
    ) -> impl Iterator<Item = PyResult<Bound<'py, PyList>>> {
        (0..self.sentences()).map(move |at| PyList::new(py, self.words(at..at + 1)))
    }

    /// A copy of these sentences.
    pub(super) fn copy(&self, sentences: Range<usize>) -> Self {
        let first = self.words_before(sentences.start);
        let spans = &self.spans[first..self.words_before(sentences.end)];
        let start = spans.first().map_or(0, |span| span.start);
        Self {
            text: self.at(start..spans.last().map_or(0, |span| span.end)).to_owned(),
            spans: spans.iter().map(|span| span.start - start..span.end - start).collect(),
            ends: self.ends[sentences].iter().map(|end| end - first).collect(),
        }
    }

    /// Removes the first `sentences` sentences, and the text before the words that remain.
    pub(super) fn remove_first(&mut self, sentences: usize) {
        let words = self.words_before(sentences);
        let bytes = self.spans.get(words).map_or(self.text.len() as u32, |span| span.start);
        if sentences == 0 && bytes == 0 {
            return;
        }
        self.text.drain(..bytes as usize);
        self.spans.drain(..words);
        self.spans.iter_mut().for_each(|span| *span = span.start - bytes..span.end - bytes);
        self.ends.drain(..sentences);
        self.ends.iter_mut().for_each(|end| *end -= words);
    }
}
