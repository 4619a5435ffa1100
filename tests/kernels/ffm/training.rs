//! Real fitting, which is too slow for an emulator.

use fastrand::Rng;
use lanekit::ffi::ffm::LkFfmOptions;

use super::owned::{Examples, Machine, defaults};
use crate::support::each_backend;

/// Three fields of six features each. The label says whether the features of the first two fields
/// have the same parity. No feature alone tells anything of it, so no linear model gets all right.
fn parity(seed: u64, count: usize) -> Examples {
    let mut rng = Rng::with_seed(seed);
    let example = |_| {
        let entries = Vec::from_iter((0..3).map(|field| (field, 6 * field + rng.i32(0..6), 1.0)));
        (f32::from(entries[0].1 % 2 == entries[1].1 % 2), entries)
    };
    Examples::new(&Vec::from_iter((0..count).map(example)))
}

#[test]
fn it_learns_an_interaction_that_no_linear_model_can() {
    let (training, held_out) = (parity(1, 2000), parity(2, 200));
    each_backend(|_| {
        for latent_dim in [4, 7, 20] {
            let machine = Machine::fitted(&LkFfmOptions { latent_dim, ..defaults() }, &training);
            for (got, label) in machine.predict(&held_out).iter().zip(held_out.labels.iter()) {
                assert!((got - label).abs() < 0.25, "d = {latent_dim}: {got} for label {label}");
            }
        }
    });
}
