//! What the default settings learn, beside the best constant. These fits are too slow for an
//! emulator.

use std::ptr::null;

use fastrand::Rng;
use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, Row};
use super::owned::{Machine, defaults};
use super::reference::assert_close;
use super::saved::Saved;
use crate::support::lock_settings;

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
fn training_on_noise_stays_near_the_constant() {
    let _settings = lock_settings();
    for (fields, count) in [(2, 300), (2, 30_000), (10, 3000), (39, 300)] {
        let gain = gain(defaults(), &clicks(fields, 500.0, count + 5000, -1.0, 0.0), count);
        assert!(gain > -0.01, "{gain} with {fields} fields and {count} rows");
    }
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
        assert_close(&[gain(still, &rows, 300)], &[0.0], 0.005);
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
