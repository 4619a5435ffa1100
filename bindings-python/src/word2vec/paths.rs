//! Keeps the flat tables of Huffman paths equal to the words' own `code` and `point` arrays.
//!
//! The tables outlive a call, and a program may write into a word's array between any two calls.
//! Copying every word's arrays takes longer than a short call does. So a call copies only those of
//! its own words, until that has cost as much as copying them all would.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::pinned::{Access, Pinned};

/// `lanekit.gensim._models.paths.Paths`.
#[derive(FromPyObject)]
pub struct Paths<'py> {
    offsets: Bound<'py, PyAny>,
    bits: Bound<'py, PyAny>,
    nodes: Bound<'py, PyAny>,
    codes: Bound<'py, PyList>,
    points: Bound<'py, PyList>,
}

/// The tables, for one `Trainer` or `Scorer`.
pub struct PathTables {
    /// Word w owns `offsets[w]..offsets[w + 1]` of the next two.
    pub offsets: Pinned<u64>,
    pub bits: Pinned<u8>,
    pub nodes: Pinned<u32>,
    words: usize,
    codes: Py<PyList>,
    points: Py<PyList>,
    tokens_seen: AtomicUsize,
    all_fresh: AtomicBool,
}

impl PathTables {
    pub fn new(paths: Paths, words: usize) -> PyResult<Self> {
        let offsets = Pinned::new("offsets", &paths.offsets, &[words + 1], Access::Read)?;
        let shape = [paths.offsets.get_item(words)?.extract()?];
        Ok(Self {
            offsets,
            bits: Pinned::new("code", &paths.bits, &shape, Access::Write)?,
            nodes: Pinned::new("point", &paths.nodes, &shape, Access::Write)?,
            words,
            codes: paths.codes.unbind(),
            points: paths.points.unbind(),
            tokens_seen: 0.into(),
            all_fresh: false.into(),
        })
    }

    /// Brings the paths of these tokens up to date, or of all words for `None`.
    pub fn refresh(&self, py: Python, tokens: Option<&[i32]>) -> PyResult<()> {
        if self.all_fresh.load(Relaxed) {
            return Ok(());
        }
        if let Some(tokens) = tokens
            && self.tokens_seen.fetch_add(tokens.len(), Relaxed) + tokens.len() < self.words
        {
            let words = tokens.iter().filter_map(|&token| usize::try_from(token).ok());
            return words.filter(|&word| word < self.words).try_for_each(|w| self.copy_path(py, w));
        }
        (0..self.words).try_for_each(|word| self.copy_path(py, word))?;
        self.all_fresh.store(true, Relaxed);
        Ok(())
    }

    /// `word` is below `self.words`.
    fn copy_path(&self, py: Python, word: usize) -> PyResult<()> {
        let [start, end] = [word, word + 1].map(|at| self.offsets.as_slice()[at] as usize);
        assert!(start <= end && end <= self.nodes.as_slice().len());
        let (code, point) =
            (self.codes.bind(py).get_item(word)?, self.points.bind(py).get_item(word)?);
        // SAFETY: both tables are writable and equally long, and the range lies within them.
        unsafe {
            copy(&code, "code", 1 << u8::BITS, self.bits.address().add(start), end - start)?;
            copy(&point, "point", self.words, self.nodes.address().add(start), end - start)
        }
    }
}

/// Copies a word's array, which must have `len` values below `limit`, into its part of a table.
///
/// # Safety
/// `part` has room for `len` values.
unsafe fn copy<'py, T>(
    array: &Bound<'py, PyAny>,
    name: &str,
    limit: usize,
    part: *mut T,
    len: usize,
) -> PyResult<()>
where
    T: numpy::Element + FromPyObjectOwned<'py> + Copy + PartialEq + Into<u64>,
{
    // SAFETY: no Python code runs while the slice is in use.
    let direct = array.cast::<PyArray1<T>>().ok().and_then(|it| unsafe { it.as_slice() }.ok());
    let converted: Vec<T> = if direct.is_some() { Vec::new() } else { array.extract()? };
    let values = direct.unwrap_or(&converted);
    if values.len() != len || values.iter().any(|&value| value.into() >= limit as u64) {
        return Err(PyValueError::new_err(format!(
            "a word's `{name}` is {array}; it must have {len} values below {limit}"
        )));
    }
    for (index, &value) in values.iter().enumerate() {
        // SAFETY: `index` is below `len`. Workers may be reading the table, so only a value that
        // has changed is written.
        unsafe {
            if part.add(index).read() != value {
                part.add(index).write(value);
            }
        }
    }
    Ok(())
}
