//! Regression by the squared loss.

use std::ops::ControlFlow::Continue;
use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::LK_MALFORMED_FILE;
use lanekit::{Ffm, FfmData, FfmInput, FfmObjective, FfmOptions, FfmRequest};

use super::examples::{Examples, RATING_NOISE, libffm, ratings, relabelled};
use super::fitting::WEIGHTS;
use super::owned::{Listener, Machine, epoch_ends, epoch_losses, regression, unusual};
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use super::shapes::Form;
use crate::support::{
    TextFile, assert_invalid, assert_ok, assert_status, each_backend, floats_around, lock_settings,
};

#[test]
fn training_gives_the_weights_and_losses_of_a_float64_trainer() {
    each_backend(|_| {
        for (form, fields, latent_dim, normalize) in
            [(Form::Crowded, 3, 3, 0), (Form::OneHot, 23, 4, 1), (Form::Bags, 6, 12, 1)]
        {
            let mut examples = Examples::new(&form.rows(fields, 3, 8)).weighted(WEIGHTS);
            examples.labels.edit(|all| all.copy_from_slice(&floats_around(-2.0, 1.0, 1, 8)));
            let options = LkFfmOptions {
                objective: LK_FFM_REGRESSION,
                latent_dim,
                normalize,
                epochs: 2,
                learning_rate: 0.1,
                ..unusual()
            };
            let mut want = Reference::initial(options, &examples);
            let [mean, variance] = examples.moments();
            assert_close(&want.labels.unwrap(), &[mean, variance.sqrt()], 1e-7);
            assert_close(&[want.intercept], &[0.0], 1e-20);
            let losses = [(); 2].map(|()| want.learn(options, &examples));

            let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
            assert_ok(machine.fit_with(&examples, None, Some(&listener)));
            want.assert_matches(&machine.saved(), 2e-5);
            let got = Vec::from_iter(epoch_losses(&listener).iter().map(|it| it[0]));
            assert_close(&got, &losses, 2e-5);
            let exact = Reference::of(&machine.saved()).predict(&examples);
            assert_close(&machine.predict(&examples), &exact, 1e-6);
        }
    });
}

#[test]
fn training_learns_an_interaction_at_any_scale_and_offset_of_the_labels() {
    let (rows, held_out, _settings) =
        (ratings(1, 2000), Examples::new(&ratings(2, 300)), lock_settings());
    let usual = Machine::fitted(&regression(), &Examples::new(&rows)).predict(&held_out);
    let error = held_out.squared_error(&usual);
    assert!(error < 1.3 * RATING_NOISE, "{error}");
    for (scale, offset) in [(1e6, 0.0), (1e-30, 0.0), (1e37, 0.0), (1.0, -500.0), (1e3, 5e5)] {
        let training = Examples::new(&relabelled(&rows, |label| scale * label + offset));
        let got = Machine::fitted(&regression(), &training).predict(&held_out);
        assert_close(&Vec::from_iter(got.iter().map(|it| (it - offset) / scale)), &usual, 1e-4);
    }
}

#[test]
fn labels_that_are_all_the_same_are_predicted() {
    let _settings = lock_settings();
    for (count, label) in [(1, 7.5), (8, 0.0), (300, -3e6), (300, 0.0)] {
        let examples = Examples::new(&relabelled(&ratings(1, count), |_| label));
        for validation in [None, Some(&examples), Some(&Examples::new(&ratings(2, 50)))] {
            let machine = Machine::new(&regression());
            assert_ok(machine.fit_with(&examples, validation, None));
            let got = Machine::load(machine.checkpoint()).predict(&Examples::small());
            assert_close(&got, &[label; 8], 1e-30);
        }
    }
}

/// Whichever part of the examples lacks that label is predicted almost perfectly by a constant.
#[test]
fn training_on_labels_of_which_only_one_differs_is_not_taken_for_divergence() {
    let (mut rows, _settings) = (relabelled(&ratings(1, 500), |_| 0.0), lock_settings());
    rows[77].0 = 1.0;
    for seed in 0..12 {
        let options = LkFfmOptions { seed, validation_fraction: 0.3, ..regression() };
        let got = Machine::fitted(&options, &Examples::new(&rows)).predict(&Examples::small());
        assert_close(&got, &[0.0; 8], 0.05);
    }
}

#[test]
fn training_on_noise_is_shrunk_to_the_mean() {
    let (mut rng, _settings) = (fastrand::Rng::with_seed(1), lock_settings());
    let rows = relabelled(&Form::Noise.rows(6, 200, 5000), |_| 1e4 * (1.0 + rng.f32()));
    let [training, held_out] = [&rows[..1000], &rows[1000..]].map(Examples::new);
    let of_mean = held_out.squared_error(&vec![training.moments()[0]; held_out.count]);
    let [shrunk, unshrunk] =
        [Machine::fitted(&regression(), &training), Machine::new(&regression())];
    assert_ok(unshrunk.partial_fit_with(&training, None, 10, None));
    let ratios =
        [shrunk, unshrunk].map(|it| held_out.squared_error(&it.predict(&held_out)) / of_mean);
    assert!(ratios[0] < 1.002 && ratios[1] > 1.05, "{ratios:?}");
}

