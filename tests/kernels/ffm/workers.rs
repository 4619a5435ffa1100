//! The number of workers changes no bit, and no error.

use std::num::NonZero;
use std::ptr::null;

use lanekit::FfmData;
use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_INVALID_ARGUMENT, LK_MALFORMED_FILE};
use lanekit::internals::force_num_threads;

use super::examples::{Examples, Row, libffm, relabelled};
use super::owned::{Listener, Machine, SMALL_BUFFER, defaults, epoch_ends, epoch_losses};
use super::shapes::Form;
use crate::support::{
    TextFile, assert_ok, assert_status, bits, floats_around, gzipped, last_error, lock_settings,
};

/// Asserts that `run` gives the same for each number of workers, which is also the thread count.
#[track_caller]
fn agreed<T: PartialEq>(name: impl std::fmt::Debug, run: impl Fn(u32) -> T) -> T {
    let [one, others @ ..] = [1, 2, 3, 8].map(|workers| {
        force_num_threads(NonZero::new(workers as usize).unwrap());
        run(workers)
    });
    force_num_threads(NonZero::<usize>::MIN);
    assert!(others.iter().all(|other| *other == one), "{name:?}");
    one
}

#[test]
fn training_gives_the_same_bits_for_any_workers() {
    let usual = LkFfmOptions { latent_dim: 4, epochs: 2, learning_rate: 0.2, ..defaults() };
    let _settings = lock_settings();
    for case @ (form, fields, count, is_weighted, is_validated, options) in [
        (Form::Complete, 39, 3000, false, false, usual),
        (Form::OneHot, 39, 3000, true, false, usual),
        // This model is large enough to be prefetched, in stages.
        (
            Form::SharedFeatures,
            70,
            600,
            false,
            false,
            LkFfmOptions { latent_dim: 80, epochs: 1, ..usual },
        ),
        (Form::Complete, 3, 3000, true, true, LkFfmOptions { latent_dim: 260, ..usual }),
        (Form::Complete, 200, 300, false, false, LkFfmOptions { epochs: 1, ..usual }),
        (Form::Complete, 39, 3, false, true, usual),
        (Form::Gaps, 24, 2000, true, false, LkFfmOptions { latent_dim: 20, shuffle: 0, ..usual }),
        (Form::Crowded, 24, 2000, true, true, LkFfmOptions { latent_dim: 7, epochs: 4, ..usual }),
        (Form::Bags, 12, 1000, false, false, LkFfmOptions { latent_dim: 12, ..usual }),
        (Form::SharedFeatures, 40, 2000, false, false, LkFfmOptions { latent_dim: 16, ..usual }),
        (Form::Sparse, 100, 6000, true, true, usual),
        (Form::SparseBags, 100, 6000, false, false, usual),
        // Some of these examples are sparse, and some are not.
        (Form::SparseBags, 27, 6000, false, false, LkFfmOptions { latent_dim: 20, ..usual }),
        // This one is cross-validated and shrunk.
        (
            Form::Noise,
            39,
            1500,
            false,
            false,
            LkFfmOptions { normalize: 0, learning_rate: 0.02, ..usual },
        ),
    ] {
        let rows = form.rows(fields, 50, count + 300);
        let [mut training, validation] = [&rows[..count], &rows[count..]].map(Examples::new);
        if is_weighted {
            let weights = floats_around(1.0, 1.5, 1, count);
            training = training.weighted(weights.into_iter().map(|weight| weight.max(0.0)));
        }
        agreed(case, |workers| {
            let (machine, listener) =
                (Machine::new(&LkFfmOptions { workers, ..options }), Listener::new(|_| 0));
            assert_ok(machine.fit_with(
                &training,
                is_validated.then_some(&validation),
                Some(&listener),
            ));
            (
                machine.saved(),
                format!("{:?}", epoch_losses(&listener)),
                bits(&machine.predict(&validation)),
            )
        });
    }
}

