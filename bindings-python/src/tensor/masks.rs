//! Refuses numpy's masked elements, which the kernels would take for values.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use pyo3::{ffi, intern};

/// Checks an array, or the arrays in nested sequences that numpy has accepted as one array.
#[inline]
pub fn require_unmasked(name: &str, object: &Bound<PyAny>) -> PyResult<()> {
    if object.is_exact_instance_of::<PyUntypedArray>() { Ok(()) } else { search(name, object) }
}

fn search(name: &str, object: &Bound<PyAny>) -> PyResult<()> {
    if is_read_by_item(object)? {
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

/// Whether numpy converts it item by item, as it does any sequence that is not itself an array.
fn is_read_by_item(object: &Bound<PyAny>) -> PyResult<bool> {
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        return Ok(true);
    }
    let (py, pointer) = (object.py(), object.as_ptr());
    // SAFETY: the pointer is to a live object.
    let is_plain_sequence =
        unsafe { ffi::PySequence_Check(pointer) != 0 && ffi::PyObject_CheckBuffer(pointer) == 0 };
    Ok(is_plain_sequence
        && !object.is_instance_of::<PyString>()
        && !object.hasattr(intern!(py, "__array__"))?
        && !object.hasattr(intern!(py, "__array_interface__"))?
        && !object.hasattr(intern!(py, "__array_struct__"))?)
}
