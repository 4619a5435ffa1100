//! What one partial fit does to a model.

use std::ptr::null;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_CANCELLED, LK_MALFORMED_FILE};

use super::examples::{Examples, Row, libffm, noisy, relabelled, rows};
use super::fitting::WEIGHTS;
use super::owned::{Listener, Machine, defaults, epoch_losses, overfitting, regression, unusual};
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use super::shapes::Form;
use crate::support::heap::peak_bytes;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, bits, each_backend, lock_settings,
};

/// A feature that only the first fit has.
const RETIRED: u32 = 1000;

/// Calls `check` with a checkpoint, and with examples that have new features. Most have new fields
/// too, so many that the groups of fields change.
fn each_growth(check: impl Fn(&[u8], &Examples)) {
    for (objective, latent_dim, old_fields, (form, fields)) in [
        (LK_FFM_CLASSIFICATION, 4, 3, (Form::Crowded, 3)),
        (LK_FFM_REGRESSION, 3, 3, (Form::Crowded, 5)),
        (LK_FFM_CLASSIFICATION, 4, 11, (Form::OneHot, 25)),
        (LK_FFM_REGRESSION, 18, 7, (Form::Gaps, 13)),
        (LK_FFM_CLASSIFICATION, 20, 13, (Form::Complete, 9)),
    ] {
        let mut old = Form::Complete.rows(old_fields, 3, 8);
        old[0].1.push((1, RETIRED as i32, 1.0));
        let options = LkFfmOptions { objective, latent_dim, normalize: 1, ..unusual() };
        let checkpoint = Machine::fitted(&options, &Examples::new(&old)).checkpoint();
        check(&checkpoint, &Examples::new(&form.rows(fields, 5, 8)).weighted(WEIGHTS));
    }
}

#[test]
fn training_goes_on_with_the_weights_and_sums_of_a_float64_trainer() {
    each_backend(|_| {
        each_growth(|checkpoint, examples| {
            let (mut want, machine) =
                (Reference::continuing(checkpoint, examples), Machine::load(checkpoint));
            // The second call shows whether the first has kept its sums.
            for epochs in [1, 2] {
                let listener = Listener::new(|_| 0);
                assert_ok(machine.partial_fit_with(examples, None, epochs, Some(&listener)));
                let losses = (0..epochs).map(|_| want.learn(machine.options(), examples));
                let got = Vec::from_iter(epoch_losses(&listener).iter().map(|it| it[0]));
                assert_close(&got, &Vec::from_iter(losses), 2e-5);
                want.assert_matches(&machine.saved(), 2e-5);
            }
            assert_close(&machine.predict(examples), &want.predict(examples), 2e-5);
            assert_eq!((machine.sizes()[2], machine.options().epochs), (6 + 1 + 2, 6));
        });
    });
}

#[test]
fn a_row_that_is_not_used_keeps_its_bits_and_adds_no_term_with_a_new_field() {
    let _settings = lock_settings();
    each_growth(|checkpoint, examples| {
        let machine = Machine::load(checkpoint);
        assert_ok(machine.partial_fit(examples));
        let [before, after] = [checkpoint, &machine.checkpoint()].map(Saved::parse);
        for (name, new) in
            [("linear", 0.0), ("latent", 0.0), ("linear_sums", 1.0), ("latent_sums", 1.0)]
        {
            let [mut want, got] = [&before, &after].map(|it| it.row(name, RETIRED).unwrap());
            assert!(got.len() >= want.len());
            want.resize(got.len(), new);
            assert_eq!(bits(&got), bits(&want), "{name}");
        }
        let [old, all] = [&before, &after].map(|it| it.array::<u32>("features"));
        assert!(all.len() > old.len() && all.starts_with(&old));
    });
}

