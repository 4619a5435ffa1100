//! What the scan needs of a table of words and their counts.

use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Words in the order in which they were first seen, and each one's count.
pub trait Counts<'py> {
    fn counts(&self) -> impl ExactSizeIterator<Item = u64>;

    /// The word with this number in that order.
    fn word(&self, py: Python<'py>, number: usize) -> Bound<'py, PyAny>;

    /// Forgets the words whose entry in `keeps` is false.
    fn retain(&mut self, keeps: &[bool]) -> PyResult<()>;

    /// Moves the words and their counts into a dict.
    fn move_to(self, dict: &Bound<'py, PyDict>) -> PyResult<()>;

    fn len(&self) -> usize {
        self.counts().len()
    }
}
