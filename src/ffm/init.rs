//! The model from which fitting starts: a constant, with a little noise to break the symmetry.

use std::mem;

use super::examples::FfmLabelled;
use super::options::FfmOptions;
use super::store::Store;
use crate::runtime::{AlignedBuffer, Result, Team, try_copy};

/// The standard deviation of the first responses around the intercept. The gradient of a latent
/// vector is another latent vector, so with less noise the pairs would be slow to start learning.
/// More noise would raise the loss.
const NOISE: f64 = 0.07;

/// The weights of the examples, scaled so that those above 0 have a mean of 1.
pub fn relative_weights(weights: &[f32]) -> Result<Vec<f32>> {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    let mean = total / weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let mut relative = try_copy(weights)?;
    relative.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / mean) as f32);
    Ok(relative)
}

/// The log-odds of label 1, which is the response of the best constant. The weights are relative.
pub fn log_odds(data: &FfmLabelled) -> f32 {
    let mut by_label = [0.0; 2];
    for example in data.with_weight() {
        by_label[usize::from(data.sign(example) > 0.0)] += f64::from(data.weight(example));
    }
    // A label that never occurs counts as half an example, which keeps the odds finite.
    let [zeros, ones] = by_label.map(|sum| if sum > 0.0 { sum } else { 0.5 });
    libm::log(ones / zeros) as f32
}

/// The bound of the first latent weights, which gives the responses their [`NOISE`].
pub fn latent_radius(options: &FfmOptions, data: &FfmLabelled) -> f32 {
    // With weights up to r, a pair adds d (r² / 3)² x² y² to the variance of a response.
    let pairs = if options.normalize { NORMALIZED_PAIRS } else { typical_pairs(data) };
    (3.0 * NOISE / (f64::from(options.latent_dim) * pairs).sqrt()).sqrt() as f32
}

/// Draws each latent weight uniformly around 0, so that the pairs of an example cancel on average.
/// Each part of the weights has a generator of its own, which is forked from `random`.
pub fn init_latent(
    team: &mut Team,
    weights: &mut Store,
    (latent_dim, radius): (u32, f32),
    random: &mut fastrand::Rng,
) -> Result<()> {
    let (tiling, mut rest, mut done) = (weights.tiling, &mut weights.latent[..], 0);
    let dim = tiling.shape().dim;
    let arrays = (0..tiling.groups()).map(|group| {
        let array = tiling.array(group);
        let with_gap = rest.split_off_mut(..array.end - done).expect("the arrays are in order");
        &mut with_gap[array.start - mem::replace(&mut done, array.end)..]
    });
    let parts =
        arrays.flat_map(|array| array.chunks_mut(AlignedBuffer::PART.next_multiple_of(dim)));
    team.for_each_part(parts.map(|part| (part, random.fork())), |(part, random)| {
        // A copy of the generator can stay in a register.
        let mut random = random.clone();
        for block in part.chunks_exact_mut(dim) {
            block[..latent_dim as usize].fill_with(|| radius * (2.0 * random.f32() - 1.0));
        }
    })
}

/// The most that the sum of [`typical_pairs`] can be for an example of norm 1.
const NORMALIZED_PAIRS: f64 = 0.5;

/// The sum of x² y² over all pairs of values x and y in a typical example, and at least
/// [`NORMALIZED_PAIRS`]. It is the geometric mean over the examples, so that one outlier does not
/// make every vector tiny.
fn typical_pairs(data: &FfmLabelled) -> f64 {
    let (mut logarithms, mut count) = (0.0, 0u64);
    for example in data.with_weight() {
        let (mut pairs, mut earlier) = (0.0, 0.0);
        for &x in data.examples.entries(example).values {
            let square = f64::from(x) * f64::from(x);
            pairs += earlier * square;
            earlier += square;
        }
        logarithms += libm::log(NORMALIZED_PAIRS.max(pairs));
        count += 1;
    }
    libm::exp(logarithms / count as f64)
}