#[test]
fn the_reports_have_the_squared_error_in_the_unit_of_the_labels() {
    let [training, validation] =
        [1, 2].map(|seed| Examples::new(&relabelled(&ratings(seed, 100), |label| 1e3 * label)));
    let validation = validation.weighted(floats_around(1.0, 1.0, 1, 100));
    let (listener, _settings) = (Listener::new(|_| 0), lock_settings());
    let machine = Machine::new(&LkFfmOptions { patience: 0, ..regression() });
    assert_ok(machine.fit_with(&training, Some(&validation), Some(&listener)));
    let (ends, want) =
        (epoch_ends(&listener), validation.squared_error(&machine.predict(&validation)));
    let ratios = [ends[4].validation_loss / want, ends[4].validation_rmse / want.sqrt()];
    assert_close(&ratios, &[1.0; 2], 1e-6);
    assert_close(&[ends[0].loss / training.moments()[1]], &[1.0], 0.1);
    assert!(ends.iter().all(|report| report.validation_auc.is_nan()));
}

#[test]
fn a_file_gives_the_labels_and_the_model_of_its_arrays() {
    let (rows, _settings) = (relabelled(&ratings(1, 50), |it| 1e5 * (it - 3.0)), lock_settings());
    let (file, examples) = (TextFile::new(libffm(&rows)), Examples::new(&rows));
    let machine = Machine::new(&regression());
    assert_ok(machine.fit_file(file.ptr(), null(), None));
    assert!(machine.checkpoint() == Machine::fitted(&regression(), &examples).checkpoint());
    unsafe {
        let (mut data, mut read) = (null_mut(), std::mem::zeroed());
        let status = lk_ffm_data_read_for(file.ptr(), LkFfmObjective(2), &mut data, &mut read);
        assert_invalid(status, "`objective` is 2");
        assert_ok(lk_ffm_data_read_for(file.ptr(), LK_FFM_REGRESSION, &mut data, &mut read));
        assert_eq!(std::slice::from_raw_parts(read.labels, read.count), &examples.labels[..]);
        lk_ffm_data_free(data);
    }
}

#[test]
fn a_label_that_is_not_finite_is_refused() {
    let machine = Machine::new(&regression());
    for label in [f32::NAN, f32::NEG_INFINITY] {
        let mut rows = ratings(1, 8);
        rows[5].0 = label;
        assert_invalid(machine.fit(&Examples::new(&rows)), &format!("`labels[5]` is {label}"));
        let status = machine.fit_file(TextFile::new(libffm(&rows)).ptr(), null(), None);
        assert_status(status, LK_MALFORMED_FILE, &format!("line 6: `{label}` is not a label"));
    }
}

#[test]
fn a_fit_that_diverges_is_refused() {
    let machine = Machine::new(&LkFfmOptions { learning_rate: 30.0, ..regression() });
    assert_invalid(machine.fit(&Examples::new(&ratings(1, 100))), "to a mean squared error of");
}

#[test]
fn the_origin_of_the_labels_is_added_to_the_offset_and_may_differ_between_fits() {
    let (rows, _settings) = (ratings(1, 50), lock_settings());
    let new = |objective| {
        let mut options = FfmOptions::default();
        options.objective = objective;
        Ffm::new(options).unwrap()
    };
    let train = |model: &mut Ffm, rows: &[_], label_origin| {
        let file = TextFile::new(libffm(rows));
        let data = FfmData::read_for(file.path(), FfmObjective::Regression).unwrap();
        let mut request = FfmRequest::new(FfmInput::Arrays(data.labelled()), None);
        (request.more_epochs, request.label_origin) = (Some(1), label_origin);
        model.train(request, |_| Continue(())).map_err(|error| error.to_string())
    };
    let [plain, moved] = [[0.0, 0.0], [1e9, 2.0]].map(|[origin, step]| {
        let (mut model, file) = (new(FfmObjective::Regression), TextFile::new(""));
        train(&mut model, &rows, origin).unwrap();
        train(&mut model, &relabelled(&rows, |it| it - step as f32), origin + step).unwrap();
        model.save(file.path()).unwrap();
        Saved::parse(&std::fs::read(file.path()).unwrap())
    });
    assert_close(&[moved.number("label_offset") - 1e9], &[plain.number("label_offset")], 1e-6);
    assert_close(&moved.array::<f32>("linear"), &plain.array::<f32>("linear"), 1e-6);

    for (objective, origin) in
        [(FfmObjective::Regression, f64::NAN), (FfmObjective::Classification, 1.0)]
    {
        let message = train(&mut new(objective), &relabelled(&rows, |_| 1.0), origin).unwrap_err();
        assert!(message.contains("`label_origin`"), "{message}");
    }
}