/// A fresh fit, a partial one with more fields, and predictions, all on files.
#[test]
fn training_on_files_and_in_parts_gives_the_same_bits_for_any_workers() {
    let usual = LkFfmOptions { latent_dim: 8, epochs: 2, learning_rate: 0.2, ..defaults() };
    let cached = LkFfmOptions { buffer_size: SMALL_BUFFER, ..usual };
    let objective = LK_FFM_REGRESSION;
    let _settings = lock_settings();
    for case @ (form, is_validated, options) in [
        (Form::Complete, true, LkFfmOptions { objective, metric: LK_FFM_RMSE, ..usual }),
        (Form::OneHot, true, LkFfmOptions { metric: LK_FFM_AUC, min_count: 7, ..cached }),
        (Form::Crowded, false, LkFfmOptions { validation_fraction: 0.2, min_count: 9, ..usual }),
        (
            Form::SharedFeatures,
            false,
            LkFfmOptions { validation_fraction: 0.2, shuffle: 0, ..cached },
        ),
        // This one is cross-validated and shrunk.
        (Form::Noise, false, LkFfmOptions { objective, epochs: 1, ..cached }),
    ] {
        let scale = if options.objective == objective { 1e6 } else { 1.0 };
        let [first, second, held_out] =
            [(24, 1200), (33, 700), (30, 200)].map(|(fields, count)| {
                TextFile::new(libffm(&relabelled(&form.rows(fields, 150, count), |label| {
                    scale * label
                })))
            });
        let validation = if is_validated { held_out.ptr() } else { null() };
        agreed(case, |workers| {
            let (machine, listener) =
                (Machine::new(&LkFfmOptions { workers, ..options }), Listener::new(|_| 0));
            assert_ok(machine.fit_file(first.ptr(), validation, Some(&listener)));
            assert_ok(machine.partial_fit_file(second.ptr(), validation, 1, Some(&listener)));
            let results = (epoch_ends(&listener), machine.predict_file(&first));
            (machine.checkpoint(), format!("{results:?}"))
        });
    }
}

/// Many pieces of short lines, with a line in the middle that spans several pieces.
fn long_file() -> Vec<Row> {
    let mut rows = Form::Crowded.rows(6, 3000, 9000);
    rows[4000].1 = (0..25_000).map(|at| (at % 6, at, 0.25)).collect();
    rows
}

#[test]
fn training_on_a_file_reads_the_same_for_any_workers() {
    let (rows, _settings) = (long_file(), lock_settings());
    let options = LkFfmOptions { latent_dim: 16, epochs: 1, ..defaults() };
    let arrays = Examples::new(&rows);
    let want = Machine::fitted(&options, &arrays).saved();
    for file in [TextFile::new(libffm(&rows)), TextFile::new(gzipped(libffm(&rows)))] {
        let got = agreed(file.path(), |workers| {
            let data = FfmData::read(file.path()).unwrap();
            let read = data.examples();
            assert!(read.offsets == &arrays.offsets[..] && read.fields == &arrays.fields[..]);
            assert!(read.features == &arrays.features[..] && read.values == &arrays.values[..]);
            assert!(data.labelled().labels == &arrays.labels[..]);
            let machine = Machine::new(&LkFfmOptions { workers, ..options });
            assert_ok(machine.fit_file(file.ptr(), null(), None));
            machine.saved()
        });
        assert!(got == want);
    }
}

#[test]
fn the_first_fault_of_a_file_is_named_by_any_workers() {
    let (text, _settings) = (libffm(&long_file()), lock_settings());
    // The words that are added to some lines, and the status and the message of the first fault.
    for (words, status, message) in [
        (&[(8000, "x"), (8900, "y")][..], LK_MALFORMED_FILE, "line 8000: `x`"),
        (&[(4001, "1"), (4002, "y")], LK_MALFORMED_FILE, "line 4001: `1` is not an entry"),
        (&[(4001, "9999:1:1 x")], LK_INVALID_ARGUMENT, "line 4001: `9999:1:1`"),
        (&[(5000, "x"), (5001, "9999:1:1")], LK_MALFORMED_FILE, "line 5000: `x`"),
        (&[(100, "9999:01:1"), (3000, "\0")], LK_INVALID_ARGUMENT, "line 100: `9999:01:1`"),
    ] {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        words.iter().for_each(|(line, word)| lines[line - 1] += &format!(" {word}"));
        let file = TextFile::new(lines.join("\r\n"));
        agreed(message, |workers| {
            let machine = Machine::new(&LkFfmOptions { workers, ..defaults() });
            assert_status(machine.fit_file(file.ptr(), null(), None), status, message);
            last_error()
        });
    }
}

#[test]
fn the_first_line_says_whether_later_pieces_have_labels() {
    let _settings = lock_settings();
    let file = TextFile::new("\n".repeat(200_000) + &"0:1:1\n".repeat(50_000) + "1 0:1:1\n");
    let message = agreed("labels", |_| FfmData::read(file.path()).unwrap_err().to_string());
    assert!(message.contains("line 250001: `1` is not an entry"), "{message}");
}
