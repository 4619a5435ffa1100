//! What the default settings learn, beside the best constant. These fits are too slow for an
//! emulator.

use std::ptr::null;

use fastrand::Rng;
use lanekit::ffi::ffm::LkFfmOptions;
use lanekit::ffi::lanekit::LK_CANCELLED;

use super::examples::{Examples, Row, noisy};
use super::owned::{Listener, Machine, defaults};
use super::reference::assert_close;
use super::saved::Saved;
use crate::support::{assert_invalid, assert_ok, assert_status, lock_settings};

/// Clicks, with one value in each field. The fields have from 4 to `most` values, of which a few
/// are frequent. Each value has a hidden effect of its own and three with other fields, times
/// `signal`.
fn clicks(fields: usize, most: f64, count: usize, base_logit: f64, signal: f64) -> Vec<Row> {
    let size = |field: usize| 4.0 * (most / 4.0).powf(field as f64 / (fields - 1) as f64);
    let hidden =
        |feature: i32, k: usize| 2.0 * Rng::with_seed(4 * feature as u64 + k as u64).f64() - 1.0;
    let mut rng = Rng::with_seed(fields as u64);
    let example = |_| {
        let feature = |field| (field << 16) as i32 + size(field).powf(rng.f64().powf(1.5)) as i32;
        let features = Vec::from_iter((0..fields).map(feature));
        let effect = |field: usize| {
            let pair = |k| hidden(features[field], k) * hidden(features[(field + k) % fields], k);
            0.3 * hidden(features[field], 0) + 0.4 * (1..=3).map(pair).sum::<f64>()
        };
        let logit = base_logit + signal * (0..fields).map(effect).sum::<f64>();
        let entries = (0..).zip(&features).map(|(field, &feature)| (field, feature, 1.0));
        (f32::from(rng.f64() * (1.0 + (-logit).exp()) < 1.0), entries.collect())
    };
    (0..count).map(example).collect()
}

fn base_rate(rows: &[Row]) -> f64 {
    rows.iter().map(|row| f64::from(row.0)).sum::<f64>() / rows.len() as f64
}

/// By how much a fit to the first `count` rows beats their base rate in log-loss on the others.
fn gain(options: LkFfmOptions, rows: &[Row], count: usize) -> f64 {
    let (training, held_out) = (&rows[..count], Examples::new(&rows[count..]));
    let machine = Machine::fitted(&options, &Examples::new(training));
    held_out.loss(&vec![base_rate(training); held_out.count])
        - held_out.loss(&machine.predict(&held_out))
}

#[test]
fn training_beats_the_constant_from_2_to_200_fields() {
    let _settings = lock_settings();
    for (fields, most, count, held_out) in [
        (2, 50.0, 3000, 9000),
        (10, 500.0, 500, 9000),
        (39, 5000.0, 1000, 3000),
        (200, 20.0, 500, 1000),
    ] {
        let gain = gain(defaults(), &clicks(fields, most, count + held_out, -1.0, 1.0), count);
        assert!(gain > 0.0, "{gain} with {fields} fields");
    }
}

#[test]
fn training_on_noise_matches_the_constant() {
    let _settings = lock_settings();
    for (fields, count, workers) in [(2, 300, 1), (2, 30_000, 1), (10, 3000, 2), (39, 300, 1)] {
        let rows = clicks(fields, 500.0, count + 5000, -1.0, 0.0);
        let gain = gain(LkFfmOptions { workers, ..defaults() }, &rows, count);
        assert!(gain > -5e-4, "{gain} with {fields} fields and {count} rows");
    }
}

/// The first epoch finds the one telling feature, and the later ones learn the ids by heart.
#[test]
fn training_beats_the_constant_beside_ids_that_tell_nothing() {
    let mut rng = Rng::with_seed(1);
    let rows = Vec::from_iter((0..40_000).map(|_| {
        let kind = rng.i32(0..2);
        let ids = [0, 1].map(|field| (field, 2 + 4000 * field + rng.i32(0..4000), 1.0));
        let label = rng.f64() < [0.38, 0.62][kind as usize];
        (f32::from(label), vec![ids[0], ids[1], (2, kind, 1.0)])
    }));
    let _settings = lock_settings();
    let gain = gain(defaults(), &rows, 30_000);
    assert!(gain > 0.005, "{gain}");
}

