//! The contract of the `lk_ffm_*` handle, on a few examples.

use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;

use super::examples::Examples;
use super::owned::{Machine, assert_same_options, defaults, unusual};
use crate::support::{
    Array, Fault, Placement, TextFile, assert_invalid, assert_ok, assert_refused,
    check_options_can_grow, each_backend, last_error,
};

/// What a model that is fitted to `examples` predicts for them.
fn outcome(options: *const LkFfmOptions, examples: &Examples) -> Vec<f32> {
    Machine::fitted(options, examples).predict(examples)
}

#[test]
fn the_defaults_are_those_of_the_header() {
    let want = LkFfmOptions {
        struct_size: size_of::<LkFfmOptions>(),
        seed: 1,
        memory_limit: 8 << 30,
        latent_dim: 20,
        epochs: 5,
        learning_rate: 0.1,
        lambda_linear: 1e-4,
        lambda_latent: 1e-4,
        normalize: 1,
        shuffle: 1,
        workers: 0,
        patience: 1,
        buffer_size: 256 << 20,
        objective: LK_FFM_CLASSIFICATION,
        metric: LK_FFM_LOSS,
        validation_fraction: 0.0,
        min_count: 1,
    };
    assert_same_options(defaults(), want);
    assert_same_options(Machine::new(null()).options(), want);
    let examples = Examples::small();
    each_backend(|_| assert_eq!(outcome(null(), &examples), outcome(&want, &examples)));
}

#[test]
fn options_can_grow() {
    check_options_can_grow(lk_ffm_options_init, |options| Machine::try_new(options).0);
}

#[test]
fn a_model_tells_its_options_as_far_as_there_is_room() {
    let (machine, size) = (Machine::new(&unusual()), size_of::<LkFfmOptions>());
    assert_same_options(machine.options(), unusual());
    let newer = Array::new(vec![u64::MAX; size / 8 + 1], Placement::End);
    let get = |size| unsafe { lk_ffm_get_options(machine.0, newer.ptr().cast(), size) };
    assert_invalid(get(size - 1), "`size`");
    assert!(newer.is_untouched());
    assert_ok(get(size + 8));
    assert_eq!([newer[0], newer[1], newer[size / 8]], [size as u64 + 8, unusual().seed, 0]);
}

#[test]
fn the_sizes_are_those_of_the_latest_fit() {
    let machine = Machine::new(null());
    assert_eq!(machine.sizes(), [0, 0, 0]);
    let wide = [(1.0, vec![(6, 900, 1.0), (2, 5, 1.0)]), (0.0, vec![(0, 900, 1.0), (0, 7, 0.0)])];
    assert_ok(machine.fit(&Examples::new(&wide)));
    assert_eq!(machine.sizes(), [7, 3, 5]);
    assert_ok(machine.fit(&Examples::new(&[(1.0, vec![(1, 4, 1.0)])])));
    assert_eq!(machine.sizes(), [2, 1, 5]);
    let without_entries = machine.predict(&Examples::new(&[(0.0, vec![])]))[0];
    assert_eq!(machine.predict(&Examples::new(&wide)), [without_entries; 2]);
}

#[test]
fn fitting_repeats_itself_until_any_option_changes() {
    let changes: [fn(&mut LkFfmOptions); 8] = [
        |options| options.seed = 2,
        |options| options.latent_dim = 7,
        |options| options.epochs = 1,
        |options| options.learning_rate = 0.2,
        |options| options.lambda_linear = 0.1,
        |options| options.lambda_latent = 0.1,
        |options| options.normalize = 0,
        |options| options.shuffle = 0,
    ];
    let examples = Examples::small();
    each_backend(|_| {
        let usual = outcome(&defaults(), &examples);
        for change in changes {
            let mut options = defaults();
            change(&mut options);
            let machine = Machine::fitted(&options, &examples);
            let first = machine.predict(&examples);
            assert_ne!(first, usual, "{options:?}");
            assert_ok(machine.fit(&examples));
            assert_eq!(machine.predict(&examples), first, "{options:?}");
        }
    });
}

