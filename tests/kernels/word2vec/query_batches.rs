//! Batches of queries against the single calls, which `queries` checks.

use std::iter::zip;

use lanekit::ffi::word2vec::*;
use lanekit::{Word2Vec, Word2VecFormat, Word2VecQueries};

use super::owned::{Embedding, Neighbours, numbered_words};
use super::queries::mixed_model;
use crate::support::*;

fn flattened(answers: &[Neighbours]) -> Vec<f32> {
    let numbers = |answer: &Neighbours| {
        let pairs = answer.iter().flat_map(|&(word, similarity)| [word as f32, similarity]);
        Vec::from_iter(pairs.chain([answer.len() as f32]))
    };
    answers.iter().flat_map(numbers).collect()
}

/// Analogies that start among few words, which then share their products, and go on among all.
fn analogies(count: u32, words: u32) -> Vec<[u32; 3]> {
    let analogy = |n: u32| {
        let among = if n < count * 3 / 4 { words.min(11 + n / 8) } else { words };
        [n / 9, n * 7 + 1, n * n + 2].map(|word| word % among)
    };
    (0..count).map(analogy).collect()
}

/// Asserts that `count` queries of each kind get the bits of the single calls.
fn check(model: &Embedding, count: u32, capacity: usize) {
    let all = model.vectors();
    let analogies = analogies(count, all.len() as u32);
    let words = Vec::from_iter(analogies.iter().map(|analogy| analogy[2]));
    let finite = all.into_iter().filter(|vector| vector.iter().all(|x| x.is_finite()));
    let vectors = Vec::from_iter(finite.cycle().take(count as usize));
    let singles: [Vec<Neighbours>; 3] = [
        words.iter().map(|&word| model.nearest(word, capacity)).collect(),
        analogies.iter().map(|&words| model.analogy(words, capacity)).collect(),
        vectors.iter().map(|vector| model.nearest_to_vector(vector, capacity)).collect(),
    ];
    let shape = [count as usize, capacity];
    let batches = [
        model.batch(lk_word2vec_nearest_batch, &words, shape),
        model.batch(lk_word2vec_analogy_batch, analogies.as_flattened(), shape),
        model.batch(lk_word2vec_nearest_to_vector_batch, &vectors.concat(), shape),
    ];
    for (kind, (batch, singles)) in zip(batches, singles).enumerate() {
        let what = format_args!("kind {kind}, {count} queries, capacity {capacity}");
        assert_same_bits(&flattened(&batch), &flattened(&singles), what);
    }
}

#[test]
fn a_batch_gives_the_bits_of_the_single_calls() {
    for (words, size, count) in [(32, 1, 40), (257, 37, 1), (531, 100, 230), (40, 1100, 130)] {
        let model = mixed_model(words, size);
        each_backend(|_| {
            check(&model, count, 10);
            [0, 1, words + 1].into_iter().for_each(|capacity| check(&model, 3, capacity));
        });
    }
}

#[test]
fn a_batch_may_have_many_groups_or_no_query() {
    let (model, _settings) = (mixed_model(300, 5), lock_settings());
    [0, 2500].into_iter().for_each(|count| check(&model, count, 3));
}

/// The similarities differ by less than the rounding errors of the matrix product.
#[test]
fn near_ties_are_ranked_as_in_the_single_calls() {
    let (centre, noise) = (floats(1, 100), floats(2, 600 * 100));
    let vectors = Vec::from_iter(zip(centre.iter().cycle(), noise).map(|(x, dx)| x + 1e-3 * dx));
    let model = Embedding::of(&numbered_words(600), &vectors);
    each_backend(|_| check(&model, 120, 4));
}

#[test]
fn huge_and_tiny_vectors_are_ranked_as_in_the_single_calls() {
    let scales = [1.0, 1e25, 1e-25, f32::MAX, 1e-38, 1e-42];
    let scaled =
        |word: usize| floats(word as u64, 19).into_iter().map(move |x| x * scales[word % 6]);
    let model = Embedding::of(&numbered_words(60), &Vec::from_iter((0..60).flat_map(scaled)));
    each_backend(|_| check(&model, 100, 4));
}

#[test]
fn the_threads_change_no_bit() {
    let (model, analogies) = (mixed_model(531, 37), analogies(400, 531));
    assert_same_on_any_threads("analogies", || {
        flattened(&model.batch(lk_word2vec_analogy_batch, analogies.as_flattened(), [400, 5]))
    });
}

/// All the similarities would take 64 MB.
#[test]
fn the_scratch_memory_is_small() {
    let (model, _settings) = (mixed_model(4000, 8), lock_settings());
    let words = Vec::from_iter(0..4000);
    let peak = heap::peak_bytes(|| drop(model.batch(lk_word2vec_nearest_batch, &words, [4000, 1])));
    assert!(peak < 1 << 20, "{peak} bytes");
}

#[test]
fn rust_gets_a_list_for_each_query() -> lanekit::Result<()> {
    let (file, _settings) = (TextFile::new("3 2\na 1 0\nb 3 4\nc 0 1\n"), lock_settings());
    let model = Word2Vec::load(file.path(), Word2VecFormat::Text)?;
    let answers = model.nearest_batch(Word2VecQueries::Words(&[2, 0]), usize::MAX)?;
    assert_eq!(answers, [model.nearest(2, 2)?, model.nearest(0, 2)?]);
    let refusal = model.nearest_batch(Word2VecQueries::Vectors(&[1.0; 3]), 1).unwrap_err();
    assert_eq!(refusal.to_string(), "`vectors` is of 3 floats; it must have a multiple of 2");
    Ok(())
}

#[test]
fn a_bad_query_is_refused_before_any_is_answered() {
    let embedding = Embedding::of(&["a", "b", "c", "d"], &floats(1, 8));
    let stale = ([LkWord2VecNeighbour { word: 7, similarity: 7.0 }; 2], [7; 2]);
    let (model, mut outputs) = (embedding.0.cast_const(), stale);
    let (room, found) = (outputs.0.as_mut_ptr(), outputs.1.as_mut_ptr());
    let (words, vectors) = ([0, 1, 2, 3, 4, 0], [1.0, 2.0, 3.0, f32::NAN]);
    unsafe {
        let status = lk_word2vec_nearest_batch(model, words[3..].as_ptr(), 2, room, 1, found);
        assert_invalid(status, "`words[1]` is 4");
        let status = lk_word2vec_analogy_batch(model, words.as_ptr(), 2, room, 1, found);
        assert_invalid(status, "`words[4]` is 4");
        let status =
            lk_word2vec_nearest_to_vector_batch(model, vectors.as_ptr(), 2, room, 1, found);
        assert_invalid(status, "`vectors[3]` is NaN");
    }
    assert_eq!(outputs, stale);
}
