//! Passes over a vocabulary's list of keys.
//!
//! The keys of a sorted vocabulary lie at random places in memory. Python's own loops would wait
//! for each in turn, so these prefetch.

use lanekit::bindings::prefetch;
use numpy::PyReadonlyArray1;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

use super::pause;
use crate::shutdown::ShutdownGuard;

/// How many keys ahead of its use a key is prefetched.
const LEAD: usize = 24;

/// The keys at `place(0)` to `place(count - 1)` of a sequence.
fn keys_at<'py>(
    keys: &Bound<'py, PyAny>,
    count: usize,
    place: impl Fn(usize) -> usize,
) -> impl Iterator<Item = PyResult<Bound<'py, PyAny>>> {
    let list = keys.cast::<PyList>().ok();
    (0..count).map(move |step| {
        pause(keys.py(), step)?;
        let Some(list) = list else { return keys.get_item(place(step)) };
        if step + LEAD < count && place(step + LEAD) < list.len() {
            // SAFETY: the place is within the list. Unlike `get_item`, this does not touch the key.
            let later = unsafe { ffi::PyList_GetItem(list.as_ptr(), place(step + LEAD) as isize) };
            // A string's hash may lie in the next cache line.
            prefetch::<1>(later);
            prefetch::<1>(later.wrapping_byte_add(32));
        }
        list.get_item(place(step))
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

/// `index_to_key` and `key_to_index` for the keys at these places of a sequence. Where `tags`
/// has a number in its own place, the dict shares that object.
#[pyfunction]
pub fn number_keys<'py>(
    keys: &Bound<'py, PyAny>,
    places: PyReadonlyArray1<i64>,
    tags: &Bound<'py, PyList>,
) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyDict>)> {
    let _guard = ShutdownGuard::new();
    let (py, places) = (keys.py(), places.as_slice()?);
    let (chosen, numbers) = (PyList::new(py, places.iter().map(|_| ()))?, PyDict::new(py));
    let mut tags = tags.iter().map(|tag| tag.cast_into_exact::<PyInt>().ok());
    for (number, key) in keys_at(keys, places.len(), |step| places[step] as usize).enumerate() {
        let (key, shared) = (key?, tags.next().flatten().filter(|tag| *tag == number));
        numbers.set_item(&key, shared.unwrap_or_else(|| PyInt::new(py, number)))?;
        chosen.set_item(number, key)?;
    }
    Ok((chosen, numbers))
}
