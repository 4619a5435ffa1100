//! The tags of Doc2Vec's documents.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};

/// What a scan has seen of the tags. Python gets it as a dict.
#[derive(IntoPyObject)]
pub struct Tags<'py> {
    /// The highest tag that is an integer, or -1.
    highest: Bound<'py, PyAny>,
    /// The other tags, numbered in the order in which they were first seen.
    named: Bound<'py, PyDict>,
    /// For each of those: how often it occurs, and the words of those documents.
    doc_count: Vec<u64>,
    word_count: Vec<u64>,
    /// numpy's class `integer`.
    integer: Bound<'py, PyAny>,
}

impl<'py> Tags<'py> {
    pub fn new(py: Python<'py>) -> PyResult<Self> {
        Ok(Self {
            highest: PyInt::new(py, -1).into_any(),
            named: PyDict::new(py),
            doc_count: vec![],
            word_count: vec![],
            integer: py.import("numpy")?.getattr("integer")?,
        })
    }

    /// The number of tags that are not integers.
    pub fn named(&self) -> usize {
        self.doc_count.len()
    }

    /// Counts a tag of a document that has that many words.
    pub fn add(&mut self, tag: Bound<'py, PyAny>, words: u64) -> PyResult<()> {
        let is_string = tag.is_exact_instance_of::<PyString>();
        if !is_string && (tag.is_instance_of::<PyInt>() || tag.is_instance(&self.integer)?) {
            if tag.gt(&self.highest)? {
                self.highest = tag;
            }
        } else if let Some(number) = self.named.get_item(&tag)? {
            let number: usize = number.extract()?;
            self.doc_count[number] += 1;
            self.word_count[number] += words;
        } else {
            self.named.set_item(tag, self.named())?;
            self.doc_count.push(1);
            self.word_count.push(words);
        }
        Ok(())
    }
}
