//! Files that exceed `buffer_size`. `tests/process.rs` sees to the temporary file itself.

use std::ptr::null;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_CANCELLED, LK_MALFORMED_FILE};

use super::examples::{Examples, Row, libffm, noisy};
use super::owned::{Listener, Machine, SMALL_BUFFER, defaults, epoch_ends, epoch_losses};
use super::reference::assert_close;
use super::shapes::Form;
use super::visits::{numbered, still, visits};
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{TextFile, assert_invalid, assert_ok, assert_status, gzipped, lock_settings};

fn cached() -> LkFfmOptions {
    LkFfmOptions { buffer_size: SMALL_BUFFER, latent_dim: 4, ..defaults() }
}

#[track_caller]
fn fitted(options: LkFfmOptions, rows: &[Row]) -> Machine {
    let machine = Machine::new(&options);
    assert_ok(machine.fit_file(TextFile::new(libffm(rows)).ptr(), null(), None));
    machine
}

/// Lines of any length, one of them longer than the buffer, with any numbers in them.
fn ragged(fields: i32, count: usize) -> Vec<Row> {
    let (mut rows, mut rng) = (Form::Crowded.rows(fields, 40, count), fastrand::Rng::with_seed(1));
    rows[count / 2].1 = (0..6000).map(|at| (at % fields, at, 1.0)).collect();
    [0, 7, 8, count - 1].into_iter().for_each(|empty| rows[empty].1.clear());
    for (label, entries) in &mut rows {
        *label = 1e3 * (*label - rng.f32());
        for (_, feature, value) in entries {
            (*feature, *value) = (feature.wrapping_mul(0x1E37_79B9), 4.0 * rng.f32() - 2.0);
        }
    }
    rows
}

/// A batch has one example if they are few, or if the penalty is high. Then no window shows.
#[test]
fn training_without_shuffling_takes_the_steps_that_it_takes_in_memory() {
    let _settings = lock_settings();
    for (rows, lambda_latent) in [(ragged(50, 120), 1e-4), (ragged(5, 3000), 1.3)] {
        let options =
            LkFfmOptions { objective: LK_FFM_REGRESSION, shuffle: 0, lambda_latent, ..cached() };
        let (in_memory, listener) = (Machine::new(&options), Listener::new(|_| 0));
        assert_ok(in_memory.partial_fit_with(&Examples::new(&rows), None, 2, Some(&listener)));
        let want = epoch_losses(&listener)[1][0];
        for file in [TextFile::new(libffm(&rows)), TextFile::new(gzipped(libffm(&rows)))] {
            let machine = Machine::new(&options);
            assert_ok(machine.partial_fit_file(file.ptr(), null(), 2, Some(&listener)));
            assert_close(&[epoch_losses(&listener)[1][0] / want], &[1.0], 1e-12);
            assert!(machine.checkpoint() == in_memory.checkpoint());
        }
    }
}

#[test]
fn training_takes_each_example_once_in_each_epoch() {
    let _settings = lock_settings();
    for shuffle in [0, 1] {
        let options = LkFfmOptions { shuffle, epochs: 3, buffer_size: SMALL_BUFFER, ..still() };
        assert!(visits(&fitted(options, &numbered(6000))) == [3; 6000]);
    }
}

#[test]
fn training_learns_a_reserve_in_the_last_epoch_alone() {
    let (rows, _settings) = (numbered(66_000), lock_settings());
    let visits =
        visits(&fitted(LkFfmOptions { epochs: 2, buffer_size: 1 << 18, ..still() }, &rows));
    let [reserve, regular] = [1, 2].map(|times| visits.iter().filter(|&&it| it == times).count());
    assert!(reserve.abs_diff(66_000 / 64) < 70 && reserve + regular == 66_000, "{reserve}");
}

#[test]
fn training_holds_out_the_same_share_in_every_epoch() {
    let (rows, _settings) = (numbered(6000), lock_settings());
    let options = LkFfmOptions {
        validation_fraction: 0.25,
        patience: 0,
        buffer_size: SMALL_BUFFER,
        ..still()
    };
    let visits = visits(&fitted(options, &rows));
    let [held_out, learnt] = [0, 5].map(|times| visits.iter().filter(|&&it| it == times).count());
    assert!(held_out.abs_diff(1500) < 30 && held_out + learnt == 6000, "{held_out}, {learnt}");
}

