//! The memory of a model.

use std::iter::zip;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::feature_index::FeatureIndex;
use super::tiles::Tiling;
use crate::runtime::{AlignedBuffer, Result, Team};

const PART: usize = AlignedBuffer::PART;

/// What fitting learns.
pub struct Fitted {
    pub features: FeatureIndex,
    pub weights: Store,
    /// The passes that made these weights.
    pub epochs: u32,
    /// Whether a feature that the model lacks counts in the norm of an example.
    pub unseen_in_norm: bool,
}

/// The parameters, or their sums of squared gradients, of which a latent vector has one.
pub struct Store {
    pub intercept: f32,
    pub linear: AlignedBuffer,
    /// The padding of the weights' blocks stays 0.
    pub latent: AlignedBuffer,
    pub tiling: Tiling,
}

impl Store {
    pub fn zeroed(tiling: Tiling) -> Result<Self> {
        let latent = AlignedBuffer::zeroed(tiling.len())?;
        latent.prefer_huge_pages();
        Ok(Self {
            intercept: 0.0,
            linear: AlignedBuffer::zeroed(tiling.features())?,
            latent,
            tiling,
        })
    }

    pub fn fill(&mut self, team: &mut Team, value: f32) -> Result<()> {
        self.intercept = value;
        team.for_each_part(self.parts_mut(), |part| part.fill(value))
    }

    pub fn copy_from(&mut self, team: &mut Team, other: &Self) -> Result<()> {
        self.intercept = other.intercept;
        team.for_each_part(zip(self.parts_mut(), other.parts()), |(to, from)| {
            to.copy_from_slice(from)
        })
    }

    /// Multiplies the distance of every response from `origin` by `factor`.
    pub fn shrink(&mut self, team: &mut Team, origin: f32, factor: f32) -> Result<()> {
        self.intercept = origin + factor * (self.intercept - origin);
        let unless_subnormal = |x: f32| if x.is_subnormal() { 0.0 } else { x };
        // The term of a pair is a product of two latent weights.
        for (weights, factor) in [(&mut self.linear, factor), (&mut self.latent, factor.sqrt())] {
            team.for_each_part(weights.chunks_mut(PART), |part| {
                part.iter_mut().for_each(|weight| *weight = unless_subnormal(factor * *weight))
            })?;
        }
        Ok(())
    }

    pub fn is_finite(&self) -> bool {
        self.intercept.is_finite() && self.parts().all(all_finite)
    }

    /// [`Self::is_finite`] on a team.
    pub fn is_finite_on(&self, team: &mut Team) -> Result<bool> {
        let finite = AtomicBool::new(self.intercept.is_finite());
        team.for_each_part(self.parts(), |part| _ = finite.fetch_and(all_finite(part), Relaxed))?;
        Ok(finite.into_inner())
    }

    fn parts(&self) -> impl Iterator<Item = &[f32]> {
        self.linear.chunks(PART).chain(self.latent.chunks(PART))
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.linear.chunks_mut(PART).chain(self.latent.chunks_mut(PART))
    }
}

fn all_finite(floats: &[f32]) -> bool {
    // Without an early exit, the loop is vectorised.
    floats.iter().fold(true, |all, x| all & x.is_finite())
}
