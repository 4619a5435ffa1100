//! Training on several threads.

use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::callbacks::Source;
use super::owned::{Embedding, quick};
use super::tally::{assert_every_target_once, idle_model, uneven_corpus};
use crate::support::{TextFile, assert_ok, assert_same_on_any_threads, lock_settings};

/// Trains on `text` as a file and as sentences. Skip-gram's targets also tell where sentences end.
fn check_coverage(text: &str, workers: u32, skip_gram: u8) {
    let usual = LkWord2VecOptions { hierarchical_softmax: 1, negative: 0, window: 1, ..quick() };
    let options = LkWord2VecOptions { workers, skip_gram, ..usual };
    let model = idle_model(options);
    assert_ok(model.train(TextFile::new(text).ptr()));
    assert_every_target_once(&model, &options, text);
    assert_ok(Source::lines(text).train(&model));
    assert_every_target_once(&model, &options, text);
}

#[test]
fn each_word_of_a_large_corpus_is_learnt_once_per_epoch() {
    // Short lines, lines around the length of a sentence, and one line.
    for longest in [30, 15_000, usize::MAX] {
        let text = uneven_corpus(84_321, longest);
        [1, 2, 3, 8].into_iter().for_each(|workers| check_coverage(&text, workers, 1));
    }
    check_coverage(&uneven_corpus(44_321, 30), 3, 0);
}

#[test]
fn workers_may_outnumber_the_words() {
    check_coverage("a f top\nb\n", 8, 0);
}

#[test]
fn the_most_workers_share_the_training() {
    let (options, text) = (LkWord2VecOptions { workers: 1024, epochs: 1, ..quick() }, "a b c d");
    let model = idle_model(options);
    assert_ok(model.train(TextFile::new(text).ptr()));
    assert_every_target_once(&model, &options, text);
}

#[test]
fn training_on_one_worker_has_the_same_bits_at_any_thread_count() {
    let corpus = TextFile::new(uneven_corpus(45_000, 30));
    let outcome = |workers| {
        let options = LkWord2VecOptions { workers, sample: 0.05, ..quick() };
        Embedding::trained(&options, &corpus).vectors().concat()
    };
    let _settings = lock_settings();
    assert_same_on_any_threads("one worker", || outcome(1));
    assert_eq!(outcome(0), outcome(1));
}
