//! A model: its life, its size and its file.

use std::ffi::c_char;

use super::handle::LkFfm;
use super::options::LkFfmOptions;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, create, destroy, reference};
use crate::ffi::support::{options, or_neutral, with_status};
use crate::ffm::{Ffm, FfmOptions};

/// Makes a model that has yet to be fitted, and stores it in `*model`. NULL `options` are the
/// defaults.
///
/// # Safety
/// `options` came from `lk_ffm_options_init`, and `model` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_new(
    options: *const LkFfmOptions,
    model: *mut *mut LkFfm,
) -> LkStatus {
    with_status("lk_ffm_new", || {
        let options = FfmOptions::try_from(&options::read(options)?)?;
        create("model", model, || Ffm::new(options).map(LkFfm))
    })
}

/// Frees a model, and ignores NULL.
///
/// # Safety
/// `model` came from `lk_ffm_new` or `lk_ffm_load`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_free(model: *mut LkFfm) {
    destroy(model)
}

/// One more than the greatest field of fitting, or 0 before fitting.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_field_count(model: *const LkFfm) -> usize {
    or_neutral("lk_ffm_field_count", 0, || Ok(reference("model", model)?.0.field_count()))
}

/// The number of features that have weights, or 0 before fitting.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_feature_count(model: *const LkFfm) -> usize {
    or_neutral("lk_ffm_feature_count", 0, || Ok(reference("model", model)?.0.feature_count()))
}

/// The epochs that made the weights, with those of each `lk_ffm_partial_fit`, or 0 before fitting.
/// Early stopping can make them fewer than were asked for.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_epoch_count(model: *const LkFfm) -> u32 {
    or_neutral("lk_ffm_epoch_count", 0, || Ok(reference("model", model)?.0.epoch_count()))
}

/// Writes a fitted model as safetensors, with its settings but for `workers`, `memory_limit` and
/// `buffer_size`. The same model gives the same bytes. An old file, also one behind a symbolic
/// link, is replaced only when the new one is complete, and passes on who may use it.
///
/// # Safety
/// `model` is a live model, and `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_save(model: *const LkFfm, path: *const c_char) -> LkStatus {
    with_status("lk_ffm_save", || reference("model", model)?.0.save(arguments::path("path", path)?))
}

/// `lk_ffm_save` with AdaGrad's sums, which add a float for each latent vector. The loaded model
/// then continues with the bits that this one would. Without sums, `lk_ffm_partial_fit` starts them
/// anew. A model that was loaded without them, and not fitted since, has none to save.
///
/// # Safety
/// `model` is a live model, and `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_save_checkpoint(
    model: *const LkFfm,
    path: *const c_char,
) -> LkStatus {
    with_status("lk_ffm_save_checkpoint", || {
        reference("model", model)?.0.save_checkpoint(arguments::path("path", path)?)
    })
}

/// Reads a saved model into `*model`. It predicts the same bits on AVX2, AVX-512 and NEON.
/// A file that is truncated, or is no such model, is `LK_MALFORMED_FILE`, and one in a later format
/// is `LK_UNSUPPORTED`. A header has at most 1 MiB and eight levels, and one that promises more
/// than the file's length is refused at once.
///
/// # Safety
/// `path` is a C string, and `model` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_load(path: *const c_char, model: *mut *mut LkFfm) -> LkStatus {
    with_status("lk_ffm_load", || {
        create("model", model, || Ffm::load(arguments::path("path", path)?).map(LkFfm))
    })
}
