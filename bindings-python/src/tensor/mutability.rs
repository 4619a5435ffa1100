//! Whether an array from before DLPack 1 may be written. Its capsule has no read-only flag, and
//! JAX and TensorFlow export their immutable arrays in such capsules.

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyMemoryView, PySlice, PyTuple};

use super::Tensor;
use super::dlpack::is_unversioned;

impl<'py> Tensor<'py> {
    /// Whether a call may write to this view of `object`, which offers DLPack.
    pub(super) fn is_mutable(&self, object: &Bound<'py, PyAny>) -> PyResult<bool> {
        if self.from_pytorch || !is_unversioned(&self.owner) {
            return Ok(self.writable);
        }
        let py = object.py();
        if let Some(buffer) = unless_refused(py, PyMemoryView::from(object))? {
            return Ok(!buffer.getattr("readonly")?.is_truthy()?);
        }
        if !object.hasattr("__getitem__")? {
            // A bare handle to memory, whose owner has no other way to let it be written.
            return Ok(true);
        }
        // `object[i] = object[i]` changes nothing, and an immutable array refuses it. A mutable one
        // may take only one kind of index: a slice, an integer, or an integer for each axis.
        let indices = [
            PySlice::new(py, 0, 0, 1).into_any(),
            PyInt::new(py, 0).into_any(),
            PyTuple::new(py, vec![0; self.ndim()])?.into_any(),
        ];
        for index in indices {
            let assignment = object.get_item(&index).and_then(|part| object.set_item(&index, part));
            if unless_refused(py, assignment)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `None` for an exception. An interrupt is passed on.
fn unless_refused<T>(py: Python, result: PyResult<T>) -> PyResult<Option<T>> {
    match result {
        Err(error) if error.is_instance_of::<PyException>(py) => Ok(None),
        result => result.map(Some),
    }
}