#[test]
fn negative_labels_and_the_scale_of_values_change_nothing() {
    let changes: [fn(&mut Examples); 3] = [
        |examples| examples.labels.edit(|all| all.iter_mut().for_each(|y| *y = 2.0 * *y - 1.0)),
        |examples| examples.values.edit(|all| all.iter_mut().for_each(|x| *x *= 2f32.powi(80))),
        |examples| examples.values.edit(|all| all.iter_mut().for_each(|x| *x *= 2f32.powi(-80))),
    ];
    each_backend(|_| {
        for change in changes {
            let mut examples = Examples::small();
            let usual = outcome(null(), &examples);
            change(&mut examples);
            assert_eq!(outcome(null(), &examples), usual);
        }
    });
}

#[test]
fn bad_options_are_refused() {
    let faults: &[Fault<LkFfmOptions>] = &[
        ("latent_dim` is 0", |options| options.latent_dim = 0),
        ("epochs` is 0", |options| options.epochs = 0),
        ("learning_rate` is 0", |options| options.learning_rate = 0.0),
        ("learning_rate` is NaN", |options| options.learning_rate = f32::NAN),
        ("learning_rate` is inf", |options| options.learning_rate = f32::INFINITY),
        ("lambda_linear` is -1", |options| options.lambda_linear = -1.0),
        ("lambda_latent` is NaN", |options| options.lambda_latent = f32::NAN),
        ("workers` is 1025", |options| options.workers = 1025),
        ("buffer_size` is 65535", |options| options.buffer_size = 65_535),
        ("objective` is -1", |options| options.objective = LkFfmObjective(-1)),
        ("metric` is 3", |options| options.metric = LkFfmMetric(3)),
        ("metric` is the AUC", |it| (it.objective, it.metric) = (LK_FFM_REGRESSION, LK_FFM_AUC)),
        ("validation_fraction` is 1", |options| options.validation_fraction = 1.0),
        ("validation_fraction` is -0.1", |options| options.validation_fraction = -0.1),
        ("validation_fraction` is NaN", |options| options.validation_fraction = f32::NAN),
        ("min_count` is 0", |options| options.min_count = 0),
    ];
    for (words, spoil) in faults {
        let mut options = defaults();
        spoil(&mut options);
        let (status, machine) = Machine::try_new(&options);
        assert_invalid(status, words);
        assert!(machine.0.is_null());
    }
}

#[test]
fn bad_examples_are_refused_and_change_nothing() {
    let of_both: &[Fault<Examples>] = &[
        ("offsets` is NULL", |examples| examples.offsets.pass_null()),
        ("fields` is NULL", |examples| examples.fields.pass_null()),
        ("features` is NULL", |examples| examples.features.pass_null()),
        ("values` is NULL", |examples| examples.values.pass_null()),
        ("offsets[7]` is 1", |examples| examples.offsets.set(7, 1)),
        ("values[31]` is NaN", |examples| examples.values.set(31, f32::NAN)),
        ("values[31]` is inf", |examples| examples.values.set(31, f32::INFINITY)),
    ];
    let of_fitting: &[Fault<Examples>] = &[
        ("count` is 0", |examples| examples.count = 0),
        ("labels` is NULL", |examples| examples.labels.pass_null()),
        ("labels[7]` is 2", |examples| examples.labels.set(7, 2.0)),
        ("weights[7]` is -1", |examples| examples.weights.set(7, -1.0)),
        ("weights[7]` is NaN", |examples| examples.weights.set(7, f32::NAN)),
        ("weights[7]` is inf", |examples| examples.weights.set(7, f32::INFINITY)),
        ("weights` is 0", |examples| examples.weights.edit(|all| all.fill(0.0))),
        ("examples->weights`", |examples| examples.weights.pass_misaligned()),
    ];
    let spoilt = |spoil: &fn(&mut Examples)| {
        let mut examples = Examples::small().weighted([1.0; 8]);
        spoil(&mut examples);
        examples
    };
    each_backend(|_| {
        let (good, output) = (Examples::small(), Array::new([7.0; 8], Placement::End));
        let machine = Machine::fitted(null(), &good);
        let before = machine.predict(&good);
        for (words, spoil) in of_both.iter().chain(of_fitting) {
            assert_invalid(machine.fit(&spoilt(spoil)), words);
            assert!(!last_error().contains("validation"));
            assert_invalid(machine.fit_with(&good, Some(&spoilt(spoil)), None), words);
            assert!(last_error().contains("validation"), "{}", last_error());
        }
        for (words, spoil) in of_both {
            let status = unsafe { lk_ffm_predict(machine.0, &spoilt(spoil).raw(), output.ptr()) };
            assert_invalid(status, words);
        }
        assert!(output.is_untouched());
        assert_eq!(machine.predict(&good), before);
    });
}