/// The ids are unseen in prediction, but take their share of the norm as they did in fitting.
#[test]
fn training_finds_a_signal_beside_ids_that_never_recur() {
    let mut rng = Rng::with_seed(1);
    let rows = Vec::from_iter((0..8000).map(|row| {
        let kind = rng.i32(0..2);
        let ids = (1..9).map(|field| (field, 2 + 9 * row + field, 1.0));
        let label = rng.f64() < [0.2, 0.8][kind as usize];
        (f32::from(label), ids.chain([(0, kind, 1.0)]).collect())
    }));
    let _settings = lock_settings();
    // No model gains more than 0.193.
    let gain = gain(defaults(), &rows, 5000);
    assert!(gain > 0.16, "{gain}");
}

#[test]
fn training_on_rows_sorted_by_label_without_shuffling_matches_the_constant() {
    let (mut rows, _settings) = (clicks(5, 500.0, 15_000, -1.0, 0.0), lock_settings());
    rows[..10_000].sort_by_key(|row| row.0 > 0.0);
    let gain = gain(LkFfmOptions { shuffle: 0, ..defaults() }, &rows, 10_000);
    assert!(gain > -2e-3, "{gain}");
}

/// The examples alone cannot show that their labels are noise.
#[test]
fn training_on_repeated_rows_heeds_the_validation_set() {
    let (rows, _settings) = (clicks(8, 5000.0, 11_000, -1.0, 0.0), lock_settings());
    let training =
        Examples::new(&Vec::from_iter(rows[..1000].iter().cycle().take(20_000).cloned()));
    let [validation, held_out] = [1000..6000, 6000..11_000].map(|part| Examples::new(&rows[part]));
    let machine = Machine::new(null());
    assert_ok(machine.fit_with(&training, Some(&validation), None));
    let constant = held_out.loss(&vec![base_rate(&rows[..1000]); held_out.count]);
    assert_close(&[held_out.loss(&machine.predict(&held_out))], &[constant], 1e-3);
}

#[test]
fn training_gives_the_same_model_without_room_for_a_copy() {
    let (examples, _settings) =
        (Examples::new(&clicks(5, 500.0, 1000, -1.0, 0.5)), lock_settings());
    let roomy = Machine::fitted(&defaults(), &examples);
    // For each feature the weights take 4 (5 x 20 + 1) bytes, and AdaGrad's sums 4 (5 + 1).
    let memory_limit = (roomy.sizes()[1] * 428 * 3 / 2) as u64;
    assert!(
        Machine::fitted(&LkFfmOptions { memory_limit, ..defaults() }, &examples).saved()
            == roomy.saved()
    );
}

#[test]
fn training_on_a_weak_signal_beats_the_constant() {
    let _settings = lock_settings();
    let gain = gain(defaults(), &clicks(5, 5000.0, 60_000, -1.0, 0.3), 20_000);
    assert!(gain > 0.0, "{gain}");
}

#[test]
fn training_on_noise_matches_the_constant_with_early_stopping_or_uneven_weights() {
    let (rows, _settings) = (clicks(10, 500.0, 12_000, -1.0, 0.0), lock_settings());
    let [training, few, many, held_out] =
        [0..1000, 1000..1020, 2000..6000, 6000..12_000].map(|part| Examples::new(&rows[part]));
    let uneven = Examples::new(&rows[..1000]).weighted([0.01, 0.01, 0.01, 5.0].repeat(250));
    for (training, validation) in
        [(&training, Some(&few)), (&training, Some(&many)), (&uneven, None)]
    {
        let machine = Machine::new(&LkFfmOptions { learning_rate: 0.3, ..defaults() });
        assert_ok(machine.fit_with(training, validation, None));
        let rate = Machine::fitted(&LkFfmOptions { learning_rate: 1e-30, ..defaults() }, training);
        let [got, want] = [machine, rate].map(|it| held_out.loss(&it.predict(&held_out)));
        assert_close(&[got], &[want], 1e-3);
    }
}

/// The first epoch is too short to find the interaction, so this fit is cross-validated.
#[test]
fn training_keeps_a_signal_that_only_later_epochs_find() {
    let (rows, _settings) = (noisy(1, 1400), lock_settings());
    let gain = gain(LkFfmOptions { epochs: 40, ..defaults() }, &rows, 400);
    // With every seventh label wrong, no model gains more than 0.283.
    assert!(gain > 0.283 / 2.0, "{gain}");
}

