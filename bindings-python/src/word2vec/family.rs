//! What a FastText or a Doc2Vec model has beyond word2vec's arrays.

use std::ops::Range;

use lanekit::bindings::word2vec::{self, Architecture, InputRows, NgramTable, Subwords};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::attributes::{attribute, flag, integer};
use super::paths::Paths;
use super::pinned::{Access, Pinned};
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// `lanekit.gensim._models.trainers.Tables`.
#[derive(FromPyObject)]
pub struct Tables<'py> {
    /// For hierarchical softmax.
    pub paths: Option<Paths<'py>>,
    /// For FastText.
    pub ngrams: Option<Py<NgramRows>>,
    /// Whether the model is a Doc2Vec.
    pub has_tags: bool,
}

/// A copy of FastText's `buckets_word`.
#[pyclass(frozen, module = "lanekit._native")]
pub struct NgramRows {
    table: NgramTable,
    /// One more than the greatest row.
    end: usize,
}

#[pymethods]
impl NgramRows {
    #[new]
    fn new(buckets_word: &Bound<PyAny>) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let refusal =
            |_| PyValueError::new_err("`wv.buckets_word` must have an array of rows for each word");
        let (mut table, mut end) = (NgramTable::default(), 0);
        for rows in buckets_word.try_iter().map_err(refusal)? {
            let rows = rows?;
            let rows = match rows.cast::<PyArray1<u32>>().ok().and_then(|it| it.to_vec().ok()) {
                Some(rows) => rows,
                None => rows.extract().map_err(refusal)?,
            };
            end = rows.iter().fold(end, |end, &row| end.max(row as usize + 1));
            table.push(&rows).map_err(exception)?;
        }
        Ok(Self { table, end })
    }
}

/// A matrix of input rows and their lock factors, which are shared with Python.
pub struct PinnedRows {
    weights: Pinned<f32>,
    shape: [usize; 2],
    /// A model that is only read has none, and so the library refuses to train it.
    locks: Option<Pinned<f32>>,
    /// What gensim calls the locks.
    locks_name: String,
}

impl PinnedRows {
    /// The model's attribute `name`, and to write it also `name_lockf`.
    pub fn new(
        model: &Bound<PyAny>,
        name: &str,
        shape: [usize; 2],
        access: Access,
    ) -> PyResult<Self> {
        let locks_name = format!("{name}_lockf");
        let locks = || {
            let len = attribute(model, &locks_name)?.len()?.max(1);
            Pinned::attribute(model, &locks_name, &[len], Access::Read)
        };
        Ok(Self {
            weights: Pinned::attribute(model, name, &shape, access)?,
            shape,
            locks: (access == Access::Write).then(locks).transpose()?,
            locks_name,
        })
    }

    /// Where the weights lie.
    pub fn extent(&self) -> Range<usize> {
        self.weights.extent()
    }

    /// The name of the locks, and where they lie.
    pub fn locks(&self) -> (&str, Option<Range<usize>>) {
        (&self.locks_name, self.locks.as_ref().map(Pinned::extent))
    }

    /// # Safety
    /// See [`word2vec::weights`].
    pub unsafe fn view(&self) -> InputRows<'_> {
        // SAFETY: the matrix was pinned with this shape, and stays so while `self` is borrowed.
        let rows =
            unsafe { word2vec::weights(self.weights.address(), self.shape[0], self.shape[1]) };
        InputRows { rows, locks: self.locks.as_ref().map_or(&[], Pinned::as_slice) }
    }
}

/// The owner of a [`word2vec::Family`].
pub enum Family {
    Word2Vec,
    FastText(PinnedRows, Py<NgramRows>),
    /// With the architecture of `dm_concat`, if that is set.
    Doc2Vec(PinnedRows, Option<Architecture>),
}

impl Family {
    /// For a model with that many trainable words, and vectors of that size in its array `inputs`.
    pub fn new(
        model: &Bound<PyAny>,
        tables: &Tables,
        (inputs, [words, size]): (&str, [usize; 2]),
        access: Access,
    ) -> PyResult<Self> {
        if let Some(ngrams) = &tables.ngrams {
            let NgramRows { table, end } = ngrams.get();
            if table.word_count() < words {
                let text = format!("`wv.buckets_word` has {} arrays", table.word_count());
                return Err(PyValueError::new_err(format!("{text}; it must have {words}")));
            }
            let rows = PinnedRows::new(model, "wv.vectors_ngrams", [*end, size], access)?;
            return Ok(Self::FastText(rows, ngrams.clone_ref(model.py())));
        }
        if !tables.has_tags {
            return Ok(Self::Word2Vec);
        }
        if access == Access::Read {
            // Inference reads no tag's row, and a program may have dropped them all.
            let no_rows = PinnedRows::new(model, inputs, [0, size], access)?;
            return Ok(Self::Doc2Vec(no_rows, concatenation(model, words)?));
        }
        // `build_vocab` with `update=True` may leave more tags than rows.
        let tags = attribute(model, "dv")?.len()?.min(attribute(model, "dv.vectors")?.len()?);
        let rows = PinnedRows::new(model, "dv.vectors", [tags, size], access)?;
        Ok(Self::Doc2Vec(rows, concatenation(model, words)?))
    }

    /// The rows of the n-grams or of the tags.
    pub fn rows(&self) -> Option<&PinnedRows> {
        match self {
            Self::Word2Vec => None,
            Self::FastText(rows, _) | Self::Doc2Vec(rows, _) => Some(rows),
        }
    }

    pub fn concatenation(&self) -> Option<Architecture> {
        if let Self::Doc2Vec(_, architecture) = *self { architecture } else { None }
    }

    /// The model's window. Doc2Vec's may be 0, and is for DBOW without words.
    pub fn window(&self, model: &Bound<PyAny>) -> PyResult<u32> {
        let needs_one = match self {
            Self::Doc2Vec(..) if flag(model, "sg")? && !flag(model, "dbow_words")? => return Ok(0),
            Self::Doc2Vec(_, Some(Architecture::Concatenation { tags, .. })) => *tags == 0,
            Self::Doc2Vec(..) => false,
            _ => true,
        };
        Ok(integer(model, "window", needs_one.into())? as u32)
    }

    /// # Safety
    /// See [`word2vec::weights`].
    pub unsafe fn view(&self) -> word2vec::Family<'_> {
        // SAFETY: the caller's duty is the same.
        match (self, self.rows().map(|rows| unsafe { rows.view() })) {
            (Self::FastText(_, ngrams), Some(InputRows { rows, locks })) => {
                word2vec::Family::FastText(Subwords { rows, locks, table: &ngrams.get().table })
            }
            (_, tags) => tags.map_or(word2vec::Family::Word2Vec, word2vec::Family::Doc2Vec),
        }
    }
}

/// Doc2Vec's architecture, if it is DM with `dm_concat`.
fn concatenation(model: &Bound<PyAny>, words: usize) -> PyResult<Option<Architecture>> {
    if flag(model, "sg")? || !flag(model, "dm_concat")? {
        return Ok(None);
    }
    let null_word = attribute(model, "wv.key_to_index")?.get_item("\0");
    let null_word = null_word.and_then(|row| row.extract::<u32>()).ok();
    let null_word = null_word.filter(|&row| (row as usize) < words).ok_or_else(|| {
        PyValueError::new_err("`dm_concat` is set, but the vocabulary has no null word")
    })?;
    let tags = integer(model, "dm_tag_count", 0)? as u32;
    Ok(Some(Architecture::Concatenation { null_word, tags }))
}