#[test]
fn on_a_new_model_it_is_a_fit_and_a_file_gives_what_its_arrays_do() {
    let (examples, file, _settings) =
        (Examples::small(), TextFile::new(libffm(&rows(8))), lock_settings());
    let [of_arrays, of_file] = [(); 2].map(|()| Machine::new(null()));
    assert_ok(of_arrays.partial_fit_with(&examples, None, 5, None));
    assert_ok(of_file.partial_fit_file(file.ptr(), null(), 5, None));
    let fresh = Machine::fitted(null(), &examples).checkpoint();
    assert!(of_arrays.checkpoint() == fresh && of_file.checkpoint() == fresh);

    let more = [noisy(1, 30), noisy(2, 30)];
    let ([training, validation], files) = (
        more.each_ref().map(|it| Examples::new(it)),
        more.each_ref().map(|it| TextFile::new(libffm(it))),
    );
    assert_ok(of_arrays.partial_fit_with(&training, Some(&validation), 3, None));
    assert_ok(of_file.partial_fit_file(files[0].ptr(), files[1].ptr(), 3, None));
    assert!(of_arrays.checkpoint() == of_file.checkpoint() && of_file.checkpoint() != fresh);

    assert_ok(of_file.fit(&examples));
    assert!(of_file.checkpoint() == fresh);
}

#[test]
fn the_validation_set_is_judged_with_features_that_only_the_old_model_has() {
    let (mut validation, _settings) = (noisy(2, 60), lock_settings());
    validation[0].1.extend([(1, 500, 1.0), (9, 0, 1.0)]);
    let (file, validation) = (TextFile::new(libffm(&validation)), Examples::new(&validation));
    let part = vec![(1.0, vec![(0, 0, 1.0), (1, 77, 1.0)])];
    let (machine, listener) =
        (Machine::fitted(&overfitting(), &Examples::new(&noisy(1, 100))), Listener::new(|_| 0));
    let fits: [&dyn Fn() -> _; 2] = [
        &|| machine.partial_fit_with(&Examples::new(&part), Some(&validation), 1, Some(&listener)),
        &|| {
            machine.partial_fit_file(
                TextFile::new(libffm(&part)).ptr(),
                file.ptr(),
                1,
                Some(&listener),
            )
        },
    ];
    for fit in fits {
        assert_ok(fit());
        let want = validation.loss(&machine.predict(&validation));
        assert_close(&[epoch_losses(&listener)[0][1]], &[want], 1e-5);
        assert_eq!(machine.sizes()[..2], [3, 19]);
    }
}

#[test]
fn early_stopping_keeps_the_weights_and_the_sums_of_the_best_epoch() {
    let ([training, validation], _settings) =
        ([noisy(1, 100), noisy(2, 60)].map(|rows| Examples::new(&rows)), lock_settings());
    let options = LkFfmOptions { epochs: 1, patience: 2, ..overfitting() };
    let [stopped, shorter] = [(); 2].map(|()| Machine::fitted(&options, &Examples::small()));
    let listener = Listener::new(|_| 0);
    assert_ok(stopped.partial_fit_with(&training, Some(&validation), 100, Some(&listener)));
    let kept = stopped.sizes()[2] - 1;
    assert_eq!(epoch_losses(&listener).len(), kept + 2);
    assert_ok(shorter.partial_fit_with(&training, None, kept as u32, None));
    assert!(stopped.checkpoint() == shorter.checkpoint());
}

#[test]
fn training_on_labels_that_contradict_the_model_is_no_divergence() {
    let (rows, _settings) = (super::examples::parity(1, 1000), lock_settings());
    for objective in [LK_FFM_CLASSIFICATION, LK_FFM_REGRESSION] {
        let options = LkFfmOptions { objective, epochs: 20, latent_dim: 4, ..defaults() };
        let (machine, listener) =
            (Machine::fitted(&options, &Examples::new(&rows)), Listener::new(|_| 0));
        let flipped = Examples::new(&relabelled(&rows[..50], |label| 1.0 - label));
        assert_ok(machine.partial_fit_with(&flipped, None, 1, Some(&listener)));
        // A fresh fit would be refused above this loss.
        let limit = 3.0 * if objective == LK_FFM_REGRESSION { 0.25 } else { 2f64.ln() };
        assert!(epoch_losses(&listener)[0][0] > limit);
    }
}

