//! A reader's sentences in the batches that gensim's producer would make of them.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use super::blocks::Failure;
use super::sentences::{Sentences, Source};
use super::text::Text;
use crate::shutdown::ShutdownGuard;

/// Stands for a list of sentences, or of `TaggedDocument`s, on gensim's queue.
#[pyclass(frozen, module = "lanekit._native")]
pub struct TextJob {
    pub text: Arc<Text>,
    /// The number of sentences before this job. For documents, that is the first one's line and tag.
    #[pyo3(get)]
    pub first_line: usize,
    tagged: bool,
}

#[pymethods]
impl TextJob {
    /// The number of words.
    #[getter]
    fn words(&self) -> usize {
        self.text.words_before(self.text.sentences())
    }

    fn __len__(&self) -> usize {
        self.text.sentences()
    }

    /// What gensim's reader would have yielded.
    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let _guard = ShutdownGuard::new();
        let lists = PyList::new(py, self.text.lists(py).collect::<PyResult<Vec<_>>>()?)?;
        if self.tagged {
            let document = py.import("gensim.models.doc2vec")?.getattr("TaggedDocument")?;
            for (at, words) in lists.iter().enumerate() {
                let tags = PyList::new(py, [self.first_line + at])?;
                lists.set_item(at, document.call1((words, tags))?)?;
            }
        }
        lists.try_iter()
    }
}

/// One pass over a reader's files.
#[pyclass(module = "lanekit._native")]
pub struct TextReader {
    sentences: Sentences,
    /// The sentences of all jobs so far, or `None` before the first job.
    done: Option<usize>,
}

#[pymethods]
impl TextReader {
    #[new]
    fn new(source: Source) -> Self {
        Self { sentences: Sentences::new(source), done: None }
    }

    /// The next job, or `None` at the end. It has whole sentences of at most `batch_words` words in
    /// all, or one longer sentence. If the very first sentence is longer, an empty job comes first.
    fn next_job(&mut self, py: Python, batch_words: usize) -> PyResult<Option<TextJob>> {
        let _guard = ShutdownGuard::new();
        let job = py.detach(|| self.read_job(batch_words));
        self.sentences.announce_files(py)?;
        Ok(job?)
    }
}

impl TextReader {
    fn read_job(&mut self, batch_words: usize) -> Result<Option<TextJob>, Failure> {
        if self.sentences.peek(0)?.is_none() {
            return Ok(None);
        }
        let (mut count, mut words) = (0, 0);
        while let Some(len) = self.sentences.peek(count)? {
            words += len;
            if words > batch_words && (count > 0 || self.done.is_none()) {
                break;
            }
            count += 1;
        }
        let (first_line, tagged) = (self.done.unwrap_or(0), self.sentences.source.tagged);
        self.done = Some(first_line + count);
        let (text, sentences) = self.sentences.advance(count);
        Ok(Some(TextJob { text: Arc::new(text.copy(sentences)), first_line, tagged }))
    }
}
