//! Reports of progress, the loss, and cancelling.

use std::cell::Cell;
use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::LK_CANCELLED;
use lanekit::ffi::word2vec::*;

use super::callbacks::{Listener, Reply, Source};
use super::owned::{Embedding, quick};
use super::tally::uneven_corpus;
use crate::support::{TextFile, assert_invalid, assert_ok, assert_status, lock_settings};

/// The most words between two reports, which come about every 10000.
const LONGEST_SILENCE: u64 = 20_000;

/// Asserts that `reports` go forwards, and hear of `words` with no more than `gap` between them.
#[track_caller]
fn assert_steady(reports: &[LkWord2VecProgress], words: u64, gap: u64) {
    let done = [vec![0], reports.iter().map(|report| report.words_done).collect(), vec![words]];
    assert!(done.concat().is_sorted_by(|&a, &b| a <= b && b - a <= gap), "{done:?}");
    assert!(reports.is_sorted_by_key(|report| report.seconds), "{reports:?}");
    assert!(reports.last().unwrap().seconds > 0.0);
    assert!(reports.len() as u64 <= words / 4000, "{done:?}");
}

#[test]
fn reports_follow_the_training() {
    const WORDS: u64 = 64_321;
    for (workers, longest) in [(1, 30), (1, usize::MAX), (2, 30), (8, usize::MAX)] {
        let text = uneven_corpus(WORDS as usize, longest);
        let listener = Listener::new(|_| 0);
        let usual = LkWord2VecOptions { alpha: 0.03, min_alpha: 0.01, sample: 0.01, ..quick() };
        // Words below `min_count` are counted too.
        let options = LkWord2VecOptions { workers, epochs: 3, min_count: 5000, ..usual };
        let options = listener.attached_to(options);
        let (file, mut source) = (TextFile::new(&text), Source::lines(&text));
        for from_file in [true, false] {
            let model =
                if from_file { Embedding::new(&options, &file) } else { source.model(&options) };
            assert!(model.words().len() < 8);
            let building = listener.take();
            assert_ok(if from_file { model.train(file.ptr()) } else { source.train(&model) });
            // The vocabulary has counted this corpus, so no pass counts it again.
            let (training, losses) = (listener.take(), model.losses());
            assert!(training.iter().all(|report| report.words_total != 0));
            let other = format!("\n\nunknown {}", text.split_once(' ').unwrap().1);
            assert_ok(model.train(TextFile::new(other).ptr()));
            let mut counting = listener.take();
            counting.truncate(counting.partition_point(|report| report.words_total == 0));
            for reports in [building, counting] {
                assert_steady(&reports, WORDS, LONGEST_SILENCE);
                assert!(reports.iter().all(|r| (r.words_total, r.epoch_done) == (0, 0)));
            }
            assert_steady(&training, 3 * WORDS, LONGEST_SILENCE);
            check_epochs(&training, &losses, WORDS);
            check_rates(&training, &options);
        }
    }
}

fn check_epochs(reports: &[LkWord2VecProgress], losses: &[f64], words: u64) {
    let epochs = Vec::from_iter(reports.split_inclusive(|report| report.epoch_done != 0));
    assert_eq!((epochs.len(), losses.len()), (3, 3));
    for (epoch, reports) in epochs.into_iter().enumerate() {
        let last = reports.last().unwrap();
        let want = (1, (epoch as u64 + 1) * words, losses[epoch]);
        assert_eq!((last.epoch_done, last.words_done, last.loss), want);
        assert!(reports.iter().all(|r| (r.epoch, r.words_total) == (epoch as u32, 3 * words)));
        assert!(reports.is_sorted_by_key(|report| report.loss) && last.loss > 0.0, "{reports:?}");
    }
}

/// The rate falls in a line, to within the words of a round.
fn check_rates(reports: &[LkWord2VecProgress], options: &LkWord2VecOptions) {
    let LkWord2VecOptions { alpha, min_alpha, .. } = *options;
    assert!(reports.is_sorted_by_key(|report| -report.alpha), "{reports:?}");
    for report in reports {
        let due = (alpha - report.alpha) / (alpha - min_alpha) * report.words_total as f32;
        assert!((due - report.words_done as f32).abs() <= LONGEST_SILENCE as f32, "{report:?}");
        assert!((min_alpha..=alpha).contains(&report.alpha), "{report:?}");
    }
}

