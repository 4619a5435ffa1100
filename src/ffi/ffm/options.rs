//! The settings of a model.

use std::mem::offset_of;

use super::handle::LkFfm;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{reference, reference_mut};
use crate::ffi::support::{options, with_status};
use crate::ffm::{FfmMetric, FfmObjective, FfmOptions};
use crate::runtime::{Error, Result};

/// What a model predicts.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkFfmObjective(pub i32);

/// The probability of label 1, fitted by the log-loss.
pub const LK_FFM_CLASSIFICATION: LkFfmObjective = LkFfmObjective(0);
/// The label itself, fitted by the squared error. Labels may have any scale and offset.
pub const LK_FFM_REGRESSION: LkFfmObjective = LkFfmObjective(1);

impl LkFfmObjective {
    pub(super) fn known(self) -> Result<FfmObjective> {
        match self {
            LK_FFM_CLASSIFICATION => Ok(FfmObjective::Classification),
            LK_FFM_REGRESSION => Ok(FfmObjective::Regression),
            _ => Err(Error::invalid("objective", self.0, "be an `LkFfmObjective`, 0 or 1")),
        }
    }
}

/// What early stopping watches on the validation set.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LkFfmMetric(pub i32);

/// The log-loss, or the mean squared error.
pub const LK_FFM_LOSS: LkFfmMetric = LkFfmMetric(0);
/// The area under the ROC curve. It needs a classifier, and both labels in the validation set.
pub const LK_FFM_AUC: LkFfmMetric = LkFfmMetric(1);
/// The root of the mean squared error of the predictions.
pub const LK_FFM_RMSE: LkFfmMetric = LkFfmMetric(2);

impl LkFfmMetric {
    fn known(self) -> Result<FfmMetric> {
        match self {
            LK_FFM_LOSS => Ok(FfmMetric::Loss),
            LK_FFM_AUC => Ok(FfmMetric::Auc),
            LK_FFM_RMSE => Ok(FfmMetric::Rmse),
            _ => Err(Error::invalid("metric", self.0, "be an `LkFfmMetric`, from 0 to 2")),
        }
    }
}

/// The settings of a model. Fill them with `lk_ffm_options_init`, and then change what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// Seeds the initial weights and the order of the examples. Default 1.
    pub seed: u64,
    /// The most bytes that fitting may take for the model. With k distinct features, m fields and d
    /// for `latent_dim`, that is about 4 k m (d + 1), or twice that with early stopping, and
    /// 4 m m d more. `lk_ffm_partial_fit` needs that for the features of its examples, beside the
    /// model itself. Whatever the limit, m m d is at most 2^24. Default 8 GiB.
    pub memory_limit: u64,
    /// The length of each latent vector, at least 1. It costs as much as the next multiple of 4.
    /// Default 20.
    pub latent_dim: u32,
    /// The most passes over the examples, at least 1. Default 5.
    pub epochs: u32,
    /// AdaGrad's learning rate, above 0. Default 0.1.
    pub learning_rate: f32,
    /// The L2 penalty on the linear weights, at least 0. Default 0.0001.
    pub lambda_linear: f32,
    /// The L2 penalty on the latent weights, at least 0. Default 0.0001.
    pub lambda_latent: f32,
    /// Unless 0, each example is divided by its L2 norm. Default 1.
    pub normalize: u16,
    /// Unless 0, each pass takes the examples in a new random order. Default 1.
    pub shuffle: u16,
    /// The most threads that read and fit, the caller's included, up to 1024. They end with the
    /// call, and their number changes no bit. Default 0: what `lk_get_num_threads` then says.
    pub workers: u32,
    /// With a validation set, fitting stops after this many epochs in a row without a new best
    /// `metric` on it, and the model keeps the weights of its best epoch, also if all epochs ran.
    /// With 0 the scores are only reported. Default 1.
    pub patience: u32,
    /// The most bytes of a training file's examples that are in memory, at 12 for each entry and 24
    /// for each example. A validation file has a quarter as many. A larger file goes through a
    /// temporary cache, and is shuffled by blocks. At least 65536. Default 256 MiB.
    pub buffer_size: u64,
    /// Default `LK_FFM_CLASSIFICATION`.
    pub objective: LkFfmObjective,
    /// Default `LK_FFM_LOSS`.
    pub metric: LkFfmMetric,
    /// The share of the examples that `lk_ffm_fit` and `lk_ffm_fit_file` hold out as the validation
    /// set, if they are given none. It is below 1. Unless both that share and the rest have 20
    /// examples, five folds choose the number of epochs instead. Default 0.
    pub validation_fraction: f32,
    /// A feature gets weights only if it occurs this often in one call, at least 1. Default 1.
    pub min_count: u32,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be NULL.
