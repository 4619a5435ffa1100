//! The trainer streams its corpus.

use lanekit::ffi::lanekit::LK_CANCELLED;
use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::callbacks::{Listener, Reply, Source};
use super::owned::{Embedding, quick};
use super::streams::Stream;
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{TextFile, assert_ok, assert_status};

/// Asserts that `run` needs no more memory for ten times as many repeats. The heap counts one
/// thread, so there is one worker.
#[track_caller]
fn assert_flat<T: Sync>(corpus: impl Fn(usize) -> T, run: impl Fn(&LkWord2VecOptions, &T) + Sync) {
    let [small, large] = [150_000, 1_500_000].map(corpus).map(|corpus| {
        on_a_new_thread(|| {
            let options = LkWord2VecOptions { workers: 1, epochs: 1, window: 1, ..quick() };
            peak_bytes(|| run(&options, &corpus))
        })
    });
    // How the pieces fall among the batches decides whether one more batch is ever in hand.
    // It has a token for each word, and an offset and a line for each sentence.
    const BATCH_BYTES: usize = 4 * 10_000 + (8 + 4) * 16_384;
    assert!(
        large <= small + BATCH_BYTES + 4096 && small <= 64 << 20,
        "{small} bytes, then {large}"
    );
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

/// The corpus is long enough for the largest grids of pairs, and is one line.
#[test]
fn training_in_parts_stays_below_128_megabytes() {
    let text = Stream { line: usize::MAX, ..Stream::new(100_000, 1_500_000) }.text();
    let corpus = TextFile::new(text);
    for (skip_gram, window) in [(0, 5), (1, 5), (1, 2000)] {
        let listener = Listener::new(|report| (report.loss > 3e7 || report.epoch > 0).into());
        let options = LkWord2VecOptions { workers: 1, epochs: 99, skip_gram, window, ..quick() };
        let model = Embedding::new(&listener.attached_to(options), &corpus);
        let bytes = peak_bytes(|| assert_status(model.train(corpus.ptr()), LK_CANCELLED, ""));
        assert!((4 << 20..96 << 20).contains(&bytes), "{bytes} bytes for {options:?}");
    }
}
