//! What a model knows: its words, their vectors and their neighbours.

use std::ffi::c_char;
use std::ptr;

use super::handle::LkWord2Vec;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, output, reference, sizes, slice, slice_mut};
use crate::ffi::support::{or_neutral, with_status};
use crate::runtime::{Error, Result, excerpt};
use crate::word2vec::Word2Vec;
use crate::word2vec::vectors::Query;

/// A word near another.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LkWord2VecNeighbour {
    /// The word's number.
    pub word: u32,
    /// The cosine of the angle between the two vectors.
    pub similarity: f32,
}

/// The number of words, or 0 if refused.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_word_count(model: *const LkWord2Vec) -> usize {
    or_neutral("lk_word2vec_word_count", 0, || Ok(reference("model", model)?.inner.word_count()))
}

/// The floats in a vector, or 0 if refused.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_vector_size(model: *const LkWord2Vec) -> usize {
    or_neutral("lk_word2vec_vector_size", 0, || Ok(reference("model", model)?.inner.vector_size()))
}

/// All vectors, a row per word, or NULL if refused. The model owns them, and training changes them.
/// With n-grams, each is the mean of the word's own row and theirs.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_vectors(model: *const LkWord2Vec) -> *const f32 {
    or_neutral("lk_word2vec_vectors", ptr::null(), || {
        Ok(reference("model", model)?.inner.vectors().as_ptr())
    })
}

/// The rows that character n-grams share. It is 0 if the model has no n-grams, or if refused.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_bucket_count(model: *const LkWord2Vec) -> usize {
    or_neutral("lk_word2vec_bucket_count", 0, || {
        Ok(reference("model", model)?.inner.bucket_count())
    })
}

/// Writes the vector of the word `text`. If the model has n-grams, that may be any UTF-8: a word
/// outside the vocabulary gets the mean of its n-grams' rows, or zeros if it is too short for any.
/// Otherwise such a word is refused.
///
/// # Safety
/// `model` is a live model, `text` is a C string, and `vector` has room for one of the model's
/// vectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_text_vector(
    model: *const LkWord2Vec,
    text: *const c_char,
    vector: *mut f32,
) -> LkStatus {
    with_status("lk_word2vec_text_vector", || {
        let (model, text) = (&reference("model", model)?.inner, arguments::text("text", text)?);
        model.text_vector(text, slice_mut("vector", vector, model.vector_size())?)
    })
}

/// The text of a word, which the model owns, or NULL if refused.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_word(model: *const LkWord2Vec, word: u32) -> *const c_char {
    or_neutral("lk_word2vec_word", ptr::null(), || {
        Ok(reference("model", model)?.inner.word(word)?.as_ptr())
    })
}

/// Stores the number of the word `text` in `*word`. A word outside the vocabulary is refused.
///
/// # Safety
/// `model` is a live model, `text` is a C string, and `word` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_find(
    model: *const LkWord2Vec,
    text: *const c_char,
    word: *mut u32,
) -> LkStatus {
    with_status("lk_word2vec_find", || {
        let (model, text) = (reference("model", model)?, arguments::text("text", text)?);
        let unknown =
            || Error::invalid("text", format_args!("{:?}", excerpt(text)), "be in the vocabulary");
        output("word", word)?.write(model.inner.find(text).ok_or_else(unknown)?);
        Ok(())
    })
}

/// Writes the `capacity` other words with the greatest cosine similarity to `word`, the best first,
/// and stores their number in `*found`. It is less only if the vocabulary has no more. A vector of
/// zeros has similarity 0, and one that is not finite has no neighbours and is none.
///
/// # Safety
/// `model` is a live model, `neighbours` has room for `capacity`, and `found` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest(
    model: *const LkWord2Vec,
    word: u32,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_nearest", || {
        answer(model, neighbours, capacity, found, |_| Ok(Query::Word(word)))
    })
}

/// `lk_word2vec_nearest` for "`a` is to `b` as `c` is to what?": the other words that are nearest
/// to b - a + c, with each of the three scaled to length 1.
///
/// # Safety
/// As for `lk_word2vec_nearest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_analogy(
    model: *const LkWord2Vec,
    a: u32,
    b: u32,
    c: u32,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_analogy", || {
        answer(model, neighbours, capacity, found, |_| Ok(Query::Analogy([a, b, c])))
    })
}

/// `lk_word2vec_nearest` for any vector of finite floats. No word is left out.
///
/// # Safety
/// As for `lk_word2vec_nearest`, and `vector` has the size of the model's vectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest_to_vector(
    model: *const LkWord2Vec,
    vector: *const f32,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_nearest_to_vector", || {
        answer(model, neighbours, capacity, found, |model| {
            slice("vector", vector, model.vector_size()).map(Query::Vector)
        })
    })
}

/// `lk_word2vec_nearest` for any word that `lk_word2vec_text_vector` takes.
///
/// # Safety
/// As for `lk_word2vec_nearest`, and `text` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest_to_text(
    model: *const LkWord2Vec,
    text: *const c_char,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_nearest_to_text", || {
        answer(model, neighbours, capacity, found, |model| {
            model.text_query(arguments::text("text", text)?)
        })
    })
}

/// # Safety
/// As for `lk_word2vec_nearest`.
unsafe fn answer<'a>(
    model: *const LkWord2Vec,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
    query: impl FnOnce(&'a Word2Vec) -> Result<Query<'a>>,
) -> Result<()> {
    sizes([("capacity", capacity)])?;
    let (model, neighbours, found) = (
        reference("model", model)?,
        slice_mut("neighbours", neighbours, capacity)?,
        output("found", found)?,
    );
    model.inner.search(query(&model.inner)?, capacity, |nearest| {
        found.write(nearest.len());
        for (slot, near) in neighbours.iter_mut().zip(nearest) {
            *slot = LkWord2VecNeighbour { word: near.word, similarity: near.similarity };
        }
        Ok(())
    })
}