#[test]
fn a_cancellation_or_an_error_leaves_the_model_as_it_was() {
    let (wider, _settings) = (Form::Complete.rows(5, 9, 30), lock_settings());
    let examples = Examples::new(&wider);
    let machine = Machine::fitted(&unusual(), &Examples::small());
    let before = machine.checkpoint();

    let listener = Listener::new(|_| 0);
    assert_ok(Machine::load(&before).partial_fit_with(
        &examples,
        Some(&examples),
        2,
        Some(&listener),
    ));
    for last in 1..=listener.take().len() {
        let mut heard = 1..;
        let listener = Listener::new(|_| (heard.next() == Some(last)).into());
        let status = machine.partial_fit_with(&examples, Some(&examples), 2, Some(&listener));
        assert_status(status, LK_CANCELLED, "cancelled");
    }
    assert_invalid(machine.partial_fit_with(&examples, None, 0, None), "`epochs` is 0");
    let file = TextFile::new(libffm(&wider) + "bad");
    assert_status(
        machine.partial_fit_file(file.ptr(), null(), 1, None),
        LK_MALFORMED_FILE,
        "line 31",
    );
    let mut huge = Examples::new(&wider);
    huge.values.edit(|all| all[145..].fill(1e30));
    assert_invalid(machine.partial_fit(&huge), "example 29, counted from 0, overflows");
    assert_ok(machine.set_options(|options| options.learning_rate = 100.0));
    assert_invalid(machine.partial_fit(&examples), "`learning_rate` is 100; it must be lower");
    assert_ok(machine.set_options(|options| *options = unusual()));
    assert!(machine.checkpoint() == before);
}

/// One example with those features, in 30 fields.
fn wide(features: std::ops::Range<i32>) -> Examples {
    let row: Row = (1.0, features.map(|j| (j % 30, j, 1.0)).collect());
    Examples::new(&[row])
}

#[test]
fn the_memory_limit_counts_the_model_and_its_copy_if_it_has_to_move() {
    let (k, m, d) = (1000, 30, 20);
    let (of_model, of_sums) = (4 * k * m * (d + 1), 4 * m * m * d);
    let first = Machine::fitted(&regression(), &wide(0..k));
    let (checkpoint, plain) = (first.checkpoint(), first.saved());
    let one = |label, field, feature| Examples::new(&[(label, vec![(field, feature, 1.0)])]);
    let (stays, moves) = (of_model + of_sums, 2 * of_model + of_model / 8);
    for (file, part, about) in [
        (&checkpoint, one(1.0, 0, 0), stays),
        (&checkpoint, wide(0..k / 2), stays + of_model / 2),
        (&checkpoint, one(1.0, 0, k), moves),
        (&checkpoint, one(1.0, m, 0), moves + of_model / m),
        (&checkpoint, one(9.0, 0, 0), moves),
        (&plain, one(1.0, 0, 0), moves),
    ] {
        let (machine, about) = (Machine::load(file), about as u64);
        let limit = |bytes| machine.set_options(|it| (it.memory_limit, it.workers) = (bytes, 1));
        let before = machine.checkpoint();
        assert_ok(limit(about * 97 / 100));
        assert_invalid(machine.partial_fit(&part), "`memory_limit`");
        assert!(machine.checkpoint() == before);
        assert_ok(limit(about * 103 / 100));
        let peak = peak_bytes(|| assert_ok(machine.partial_fit(&part)));
        assert!((of_model as u64 + peak as u64) < about * 103 / 100, "{peak} beside {about}");
    }
}

#[test]
fn small_fits_of_a_large_model_take_little_memory() {
    let machine = Machine::new(&LkFfmOptions { workers: 1, ..defaults() });
    let (first, parts) = (wide(0..4000), [0..30, 4000..4030, 4030..4060, 4060..4090].map(wide));
    assert_ok(machine.partial_fit(&first));
    let peaks = parts.map(|part| peak_bytes(|| assert_ok(machine.partial_fit(&part))));
    // The model has 10 MB. Only the first new features move it, as that leaves rows to spare.
    assert!([peaks[0], peaks[2], peaks[3]].iter().all(|&peak| peak < 500_000), "{peaks:?}");
    assert_eq!(machine.sizes()[1], 4090);
}
