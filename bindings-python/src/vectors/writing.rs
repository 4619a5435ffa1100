//! Floats as text, in numpy's notation.

use std::io::Write;

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::shutdown::ShutdownGuard;

/// Each row as its numbers with spaces between them, as `str` writes a `numpy.float32`.
///
/// A row is `None` if one of its numbers is not finite or reaches a million, where the notation
/// depends on numpy's version.
#[pyfunction]
pub fn format_vectors<'py>(
    py: Python<'py>,
    vectors: PyReadonlyArray2<f32>,
) -> PyResult<Vec<Option<Bound<'py, PyBytes>>>> {
    let _guard = ShutdownGuard::new();
    let (rows, size, floats) = (vectors.shape()[0], vectors.shape()[1], vectors.as_slice()?);
    let mut text = vec![];
    let format_row = |row: usize| {
        text.clear();
        for &value in &floats[row * size..][..size] {
            write_float(value, &mut text)?;
            text.push(b' ');
        }
        text.pop();
        Some(PyBytes::new(py, &text))
    };
    Ok((0..rows).map(format_row).collect())
}

/// Appends the shortest digits that read back the same.
fn write_float(value: f32, text: &mut Vec<u8>) -> Option<()> {
    match f64::from(value.abs()) {
        0.0 | 1e-4..1e6 => text.extend(zmij::Buffer::new().format_finite(value).as_bytes()),
        ..1e-4 => {
            write!(text, "{value:e}").ok()?;
            // An exponent has at least two digits.
            if text[text.len() - 2] == b'-' {
                text.insert(text.len() - 1, b'0');
            }
        }
        _ => return None,
    }
    Some(())
}
