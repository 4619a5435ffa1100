//! What the scan needs of a table of words and their counts.

use numpy::PyArray1;
use pyo3::prelude::*;

/// A sequence of a table's words, and their counts.
pub type Counted<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray1<i64>>);

/// Words in the order in which they were first seen, and each one's count.
pub trait Counts<'py>: Sized {
    fn counts(&self) -> impl ExactSizeIterator<Item = u64>;

    /// The word with this number in that order.
    fn word(&self, py: Python<'py>, number: usize) -> Bound<'py, PyAny>;

    /// Forgets the words whose entry in `keeps` is false.
    fn retain(&mut self, keeps: &[bool]) -> PyResult<()>;

    fn into_words(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>>;

    fn finish(self, py: Python<'py>) -> PyResult<Counted<'py>> {
        let counts = PyArray1::from_iter(py, self.counts().map(|count| count as i64));
        Ok((self.into_words(py)?, counts))
    }

    fn len(&self) -> usize {
        self.counts().len()
    }
}
