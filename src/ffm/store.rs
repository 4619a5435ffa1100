//! The memory of a model.

use super::feature_index::FeatureIndex;
use super::layout::{Parameters, Shape};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{SpanMut, Write};

/// What fitting learns.
pub struct Fitted {
    pub shape: Shape,
    pub features: FeatureIndex,
    pub weights: Store,
    /// The passes that made these weights.
    pub epochs: u32,
    /// Whether a feature that the model lacks counts in the norm of an example.
    pub unseen_in_norm: bool,
}

/// Owned [`Parameters`], and the intercept.
pub struct Store {
    pub intercept: f32,
    pub linear: AlignedBuffer,
    pub latent: AlignedBuffer,
    shape: Shape,
}

impl Store {
    pub fn zeroed(features: usize, shape: Shape) -> Result<Self> {
        let latent = AlignedBuffer::zeroed(features.saturating_mul(shape.row_len()))?;
        latent.prefer_huge_pages();
        Ok(Self { intercept: 0.0, linear: AlignedBuffer::zeroed(features)?, latent, shape })
    }

    /// The first `len` floats of each latent vector. The rest is padding, which stays 0.
    pub fn vectors(&self, len: u32) -> impl Iterator<Item = &[f32]> {
        self.latent.chunks_exact(self.shape.dim).map(move |block| &block[..len as usize])
    }

    /// [`Self::vectors`], to be written.
    pub fn vectors_mut(&mut self, len: u32) -> impl Iterator<Item = &mut [f32]> {
        self.latent.chunks_exact_mut(self.shape.dim).map(move |block| &mut block[..len as usize])
    }

    /// Multiplies the distance of every response from `origin` by `factor`.
    pub fn shrink(&mut self, origin: f32, factor: f32) {
        self.intercept = origin + factor * (self.intercept - origin);
        // The term of a pair is a product of two latent weights.
        for (weights, factor) in [(&mut self.linear, factor), (&mut self.latent, factor.sqrt())] {
            let unless_subnormal = |x: f32| if x.is_subnormal() { 0.0 } else { x };
            weights.iter_mut().for_each(|weight| *weight = unless_subnormal(factor * *weight));
        }
    }

    pub fn is_finite(&self) -> bool {
        // Without an early exit, the loop is vectorised.
        let all = |floats: &[f32]| floats.iter().fold(true, |all, x| all & x.is_finite());
        self.intercept.is_finite() && all(&self.linear) && all(&self.latent)
    }

    pub fn view(&self) -> Parameters<'_> {
        Parameters { linear: self.linear[..].into(), latent: self.latent[..].into() }
    }

    pub fn view_mut(&mut self) -> StoreMut<'_> {
        let [linear, latent] = [&mut self.linear, &mut self.latent].map(|it| (&mut it[..]).into());
        let intercept = std::slice::from_mut(&mut self.intercept).into();
        StoreMut { intercept, parameters: Parameters { linear, latent } }
    }
}

/// A [`Store`] that several threads may update without locks.
#[derive(Clone, Copy)]
pub struct StoreMut<'a> {
    /// One float.
    pub intercept: SpanMut<'a>,
    pub parameters: Parameters<'a, Write>,
}
