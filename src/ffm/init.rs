//! The model from which fitting starts: a constant with a little noise to break the symmetry, or
//! else what an earlier fit has learnt.

use super::feature_index::FeatureIndex;
use super::fitted::Fitted;
use super::objective::{FfmObjective, Targets};
use super::options::FfmOptions;
use super::store::{Learnt, Store};
use super::summary::{NORMALIZED_PAIRS, Summary};
use crate::runtime::{AlignedBuffer, Result, Team, try_copy};

/// The standard deviation of the first responses around the intercept. The gradient of a latent
/// vector is another latent vector, so with less noise the pairs would be slow to start learning.
/// More noise would raise the loss.
const NOISE: f64 = 0.07;
/// A continued regression keeps its scale until all labels so far spread this many times as wide.
const OUTGROWN: f64 = 2.0;

/// Where a fit starts.
pub struct Start<'a> {
    pub targets: Targets,
    /// The response of the best constant.
    pub constant: f32,
    pub seed: u64,
    /// The length of a latent vector, and the bound of its first weights.
    vectors: (u32, f32),
    /// The model that the fit continues, and the row there of each row here.
    earlier: Option<(&'a Fitted, Vec<u32>)>,
}

impl<'a> Start<'a> {
    /// The start of a fit to examples with these features. Their labels have had `label_origin`
    /// taken away.
    pub fn new(
        options: &FfmOptions,
        (summary, label_origin): (&Summary, f64),
        features: &FeatureIndex,
        earlier: Option<&'a Fitted>,
    ) -> Result<Self> {
        let (targets, constant) = match options.objective {
            FfmObjective::Classification => (Targets::SIGNS, log_odds(summary)),
            FfmObjective::Regression => (standardised(summary, label_origin, earlier), 0.0),
        };
        // With weights up to r, a pair adds d (r² / 3)² x² y² to the variance of a response.
        let pairs = if options.normalize { NORMALIZED_PAIRS } else { summary.typical_pairs() };
        let radius = (3.0 * NOISE / (f64::from(options.latent_dim) * pairs).sqrt()).sqrt() as f32;
        // Each call that continues a model has random numbers of its own.
        let seed = options.seed ^ earlier.map_or(0, |it| u64::from(it.epochs) << 32);
        let with_rows = |earlier: &'a Fitted| {
            let mut rows = try_copy(features.by_row())?;
            earlier.features.replace_by_rows(&mut rows);
            Result::Ok((earlier, rows))
        };
        let earlier = earlier.map(with_rows).transpose()?;
        Ok(Self { targets, constant, seed, vectors: (options.latent_dim, radius), earlier })
    }

    pub fn continues(&self) -> bool {
        self.earlier.is_some()
    }

    /// Writes the first weights and their sums.
    pub fn write(
        &self,
        team: &mut Team,
        Learnt { weights, squares }: &mut Learnt,
        random: &mut fastrand::Rng,
    ) -> Result<()> {
        weights.intercept = self.constant;
        weights.linear.fill(0.0);
        init_latent(team, weights, self.vectors, random)?;
        squares.fill(team, 1.0)?;
        let Some((earlier, rows)) = &self.earlier else { return Ok(()) };
        weights.gather(team, &earlier.weights, rows, earlier.rescaling(self.targets))?;
        earlier.squares.iter().try_for_each(|earlier| squares.gather(team, earlier, rows, 1.0))
    }
}

/// The log-odds of label 1.
fn log_odds(summary: &Summary) -> f32 {
    // A label that never occurs counts as half an example, which keeps the odds finite.
    let [zeros, ones] = summary.by_sign.map(|sum| if sum > 0.0 { sum } else { 0.5 });
    libm::log(ones / zeros) as f32
}

/// The targets of a regression, for labels that have had `origin` taken away.
fn standardised(summary: &Summary, origin: f64, earlier: Option<&Fitted>) -> Targets {
    let (objective, [mean, variance]) = (FfmObjective::Regression, summary.moments());
    let Some(Fitted { targets: Targets { offset, scale, .. }, examples, .. }) = earlier else {
        // Labels that are all the same have targets of 0, whatever the scale.
        let scale = variance.sqrt().max(f32::MIN_POSITIVE.into());
        return Targets { objective, offset: mean, scale };
    };
    let (offset, old, new) = (offset - origin, *examples as f64, summary.count as f64);
    let mean_square = variance + (mean - offset) * (mean - offset);
    let pooled = ((old * scale * scale + new * mean_square) / (old + new)).sqrt();
    Targets { objective, offset, scale: if pooled > OUTGROWN * scale { pooled } else { *scale } }
}

/// Draws each latent weight uniformly around 0, so that the pairs of an example cancel on average.
/// Each part of the weights has a generator of its own, which is forked from `random`.
fn init_latent(
    team: &mut Team,
    weights: &mut Store,
    (latent_dim, radius): (u32, f32),
    random: &mut fastrand::Rng,
) -> Result<()> {
    let dim = weights.tiling.shape().dim;
    let parts = (weights.arrays_mut())
        .flat_map(|array| array.chunks_mut(AlignedBuffer::PART.next_multiple_of(dim)));
    team.for_each_part(parts.map(|part| (part, random.fork())), |(part, random)| {
        // A copy of the generator can stay in a register.
        let mut random = random.clone();
        for block in part.chunks_exact_mut(dim) {
            block[..latent_dim as usize].fill_with(|| radius * (2.0 * random.f32() - 1.0));
        }
    })
}
