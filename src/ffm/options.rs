//! The settings of a model.

use std::fmt::Display;

use super::objective::{FfmMetric, FfmObjective};
use crate::runtime::epochs::check_workers;
use crate::runtime::{Error, Result, require};

/// The least `buffer_size`.
const MIN_BUFFER: u64 = 1 << 16;

/// The settings of an [`Ffm`](super::Ffm). The defaults are ML.NET's, where it has the setting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FfmOptions {
    /// Whether the model is a classifier or a regression.
    pub objective: FfmObjective,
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
    /// With a validation set, fitting stops after this many passes in a row without a new best
    /// `metric` on it, and keeps the weights of the best pass. 0 never stops, and keeps the last.
    pub patience: u32,
    /// What early stopping watches.
    pub metric: FfmMetric,
    /// The share of the examples that a fresh fit holds out as its validation set, if it is given
    /// none. Unless both that share and the rest have 20 examples, folds choose the epochs instead.
    pub validation_fraction: f32,
    /// A feature gets weights only if it occurs this often in one fit.
    pub min_count: u32,
    /// The most threads that read and fit, or 0 for [`num_threads`](crate::num_threads). Their
    /// number changes no bit of the model.
    pub workers: u32,
    /// The most bytes that the model may take while it is fitted.
    pub memory_limit: u64,
    /// The most bytes of a training file's examples that are in memory, and four times those of a
    /// validation file. A larger file goes through a temporary cache, and is shuffled by blocks.
    pub buffer_size: u64,
}

impl Default for FfmOptions {
    fn default() -> Self {
        Self {
            objective: FfmObjective::Classification,
            latent_dim: 20,
            epochs: 5,
            learning_rate: 0.1,
            lambda_linear: 1e-4,
            lambda_latent: 1e-4,
            normalize: true,
            shuffle: true,
            seed: 1,
            patience: 1,
            metric: FfmMetric::Loss,
            validation_fraction: 0.0,
            min_count: 1,
            workers: 0,
            memory_limit: 8 << 30,
            buffer_size: 256 << 20,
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
        let Self { objective, metric, validation_fraction: share, min_count, buffer_size, .. } =
            *self;
        let is_defined = metric != FfmMetric::Auc || objective == FfmObjective::Classification;
        require!(is_defined, "metric", "the AUC", "be the loss or the RMSE for a regression");
        require!((0.0..1.0).contains(&share), "validation_fraction", share, "be from 0 to below 1");
        require!(min_count >= 1, "min_count", min_count, "be at least 1");
        require!(buffer_size >= MIN_BUFFER, "buffer_size", buffer_size, "be at least {MIN_BUFFER}");
        check_workers(self.workers)
    }

    /// The refusal of a fit that has diverged.
    #[cold]
    pub(super) fn diverged(&self, symptom: impl Display) -> Error {
        let rule =
            format_args!("be lower, as {symptom} (without `normalize`, smaller values may do too)");
        Error::invalid("learning_rate", self.learning_rate, rule)
    }

    /// Refuses a response that is not finite. `number` gives that of its example.
    #[inline]
    pub(super) fn check_response(
        &self,
        number: impl FnOnce() -> usize,
        response: f32,
    ) -> Result<()> {
        if response.is_finite() {
            return Ok(());
        }
        let example = number();
        let symptom = format_args!("the response to example {example}, counted from 0, overflows");
        Err(self.diverged(symptom))
    }
}
