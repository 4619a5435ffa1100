//! The settings of a model.

use crate::runtime::{Result, require, workers};

/// The settings of an [`Ffm`](super::Ffm). The defaults are ML.NET's, where it has the setting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FfmOptions {
    /// The length of each latent vector. It costs as much as the next multiple of 4.
    pub latent_dim: u32,
    /// The most passes over the examples.
    pub epochs: u32,
    /// AdaGrad's learning rate.
    pub learning_rate: f32,
    /// The L2 penalty on the linear weights.
    pub lambda_linear: f32,
    /// The L2 penalty on the latent weights.
    pub lambda_latent: f32,
    /// Whether each example is divided by its L2 norm.
    pub normalize: bool,
    /// Whether each pass takes the examples in a new random order.
    pub shuffle: bool,
    /// Seeds the initial weights and the order.
    pub seed: u64,
    /// With a validation set, fitting stops after this many passes in a row without a new lowest
    /// loss on it, and keeps the weights of the best pass. 0 never stops, and keeps the last.
    pub patience: u32,
    /// The threads that fit without locks, or 0 for [`num_threads`](crate::num_threads). Only one
    /// gives a repeatable model.
    pub workers: u32,
    /// The most bytes that the model may take while it is fitted.
    pub memory_limit: u64,
}

impl Default for FfmOptions {
    fn default() -> Self {
        Self {
            latent_dim: 20,
            epochs: 5,
            learning_rate: 0.1,
            lambda_linear: 1e-4,
            lambda_latent: 1e-4,
            normalize: true,
            shuffle: true,
            seed: 1,
            patience: 1,
            workers: 0,
            memory_limit: 8 << 30,
        }
    }
}

impl FfmOptions {
    /// Whether the weights of the best epoch are kept beside the latest.
    pub(super) fn keeps_best(&self, validated: bool) -> bool {
        validated && self.patience > 0
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { latent_dim, epochs, learning_rate: rate, .. } = *self;
        require!(latent_dim >= 1, "latent_dim", latent_dim, "be at least 1");
        require!(epochs >= 1, "epochs", epochs, "be at least 1");
        require!(rate > 0.0 && rate.is_finite(), "learning_rate", rate, "be finite and above 0");
        let penalties = [self.lambda_linear, self.lambda_latent];
        for (name, lambda) in ["lambda_linear", "lambda_latent"].into_iter().zip(penalties) {
            require!(lambda >= 0.0 && lambda.is_finite(), name, lambda, "be finite and at least 0");
        }
        workers::count(self.workers).map(drop)
    }
}
