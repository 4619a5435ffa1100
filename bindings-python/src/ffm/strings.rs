//! The categories of a column of Python's strings.

use lanekit::bindings::word2vec::Lexicon;
use lanekit::bindings::{TryGrow, prefetch};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};

use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// How many rows ahead the strings are prefetched. Each lies in a place of its own.
const AHEAD: usize = 16;

type Factorized<'py> = (Bound<'py, PyArray1<isize>>, Vec<Py<PyAny>>);

/// Each row's place among the distinct strings, and those. A row that is `None`, NaN or `missing`
/// gets -1. If a row is anything else, or has no UTF-8 form, there is no result.
///
/// pandas takes three passes for that, and each waits for every string.
#[pyfunction]
pub fn factorize_strings<'py>(
    column: PyReadonlyArray1<'py, Py<PyAny>>,
    missing: &Bound<'py, PyAny>,
) -> PyResult<Option<Factorized<'py>>> {
    let _guard = ShutdownGuard::new();
    let (py, rows) = (column.py(), column.as_array());
    let (mut places, mut codes, mut distinct) = (Lexicon::allowing_nul(), Vec::new(), Vec::new());
    codes.make_room(rows.len()).map_err(exception)?;
    for (index, row) in rows.iter().enumerate() {
        if let Some(later) = rows.get(index + AHEAD) {
            // The text of a short string follows its header.
            prefetch::<1>(later.as_ptr());
            prefetch::<1>(later.as_ptr().wrapping_byte_add(56));
        }
        let value = row.bind(py);
        let Ok(string) = value.cast_exact::<PyString>() else {
            let is_nan = || value.cast_exact::<PyFloat>().is_ok_and(|it| it.value().is_nan());
            if !(value.is_none() || value.is(missing) || is_nan()) {
                return Ok(None);
            }
            codes.push(-1);
            continue;
        };
        let Some(place) = string.to_str().ok().and_then(|text| places.insert(text).ok()) else {
            return Ok(None);
        };
        if place as usize == distinct.len() {
            distinct.try_push(row.clone_ref(py)).map_err(exception)?;
        }
        codes.push(place as isize);
    }
    Ok(Some((PyArray1::from_vec(py, codes), distinct)))
}