#[test]
fn a_listener_changes_no_bit_and_hears_of_each_short_epoch() {
    let (corpus, listener) = (TextFile::new("a b c a\nb d\n"), Listener::new(|_| 0));
    let _settings = lock_settings();
    let [heard, unheard] =
        [listener.attached_to(quick()), quick()].map(|o| Embedding::trained(&o, &corpus));
    assert_eq!((heard.content(), heard.losses()), (unheard.content(), unheard.losses()));
    let ends = listener.take().into_iter().filter(|report| report.epoch_done != 0);
    assert_eq!(Vec::from_iter(ends.map(|r| (r.words_done, r.words_total))), [(6, 12), (12, 12)]);
}

#[test]
fn the_rate_stays_in_range_when_training_outruns_the_count() {
    let listener = Listener::new(|_| 0);
    let options = listener.attached_to(quick());
    let mut source = Source::new(|pass, index| match index < 1 + pass.saturating_sub(1) * 3000 {
        true => Reply::line("a b c d e f g h"),
        false => Reply::END,
    });
    let model = source.model(&options);
    assert_ok(source.train(&model));
    for report in listener.take().iter().filter(|report| report.words_total != 0) {
        assert!((options.min_alpha..=options.alpha).contains(&report.alpha), "{report:?}");
    }
    assert!(model.is_finite());
}

#[test]
fn any_report_can_cancel_the_training() {
    let corpus = TextFile::new(uneven_corpus(32_000, 30));
    let other = TextFile::new(uneven_corpus(33_000, 30));
    for workers in [1, 3] {
        let left = Cell::new(-1);
        // The answer is 1 or -1 at the report that `left` counts down to.
        let answer = |report: &LkWord2VecProgress| match left.replace(left.get() - 1) {
            0 => 1 - 2 * i32::from(report.epoch_done),
            _ => 0,
        };
        let listener = Listener::new(answer);
        let options = listener.attached_to(LkWord2VecOptions { workers, ..quick() });
        left.set(1);
        assert_status(Embedding::try_new(&options, corpus.ptr()).0, LK_CANCELLED, "");
        assert_eq!(listener.take().len(), 2);

        let mut phases = Vec::new();
        for report in 0.. {
            left.set(-1);
            let model = Embedding::new(&options, &other);
            let before = model.content();
            listener.take();
            left.set(report);
            let status = model.train(corpus.ptr());
            if left.get() >= 0 {
                assert_ok(status);
                break;
            }
            assert_status(status, LK_CANCELLED, "");
            let last = listener.take().pop().unwrap();
            phases.push((last.words_total != 0).then_some(last.epoch));
            if last.words_done > 0 {
                assert_eq!(model.content() == before, last.words_total == 0, "{last:?}");
            }
            let finished = last.epoch as usize + usize::from(last.epoch_done);
            assert_eq!(model.losses().len(), finished, "{last:?}");
            assert_ok(model.train(corpus.ptr()));
            assert!(model.is_finite() && model.losses().len() == 2);
        }
        assert!([None, Some(0), Some(1)].iter().all(|phase| phases.contains(phase)), "{phases:?}");
    }
}

#[test]
fn cancelled_training_asks_for_no_more_sentences() {
    for workers in [1, 2, 8] {
        let (asked, asked_by_then) = (Cell::new(0), Cell::new(0));
        let listener = Listener::new(|report| {
            asked_by_then.set(asked.get());
            (report.words_total != 0 && report.words_done >= 20_000).into()
        });
        let sentence = Reply::line(&"a b c d ".repeat(25));
        let mut source = Source::new(|_, index| {
            asked.set(index);
            if index < 20_000 { sentence.clone() } else { Reply::END }
        });
        let options = listener.attached_to(LkWord2VecOptions { workers, ..quick() });
        let model = Source::lines("a b c d").model(&options);
        assert_status(source.train(&model), LK_CANCELLED, "");
        assert_eq!((source.passes, asked.get()), (2, asked_by_then.get()));
        assert!(asked.get() < 20_000, "{workers} workers read the whole epoch");
    }
}

#[test]
fn only_a_finished_epoch_has_a_loss() {
    let corpus = TextFile::new("a b c a\n");
    let (model, mut loss) = (Embedding::new(&quick(), &corpus), 7.0);
    assert!(model.losses().is_empty());
    for _ in 0..2 {
        assert_ok(model.train(corpus.ptr()));
        assert_eq!(model.losses().len(), 2);
    }
    unsafe {
        assert_invalid(lk_word2vec_loss(model.0, u32::MAX, &mut loss), "`epoch` is 4294967295");
        assert_invalid(lk_word2vec_loss(null(), 0, &mut loss), "`model`");
        assert_invalid(lk_word2vec_loss(model.0, 0, null_mut()), "`loss`");
    }
    assert_eq!(loss, 7.0);
}
