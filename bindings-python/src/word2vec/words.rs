//! Python's words as the library's tokens.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use super::attributes::attribute;
use super::batch::{Batch, UNKNOWN};
use super::lexicon::{JoinedWords, Lexicon};
use crate::readers::{Text, TextJob};

/// A model's words, for a time in which they do not change. That is an epoch at most.
///
/// A lookup in the model's dict holds the GIL, which limits the speed of several workers. A native
/// table does not, but takes time to build. So lookups start in the dict, and move to a table once
/// they have cost about as much as building it does.
pub struct Words {
    numbers: Py<PyDict>,
    looked_up: AtomicUsize,
    lexicon: PyOnceLock<Lexicon>,
}

/// Sentences that no longer need the GIL.
pub enum Read<'a> {
    LookedUp(Batch),
    Joined(JoinedWords<'a>),
    Split(&'a Lexicon, Arc<Text>),
}

impl Read<'_> {
    /// The tokens, if the words have been looked up.
    pub fn tokens(&self) -> Option<&[i32]> {
        match self {
            Self::LookedUp(batch) => Some(batch.tokens()),
            Self::Joined(_) | Self::Split(..) => None,
        }
    }

    pub fn batch(self) -> Batch {
        match self {
            Self::LookedUp(batch) => batch,
            Self::Joined(joined) => joined.look_up(),
            Self::Split(lexicon, text) => lexicon.look_up(&text),
        }
    }
}

impl Words {
    pub fn of(model: &Bound<PyAny>) -> PyResult<Self> {
        let numbers = attribute(model, "wv.key_to_index")?
            .cast_into::<PyDict>()
            .map_err(|_| PyValueError::new_err("`wv.key_to_index` must be a dict"))?;
        Ok(Self { numbers: numbers.unbind(), looked_up: 0.into(), lexicon: PyOnceLock::new() })
    }

    pub fn lexicon(&self, py: Python) -> PyResult<&Lexicon> {
        self.lexicon.get_or_try_init(py, || Lexicon::new(self.numbers.bind(py)))
    }

    /// Does the part of reading that needs the GIL, for an iterable of sentences or a [`TextJob`].
    pub fn read(&self, sentences: &Bound<PyAny>) -> PyResult<Read<'_>> {
        let py = sentences.py();
        let text = sentences.cast_exact::<TextJob>().ok().map(|job| &job.get().text);
        if self.looked_up.load(Relaxed) > self.numbers.bind(py).len() {
            let lexicon = self.lexicon(py)?;
            if let Some(text) = text.filter(|_| lexicon.is_complete()) {
                return Ok(Read::Split(lexicon, text.clone()));
            }
            if let Some(joined) = lexicon.join(sentences) {
                return Ok(Read::Joined(joined));
            }
        }
        let mut batch = Batch::default();
        let mut push = |sentence: &Bound<PyAny>| {
            self.tokens(sentence).map(|tokens| batch.push(tokens.into_iter()))
        };
        match text {
            Some(text) => text.lists(py).try_for_each(|list| push(list?.as_any()))?,
            None => sentences.try_iter()?.try_for_each(|sentence| push(&sentence?))?,
        }
        self.looked_up.fetch_add(batch.tokens().len(), Relaxed);
        Ok(Read::LookedUp(batch))
    }

    /// The tokens of an iterable of any hashable words.
    pub fn tokens(&self, sentence: &Bound<PyAny>) -> PyResult<Vec<i32>> {
        let numbers = self.numbers.bind(sentence.py());
        let token = |word| numbers.get_item(word)?.map_or(Ok(UNKNOWN), |number| number.extract());
        sentence.try_iter()?.map(|word| token(word?)).collect()
    }
}
