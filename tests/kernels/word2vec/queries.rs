//! Neighbours and analogies against a search of every word in float64.

use std::collections::HashSet;
use std::iter::zip;
use std::ptr::{null, null_mut};

use lanekit::ffi::word2vec::*;

use super::model::assert_close;
use super::owned::{Embedding, Neighbours, numbered_words};
use crate::support::{assert_invalid, concurrently, each_backend, floats};

/// `vector` at length 1, unless it is all zeros.
fn unit(vector: &[impl Copy + Into<f64>]) -> Vec<f64> {
    let length = vector.iter().map(|&x| x.into().powi(2)).sum::<f64>().sqrt();
    vector.iter().map(|&x| if length == 0.0 { 0.0 } else { x.into() / length }).collect()
}

/// Asserts that `search` gives the words nearest to `query`, other than `left_out`. Ties may come
/// in any order.
#[track_caller]
fn check(
    units: &[Vec<f64>],
    query: &[f64],
    left_out: &[u32],
    search: impl Fn(usize) -> Neighbours,
) {
    let query = unit(query);
    let cosine = |word: u32| zip(&units[word as usize], &query).map(|(a, b)| a * b).sum::<f64>();
    let words = (0..units.len() as u32).filter(|word| !left_out.contains(word));
    let mut best = Vec::from_iter(words.map(cosine).filter(|cosine| !cosine.is_nan()));
    best.sort_by(|a, b| b.total_cmp(a));
    for capacity in [0, 1, 10, units.len() / 2, units.len() + 1] {
        let (got, mut seen) = (search(capacity), HashSet::<u32>::from_iter(left_out.to_vec()));
        assert_eq!(got.len(), capacity.min(best.len()), "without {left_out:?}");
        assert!(got.is_sorted_by_key(|&(_, similarity)| -similarity));
        for (&(word, similarity), &want) in zip(&got, &best) {
            assert!(seen.insert(word), "word {word} without {left_out:?}");
            assert_close((word, left_out), similarity.into(), cosine(word));
            assert_close((word, left_out), similarity.into(), want);
        }
    }
}

/// Checks every query that starts from the words `[a, b, c]`.
fn check_queries(model: &Embedding, words @ [a, b, c]: [u32; 3]) {
    let vectors = model.vectors();
    let units = Vec::from_iter(vectors.iter().map(|vector| unit(vector)));
    let [unit_a, unit_b, unit_c] = words.map(|word| &units[word as usize]);
    let offset = Vec::from_iter((0..unit_a.len()).map(|i| unit_b[i] - unit_a[i] + unit_c[i]));
    check(&units, &offset, &words, |capacity| model.analogy(words, capacity));
    check(&units, unit_a, &[a], |capacity| model.nearest(a, capacity));
    for word in [b, c].map(|word| word as usize) {
        check(&units, &units[word], &[], |room| model.nearest_to_vector(&vectors[word], room));
    }
}

/// Vectors of many lengths. Of every twenty, number 4 is zero, 5 to 7 are not finite, and 8 and 9
/// are those of word 1.
pub fn mixed_model(count: usize, size: usize) -> Embedding {
    let vectors = (0..count).flat_map(|word| {
        let seed = if matches!(word % 20, 8 | 9) { 1 } else { word };
        let scale = if word % 20 == 4 { 0.0 } else { [1.0, 0.01, 30.0][seed % 3] };
        let mut vector = Vec::from_iter(floats(seed as u64, size).iter().map(|x| x * scale));
        if let 5..=7 = word % 20 {
            vector[word % size] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][word % 20 - 5];
        }
        vector
    });
    Embedding::of(&numbered_words(count), &Vec::from_iter(vectors))
}

fn check_mixed_model(count: u32, size: usize) {
    let model = mixed_model(count as usize, size);
    let triples = [[0, 1, 2], [count - 1, count - 2, 9], [4, 3, 24], [1, 1, count - 1]];
    each_backend(|_| concurrently(|thread| check_queries(&model, triples[thread as usize])));
}

#[test]
fn queries_follow_the_search() {
    [1, 5, 37].into_iter().for_each(|size| check_mixed_model(32, size));
}

#[test]
fn queries_follow_the_search_in_a_large_vocabulary() {
    for (count, size) in [(1024, 16), (1031, 100), (2513, 37)] {
        check_mixed_model(count, size);
    }
}

/// The squares of these overflow or vanish in float32.
#[test]
fn the_length_of_a_finite_vector_does_not_matter() {
    let scales = [1.0, 1e25, 1e-25, f32::MAX, 1e-38, 1e-42];
    let scaled =
        |word: usize| floats(word as u64, 19).into_iter().map(move |x| x * scales[word % 6]);
    let model = Embedding::of(&numbered_words(12), &Vec::from_iter((0..12).flat_map(scaled)));
    each_backend(|_| (0..6).for_each(|word| check_queries(&model, [word, word + 1, word + 2])));
}

#[test]
fn a_vector_that_is_not_finite_has_no_neighbours() {
    let model = mixed_model(12, 5);
    for word in 5..=7 {
        assert_eq!([model.nearest(word, 3), model.analogy([0, word, 1], 3)], [[], []]);
    }
}

#[test]
fn an_analogy_of_all_the_words_has_no_answer() {
    assert_eq!(Embedding::of(&["a", "b", "c"], &floats(1, 6)).analogy([0, 1, 2], 5), []);
}

#[test]
fn bad_arguments_are_refused() {
    let embedding = Embedding::of(&["a", "b", "c", "d"], &floats(1, 8));
    let (model, vector) = (embedding.0.cast_const(), [1.0f32, 2.0]);
    let stale = (LkWord2VecNeighbour { word: 7, similarity: 7.0 }, 7);
    let mut outputs = stale;
    let (room, found) = (&raw mut outputs.0, &raw mut outputs.1);
    let analogy = |model, [a, b, c]: [u32; 3], room, found| unsafe {
        lk_word2vec_analogy(model, a, b, c, room, 1, found)
    };
    let nearest = |model, vector, room, found| unsafe {
        lk_word2vec_nearest_to_vector(model, vector, room, 1, found)
    };
    for (model, room, found, words) in [
        (null(), room, found, "`model`"),
        (model, null_mut(), found, "`neighbours`"),
        (model, room, null_mut(), "`found`"),
    ] {
        assert_invalid(analogy(model, [0, 1, 2], room, found), words);
        assert_invalid(nearest(model, vector.as_ptr(), room, found), words);
    }
    assert_invalid(analogy(model, [4, 1, 2], room, found), "`a` is 4");
    assert_invalid(analogy(model, [0, 4, 2], room, found), "`b` is 4");
    assert_invalid(analogy(model, [0, 1, u32::MAX], room, found), "`c` is 4294967295");
    for vector in [null(), [1.0, f32::NAN].as_ptr(), [f32::NEG_INFINITY, 1.0].as_ptr()] {
        assert_invalid(nearest(model, vector, room, found), "`vector");
    }
    assert_eq!(outputs, stale);
}
