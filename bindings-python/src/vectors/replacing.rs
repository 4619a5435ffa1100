//! The library's way to save a file without risking the old one, for a writer in Python.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use lanekit::Error;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// The new file, until its writer returns.
#[pyclass(module = "lanekit._native")]
struct NewFile(Option<File>);

#[pymethods]
impl NewFile {
    /// Writes all the bytes.
    fn __call__(&mut self, py: Python, bytes: &[u8]) -> PyResult<()> {
        let _guard = ShutdownGuard::new();
        let file = self.0.as_mut().ok_or_else(|| PyValueError::new_err("the file is closed"))?;
        py.detach(|| file.write_all(bytes)).map_err(|error| os_error(py, error, None))
    }
}

/// Calls `fill` with a function that writes bytes. What it writes replaces the file at `path`,
/// unless it raises an exception.
#[pyfunction]
pub fn replace_file(py: Python, path: PathBuf, fill: Py<PyAny>) -> PyResult<()> {
    let _guard = ShutdownGuard::new();
    let outcome = py.detach(|| {
        lanekit::bindings::replace_file(&path, |writer| {
            let file = writer.get_ref().try_clone()?;
            let filled = Python::attach(|py| {
                let new = Bound::new(py, NewFile(Some(file)))?;
                let filled = fill.call1(py, (&new,));
                new.try_borrow_mut()?.0 = None;
                filled.map(drop)
            });
            filled.map_err(io::Error::other::<PyErr>)
        })
    });
    outcome.map_err(|error| match error {
        Error::Io { source, .. } => os_error(py, source, Some(path)),
        other => exception(other),
    })
}

/// The error as Python's own files raise it, with `errno` and `filename`. An exception that the
/// error only carries comes out as it is.
fn os_error(py: Python, error: io::Error, path: Option<PathBuf>) -> PyErr {
    // On Windows the code is no `errno`.
    let Some(code) = error.raw_os_error().filter(|_| cfg!(unix)) else { return error.into() };
    match py.import("os").and_then(|os| os.call_method1("strerror", (code,))) {
        Ok(text) => PyOSError::new_err((code, text.unbind(), path.map(PathBuf::into_os_string))),
        Err(failure) => failure,
    }
}
