//! Skip-gram with one set of negatives per window.

use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::owned::{Embedding, quick};
use super::tally::{assert_every_target_once, idle_model, uneven_corpus};
use crate::support::{TextFile, assert_ok, each_backend};

const SIZES: [u32; 15] = [7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 129, 300];

fn shared() -> LkWord2VecOptions {
    LkWord2VecOptions { skip_gram: 1, share_negatives: 1, ..quick() }
}

/// Every window from 1 to 30, with every count of negatives from 1 to 20 and each of [`SIZES`].
fn shapes() -> impl Iterator<Item = LkWord2VecOptions> {
    (1..=30).map(|window| LkWord2VecOptions {
        window,
        negative: 1 + window * 7 % 20,
        vector_size: SIZES[window as usize * 4 % SIZES.len()],
        hierarchical_softmax: (window % 4 == 0).into(),
        ..shared()
    })
}

#[test]
fn sharing_repeats_and_changes_only_skip_gram_with_negatives() {
    let corpus = TextFile::new(uneven_corpus(60, 20));
    each_backend(|_| {
        for (skip_gram, hierarchical_softmax, negative) in
            [(1, 0, 5), (1, 1, 5), (1, 1, 0), (0, 0, 5), (0, 1, 5)]
        {
            let mode = LkWord2VecOptions { skip_gram, hierarchical_softmax, negative, ..quick() };
            let [off, on, also_on] = [0, 1, 255].map(|share_negatives| {
                let options = LkWord2VecOptions { share_negatives, ..mode };
                Embedding::trained(&options, &corpus).content()
            });
            assert_eq!(on, also_on, "{mode:?}");
            assert_eq!(on != off, skip_gram == 1 && negative > 0, "{mode:?}");
        }
    });
}

#[test]
fn every_context_meets_every_target_once() {
    let text = uneven_corpus(90, 70) + "\na\nunknown\nb c";
    let corpus = TextFile::new(&text);
    let extremes = [(1, 70, 2), (3, 2, u32::MAX)].map(|(vector_size, negative, window)| {
        LkWord2VecOptions { vector_size, negative, window, ..shared() }
    });
    each_backend(|_| {
        for options in shapes().chain(extremes) {
            let options = LkWord2VecOptions { epochs: 1, ..options };
            let model = idle_model(options);
            assert_ok(model.train(corpus.ptr()));
            assert_every_target_once(&model, &options, &text);
        }
    });
}

/// Rows repeat all over such a window, and their updates add up.
#[test]
fn training_on_a_tiny_vocabulary_stays_bounded() {
    each_backend(|_| {
        for words in ["a ", "a b ", "a b c a "] {
            let corpus = TextFile::new(words.repeat(40));
            for options in shapes() {
                let [alone, together] = [0, 1].map(|share_negatives| {
                    let options = LkWord2VecOptions { share_negatives, ..options };
                    let values = Embedding::trained(&options, &corpus).vectors().concat();
                    values.iter().map(|value| value * value).sum::<f32>().sqrt()
                });
                assert!(together < 10.0 * alone, "{together}, not {alone}: {words} {options:?}");
            }
        }
    });
}

/// Each sentence draws on one of ten topics, which have twenty words each.
#[test]
fn training_finds_the_topics_at_every_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    let corpus = TextFile::new(String::from_iter((0..200).map(|line| {
        String::from_iter((0..40).map(|_| format!("{}{} ", line % 10, rng.char('a'..='t')))) + "\n"
    })));
    each_backend(|_| {
        for options in shapes().filter(|options| options.window % 2 == 0) {
            let options = LkWord2VecOptions { epochs: 1 + 15 / options.window, ..options };
            let model = Embedding::trained(&options, &corpus);
            let topics = Vec::from_iter(model.words().iter().map(|word| word.as_bytes()[0]));
            for (word, &topic) in topics.iter().enumerate() {
                let nearest = model.nearest(word as u32, 4);
                let found = nearest.iter().filter(|&&(other, _)| topics[other as usize] == topic);
                assert_eq!(found.count(), 4, "word {word} under {options:?}");
            }
        }
    });
}