#[test]
fn training_can_be_cancelled_while_it_cross_validates() {
    let (examples, _settings) = (Examples::new(&clicks(3, 50.0, 300, -1.0, 0.0)), lock_settings());
    let patient = Listener::new(|_| 0);
    assert_ok(Machine::new(null()).fit_with(&examples, None, Some(&patient)));
    let reports = patient.take();
    let repeats = reports.iter().filter(|report| report.examples_done == 1500).count();
    assert!(repeats > 5 && reports.is_sorted_by_key(|report| report.examples_done), "{reports:?}");

    let mut repeats = 0;
    let hasty = Listener::new(|report| {
        repeats += usize::from(report.examples_done == 1500);
        i32::from(repeats == 3)
    });
    assert_status(Machine::new(null()).fit_with(&examples, None, Some(&hasty)), LK_CANCELLED, "");
    assert_eq!(hasty.take().last().unwrap().epoch_done, 0);
}

/// Such a fit learns its examples by heart, so its last epoch has a low loss.
#[test]
fn training_that_diverges_on_new_examples_alone_is_refused() {
    let (rows, _settings) = (clicks(10, 500.0, 2000, -1.0, 1.0), lock_settings());
    let machine = Machine::new(&LkFfmOptions { learning_rate: 7.0, ..defaults() });
    assert_invalid(machine.fit(&Examples::new(&rows)), "times the loss of a constant");
}

#[test]
fn training_starts_at_the_constant_for_any_fields_dimension_and_scale() {
    let _settings = lock_settings();
    for (fields, latent_dim, normalize, scale) in
        [(2, 1, 1, 1.0), (60, 64, 1, 1.0), (60, 4, 0, 1.0), (9, 20, 0, 500.0)]
    {
        let mut rows = clicks(fields, 20.0, 600, -1.0, 0.0);
        rows.iter_mut().flat_map(|row| &mut row.1).for_each(|entry| entry.2 = scale);
        let still =
            LkFfmOptions { latent_dim, normalize, epochs: 1, learning_rate: 1e-30, ..defaults() };
        // So few examples that the model is not shrunk.
        assert_close(&[gain(still, &rows, 199)], &[0.0], 0.005);
    }
}

#[test]
fn after_training_a_row_of_unseen_features_gets_about_the_base_rate() {
    let (rows, _settings) = (clicks(5, 500.0, 20_000, -3.1, 1.0), lock_settings());
    let unseen =
        Examples::new(&[(0.0, Vec::from_iter((0..5).map(|field| (field, -1 - field, 1.0))))]);
    assert_close(&[base_rate(&rows)], &[0.05], 0.01);
    assert_close(
        &Machine::fitted(null(), &Examples::new(&rows)).predict(&unseen),
        &[base_rate(&rows)],
        0.015,
    );
}

#[test]
fn training_moves_the_intercept_to_the_rate_of_rows_without_entries() {
    let row =
        |i| if i % 2 == 0 { (f32::from(i % 20 == 0), vec![]) } else { (1.0, vec![(0, 0, 1.0)]) };
    let (examples, _settings) =
        (Examples::new(&Vec::from_iter((0..4000).map(row))), lock_settings());
    assert_close(&Machine::fitted(null(), &examples).predict(&examples)[..2], &[0.1, 1.0], 0.02);
}

#[test]
fn long_training_leaves_no_weight_subnormal() {
    // An entry that is alone faces nothing, so only the penalty moves its vector.
    let rows = Vec::from_iter((0..2000).map(|i| ((i % 2) as f32, vec![(0, 0, 1.0)])));
    let options = LkFfmOptions { lambda_latent: 0.5, ..defaults() };
    let saved = Saved::parse(&Machine::fitted(&options, &Examples::new(&rows)).saved());
    let latent = saved.array::<f32>("latent");
    assert!(latent.iter().all(|v| v.abs() < 1e-30 && !v.is_subnormal()), "{latent:?}");
    assert!(std::hint::black_box(f32::MIN_POSITIVE) / 2.0 > 0.0, "the thread is left flushing");
}
