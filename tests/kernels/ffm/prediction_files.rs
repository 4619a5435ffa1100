//! Predicting from a file to a file.

use std::fs;
use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_CANCELLED, LK_IO_FAILED, LK_MALFORMED_FILE};

use super::examples::{Examples, libffm, noisy, ratings, relabelled};
use super::owned::{Listener, Machine, defaults, regression};
use super::reference::assert_close;
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, c_path, check_unusable_files, gzipped,
    lock_settings,
};

/// Asserts that each line is a shortest decimal of its float.
#[track_caller]
fn assert_lines(text: &str, want: &[f32]) {
    let digits =
        |it: &str| it.split('e').next().unwrap().replace(['.', '-'], "").trim_matches('0').len();
    assert!(text.ends_with('\n') && text.lines().count() == want.len());
    for (line, want) in text.lines().zip(want) {
        assert_eq!(
            (line.parse(), digits(line)),
            (Ok(*want), digits(&format!("{want:e}"))),
            "{line}"
        );
    }
}

#[test]
fn a_classifier_writes_the_floats_of_its_arrays_and_scores_them() {
    let (mut rows, _settings) = (noisy(2, 300), lock_settings());
    rows[3].1.clear();
    rows[4].1.extend([(1, 99, 2.0), (50, 1, 2.0)]);
    let (machine, examples) =
        (Machine::fitted(null(), &Examples::new(&noisy(1, 100))), Examples::new(&rows));
    let want = machine.predict(&examples);
    let signed = libffm(&relabelled(&rows, |label| 2.0 * label - 1.0));
    for file in [TextFile::new(libffm(&rows)), TextFile::new(gzipped(signed))] {
        let (text, LkFfmScores { loss, auc, rmse }) = machine.predict_file(&file);
        assert_lines(&text, &want);
        let scores =
            [examples.loss(&want), examples.auc(&want), examples.squared_error(&want).sqrt()];
        assert_close(&[loss, auc, rmse], &scores, 1e-6);
    }
}

#[test]
fn a_regression_writes_labels_of_any_size_and_has_no_auc() {
    let _settings = lock_settings();
    for scale in [1.0, 1e30, 1e-30] {
        let rows = relabelled(&ratings(1, 100), |label| scale * (label - 3.0));
        let examples = Examples::new(&rows);
        let machine = Machine::fitted(&regression(), &examples);
        let (want, (text, scores)) =
            (machine.predict(&examples), machine.predict_file(&TextFile::new(libffm(&rows))));
        assert_eq!(Vec::from_iter(text.lines().map(|it| it.parse::<f32>().unwrap())), want);
        let error = examples.squared_error(&want);
        assert_close(&[scores.loss / error, scores.rmse / error.sqrt()], &[1.0; 2], 1e-6);
        assert!(scores.auc.is_nan());
    }
}

#[test]
fn a_regression_writes_differences_that_a_float_cannot_hold() {
    // Floats are 64 apart here.
    let (rows, _settings) = (ratings(1, 100), lock_settings());
    let lines = |origin: f32| {
        let rows = relabelled(&rows, |label| origin + 64.0 * label.round());
        let machine = Machine::fitted(&regression(), &Examples::new(&rows));
        let text = machine.predict_file(&TextFile::new(libffm(&rows))).0;
        Vec::from_iter(text.lines().map(|it| it.parse::<f64>().unwrap() - f64::from(origin)))
    };
    assert_close(&lines(1e9), &lines(0.0), 1e-4);
}

#[test]
fn progress_hears_of_the_examples_and_a_cancellation_keeps_the_old_output() {
    let (rows, _settings) = (noisy(1, 999), lock_settings());
    let machine =
        Machine::fitted(&LkFfmOptions { workers: 1, ..defaults() }, &Examples::new(&rows));
    let (file, directory) =
        (TextFile::new(libffm(&rows).repeat(100)), tempfile::tempdir().unwrap());
    let output = directory.path().join("old");
    let predict = |listener: &Listener| {
        machine.predict_file_with(file.ptr(), c_path(&output).as_ptr(), null_mut(), Some(listener))
    };
    let listener = Listener::new(|_| 0);
    assert_ok(predict(&listener));
    let done = Vec::from_iter(listener.take().iter().map(|report| report.examples_done));
    assert!(done.is_sorted() && done[0] < 99_900 && done.last() == Some(&99_900), "{done:?}");

    fs::write(&output, "as it was").unwrap();
    for enough in [1, 99_900] {
        let listener = Listener::new(|report| (report.examples_done >= enough).into());
        assert_status(predict(&listener), LK_CANCELLED, "cancel");
        assert_eq!(fs::read_to_string(&output).unwrap(), "as it was");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }
}

