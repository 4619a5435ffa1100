//! FastText's n-grams and the vectors that follow from them.

use lanekit::bindings::word2vec::{self, Ngrams};
use numpy::{
    PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::pause;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// `min_n`, `max_n` and `bucket`.
type Settings = (u32, u32, u32);

fn for_each_row(
    word: &Bound<PyString>,
    (min_n, max_n, buckets): Settings,
    visit: impl FnMut(u32),
) -> PyResult<()> {
    // Unlike `to_str`, this leaves no copy in a word that is not ASCII.
    Ngrams { min_n, max_n, buckets }.for_each(word.encode_utf8()?.as_bytes(), visit);
    Ok(())
}

/// The rows of a word's n-grams.
#[pyfunction]
pub fn ngram_rows(word: &Bound<PyString>, settings: Settings) -> PyResult<Vec<u32>> {
    let mut rows = Vec::new();
    for_each_row(word, settings, |row| rows.push(row)).map(|()| rows)
}

/// `buckets_word`: an array of [`ngram_rows`] for each of a list of strings.
#[pyfunction]
pub fn ngram_rows_of_each<'py>(
    words: &Bound<'py, PyList>,
    settings: Settings,
) -> PyResult<Bound<'py, PyList>> {
    let _guard = ShutdownGuard::new();
    let py = words.py();
    let (arrays, mut rows) = (PyList::empty(py), Vec::new());
    for (number, word) in words.iter().enumerate() {
        rows.clear();
        for_each_row(word.cast()?, settings, |row| rows.push(row))?;
        arrays.append(PyArray1::from_slice(py, &rows))?;
        pause(py, number)?;
    }
    Ok(arrays)
}

/// The number of n-grams in a list of strings.
#[pyfunction]
pub fn count_ngrams(words: &Bound<PyList>, settings: Settings) -> PyResult<u64> {
    let _guard = ShutdownGuard::new();
    let mut count = 0;
    for (number, word) in words.iter().enumerate() {
        for_each_row(word.cast()?, settings, |_| count += 1)?;
        pause(words.py(), number)?;
    }
    Ok(count)
}

/// Writes each word's mean of its row of `own` and its rows of `ngrams`, which for word w are
/// `rows[offsets[w]:offsets[w + 1]]`. The matrices are in C order, and equally wide.
#[pyfunction]
pub fn subword_means(
    own: PyReadonlyArray2<f32>,
    ngrams: PyReadonlyArray2<f32>,
    offsets: PyReadonlyArray1<usize>,
    rows: PyReadonlyArray1<u32>,
    mut means: PyReadwriteArray2<f32>,
) -> PyResult<()> {
    let _guard = ShutdownGuard::new();
    let (py, size, means) = (own.py(), own.shape()[1], means.as_slice_mut()?);
    let matrices = (own.as_slice()?, ngrams.as_slice()?);
    let lists = (offsets.as_slice()?, rows.as_slice()?);
    py.detach(|| word2vec::subword_means(matrices, size, lists, means)).map_err(exception)
}
