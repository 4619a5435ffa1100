//! The kernels against their model, and the promises that hold for any input.

use proptest::prelude::*;

use super::call::{Entry, Example, FEATURES, STEP, Step, Weights, random_entries};
use super::model::{self, assert_within};
use crate::support::{
    Placement, assert_accepted, assert_same_anywhere, bits, concurrently, each_backend, floats,
    placements, seeded,
};

/// Runs the forward pass, and holds it against the model.
pub fn check_forward(weights: &Weights, example: &Example) {
    weights.forward(example);
    assert_accepted();
    assert_within("Q", &example.latent_sum, &model::latent_sum(weights, example));
    assert_within("response", &example.response, &[model::response(weights, example)]);
    assert!(weights.is_untouched() && example.entries_are_untouched());
}

/// Runs an update with a Q that no forward pass made, and holds it against the model.
pub fn check_update(weights: &Weights, example: &mut Example, step: Step) {
    example.latent_sum.edit(|q| q.copy_from_slice(&floats(9, q.len())));
    let want = model::update(weights, example, step);
    weights.update(example, step);
    assert_accepted();
    for ((name, got), want) in ["w", "V", "G", "H"].iter().zip(weights.arrays()).zip(want) {
        assert_within(name, got, &want);
    }
    assert!(example.latent_sum.is_untouched() && example.entries_are_untouched());
}

/// The number of fields, and entries in no order, sorted, or at most one to a field.
fn examples() -> impl Strategy<Value = (i32, Vec<Entry>)> {
    let fields = prop_oneof![15 => 1..=7, 1 => 8..=20];
    let count = prop_oneof![7 => 0..=12usize, 1 => 13..=100usize];
    (any::<u64>(), fields, count, 0..3).prop_map(|(seed, fields, count, tidiness)| {
        let mut entries = random_entries(seed, fields, count);
        if tidiness > 0 {
            entries.sort_by_key(|&(field, feature, _)| (field, feature));
        }
        if tidiness > 1 {
            entries.dedup_by_key(|entry| entry.0);
        }
        (fields, entries)
    })
}

#[test]
fn forward_follows_the_model() {
    let cases =
        (any::<u64>(), examples(), 1..=40, placements(), prop_oneof![Just(1f32), Just(1e5)]);
    each_backend(|_| {
        proptest!(seeded(120), |((seed, (fields, mut entries), dim, at, scale) in &cases)| {
            entries.iter_mut().step_by(5).for_each(|entry| entry.2 *= scale);
            let weights = Weights::random(seed, fields, dim, at);
            check_forward(&weights, &weights.example(&entries, at));
        });
    });
}

#[test]
fn update_follows_the_model() {
    let cases = (any::<u64>(), examples(), 1..=40, placements(), -1f32..1.0);
    each_backend(|_| {
        proptest!(seeded(100), |((seed, (fields, entries), dim, at, slope) in &cases)| {
            let weights = Weights::random(seed, fields, dim, at);
            check_update(&weights, &mut weights.example(&entries, at), Step { slope, ..STEP });
        });
    });
}

#[test]
fn many_fields_and_long_vectors_follow_the_model() {
    each_backend(|_| {
        for (fields, dim) in [(70, 4), (300, 1), (3, 129)] {
            let weights = Weights::random(1, fields, dim, Placement::End);
            let mut example = weights.example(&random_entries(1, fields, 30), Placement::End);
            check_forward(&weights, &example);
            check_update(&weights, &mut example, STEP);
        }
    });
}

#[test]
fn the_penalty_acts_without_a_value_or_a_slope() {
    each_backend(|_| {
        for (value, slope) in [(0.0, 0.5), (0.5, 0.0)] {
            let weights = Weights::random(1, 3, 5, Placement::End);
            let mut example = weights.example(&[(1, 2, value)], Placement::End);
            check_update(&weights, &mut example, Step { slope, ..STEP });
        }
    });
}

#[test]
fn an_empty_example_gives_zeros_and_needs_no_entry_arrays() {
    each_backend(|_| {
        let weights = Weights::random(1, 3, 5, Placement::End);
        let mut example = weights.example(&[], Placement::End);
        example.fields.pass_null();
        example.features.pass_null();
        example.values.pass_null();
        check_forward(&weights, &example);
        check_update(&weights, &mut example, STEP);
    });
}

#[test]
fn padding_lanes_stay_zero() {
    each_backend(|_| {
        let mut weights = Weights::random(1, 3, 8, Placement::End);
        weights.latent.edit(|v| v.chunks_mut(8).for_each(|vector| vector[5..].fill(0.0)));
        weights.learn(&weights.example(&random_entries(1, 3, 9), Placement::End));
        assert!(!weights.latent.is_untouched());
        assert!(weights.latent.chunks(8).all(|vector| vector[5..] == [0.0; 3]));
    });
}

#[test]
fn a_nan_value_reaches_the_response_and_no_other_feature() {
    each_backend(|_| {
        let mut weights = Weights::random(1, 2, 5, Placement::End);
        // Arithmetic that changes no value would still quieten these.
        let signalling = f32::from_bits(0x7F80_0001);
        weights.latent.edit(|v| v[..10].fill(signalling));
        weights.latent.edit(|v| v[30..].fill(signalling));
        let example = weights.example(&[(0, 1, 1.0), (1, 2, f32::NAN)], Placement::End);
        weights.learn(&example);
        assert!(example.response[0].is_nan());
        assert!(weights.latent[10..15].iter().all(|v| v.is_finite()));
        let others = [&weights.latent[..10], &weights.latent[30..]].concat();
        assert_eq!(bits(&others), vec![signalling.to_bits(); (FEATURES as usize - 2) * 10]);
    });
}

#[test]
fn addresses_change_no_bit() {
    each_backend(|_| {
        for dim in [3, 4, 8, 16, 20, 37] {
            assert_same_anywhere(|at| {
                let weights = Weights::random(1, 5, dim, at);
                weights.learn(&weights.example(&random_entries(1, 5, 19), at))
            });
        }
    });
}

#[test]
fn threads_update_one_model_without_locks() {
    each_backend(|_| {
        let weights = Weights::random(1, 4, 20, Placement::End);
        concurrently(|thread| {
            let example = weights.example(&random_entries(thread, 4, 8), Placement::End);
            for _ in 0..200 {
                let slope = -1.0 / (1.0 + weights.forward(&example).exp());
                weights.update(&example, Step { slope, ..STEP });
            }
        });
        for array in weights.arrays() {
            assert!(!array.is_untouched() && array.iter().all(|value| value.is_finite()));
        }
    });
}

#[test]
fn neither_kernel_allocates() {
    each_backend(|_| {
        let weights = Weights::random(1, 5, 12, Placement::End);
        let example = weights.example(&random_entries(2, 5, 9), Placement::End);
        crate::support::heap::assert_no_allocation_once_warm(|| {
            weights.forward(&example);
            weights.update(&example, STEP);
        });
    });
}
