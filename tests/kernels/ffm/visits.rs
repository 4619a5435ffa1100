//! Counts how often a fit has learnt each example.
//!
//! Each example has a feature of its own, and the model stands still at even odds. So every step
//! adds (1/2)² to AdaGrad's sum for that feature.

use std::iter::zip;

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::Row;
use super::owned::{Machine, defaults};
use super::saved::Saved;

/// An even number of examples, labelled 0 and 1 in turn.
pub fn numbered(count: i32) -> Vec<Row> {
    (0..count).map(|number| ((number % 2) as f32, vec![(0, number, 1.0)])).collect()
}

pub fn still() -> LkFfmOptions {
    LkFfmOptions { learning_rate: 1e-30, latent_dim: 1, ..defaults() }
}

/// The steps on each of the [`numbered`] examples, in a fit that stands [`still`].
pub fn visits(machine: &Machine) -> Vec<u32> {
    let (saved, mut visits) = (Saved::parse(&machine.checkpoint()), vec![0; machine.sizes()[1]]);
    for (feature, sum) in zip(saved.array::<u32>("features"), saved.array::<f32>("linear_sums")) {
        visits[feature as usize] = (4.0 * (sum - 1.0)).round() as u32;
    }
    visits
}
