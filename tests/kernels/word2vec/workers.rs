//! Training on several threads.

use std::num::NonZero;

use lanekit::ffi::lanekit::LK_MALFORMED_FILE;
use lanekit::ffi::word2vec::{LK_WORD2VEC_FASTTEXT, LkWord2VecOptions};
use lanekit::internals::force_num_threads;

use super::callbacks::Source;
use super::owned::{Embedding, quick, with_ngrams};
use super::streams::{Stream, share_in_topic};
use super::tally::{assert_every_target_once, idle_model, uneven_corpus};
use crate::support::{TextFile, assert_ok, assert_status, lock_settings};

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

/// CBOW, skip-gram, and skip-gram with shared negatives.
fn modes(options: LkWord2VecOptions) -> [LkWord2VecOptions; 3] {
    [(0, 0), (1, 0), (1, 1)].map(|(skip_gram, share_negatives)| LkWord2VecOptions {
        skip_gram,
        share_negatives,
        ..options
    })
}

/// Calls `work` with all these threads, however few CPUs the machine has.
fn with_threads<R>(threads: u32, work: impl FnOnce() -> R) -> R {
    force_num_threads(NonZero::new(threads as usize).unwrap());
    work()
}

#[test]
fn training_on_any_number_of_workers_gives_the_same_bits() {
    let usual = LkWord2VecOptions { epochs: 1, window: 2, sample: 1e-3, ..quick() };
    let many = Stream::new(20_000, 45_000);
    let cases = [
        (many, LkWord2VecOptions { epochs: 2, ..usual }),
        (Stream::new(50, 25_000), usual),
        (Stream { has_hits: true, ..many }, LkWord2VecOptions { sample: 0.0, ..usual }),
        (
            Stream { line: usize::MAX, repeats: 2, ..many },
            LkWord2VecOptions { negative: 7, ..usual },
        ),
        (Stream { line: 400, tokens: 3000, ..many }, LkWord2VecOptions { window: 60, ..usual }),
    ];
    let _settings = lock_settings();
    for (stream, options) in cases {
        let text = stream.text();
        let corpus = TextFile::new(&text);
        for options in modes(options) {
            let outcome = |model: Embedding| (model.content(), model.losses());
            let want =
                outcome(Embedding::trained(&LkWord2VecOptions { workers: 1, ..options }, &corpus));
            for threads in [2, 3, 8] {
                let got = with_threads(threads, || Embedding::trained(&options, &corpus));
                assert!(outcome(got) == want, "{threads} workers on {stream:?}, {options:?}");
            }
            let mut source = Source::lines(&text);
            let model = with_threads(5, || source.model(&options));
            assert_ok(source.train(&model));
            assert!(outcome(model) == want, "the sentences of {stream:?}, {options:?}");
        }
    }
}

/// With few buckets, words of every part share them. The many take several threads to fill.
#[test]
fn training_ngrams_on_any_number_of_workers_gives_the_same_bits() {
    let usual = LkWord2VecOptions { epochs: 1, window: 2, sample: 1e-3, ..with_ngrams() };
    let many = Stream::new(8000, 35_000);
    let cases = [
        (many, LkWord2VecOptions { epochs: 2, bucket: 300_000, ..usual }),
        (Stream { has_hits: true, ..many }, LkWord2VecOptions { min_n: 1, bucket: 40, ..usual }),
        (Stream::new(50, 25_000), usual),
    ];
    let _settings = lock_settings();
    for (stream, options) in cases {
        let corpus = TextFile::new(stream.text());
        for options in modes(options) {
            let outcome = |threads| {
                let model = with_threads(threads, || Embedding::trained(&options, &corpus));
                (model.content(), model.losses(), model.saved(LK_WORD2VEC_FASTTEXT))
            };
            let want = outcome(1);
            for threads in [2, 3, 8] {
                assert!(outcome(threads) == want, "{threads} workers on {stream:?}, {options:?}");
            }
        }
    }
}

#[test]
fn any_number_of_workers_finds_the_first_fault_of_a_file() {
    let lines = |count: usize| Stream::new(5000, 20 * count).text().replace('\n', "\r\n");
    let parts = [lines(9000).into_bytes(), b"caf\xE9\n".into(), lines(2000).into(), b"\0".into()];
    let (corpus, _settings) = (TextFile::new(parts.concat()), lock_settings());
    for threads in [1, 2, 8] {
        let status = with_threads(threads, || Embedding::try_new(&quick(), corpus.ptr()).0);
        assert_status(status, LK_MALFORMED_FILE, "line 9001: the text is not UTF-8; save");
    }
}

#[test]
fn training_in_parts_finds_the_topics_of_odd_streams() {
    let usual =
        LkWord2VecOptions { vector_size: 32, epochs: 1, workers: 2, alpha: 0.05, ..quick() };
    let many = Stream::new(3000, 300_000);
    let streams = [
        many,
        Stream::new(50, 30_000),
        Stream { has_hits: true, tokens: 700_000, ..many },
        Stream { line: usize::MAX, ..many },
        Stream { repeats: 8, line: 160, tokens: 700_000, ..many },
    ];
    for stream in streams {
        let corpus = TextFile::new(stream.text());
        for options in modes(usual) {
            let share = share_in_topic(&Embedding::trained(&options, &corpus));
            assert!(share >= 0.95, "{share} of {stream:?}, {options:?}");
        }
    }
}

/// The gradients of a frequent word add up within a minibatch, the more so with these settings.
#[test]
fn training_with_a_high_rate_leaves_no_frequent_word_with_a_huge_vector() {
    let corpus = TextFile::new(Stream { has_hits: true, ..Stream::new(3000, 400_000) }.text());
    let options =
        LkWord2VecOptions { alpha: 0.2, negative: 15, window: 1, sample: 1e-3, ..quick() };
    let model = Embedding::trained(&LkWord2VecOptions { vector_size: 32, ..options }, &corpus);
    let length = |vector: &Vec<f32>| vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    let lengths = Vec::from_iter(model.vectors().iter().map(length));
    // The ten hits have no topic, so they have less to say than any other item.
    let mean = lengths[10..].iter().sum::<f32>() / 3000.0;
    assert!(lengths[..10].iter().all(|&hit| hit < mean), "{:?}, {mean}", &lengths[..10]);
}
