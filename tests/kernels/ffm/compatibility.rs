//! A model in each version of the format, which every later release must load.
//!
//! NEVER regenerate `tests/vectors/ffm-model-v*.safetensors` or change what is expected of them:
//! they stand for the files that users keep. A new version of the format gets a file of its own.

use lanekit::ffi::ffm::{LK_FFM_REGRESSION, LK_FFM_RMSE, LkFfmOptions};

use super::call::Entry;
use super::examples::Examples;
use super::owned::{Machine, assert_same_options, defaults};
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use crate::support::{assert_ok, each_backend, lock_settings};

const VERSION_1: &[u8] = include_bytes!("../../vectors/ffm-model-v1.safetensors");
const VERSION_2: &[u8] = include_bytes!("../../vectors/ffm-model-v2.safetensors");
const VERSION_3: &[u8] = include_bytes!("../../vectors/ffm-model-v3.safetensors");

#[test]
fn a_model_of_version_1_has_its_settings_and_sizes() {
    let want = LkFfmOptions {
        seed: 12_345_678_901_234_567_890,
        latent_dim: 5,
        epochs: 40,
        learning_rate: 0.3,
        lambda_linear: 0.002,
        lambda_latent: 0.00003,
        normalize: 0,
        shuffle: 0,
        patience: 2,
        ..defaults()
    };
    let machine = Machine::load(VERSION_1);
    assert_same_options(machine.options(), want);
    assert_eq!(machine.sizes(), [3, 7, 2]);
}

#[test]
fn a_model_of_version_1_predicts_what_it_did() {
    // As features, -1 is 2^32 - 1 and `i32::MIN` is 2^31. Feature 8 and field 3 are unseen.
    let recorded = [
        (0.729_295_313, vec![(0, 70_000, 1.0), (1, -1, 1.0), (2, 41, 0.5)]),
        (0.187_007_487, vec![(0, 3, 1.25), (1, 12, 0.5), (2, i32::MIN, 1.0)]),
        (0.670_373_976, vec![(2, 41, -2.0), (1, 0, 0.75), (0, 3, 1.0), (1, 12, 0.25)]),
        (0.421_500_146, vec![(1, 0, 3.0)]),
        (0.288_328_141, vec![(0, 70_000, 1.0), (0, 8, 1.0), (1, 0, 0.5), (3, 3, 1.0)]),
    ];
    assert_predicts(VERSION_1, &recorded);
    assert_predicts(&Machine::load(VERSION_1).saved(), &recorded);
}

/// The stored model does not normalise, so this makes it do so.
#[test]
fn a_model_of_version_1_leaves_unseen_features_out_of_the_norm_even_when_saved_again() {
    let mut saved = Saved::parse(VERSION_1);
    saved.set("normalize", "true");
    let seen = vec![(0, 70_000, 1.0), (1, 0, 0.5)];
    let rows = [(0.0, seen.clone()), (0.0, [seen, vec![(0, 8, 3.0)]].concat())];
    let (machine, _settings) = (Machine::load(saved.bytes()), lock_settings());
    for machine in [Machine::load(machine.saved()), machine] {
        let got = machine.predict(&Examples::new(&rows));
        assert_eq!(got[0], got[1]);
    }
}

#[track_caller]
fn assert_predicts(file: &[u8], recorded: &[(f64, Vec<Entry>)]) {
    let want = Vec::from_iter(recorded.iter().map(|case| case.0));
    let examples =
        Examples::new(&Vec::from_iter(recorded.iter().map(|case| (0.0, case.1.clone()))));
    let exact = Reference::of(file).predict(&examples);
    each_backend(|_| {
        let got = Machine::load(file).predict(&examples);
        assert_close(&got, &want, 1e-6);
        assert_close(&got, &exact, 1e-6);
    });
}

#[test]
fn a_model_of_version_2_predicts_what_it_did() {
    // The last example has only unseen features, and so shows the intercept.
    let recorded = [
        (0.549_192_190, vec![(0, 70_000, 1.0), (1, -1, 1.0), (2, 41, 0.5)]),
        (0.116_935_179, vec![(0, 3, 1.25), (1, 12, 0.5), (2, i32::MIN, 1.0)]),
        (0.233_636_022, vec![(0, 8, 2.0), (2, 9, -1.0)]),
    ];
    assert_predicts(VERSION_2, &recorded);
    let (machine, want) = (
        Machine::load(VERSION_2),
        LkFfmOptions { latent_dim: 3, epochs: 7, learning_rate: 0.4, ..defaults() },
    );
    assert_same_options(machine.options(), want);
    assert_eq!(machine.sizes(), [3, 6, 7]);
}

#[test]
fn a_checkpoint_of_version_3_predicts_what_it_did() {
    // It is a regression. Feature 9 was too rare, and feature 8 and field 3 are unseen.
    let recorded = [
        (1.061_929_087, vec![(0, 70_000, 1.0), (1, -1, 1.0), (2, 41, 0.5)]),
        (-0.290_465_155, vec![(0, 3, 1.25), (1, 12, 0.5), (2, i32::MIN, 1.0)]),
        (-0.073_339_513, vec![(0, 3, 1.0), (1, -1, -2.0), (2, 9, 1.0), (3, 12, 1.0)]),
        (0.435_826_433, vec![(0, 8, 2.0)]),
    ];
    assert_predicts(VERSION_3, &recorded);
    assert_predicts(&Machine::load(VERSION_3).saved(), &recorded);
}

#[test]
fn a_checkpoint_of_version_3_has_its_settings_its_sums_and_its_attachment() {
    let want = LkFfmOptions {
        objective: LK_FFM_REGRESSION,
        metric: LK_FFM_RMSE,
        validation_fraction: 0.25,
        min_count: 2,
        latent_dim: 3,
        epochs: 4,
        learning_rate: 0.3,
        seed: 77,
        shuffle: 0,
        ..defaults()
    };
    let machine = Machine::load(VERSION_3);
    assert_same_options(machine.options(), want);
    assert_eq!(machine.sizes(), [3, 6, 5]);
    let [stored, again] = [VERSION_3, &machine.checkpoint()].map(Saved::parse);
    for name in ["intercept_sum", "linear_sums", "latent_sums"] {
        assert_eq!(again.array::<u32>(name), stored.array::<u32>(name), "{name}");
    }
    assert_eq!(again.array::<u8>("attachment"), b"any\0bytes\xFF");
    assert_eq!(again.number("examples_fitted"), 7.0);
}

#[test]
fn a_model_of_each_version_goes_on_from_its_weights() {
    let rows = [
        (1.0, vec![(0, 3, 1.0), (1, 12, 0.5), (3, 8, 1.0)]),
        (0.0, vec![(0, 8, 1.0), (2, 41, 1.0)]),
    ];
    let (examples, _settings) = (Examples::new(&rows), lock_settings());
    for file in [VERSION_1, VERSION_2, VERSION_3] {
        let (machine, mut want) = (Machine::load(file), Reference::continuing(file, &examples));
        assert_ok(machine.set_options(|options| (options.shuffle, options.min_count) = (0, 1)));
        let [_, features, epochs] = machine.sizes();
        want.learn(machine.options(), &examples);
        assert_ok(machine.partial_fit(&examples));
        want.assert_matches(&machine.checkpoint(), 2e-5);
        assert_eq!(Machine::load(machine.checkpoint()).sizes(), [4, features + 1, epochs + 1]);
    }
}
