//! `min_count`.

use std::collections::BTreeSet;
use std::ptr::null;

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, Row, libffm};
use super::owned::{Machine, defaults, unusual};
use super::reference::{Reference, assert_close};
use super::saved::Saved;
use super::shapes::Form;
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{TextFile, assert_invalid, assert_ok, each_backend, lock_settings};

fn features(machine: &Machine) -> BTreeSet<u32> {
    Saved::parse(&machine.saved()).array("features").into_iter().collect()
}

/// An example for each of these features.
fn singles(features: &[i32]) -> Examples {
    Examples::new(&Vec::from_iter(features.iter().map(|&it| ((it % 2) as f32, vec![(0, it, 1.0)]))))
}

#[test]
fn training_gives_weights_to_just_the_features_that_occur_often_enough() {
    let (rows, _settings) = (Form::Crowded.rows(4, 4000, 6000), lock_settings());
    let mut counts = vec![0; 16_000];
    rows.iter().flat_map(|row| &row.1).for_each(|entry| counts[entry.1 as usize] += 1);
    let (examples, file) = (Examples::new(&rows), TextFile::new(libffm(&rows)));
    for min_count in [2, 5] {
        let options = LkFfmOptions { min_count, latent_dim: 4, ..defaults() };
        let [of_arrays, of_file] = [(); 2].map(|()| Machine::new(&options));
        assert_ok(of_arrays.partial_fit(&examples));
        assert_ok(of_file.partial_fit_file(file.ptr(), null(), 1, None));
        let want = (0..16_000).filter(|&feature| counts[feature as usize] >= min_count);
        assert!(features(&of_arrays) == want.collect() && of_file.saved() == of_arrays.saved());
    }
}

#[test]
fn training_counts_a_rare_feature_in_the_norm_alone() {
    each_backend(|_| {
        for (form, fields, latent_dim) in
            [(Form::OneHot, 17, 4), (Form::Complete, 5, 20), (Form::Bags, 3, 3)]
        {
            let examples = Examples::new(&form.rows(fields, 8, 8));
            let options =
                LkFfmOptions { min_count: 3, latent_dim, normalize: 1, epochs: 1, ..unusual() };
            let mut want = Reference::initial(options, &examples);
            want.learn(options, &examples);
            let machine = Machine::fitted(&options, &examples);
            assert!(machine.sizes()[1] < BTreeSet::from_iter(examples.features.iter()).len());
            want.assert_matches(&machine.saved(), 2e-5);
            assert_close(&machine.predict(&examples), &want.predict(&examples), 2e-5);
        }
    });
}

#[test]
fn each_call_counts_for_itself_and_an_old_feature_needs_no_count() {
    let machine = Machine::new(&LkFfmOptions { min_count: 2, ..defaults() });
    assert_ok(machine.fit(&singles(&[1, 2, 1, 3, 3]).weighted([1.0, 1.0, 1.0, 1.0, 0.0])));
    assert_eq!(features(&machine), [1].into());
    let weight = || Saved::parse(&machine.saved()).row("linear", 1).unwrap()[0];
    let before = weight();
    assert_ok(machine.partial_fit(&singles(&[1, 2, 4, 4])));
    assert!(features(&machine) == [1, 4].into() && weight() > before);
    // No feature is left here, and only the intercept learns.
    let before = machine.predict(&singles(&[7]));
    assert_ok(machine.partial_fit(&singles(&[7, 9])));
    assert!(features(&machine) == [1, 4].into() && machine.predict(&singles(&[7])) > before);
}

#[test]
fn a_fit_in_which_no_feature_is_left_is_refused() {
    let machine = Machine::new(&LkFfmOptions { min_count: 3, ..defaults() });
    let words = "`min_count` is 3; it must be lower";
    assert_invalid(machine.fit(&singles(&[1, 2, 1])), words);
    assert_invalid(machine.fit_file(TextFile::new("1 0:1:1\n0 0:1:1").ptr(), null(), None), words);
    assert_eq!(machine.sizes(), [0; 3]);
}

#[test]
fn training_takes_no_memory_for_the_weights_of_rare_features() {
    // With weights, the ids would take 12 MB.
    let row = |id: i32| -> Row { ((id % 2) as f32, vec![(0, id % 2, 1.0), (29, 2 + id, 1.0)]) };
    let (examples, memory_limit) = (Examples::new(&Vec::from_iter((0..5000).map(row))), 1 << 20);
    let fit = |min_count, memory_limit| {
        let options = LkFfmOptions { min_count, memory_limit, epochs: 1, workers: 1, ..defaults() };
        Machine::new(&options).fit(&examples)
    };
    assert_invalid(fit(1, memory_limit), "or `min_count` higher");
    let peak = on_a_new_thread(|| peak_bytes(|| assert_ok(fit(2, memory_limit))));
    assert!(peak as u64 <= memory_limit, "{peak}");
    // Their counts take memory too.
    assert_invalid(fit(2, 150_000), "`memory_limit`");
}
