//! The trainer streams its corpus.

use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::callbacks::{Reply, Source};
use super::owned::{Embedding, quick};
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{TextFile, assert_ok};

/// Asserts that `run` needs no more memory for ten times as many repeats. The heap counts one
/// thread, so there is one worker.
#[track_caller]
fn assert_flat<T: Sync>(corpus: impl Fn(usize) -> T, run: impl Fn(&LkWord2VecOptions, &T) + Sync) {
    let [small, large] = [10_000, 100_000].map(corpus).map(|corpus| {
        on_a_new_thread(|| {
            let options = LkWord2VecOptions { workers: 1, epochs: 1, window: 1, ..quick() };
            peak_bytes(|| run(&options, &corpus))
        })
    });
    assert!(large <= small + 4096 && small <= 64 << 20, "{small} bytes, then {large}");
}

#[test]
fn training_on_a_longer_file_takes_no_more_memory() {
    for unit in ["a b c d\n", "a b c d ", "a\n", "a          \n\n\n\n"] {
        let corpus = |repeats: usize| TextFile::new(unit.repeat(3 * repeats));
        assert_flat(corpus, |options, corpus| drop(Embedding::trained(options, corpus)));
    }
}

#[test]
fn training_on_more_sentences_takes_no_more_memory() {
    // All but the first sentence are full, empty, or of words that are each new and unknown.
    let lines: [fn(usize) -> String; 3] =
        [|_| "a b c d".into(), |_| String::new(), |n| format!("w{n:07} x{n:07}")];
    for line in lines {
        assert_flat(
            |repeats| 2 * repeats,
            |options, &count| {
                let mut source = Source::new(|_, index| match index {
                    0 => Reply::line("a b"),
                    _ if index < count => Reply::line(&line(index)),
                    _ => Reply::END,
                });
                assert_ok(source.train(&Source::lines("a b c d").model(options)));
            },
        );
    }
}
