//! Reading libffm files, and fitting to them.

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::slice::from_raw_parts;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_IO_FAILED, LK_MALFORMED_FILE, LkStatus};

use super::examples::{Examples, libffm, noisy};
use super::owned::{Listener, Machine, defaults, epoch_losses, overfitting};
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, check_unusable_files, filled_pipe, gzipped,
    last_error, lock_settings, respellings,
};

const CLEAN: &str = "1 0:3:0.5 2:70000:-2\n0 1:0:1e-3\n1\n0 2:1:4 0:1:0.25\n";

fn no_examples() -> LkFfmExamples {
    unsafe { std::mem::zeroed() }
}

/// Asserts that `text` holds the examples of [`CLEAN`].
fn assert_reads_as_clean(name: &str, text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    let (mut data, mut examples) = (null_mut(), no_examples());
    unsafe {
        assert_ok(lk_ffm_data_read(TextFile::new(text).ptr(), &mut data, &mut examples));
        assert_eq!(from_raw_parts(examples.labels, examples.count), [1.0, 0.0, 1.0, 0.0], "{name}");
        assert_eq!(from_raw_parts(examples.offsets, 5), [0, 2, 3, 3, 5], "{name}");
        assert_eq!(from_raw_parts(examples.fields, 5), [0, 2, 1, 2, 0], "{name}");
        assert_eq!(from_raw_parts(examples.features, 5), [3, 70000, 0, 1, 1], "{name}");
        assert_eq!(from_raw_parts(examples.values, 5), [0.5, -2.0, 1e-3, 4.0, 0.25], "{name}");
        assert!(examples.weights.is_null());
        lk_ffm_data_free(data);
    }
    let [clean, other] = [CLEAN.as_bytes(), text].map(|text| {
        let (machine, file, listener) =
            (Machine::new(null()), TextFile::new(text), Listener::new(|_| 0));
        assert_ok(machine.fit_file(file.ptr(), file.ptr(), Some(&listener)));
        (machine.saved(), epoch_losses(&listener))
    });
    assert!(clean == other, "{name}");
}

/// The status for a file that must be refused, and so must leave both outputs alone.
fn refusal(path: *const c_char) -> LkStatus {
    let (mut data, mut examples) = (null_mut(), LkFfmExamples { count: 7, ..no_examples() });
    let status = unsafe { lk_ffm_data_read(path, &mut data, &mut examples) };
    assert!(data.is_null() && examples.count == 7);
    unsafe { lk_ffm_data_free(data) };
    status
}

/// Calls `check` with each way to read a bad file.
fn each_reader(check: impl Fn(&dyn Fn(*const c_char) -> LkStatus)) {
    let (machine, clean) = (Machine::fitted(null(), &Examples::small()), TextFile::new(CLEAN));
    let before = machine.saved();
    check(&refusal);
    check(&|path| machine.fit_file(path, clean.ptr(), None));
    check(&|path| match path.is_null() {
        // No validation file is no fault.
        true => machine.fit_file(path, path, None),
        false => machine.fit_file(clean.ptr(), path, None),
    });
    assert!(machine.saved() == before);
}

#[test]
fn files_and_pipes_give_the_model_of_their_arrays() {
    let rows = [noisy(1, 60), noisy(2, 40)];
    let [training, validation] = rows.each_ref().map(|rows| Examples::new(rows));
    let _settings = lock_settings();
    for validated in [false, true] {
        let (machine, listener) = (Machine::new(&overfitting()), Listener::new(|_| 0));
        let outcome = |status| {
            assert_ok(status);
            (machine.saved(), format!("{:?}", epoch_losses(&listener)))
        };
        let want =
            outcome(machine.fit_with(&training, validated.then_some(&validation), Some(&listener)));
        let files = rows.each_ref().map(|rows| TextFile::new(libffm(rows)));
        let pipes = rows.each_ref().map(|rows| filled_pipe(libffm(rows)));
        for [path, other] in
            [files.each_ref().map(TextFile::ptr), pipes.each_ref().map(|pipe| pipe.1.as_ptr())]
        {
            let other = if validated { other } else { null() };
            assert!(outcome(machine.fit_file(path, other, Some(&listener))) == want);
        }
    }
}

