//! The memory of a model.

use super::census::Features;
use super::{Parameters, Shape};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::Write;

/// What fitting learns.
pub struct Fitted {
    pub shape: Shape,
    pub features: Features,
    pub weights: Store,
    /// The passes that made these weights.
    pub epochs: u32,
}

/// Owned [`Parameters`].
pub struct Store {
    pub linear: AlignedBuffer,
    pub latent: AlignedBuffer,
    shape: Shape,
}

impl Store {
    pub fn zeroed(features: usize, shape: Shape) -> Result<Self> {
        let latent = AlignedBuffer::zeroed(features.saturating_mul(shape.row_len()))?;
        latent.prefer_huge_pages();
        Ok(Self { linear: AlignedBuffer::zeroed(features)?, latent, shape })
    }

    /// The first `len` floats of each latent vector. The rest is padding, which stays 0.
    pub fn vectors(&self, len: u32) -> impl Iterator<Item = &[f32]> {
        self.latent.chunks_exact(self.shape.dim).map(move |block| &block[..len as usize])
    }

    /// [`Self::vectors`], to be written.
    pub fn vectors_mut(&mut self, len: u32) -> impl Iterator<Item = &mut [f32]> {
        self.latent.chunks_exact_mut(self.shape.dim).map(move |block| &mut block[..len as usize])
    }

    pub fn is_finite(&self) -> bool {
        // Without an early exit, the loop is vectorised.
        let all = |floats: &[f32]| floats.iter().fold(true, |all, x| all & x.is_finite());
        all(&self.linear) && all(&self.latent)
    }

    pub fn view(&self) -> Parameters<'_> {
        Parameters { linear: self.linear[..].into(), latent: self.latent[..].into() }
    }

    pub fn view_mut(&mut self) -> Parameters<'_, Write> {
        Parameters { linear: (&mut self.linear[..]).into(), latent: (&mut self.latent[..]).into() }
    }
}
