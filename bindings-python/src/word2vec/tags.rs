//! The tags of Doc2Vec's documents, as rows of `dv.vectors`.

use lanekit::Error;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList};

use super::attributes::attribute;

/// The tags of some documents, end to end. Sentences have none.
#[derive(Default)]
pub struct Tags {
    rows: Vec<u32>,
    /// Where each document's end.
    ends: Vec<usize>,
}

impl Tags {
    pub fn of(&self, document: usize) -> &[u32] {
        let Some(&end) = self.ends.get(document) else { return &[] };
        &self.rows[document.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// Refuses a tag that has no row, as the model may have changed since the tags were looked up.
    pub fn check(&self, rows: usize) -> lanekit::Result<()> {
        let Some(row) = self.rows.iter().find(|&&row| row as usize >= rows) else { return Ok(()) };
        Err(Error::invalid("dv.key_to_index[tag]", row, format_args!("be below {rows}")))
    }

    /// Appends the tags of one more document.
    pub fn push(&mut self, rows: &[u32]) {
        self.rows.extend(rows);
        self.ends.push(self.rows.len());
    }
}

/// Finds the rows of tags.
pub struct TagKeys {
    /// `dv.key_to_index`. An integer that is not in it is its own row, if it is below `keys`.
    numbers: Py<PyDict>,
    keys: usize,
    /// The rows of `dv.vectors`.
    rows: usize,
}

impl TagKeys {
    /// For a model that has that many rows of tags.
    pub fn of(model: &Bound<PyAny>, rows: usize) -> PyResult<Self> {
        let numbers = attribute(model, "dv.key_to_index")?
            .cast_into::<PyDict>()
            .map_err(|_| PyValueError::new_err("`dv.key_to_index` must be a dict"))?;
        Ok(Self { numbers: numbers.unbind(), keys: attribute(model, "dv")?.len()?, rows })
    }

    /// Splits a job into the words of its documents, and their tags.
    pub fn split<'py>(&self, job: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyAny>, Tags)> {
        let (py, mut tags, mut rows) = (job.py(), Tags::default(), Vec::new());
        // A job of the native reader holds consecutive lines, each tagged with its number.
        if let Some(first) = job.getattr_opt(intern!(py, "first_line"))? {
            let first: usize = first.extract()?;
            for line in first..first + job.len()? {
                tags.push(self.row(&PyInt::new(py, line))?.as_slice());
            }
            return Ok((job.clone(), tags));
        }
        let sentences = PyList::empty(py);
        for document in job.try_iter()? {
            let document = document?;
            sentences.append(document.getattr(intern!(py, "words"))?)?;
            rows.clear();
            for tag in document.getattr(intern!(py, "tags"))?.try_iter()? {
                rows.extend(self.row(&tag?)?);
            }
            tags.push(&rows);
        }
        Ok((sentences.into_any(), tags))
    }

    /// `None` for a tag that the model does not have.
    fn row(&self, tag: &Bound<PyAny>) -> PyResult<Option<u32>> {
        let row = match self.numbers.bind(tag.py()).get_item(tag)? {
            Some(row) => Some(row.extract()?),
            None => tag.extract::<usize>().ok().filter(|&row| row < self.keys),
        };
        match row {
            Some(row) if row >= self.rows => Err(PyValueError::new_err(format!(
                "the tag {tag:?} has row {row}; it must be below the rows of `dv.vectors`, {}",
                self.rows
            ))),
            row => Ok(row.map(|row| row as u32)),
        }
    }
}
