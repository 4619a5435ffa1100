//! The library's refusals as Python exceptions, in Python's notation.

use std::io;

use lanekit::Error;
use lanekit::bindings::Notation;
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::spelling::{Tuple, dtype_name};

const PYTHON: Notation = Notation {
    member: ".",
    extents: |extents, f| write!(f, "{}", Tuple(extents)),
    dtype: dtype_name,
};

/// The exception that Python code would expect for this error.
#[cold]
pub fn exception(error: Error) -> PyErr {
    let text = error.worded(&PYTHON).to_string();
    match error {
        Error::InvalidArgument(refusal) if refusal.argument() == "axis" => axis_error(text),
        Error::Unsupported(_) => PyTypeError::new_err(text),
        Error::Io { source, .. } => io::Error::new(source.kind(), text).into(),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}

/// numpy's `AxisError`, which is both a `ValueError` and an `IndexError`.
fn axis_error(text: String) -> PyErr {
    Python::attach(|py| {
        // numpy 1.25 moved it.
        let module = py.import("numpy.exceptions").or_else(|_| py.import("numpy"));
        let error = module.and_then(|module| module.call_method1("AxisError", (text,)));
        error.map_or_else(|failure| failure, PyErr::from_value)
    })
}
