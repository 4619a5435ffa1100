//! Which sparse examples carry the penalty on the latent weights.
//!
//! An example's penalty is on the whole rows of its features, and a sparse example has no other
//! reason to touch more than a few blocks of those. So only a sample of the sparse examples carries
//! the penalty, with a weight that stands for the others too. On average each weight gets the same
//! penalty as if every example had brought its own.

use super::options::FfmOptions;

/// The most of a weight that one sampled penalty may take away.
const MAX_DECAY: f32 = 1.0 / 16.0;
/// 2^64 over the golden ratio. Its multiples are evenly spread, and follow no period of the examples.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The sample among some consecutive examples of a fit.
#[derive(Clone, Copy)]
pub struct PenaltySample {
    /// The weight that a sampled example carries.
    carried: f32,
    /// The number of the first example, counted from anywhere.
    first: u64,
}

impl PenaltySample {
    pub fn new(options: &FfmOptions, fields: usize, first: u64) -> Self {
        // A rate below 1 counts as 1, so that the penalty's square adds little to AdaGrad's sums.
        let decay = options.lambda_latent.abs() * options.learning_rate.max(1.0);
        // With one example in `fields`, the penalty costs about one block for each entry.
        Self { carried: (MAX_DECAY / decay).min(fields as f32), first }
    }

    /// The weight of the penalty for the sparse example at `place`, whose own is `weight`.
    #[inline]
    pub fn weight(self, place: usize, weight: f32) -> f32 {
        let draw = self.first.wrapping_add(place as u64).wrapping_mul(GOLDEN) >> 32;
        let is_sampled =
            draw as f64 * f64::from(self.carried) < f64::from(weight) * (1u64 << 32) as f64;
        if is_sampled { self.carried.max(weight) } else { 0.0 }
    }
}