#[test]
fn every_spelling_gives_the_same_examples_and_model() {
    let _settings = lock_settings();
    assert_reads_as_clean("clean", CLEAN);
    let signed = format!("+{}", CLEAN.replace("\n0", "\n-1").replace("\n1", "\n+1"));
    assert_reads_as_clean("signed labels", &signed);
    assert_reads_as_clean("0 and -1", CLEAN.replacen("\n0", "\n-1", 1));
    assert_reads_as_clean("commas", CLEAN.replace(' ', ","));
    assert_reads_as_clean("a long line of commas", CLEAN.replace(' ', &",".repeat(70_000)));
    assert_reads_as_clean("gzip", gzipped(CLEAN));
    for (name, text) in respellings(CLEAN) {
        assert_reads_as_clean(name, &text);
    }
}

#[test]
fn unusable_files_are_refused() {
    each_reader(|read| {
        check_unusable_files("`path`", CLEAN, read);
        for empty in ["", "\u{feff}", " \n\t\r\n"] {
            assert_status(read(TextFile::new(empty).ptr()), LK_MALFORMED_FILE, "no example");
        }
    });
}

#[test]
fn a_malformed_line_is_refused_with_its_number_and_the_bad_word() {
    let labels = ["2", "0.5", "yes", "nan", "0:1:1"].map(|label| (label, format!("{label} 0:1:1")));
    let entries =
        ["3:1", "0:1:1:1", "a:1:1", "-1:1:1", "0:1.5:1", "0:4294967296:1", "0::1", "0:1:", "0:1:x"];
    let values = ["0:1:nan", "0:1:inf", "0:1:1e39"];
    let entries = entries.into_iter().chain(values).map(|entry| (entry, format!("1 {entry}")));
    let decimal_comma = ("`5`", "1 0:1:1,5".into());
    for (word, line) in labels.into_iter().chain(entries).chain([decimal_comma]) {
        let file = TextFile::new(format!("1 0:0:1\r\n\r\n{line}\r\n0 0:0:1\r\n"));
        let place = format!("{}, line 3:", file.path().display());
        each_reader(|read| {
            assert_status(read(file.ptr()), LK_MALFORMED_FILE, &place);
            let message = last_error();
            assert!(message.split_once(&place).unwrap().1.contains(word), "{message} lacks {word}");
        });
    }
}

#[test]
fn null_outputs_are_refused() {
    let (file, mut data) = (TextFile::new(CLEAN), null_mut());
    unsafe {
        assert_invalid(lk_ffm_data_read(file.ptr(), null_mut(), &mut no_examples()), "`data`");
        assert_invalid(lk_ffm_data_read(file.ptr(), &mut data, null_mut()), "`examples`");
    }
    assert!(data.is_null());
}

#[test]
fn a_fit_needs_labels_and_entries() {
    let machine = Machine::new(&defaults());
    for (text, cause) in
        [("0:0:1\n0:1:1", "line 1: `0:0:1` is not a label"), ("1\n0\n", "no entry")]
    {
        let status = machine.fit_file(TextFile::new(text).ptr(), null(), None);
        assert!(status == LK_MALFORMED_FILE && last_error().contains(cause), "{}", last_error());
    }
}

#[test]
fn a_missing_validation_file_is_refused_before_any_reading() {
    let (machine, malformed) = (Machine::new(&defaults()), TextFile::new("no label"));
    assert_eq!(machine.fit_file(malformed.ptr(), c"no such file".as_ptr(), None), LK_IO_FAILED);
}

#[test]
fn rows_to_predict_need_no_labels() {
    let (mut data, mut examples) = (null_mut(), no_examples());
    unsafe {
        assert_ok(lk_ffm_data_read(
            TextFile::new("0:3:1 1:4:2\n2:5:3").ptr(),
            &mut data,
            &mut examples,
        ));
        assert!(examples.count == 2 && examples.labels.is_null());
        assert_eq!(from_raw_parts(examples.offsets, 3), [0, 2, 3]);
        assert_eq!(from_raw_parts(examples.features, 3), [3, 4, 5]);
        lk_ffm_data_free(data);
    }
    assert_status(refusal(TextFile::new("0:3:1\n1 0:3:1").ptr()), LK_MALFORMED_FILE, "line 2: `1`");
}
