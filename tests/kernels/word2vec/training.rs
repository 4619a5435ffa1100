//! Real training, which is too slow for an emulator.

use std::iter::zip;

use fastrand::Rng;
use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::call::{MODES, Mode, Negative, SkipGram};
use super::owned::{Embedding, defaults};
use crate::support::{TextFile, assert_invalid, each_backend, last_error, lock_settings};

const MEANINGS: u32 = 20;

/// Walks over meanings, each of which has three successors. A meaning is spelt `a7` or `b7` at
/// random, so these two have the same contexts, and no other word has.
fn corpus_with_synonyms(walks: usize) -> TextFile {
    let mut rng = Rng::with_seed(1);
    let mut text = String::new();
    for _ in 0..walks {
        let mut meaning = rng.u32(0..MEANINGS);
        for _ in 0..10 {
            text += &format!("{}{meaning} ", rng.char('a'..='b'));
            meaning = (meaning + [1, 4, 11][rng.usize(0..3)]) % MEANINGS;
        }
        text.push('\n');
    }
    TextFile::new(text)
}

fn options((architecture, objective): Mode) -> LkWord2VecOptions {
    LkWord2VecOptions {
        skip_gram: (architecture == SkipGram).into(),
        hierarchical_softmax: (objective != Negative).into(),
        negative: if objective == Negative { 5 } else { 0 },
        vector_size: 24,
        window: 2,
        sample: 0.0,
        ..defaults()
    }
}

fn assert_learns(options: LkWord2VecOptions, corpus: &TextFile) {
    let embedding = Embedding::trained(&options, corpus);
    for meaning in 0..MEANINGS {
        let [a, b] = ['a', 'b'].map(|letter| embedding.find(&format!("{letter}{meaning}")));
        let nearest = [a, b].map(|word| embedding.nearest(word, 1)[0].0);
        assert_eq!(nearest, [b, a], "meaning {meaning} under {options:?}");
    }
    let losses = embedding.losses();
    assert!(losses[4] < losses[0], "{losses:?} under {options:?}");
}

#[test]
fn planted_synonyms_are_nearest_neighbours() {
    let corpus = corpus_with_synonyms(2000);
    each_backend(|_| MODES.into_iter().for_each(|mode| assert_learns(options(mode), &corpus)));
}

#[test]
fn several_workers_find_the_synonyms() {
    let corpus = corpus_with_synonyms(6000);
    for (mode, workers) in zip(MODES, [2, 3, 8, 2]) {
        assert_learns(LkWord2VecOptions { workers, ..options(mode) }, &corpus);
    }
}

#[test]
fn shared_negatives_find_the_synonyms() {
    let corpus = corpus_with_synonyms(3000);
    let shared = LkWord2VecOptions { share_negatives: 1, ..options((SkipGram, Negative)) };
    each_backend(|_| {
        assert_learns(shared, &corpus);
        assert_learns(LkWord2VecOptions { workers: 3, ..shared }, &corpus);
        assert_learns(LkWord2VecOptions { hierarchical_softmax: 1, ..shared }, &corpus);
    });
}

/// Sessions that stay within one of four topics, and repeat each item, push products out of the
/// sigmoid's range and make a window's updates add up.
#[test]
fn shared_negatives_keep_topics_apart_when_items_repeat() {
    let mut random = Rng::with_seed(1);
    let mut session = |topic| -> String {
        let runs = (0..5).map(|_| format!("{topic}-{} ", random.u8(..50)).repeat(8));
        runs.chain(["\n".into()]).collect()
    };
    let corpus = TextFile::new(String::from_iter((0..2000).map(|index| session(index % 4))));
    for alpha in [0.05, 0.1] {
        let sharing = LkWord2VecOptions { skip_gram: 1, share_negatives: 1, ..defaults() };
        let options =
            LkWord2VecOptions { alpha, window: 10, vector_size: 32, sample: 0.0, ..sharing };
        let model = Embedding::trained(&options, &corpus);
        let topics = Vec::from_iter(model.words().iter().map(|word| word.as_bytes()[0]));
        // Each item has 150 others outside its topic, and 49 within.
        let mut means = [0.0; 2];
        for (word, topic) in (0..).zip(&topics) {
            for (other, similarity) in model.nearest(word, 199) {
                let same = usize::from(topics[other as usize] == *topic);
                means[same] += similarity / [150.0, 49.0][same] / 200.0;
            }
        }
        assert!(means[1] > means[0] + 0.3, "alpha {alpha}: {means:?}");
    }
}

#[test]
fn a_high_rate_that_converges_is_no_error() {
    let (corpus, _settings) = (corpus_with_synonyms(2000), lock_settings());
    for mode in MODES {
        assert_learns(LkWord2VecOptions { alpha: 0.2, ..options(mode) }, &corpus);
    }
}

#[test]
fn a_run_that_diverges_is_refused_with_the_setting_to_lower() {
    let (corpus, _settings) = (corpus_with_synonyms(300), lock_settings());
    // At 1.5 the weights stay small and the reported loss falls, but the vectors are useless.
    let runs = MODES.into_iter().flat_map(|mode| [1.5, 100.0, 1e30].map(|alpha| (mode, alpha)));
    for (mode, alpha) in runs {
        for share_negatives in 0..=u8::from(mode == (SkipGram, Negative)) {
            let options = LkWord2VecOptions { alpha, share_negatives, ..options(mode) };
            assert_invalid(
                Embedding::new(&options, &corpus).train(corpus.ptr()),
                "it must be lower",
            );
            assert!(last_error().contains("`alpha` is 1"), "{}", last_error());
        }
    }
}
