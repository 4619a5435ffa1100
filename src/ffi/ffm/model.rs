//! A model: its life, its size, its file and its predictions.

use std::ffi::c_char;

use super::examples::LkFfmExamples;
use super::handle::LkFfm;
use super::options::LkFfmOptions;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, create, destroy, reference, sizes, slice_mut};
use crate::ffi::support::{options, or_neutral, with_status};
use crate::ffm::{Ffm, FfmOptions};
use crate::runtime::trace;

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
        let options = FfmOptions::from(&options::read(options)?);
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

/// Writes the probability of label 1 for each example. An entry whose feature did not occur in
/// fitting, or whose field is greater than any that did, adds no term. The former still counts in
/// the norm, unless the model comes from format 1. A large batch takes up to `lk_get_num_threads`
/// threads, which changes no bit, and many threads may predict with one model at once.
///
/// Without `normalize`, a response may overflow. That is `LK_INVALID_ARGUMENT`, and the message
/// names the first such example. Each of them gets NaN, and the others their probabilities.
///
/// # Safety
/// `examples` is true to `LkFfmExamples`, and `probabilities` has room for `examples->count`
/// floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_predict(
    model: *const LkFfm,
    examples: *const LkFfmExamples,
    probabilities: *mut f32,
) -> LkStatus {
    const NAME: &str = "lk_ffm_predict";
    with_status(NAME, || {
        let (model, examples) = (reference("model", model)?, reference("examples", examples)?);
        sizes([("examples->count", examples.count)])?;
        let probabilities = slice_mut("probabilities", probabilities, examples.count)?;
        let work = || model.0.predict(examples.view()?, probabilities);
        trace(NAME, |f| write!(f, "count={}", examples.count), work)
    })
}

/// One more than the greatest field of fitting, or 0 before fitting.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_field_count(model: *const LkFfm) -> usize {
    or_neutral("lk_ffm_field_count", 0, || Ok(reference("model", model)?.0.field_count()))
}

/// The number of distinct features of fitting, or 0 before fitting.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_feature_count(model: *const LkFfm) -> usize {
    or_neutral("lk_ffm_feature_count", 0, || Ok(reference("model", model)?.0.feature_count()))
}

/// The epochs that made the weights, or 0 before fitting. Early stopping can make them fewer than
/// were asked for.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_epoch_count(model: *const LkFfm) -> u32 {
    or_neutral("lk_ffm_epoch_count", 0, || Ok(reference("model", model)?.0.epoch_count()))
}

/// Writes a fitted model as safetensors, with its settings but for `workers` and `memory_limit`.
/// The same model gives the same bytes. An old file, also one behind a symbolic link, is replaced
/// only when the new one is complete, and passes on who may use it.
///
/// # Safety
/// `model` is a live model, and `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_save(model: *const LkFfm, path: *const c_char) -> LkStatus {
    with_status("lk_ffm_save", || reference("model", model)?.0.save(arguments::path("path", path)?))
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
