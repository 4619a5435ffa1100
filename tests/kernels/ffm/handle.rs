//! The contract of the `lk_ffm_*` handle, on a few examples.

use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;

use super::owned::{Examples, Machine, defaults};
use crate::support::{
    Array, Fault, Placement, assert_invalid, assert_ok, check_options_can_grow, concurrently,
    each_backend,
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
    };
    assert_eq!(format!("{:?}", defaults()), format!("{want:?}"));
    let examples = Examples::small();
    each_backend(|_| assert_eq!(outcome(null(), &examples), outcome(&want, &examples)));
}

#[test]
fn options_can_grow() {
    check_options_can_grow(lk_ffm_options_init, |options| Machine::try_new(options).0);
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
fn threads_predict_parts_without_labels() {
    each_backend(|_| {
        let machine = Machine::fitted(null(), &Examples::small());
        let whole = machine.predict(&Examples::small());
        concurrently(|thread| {
            let (mut part, first) = (Examples::small(), 2 * thread as usize);
            part.offsets = Array::new(part.offsets[first..=first + 2].to_vec(), Placement::End);
            part.count = 2;
            part.labels.pass_null();
            assert_eq!(machine.predict(&part), whole[first..first + 2]);
        });
    });
}

#[test]
fn unseen_features_and_fields_add_nothing() {
    let seen = vec![(0, 0, 0.5), (1, 4, 2.0)];
    let training = Examples::new(&[(1.0, seen.clone()), (0.0, vec![(0, 1, 1.0), (1, 3, 1.0)])]);
    each_backend(|_| {
        for normalize in [0, 1] {
            let machine = Machine::fitted(&LkFfmOptions { normalize, ..defaults() }, &training);
            let predict = |entries| machine.predict(&Examples::new(&[(0.0, entries)]))[0];
            assert_eq!(predict(vec![]), 0.5);
            assert_eq!(predict(vec![(0, 0, 0.0)]), 0.5);
            for unseen in [(1, 2, 3.0), (1, 5, 3.0), (0, -1, 3.0), (2, 0, 3.0), (-1, 0, 3.0)] {
                assert_eq!(predict(vec![unseen]), 0.5);
                let (with, without) = (vec![seen[0], unseen, seen[1]], seen.clone());
                assert_eq!(predict(with), predict(without), "{unseen:?}, normalize {normalize}");
            }
        }
    });
}

#[test]
fn a_model_above_the_memory_limit_is_refused() {
    let examples = Examples::new(&[(1.0, vec![(2, 999, 1.0)])]);
    let about = 8 * 1000 * 3 * 20;
    let fit = |memory_limit, examples: &Examples| {
        Machine::new(&LkFfmOptions { memory_limit, ..defaults() }).fit(examples)
    };
    assert_ok(fit(about * 11 / 10, &examples));
    assert_invalid(fit(about * 9 / 10, &examples), "memory_limit");
    let greatest = Examples::new(&[(1.0, vec![(i32::MAX - 1, i32::MAX - 1, 1.0)])]);
    assert_invalid(fit(u64::MAX, &greatest), "memory_limit");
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
        ("memory_limit", |examples| examples.features.set(31, 1 << 30)),
    ];
    let spoilt = |spoil: &fn(&mut Examples)| {
        let mut examples = Examples::small();
        spoil(&mut examples);
        examples
    };
    each_backend(|_| {
        let (good, output) = (Examples::small(), Array::new([7.0; 8], Placement::End));
        let machine = Machine::fitted(null(), &good);
        let before = machine.predict(&good);
        for (words, spoil) in of_both.iter().chain(of_fitting) {
            assert_invalid(machine.fit(&spoilt(spoil)), words);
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
fn null_pointers_and_an_unfitted_model_are_refused() {
    let (examples, output) = (Examples::small(), Array::new([7.0; 8], Placement::End));
    let (fitted, unfitted) = (Machine::fitted(null(), &examples), Machine::new(null()));
    let raw = &examples.raw();
    unsafe {
        assert_invalid(lk_ffm_new(null(), null_mut()), "`model`");
        assert_invalid(lk_ffm_fit(null_mut(), raw), "`model`");
        assert_invalid(lk_ffm_fit(fitted.0, null()), "`examples`");
        assert_invalid(lk_ffm_predict(null(), raw, output.ptr()), "`model`");
        assert_invalid(lk_ffm_predict(fitted.0, null(), output.ptr()), "`examples`");
        assert_invalid(lk_ffm_predict(fitted.0, raw, null_mut()), "`probabilities`");
        assert_invalid(lk_ffm_predict(unfitted.0, raw, output.ptr()), "fit");
    }
    assert!(output.is_untouched());
}
