//! Changing the settings of a model.

use std::mem::offset_of;
use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;

use super::examples::Examples;
use super::owned::{Machine, assert_same_options, defaults, regression, unusual};
use super::reference::Reference;
use crate::support::{Fault, assert_invalid, assert_ok, lock_settings};

#[test]
fn a_new_model_takes_any_settings_and_fits_by_them() {
    let (machine, examples, _settings) =
        (Machine::new(&regression()), Examples::small(), lock_settings());
    assert_ok(machine.set_options(|options| *options = unusual()));
    assert_same_options(machine.options(), unusual());
    assert_ok(machine.fit(&examples));
    assert!(machine.saved() == Machine::fitted(&unusual(), &examples).saved());
}

#[test]
fn a_fitted_model_predicts_as_before_and_goes_on_by_the_new_settings() {
    let (examples, _settings) = (Examples::small(), lock_settings());
    let machine = Machine::load(Machine::fitted(null(), &examples).saved());
    let (before, mut want) = (machine.predict(&examples), Reference::of(&machine.saved()));
    let options = LkFfmOptions { latent_dim: 20, normalize: 1, ..unusual() };
    assert_ok(machine.set_options(|it| *it = options));
    assert_eq!(machine.predict(&examples), before);
    want.learn(options, &examples);
    assert_ok(machine.partial_fit(&examples));
    want.assert_matches(&machine.saved(), 2e-5);
}

#[test]
fn a_refusal_changes_no_setting() {
    let faults: &[Fault<LkFfmOptions>] = &[
        ("`objective` is regression; it must be classification", |it| {
            it.objective = LK_FFM_REGRESSION
        }),
        ("`latent_dim` is 19; it must be 20", |it| it.latent_dim = 19),
        ("`normalize` is false; it must be true", |it| it.normalize = 0),
        ("`epochs` is 0", |it| it.epochs = 0),
        ("`metric` is 3", |it| it.metric = LkFfmMetric(3)),
        ("struct_size", |it| it.struct_size = 8),
    ];
    let machine = Machine::fitted(null(), &Examples::small());
    for (words, spoil) in faults {
        let status = machine.set_options(|options| {
            options.seed = 9;
            spoil(options);
        });
        assert_invalid(status, words);
        assert_same_options(machine.options(), defaults());
    }
    assert_invalid(unsafe { lk_ffm_set_options(null_mut(), &defaults()) }, "`model`");
}

#[test]
fn the_struct_of_the_first_release_gives_the_later_settings_their_defaults() {
    let struct_size = offset_of!(LkFfmOptions, buffer_size);
    let older = LkFfmOptions { struct_size, seed: 9, buffer_size: 0, min_count: 0, ..regression() };
    assert_same_options(Machine::new(&older).options(), LkFfmOptions { seed: 9, ..defaults() });
}