#[test]
fn an_overflow_is_refused_and_changes_nothing() {
    let (good, mut huge) = (Examples::small(), Examples::small());
    huge.values.edit(|all| all[28..].fill(1e30));
    each_backend(|_| {
        let machine = Machine::fitted(&LkFfmOptions { normalize: 0, ..defaults() }, &good);
        let before = machine.saved();
        assert_invalid(machine.fit(&huge), "example 7, counted from 0, overflows");
        assert_invalid(machine.fit_with(&good, Some(&huge), None), "validation");
        assert!(machine.saved() == before);
    });
}

#[test]
fn a_fit_that_diverges_is_refused_with_the_setting_to_lower() {
    let examples = Examples::new(&super::examples::noisy(1, 100));
    each_backend(|_| {
        for learning_rate in [100.0, 1e10, 1e30] {
            let machine = Machine::new(&LkFfmOptions { learning_rate, ..defaults() });
            assert_invalid(
                machine.fit(&examples),
                &format!("`learning_rate` is {learning_rate}; it must be lower"),
            );
            assert_eq!(machine.sizes(), [0; 3]);
        }
    });
}

#[test]
fn null_pointers_and_an_unfitted_model_are_refused() {
    let (examples, output) = (Examples::small(), Array::new([7.0; 8], Placement::End));
    let (fitted, unfitted) = (Machine::fitted(null(), &examples), Machine::new(null()));
    let (raw, file) = (&examples.raw(), TextFile::new("1 0:0:1"));
    unsafe {
        assert_invalid(lk_ffm_new(null(), null_mut()), "`model`");
        assert_invalid(lk_ffm_fit(null_mut(), raw, null(), None, null_mut()), "`model`");
        assert_invalid(
            lk_ffm_fit_file(null_mut(), file.ptr(), null(), None, null_mut()),
            "`model`",
        );
        assert_invalid(lk_ffm_fit(fitted.0, null(), raw, None, null_mut()), "`examples`");
        assert_invalid(lk_ffm_predict(null(), raw, output.ptr()), "`model`");
        assert_invalid(lk_ffm_predict(fitted.0, null(), output.ptr()), "`examples`");
        assert_invalid(lk_ffm_predict(fitted.0, raw, null_mut()), "`probabilities`");
        assert_invalid(lk_ffm_predict(unfitted.0, raw, output.ptr()), "fit");
        let size = size_of::<LkFfmOptions>();
        assert_invalid(lk_ffm_get_options(null(), &mut defaults(), size), "`model`");
        assert_invalid(lk_ffm_get_options(fitted.0, null_mut(), size), "`options`");
        assert_invalid(lk_ffm_save(null(), file.ptr()), "`model`");
        assert_invalid(lk_ffm_save(fitted.0, null()), "`path`");
        assert_invalid(lk_ffm_load(null(), &mut null_mut()), "`path`");
        assert_invalid(lk_ffm_load(file.ptr(), null_mut()), "`model`");
        let counts: [fn() -> usize; 3] = [
            || lk_ffm_field_count(null()),
            || lk_ffm_feature_count(null()),
            || lk_ffm_epoch_count(null()) as usize,
        ];
        for count in counts {
            assert_eq!(count(), 0);
            assert_refused(LK_INVALID_ARGUMENT, "`model`");
        }
    }
    assert!(output.is_untouched());
}