#[test]
fn training_on_a_file_that_is_sorted_by_label_is_about_as_good_as_in_memory() {
    let (mut rows, _settings) = (Form::Complete.rows(4, 10, 24_000), lock_settings());
    let held_out = Examples::new(&rows.split_off(20_000));
    rows.sort_by_key(|row| row.0 > 0.0);
    let losses = [(1 << 18, 1), (1 << 30, 1), (1 << 18, 0)].map(|(buffer_size, shuffle)| {
        let (machine, file) = (
            Machine::new(&LkFfmOptions { buffer_size, shuffle, ..cached() }),
            TextFile::new(libffm(&rows)),
        );
        assert_ok(machine.partial_fit_file(file.ptr(), null(), 2, None));
        held_out.loss(&machine.predict(&held_out))
    });
    let [by_blocks, in_memory, unshuffled] = losses;
    assert!(by_blocks < in_memory + 0.01 && unshuffled > in_memory + 0.1, "{losses:?}");
}

#[test]
fn training_on_noise_is_shrunk_to_the_constant_by_folds() {
    let (rows, _settings) = (Form::Noise.rows(6, 500, 8000), lock_settings());
    let (training, held_out) = (&rows[..3000], Examples::new(&rows[3000..]));
    let machine = fitted(LkFfmOptions { learning_rate: 0.3, ..cached() }, training);
    let constant = held_out.loss(&vec![Examples::new(training).moments()[0]; held_out.count]);
    assert_close(&[held_out.loss(&machine.predict(&held_out))], &[constant], 1e-3);
}

#[test]
fn a_validation_file_has_the_same_scores_through_its_own_cache() {
    let (mut rows, _settings) = (noisy(2, 1000), lock_settings());
    rows[900].1.extend([(0, 99, 1.0), (7, 1, 1.0)]);
    let [training, validation] = [noisy(1, 20), rows].map(|rows| TextFile::new(libffm(&rows)));
    let [small, large] = [SMALL_BUFFER, 1 << 30].map(|buffer_size| {
        let (machine, listener) = (
            Machine::new(&LkFfmOptions { buffer_size, epochs: 2, ..cached() }),
            Listener::new(|_| 0),
        );
        assert_ok(machine.fit_file(training.ptr(), validation.ptr(), Some(&listener)));
        // Now most features of the validation file are only in the old model.
        let part = TextFile::new("1 0:0:1");
        assert_ok(machine.partial_fit_file(part.ptr(), validation.ptr(), 1, Some(&listener)));
        (machine.checkpoint(), format!("{:?}", epoch_ends(&listener)))
    });
    assert!(small == large, "{}\n{}", small.1, large.1);
}

#[test]
fn training_names_a_fault_by_its_place_in_the_file_and_leaves_the_model_as_it_was() {
    let (mut rows, _settings) = (noisy(1, 4000), lock_settings());
    let machine = Machine::fitted(&LkFfmOptions { normalize: 0, ..cached() }, &Examples::small());
    let (before, clean) = (machine.checkpoint(), TextFile::new(libffm(&rows)));
    let malformed = TextFile::new(libffm(&rows) + "1 x");
    assert_status(machine.fit_file(malformed.ptr(), null(), None), LK_MALFORMED_FILE, "line 4001");
    rows[3210].1.iter_mut().for_each(|entry| entry.2 = 1e30);
    let huge = TextFile::new(libffm(&rows));
    for [training, validation] in [[huge.ptr(), null()], [clean.ptr(), huge.ptr()]] {
        assert_invalid(
            machine.fit_file(training, validation, None),
            "example 3210, counted from 0",
        );
    }
    // The file is too short for a report of reading, so this comes from a pass over the cache.
    let listener = Listener::new(|report| (report.examples_total == 0).into());
    assert_status(machine.fit_file(clean.ptr(), null(), Some(&listener)), LK_CANCELLED, "");
    assert!(machine.checkpoint() == before);
}

#[test]
fn training_takes_memory_for_the_model_and_the_buffer_however_long_the_file_is() {
    const BUFFER: usize = 1 << 20;
    // Each copy takes 2.9 MB in memory, and the model takes 25 kB.
    let (text, _settings) = (libffm(&Form::OneHot.rows(10, 10, 20_000)), lock_settings());
    let peaks = [1, 5].map(|copies| {
        let (file, buffer_size) = (TextFile::new(text.repeat(copies)), BUFFER as u64);
        let machine =
            Machine::new(&LkFfmOptions { buffer_size, epochs: 1, workers: 1, ..cached() });
        let (machine, path) = (&machine, &file);
        on_a_new_thread(|| peak_bytes(|| assert_ok(machine.fit_file(path.ptr(), null(), None))))
    });
    // Arrays double as they grow, and the reader has under 3 MiB of its own.
    assert!(peaks[0] < 3 * BUFFER + (3 << 20) && peaks[1] < peaks[0] + BUFFER / 4, "{peaks:?}");
}
