//! The library's refusals as Python exceptions.

use std::ffi::CStr;
use std::io;

use lanekit::Error;
use lanekit::ffi::lanekit::*;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::{PyErr, PyResult};

/// The exception that Python code would expect for this error.
pub fn exception(error: Error) -> PyErr {
    let text = error.to_string();
    match error {
        Error::Io { source, .. } => io::Error::new(source.kind(), text).into(),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}

/// Raises the refusal behind a status that this thread has just been given.
pub fn check(status: LkStatus) -> PyResult<()> {
    if status == LK_OK { Ok(()) } else { Err(last_refusal("")) }
}

/// Why this thread's latest call of the C interface was refused, followed by a hint.
pub fn last_refusal(hint: &str) -> PyErr {
    // SAFETY: the text is valid until this thread's next call, and is copied before that.
    let text = unsafe { CStr::from_ptr(lk_last_error()) }.to_string_lossy().into_owned() + hint;
    match lk_take_status() {
        LK_UNSUPPORTED => PyTypeError::new_err(text),
        LK_OUT_OF_MEMORY => PyMemoryError::new_err(text),
        LK_INTERNAL_ERROR => PyRuntimeError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}
