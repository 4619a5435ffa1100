//! Passes over a vocabulary's list of keys.
//!
//! The keys of a sorted vocabulary lie at random places in memory. Python's own loops would wait
//! for each in turn, so these prefetch.

use lanekit::bindings::prefetch;
use numpy::PyReadonlyArray1;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use super::pause;
use crate::shutdown::ShutdownGuard;

/// How many keys ahead of its use a key is prefetched.
const LEAD: usize = 24;

/// The keys at `place(0)` to `place(count - 1)`.
fn keys_at<'py>(
    keys: &Bound<'py, PyList>,
    count: usize,
    place: impl Fn(usize) -> usize,
) -> impl Iterator<Item = PyResult<Bound<'py, PyAny>>> {
    (0..count).map(move |step| {
        if step + LEAD < count && place(step + LEAD) < keys.len() {
            // SAFETY: the place is within the list. Unlike `get_item`, this does not touch the key.
            let later = unsafe { ffi::PyList_GetItem(keys.as_ptr(), place(step + LEAD) as isize) };
            // A string's hash may lie in the next cache line.
            prefetch::<1>(later);
            prefetch::<1>(later.wrapping_byte_add(32));
        }
        pause(keys.py(), step)?;
        keys.get_item(place(step))
    })
}

/// Whether each key is a `str`, and of no subclass.
#[pyfunction]
pub fn are_strings(keys: &Bound<PyList>) -> PyResult<bool> {
    let _guard = ShutdownGuard::new();
    for key in keys_at(keys, keys.len(), |place| place) {
        if !key?.is_exact_instance_of::<PyString>() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `index_to_key` and `key_to_index` for the keys at these places.
#[pyfunction]
pub fn number_keys<'py>(
    keys: &Bound<'py, PyList>,
    places: PyReadonlyArray1<i64>,
) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyDict>)> {
    let _guard = ShutdownGuard::new();
    let (py, places) = (keys.py(), places.as_slice()?);
    let (chosen, numbers) = (PyList::new(py, places.iter().map(|_| ()))?, PyDict::new(py));
    for (number, key) in keys_at(keys, places.len(), |step| places[step] as usize).enumerate() {
        let key = key?;
        numbers.set_item(&key, number)?;
        chosen.set_item(number, key)?;
    }
    Ok((chosen, numbers))
}
