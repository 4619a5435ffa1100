//! Refuses numpy's masked elements, which the kernels would take for values.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

/// Checks an array, or the arrays in nested lists that numpy has accepted as one array.
#[inline]
pub fn require_unmasked(name: &str, object: &Bound<PyAny>) -> PyResult<()> {
    if object.is_exact_instance_of::<PyUntypedArray>() { Ok(()) } else { search(name, object) }
}

fn search(name: &str, object: &Bound<PyAny>) -> PyResult<()> {
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        return object.try_iter()?.try_for_each(|item| require_unmasked(name, &item?));
    }
    if object.is_instance_of::<PyUntypedArray>()
        && object.py().import("numpy.ma")?.call_method1("is_masked", (object,))?.is_truthy()?
    {
        return Err(PyValueError::new_err(format!(
            "`{name}` has masked elements; it must have none, as after `numpy.ma.filled`"
        )));
    }
    Ok(())
}