#[test]
fn a_file_without_labels_has_no_scores_and_may_be_its_own_output() {
    let (rows, _settings) = (noisy(2, 9), lock_settings());
    let machine = Machine::fitted(null(), &Examples::new(&rows));
    let file =
        TextFile::new(String::from_iter(libffm(&rows).split_inclusive('\n').map(|it| &it[2..])));
    let (text, LkFfmScores { loss, auc, rmse }) = machine.predict_file(&file);
    assert_lines(&text, &machine.predict(&Examples::new(&rows)));
    assert!(loss.is_nan() && auc.is_nan() && rmse.is_nan());
    assert_ok(machine.predict_file_with(file.ptr(), file.ptr(), null_mut(), None));
    assert_eq!(fs::read_to_string(file.path()).unwrap(), text);
}

#[test]
fn a_refusal_keeps_the_old_output_and_the_scores_and_leaves_no_other_file() {
    let (directory, clean) = (tempfile::tempdir().unwrap(), libffm(&noisy(1, 9)));
    let [old, lost] = ["old", "missing/new"].map(|name| directory.path().join(name));
    fs::write(&old, "as it was").unwrap();
    let predict = |machine: &Machine, path, output| {
        let mut scores = LkFfmScores { loss: 7.0, auc: 7.0, rmse: 7.0 };
        let status = machine.predict_file_with(path, output, &mut scores, None);
        assert_eq!([scores.loss, scores.auc, scores.rmse], [7.0; 3]);
        status
    };
    let machine = Machine::fitted(&LkFfmOptions { normalize: 0, ..defaults() }, &Examples::small());
    let (file, output) = (TextFile::new(&clean), c_path(&old));
    check_unusable_files("`path`", &clean, |path| predict(&machine, path, output.as_ptr()));
    // The blank lines put the fault after the first predictions have been written.
    let ending_in = |line: &str| TextFile::new(clean.clone() + &"\n".repeat(600_000) + line);
    let status = predict(&machine, ending_in("1 0:1").ptr(), output.as_ptr());
    assert_status(status, LK_MALFORMED_FILE, "line 600010: `0:1`");
    let status = predict(&machine, ending_in("1 0:1:1e30 1:2:1e30").ptr(), output.as_ptr());
    assert_invalid(status, "example 9, counted from 0, overflows");
    assert_invalid(predict(&Machine::new(null()), file.ptr(), output.as_ptr()), "fitted");
    assert_invalid(predict(&machine, file.ptr(), null()), "`output_path`");
    assert_status(
        predict(&machine, file.ptr(), c_path(lost).as_ptr()),
        LK_IO_FAILED,
        "missing/new",
    );
    assert_eq!(fs::read_to_string(old).unwrap(), "as it was");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn a_large_file_is_predicted_in_order_and_in_bounded_memory() {
    let (rows, _settings) = (ratings(1, 999), lock_settings());
    let machine =
        Machine::fitted(&LkFfmOptions { workers: 1, ..regression() }, &Examples::new(&rows));
    // In memory these would take 12 MB.
    let (file, output) = (TextFile::new(libffm(&rows).repeat(200)), TextFile::new(""));
    let predict = || machine.predict_file_with(file.ptr(), output.ptr(), null_mut(), None);
    let peak = on_a_new_thread(|| peak_bytes(|| assert_ok(predict())));
    assert!(peak < 4 << 20, "{peak}");
    let once = machine.predict_file(&TextFile::new(libffm(&rows))).0;
    assert!(fs::read_to_string(output.path()).unwrap() == once.repeat(200));
}
