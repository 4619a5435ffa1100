//! The settings of a model.

use std::mem::offset_of;

use super::handle::LkFfm;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::reference;
use crate::ffi::support::{options, with_status};
use crate::ffm::FfmOptions;

/// The settings of a model. Fill them with `lk_ffm_options_init`, and then change what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// Seeds the initial weights and the order of the examples. Default 1.
    pub seed: u64,
    /// The most bytes that fitting may take for the model. With k distinct features, m fields and d
    /// for `latent_dim`, that is about 4 k m (d + 1), or 4 k m (2 d + 1) with early stopping, and
    /// 4 m m d more. Whatever the limit, m m d is at most 2^24. Default 8 GiB.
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
    /// With a validation set, fitting stops after this many epochs in a row without a new lowest
    /// loss on it, and the model keeps the weights of its best epoch, also if all epochs ran. With
    /// 0 that loss is only reported. Default 1.
    pub patience: u32,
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
        }
    }
}

impl Default for LkFfmOptions {
    fn default() -> Self {
        Self::of(&FfmOptions::default(), size_of::<Self>())
    }
}

impl From<&LkFfmOptions> for FfmOptions {
    fn from(options: &LkFfmOptions) -> Self {
        Self {
            latent_dim: options.latent_dim,
            epochs: options.epochs,
            learning_rate: options.learning_rate,
            lambda_linear: options.lambda_linear,
            lambda_latent: options.lambda_latent,
            normalize: options.normalize != 0,
            shuffle: options.shuffle != 0,
            seed: options.seed,
            patience: options.patience,
            workers: options.workers,
            memory_limit: options.memory_limit,
        }
    }
}