unsafe impl options::Options for LkFfmOptions {
    const FIRST_SIZE: usize = offset_of!(Self, patience) + size_of::<u32>();
}

/// Fills `options` with the defaults, which are ML.NET's where it has the setting. `size` is
/// `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_options_init(options: *mut LkFfmOptions, size: usize) -> LkStatus {
    with_status("lk_ffm_options_init", || {
        options::init(options, size, LkFfmOptions::of(&FfmOptions::default(), size))
    })
}

/// Fills `options` with the settings of a model. `size` is `sizeof *options`.
///
/// # Safety
/// `model` is a live model, and `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_get_options(
    model: *const LkFfm,
    options: *mut LkFfmOptions,
    size: usize,
) -> LkStatus {
    with_status("lk_ffm_get_options", || {
        options::init(options, size, LkFfmOptions::of(reference("model", model)?.0.options(), size))
    })
}

/// Changes the settings of a model, such as a loaded one. A fitted model must keep its `objective`,
/// `latent_dim` and `normalize`.
///
/// # Safety
/// `options` came from `lk_ffm_get_options` or `lk_ffm_options_init`, and nothing else uses `model`
/// meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_set_options(
    model: *mut LkFfm,
    options: *const LkFfmOptions,
) -> LkStatus {
    with_status("lk_ffm_set_options", || {
        reference_mut("model", model)?
            .0
            .set_options(FfmOptions::try_from(&options::read(options)?)?)
    })
}

impl LkFfmOptions {
    fn of(options: &FfmOptions, struct_size: usize) -> Self {
        Self {
            struct_size,
            seed: options.seed,
            memory_limit: options.memory_limit,
            latent_dim: options.latent_dim,
            epochs: options.epochs,
            learning_rate: options.learning_rate,
            lambda_linear: options.lambda_linear,
            lambda_latent: options.lambda_latent,
            normalize: options.normalize.into(),
            shuffle: options.shuffle.into(),
            workers: options.workers,
            patience: options.patience,
            buffer_size: options.buffer_size,
            objective: LkFfmObjective(options.objective as i32),
            metric: LkFfmMetric(options.metric as i32),
            validation_fraction: options.validation_fraction,
            min_count: options.min_count,
        }
    }
}

impl Default for LkFfmOptions {
    fn default() -> Self {
        Self::of(&FfmOptions::default(), size_of::<Self>())
    }
}

impl TryFrom<&LkFfmOptions> for FfmOptions {
    type Error = Error;

    fn try_from(options: &LkFfmOptions) -> Result<Self> {
        Ok(Self {
            objective: options.objective.known()?,
            latent_dim: options.latent_dim,
            epochs: options.epochs,
            learning_rate: options.learning_rate,
            lambda_linear: options.lambda_linear,
            lambda_latent: options.lambda_latent,
            normalize: options.normalize != 0,
            shuffle: options.shuffle != 0,
            seed: options.seed,
            patience: options.patience,
            metric: options.metric.known()?,
            validation_fraction: options.validation_fraction,
            min_count: options.min_count,
            workers: options.workers,
            memory_limit: options.memory_limit,
            buffer_size: options.buffer_size,
        })
    }
}
