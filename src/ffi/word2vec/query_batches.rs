//! The neighbours of many words or vectors in one call.

use super::handle::LkWord2Vec;
use super::queries::LkWord2VecNeighbour;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{elements, reference, sizes, slice, slice_mut};
use crate::ffi::support::with_status;
use crate::runtime::Result;
use crate::word2vec::{Neighbour, Word2VecQueries};

/// `lk_word2vec_nearest` for each of `count` words, with the same bits. It is several times faster,
/// and uses the library's threads. The answer to query i starts at `neighbours[i * capacity]`, and
/// has `lengths[i]` entries.
///
/// # Safety
/// `model` is a live model, `words` has `count` numbers, `neighbours` has room for `count` x
/// `capacity`, and `lengths` for `count`. The arrays do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest_batch(
    model: *const LkWord2Vec,
    words: *const u32,
    count: usize,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    lengths: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_nearest_batch", || {
        answer(model, count, neighbours, capacity, lengths, &|_| {
            slice("words", words, count).map(Word2VecQueries::Words)
        })
    })
}

/// `lk_word2vec_analogy` for each of `count` analogies, in the way of `lk_word2vec_nearest_batch`.
/// It is faster still if analogies that follow each other have words in common.
///
/// # Safety
/// As for `lk_word2vec_nearest_batch`, but `words` has a, b and c for each analogy in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_analogy_batch(
    model: *const LkWord2Vec,
    words: *const u32,
    count: usize,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    lengths: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_analogy_batch", || {
        answer(model, count, neighbours, capacity, lengths, &|_| {
            let words = slice("words", words, elements("words", [count, 3])?)?;
            Ok(Word2VecQueries::Analogies(words.as_chunks().0))
        })
    })
}

/// `lk_word2vec_nearest_to_vector` for each of `count` vectors, in the way of
/// `lk_word2vec_nearest_batch`.
///
/// # Safety
/// As for `lk_word2vec_nearest_batch`, and `vectors` has `count` rows of the size of the model's
/// vectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest_to_vector_batch(
    model: *const LkWord2Vec,
    vectors: *const f32,
    count: usize,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    lengths: *mut usize,
) -> LkStatus {
    with_status("lk_word2vec_nearest_to_vector_batch", || {
        answer(model, count, neighbours, capacity, lengths, &|size| {
            let floats = elements("vectors", [count, size])?;
            slice("vectors", vectors, floats).map(Word2VecQueries::Vectors)
        })
    })
}

/// # Safety
/// As for `lk_word2vec_nearest_batch`.
unsafe fn answer<'a>(
    model: *const LkWord2Vec,
    count: usize,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    lengths: *mut usize,
    queries: &dyn Fn(usize) -> Result<Word2VecQueries<'a>>,
) -> Result<()> {
    sizes([("count", count), ("capacity", capacity)])?;
    let model = &reference("model", model)?.inner;
    let queries = queries(model.vector_size())?;
    // The two types are `repr(C)`, with the same fields.
    let neighbours = neighbours.cast::<Neighbour>();
    let neighbours =
        slice_mut("neighbours", neighbours, elements("neighbours", [count, capacity])?)?;
    model.space().nearest_batch(
        queries,
        capacity,
        neighbours,
        slice_mut("lengths", lengths, count)?,
    )
}
