//! Reports of progress, and cancelling.

use lanekit::ffi::ffm::{LkFfmOptions, LkFfmProgress};
use lanekit::ffi::lanekit::LK_CANCELLED;

use super::examples::{Examples, libffm, noisy};
use super::owned::{Listener, Machine, defaults};
use super::reference::{Reference, assert_close};
use crate::support::{TextFile, assert_ok, assert_status, floats_around, lock_settings};

/// Enough examples for several reports in each pass.
const COUNT: usize = 21_001;

/// Asserts that `reports` are those of `epochs` passes over `count` examples.
#[track_caller]
fn assert_orderly(reports: &[LkFfmProgress], epochs: u64, count: u64, validated: bool) {
    assert!(reports.is_sorted_by_key(|report| report.examples_done), "{reports:?}");
    assert!(reports.is_sorted_by_key(|report| report.seconds), "{reports:?}");
    let by_epoch = Vec::from_iter(reports.split_inclusive(|report| report.epoch_done != 0));
    assert_eq!(by_epoch.len() as u64, epochs);
    for (epoch, reports) in (0..).zip(by_epoch) {
        let last = reports.last().unwrap();
        assert_eq!((last.epoch_done, last.examples_done), (1, (epoch + 1) * count));
        assert!(last.seconds > 0.0);
        for report in reports {
            assert_eq!((report.epoch.into(), report.examples_total), (epoch, epochs * count));
            assert_eq!(report.loss > 0.0, report.examples_done > epoch * count, "{report:?}");
            assert_eq!(report.validation_loss.is_nan(), !validated || report.epoch_done == 0);
        }
    }
}

#[test]
fn a_listener_changes_no_bit_and_hears_of_each_short_epoch() {
    let (examples, listener, _settings) =
        (Examples::small(), Listener::new(|_| 0), lock_settings());
    let machine = Machine::new(&defaults());
    assert_ok(machine.fit_with(&examples, None, Some(&listener)));
    assert_orderly(&listener.take(), 5, 8, false);
    assert!(machine.saved() == Machine::fitted(&defaults(), &examples).saved());
}

#[test]
fn reports_follow_the_training_and_count_each_example_once() {
    let weights = floats_around(1.0, 1.0, 1, COUNT);
    let mut examples = Examples::new(&noisy(1, COUNT)).weighted(weights);
    let validation = Examples::new(&noisy(2, 501)).weighted(floats_around(2.0, 2.0, 2, 501));
    let _settings = lock_settings();
    for workers in [1, 2, 7] {
        // The weights stand still, so a loss is that of the first model in any order.
        let still = LkFfmOptions { learning_rate: 1e-30, shuffle: 0, patience: 0, ..defaults() };
        let (machine, listener) =
            (Machine::new(&LkFfmOptions { workers, epochs: 2, ..still }), Listener::new(|_| 0));
        examples.count = COUNT;
        assert_ok(machine.fit_with(&examples, Some(&validation), Some(&listener)));
        // A fit to a few examples has the same vectors, and is not shrunk. Its odds differ from
        // the first model's by the ratio of their constants' odds.
        examples.count = 100;
        let few = Machine::fitted(&still, &examples);
        examples.count = COUNT;
        let [of_all, of_few] =
            [&machine, &few].map(|it| Reference::of(&it.saved()).intercept.exp());
        let predict = |examples| {
            let odds = few
                .predict(examples)
                .into_iter()
                .map(|p| f64::from(p / (1.0 - p)) * of_all / of_few);
            Vec::from_iter(odds.map(|odds| odds / (1.0 + odds)))
        };
        let (reports, probabilities) = (listener.take(), predict(&examples));
        assert_orderly(&reports, 2, COUNT as u64, true);
        let last = reports.last().unwrap();
        let want = [examples.loss(&probabilities), validation.loss(&predict(&validation))];
        assert_close(&[last.loss, last.validation_loss], &want, 1e-6);
        assert!(reports[0].examples_done < COUNT as u64);
        if workers == 1 {
            examples.count = reports[0].examples_done as usize;
            assert_close(&[reports[0].loss], &[examples.loss(&probabilities)], 1e-6);
        }
    }
}

#[test]
fn large_files_are_reported_while_they_are_read() {
    let (file, listener) = (TextFile::new(libffm(&noisy(1, COUNT))), Listener::new(|_| 0));
    let machine = Machine::new(&LkFfmOptions { epochs: 1, ..defaults() });
    assert_ok(machine.fit_file(file.ptr(), file.ptr(), Some(&listener)));
    let reports = listener.take();
    let (reading, fitting) = reports.split_at(4);
    for (report, done) in reading.iter().zip([10_000, 20_000, 30_000, 40_000]) {
        assert_eq!((report.examples_done, report.examples_total, report.epoch_done), (done, 0, 0));
        assert!(report.loss.is_nan() && report.validation_loss.is_nan() && report.seconds > 0.0);
    }
    assert_orderly(fitting, 1, COUNT as u64, true);
}

#[test]
fn cancelling_at_any_stage_of_the_training_leaves_the_model_as_it_was() {
    type Stage = (&'static str, fn(&LkFfmProgress) -> bool);
    let stages: [Stage; 7] = [
        ("reading", |at| at.examples_total == 0),
        ("reading the validation set", |at| {
            at.examples_total == 0 && at.examples_done > COUNT as u64
        }),
        ("the first steps", |at| at.examples_total != 0),
        ("the last steps or the validation", |at| at.examples_done == COUNT as u64),
        ("the end of an epoch", |at| at.epoch_done == 1),
        ("a later epoch", |at| at.epoch == 1),
        ("the last report", |at| at.epoch == 1 && at.epoch_done == 1),
    ];
    let file = TextFile::new(libffm(&noisy(1, COUNT)));
    for (workers, answer) in [(1, 1), (3, -1)] {
        let machine =
            Machine::fitted(&LkFfmOptions { workers, epochs: 2, ..defaults() }, &Examples::small());
        let before = machine.saved();
        for (name, reached) in stages {
            let listener = Listener::new(|report| answer * i32::from(reached(report)));
            assert_status(
                machine.fit_file(file.ptr(), file.ptr(), Some(&listener)),
                LK_CANCELLED,
                "cancelled",
            );
            assert!(machine.saved() == before, "{name}");
        }
    }
}

#[test]
fn any_report_can_cancel_a_first_fit() {
    let examples = Examples::small();
    let machine = Machine::new(&LkFfmOptions { workers: 1, epochs: 2, ..defaults() });
    let listener = Listener::new(|_| 0);
    assert_ok(Machine::new(&machine.options()).fit_with(
        &examples,
        Some(&examples),
        Some(&listener),
    ));
    for last in 1..=listener.take().len() {
        let mut heard = 0;
        let listener = Listener::new(|_| {
            heard += 1;
            (heard == last).into()
        });
        assert_status(
            machine.fit_with(&examples, Some(&examples), Some(&listener)),
            LK_CANCELLED,
            "",
        );
        assert_eq!((listener.take().len(), machine.sizes()), (last, [0; 3]));
    }
    assert_ok(machine.fit(&examples));
}
