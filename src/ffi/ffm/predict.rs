//! Predictions, for arrays and for files.

use std::ffi::{c_char, c_void};

use super::examples::LkFfmExamples;
use super::fit::{LkFfmProgressFn, observer};
use super::handle::LkFfm;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, reference, sizes, slice_mut, unless_null};
use crate::ffi::support::with_status;
use crate::ffm::FfmScores;
use crate::runtime::trace;

/// How well a model predicts the labels of a file. If that has none, each score is NaN.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmScores {
    /// The mean log-loss in nats, or for a regression the mean squared error.
    pub loss: f64,
    /// The area under the ROC curve. NaN for a regression, and unless both labels occur.
    pub auc: f64,
    /// The root of the mean squared error of the probabilities, or of the predicted labels.
    pub rmse: f64,
}

/// Writes for each example the probability of label 1, or for a regression the label. An entry
/// whose feature has no weights, or whose field is greater than any of fitting, adds no term. The
/// former still counts in the norm, unless the model comes from format 1. A large batch takes up to
/// `lk_get_num_threads` threads, which changes no bit, and many threads may predict with one model
/// at once.
///
/// Without `normalize`, a response may overflow. That is `LK_INVALID_ARGUMENT`, and the message
/// names the first such example. Each of them gets NaN, and the others their predictions.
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

/// `lk_ffm_predict` from a libffm file of any size to a text file, on the model's `workers`. Each
/// example gets a line, with a decimal that reads back as its float. That of a classifier is the
/// shortest. That of a regression has the digits of a double, so that labels far from 0 keep their
/// differences. An old file at `output_path` is replaced only when the new one is complete, and so
/// not after a cancellation. `scores` may be NULL.
///
/// `progress` is NULL, or is called with `context` after each part of the file, the last included.
/// Its reports have `examples_done` and `seconds`, an `examples_total` of 0, and no loss.
///
/// # Safety
/// `model` is a live model, the paths are C strings, and `scores` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_predict_file(
    model: *const LkFfm,
    path: *const c_char,
    output_path: *const c_char,
    scores: *mut LkFfmScores,
    progress: LkFfmProgressFn,
    context: *mut c_void,
) -> LkStatus {
    const NAME: &str = "lk_ffm_predict_file";
    with_status(NAME, || {
        let (model, path) = (reference("model", model)?, arguments::path("path", path)?);
        let output = arguments::path("output_path", output_path)?;
        let scores = unless_null(scores, || arguments::output("scores", scores))?;
        let work = || model.0.predict_file(path, output, observer(progress, context));
        let FfmScores { loss, auc, rmse } =
            trace(NAME, |f| write!(f, "path={}", path.display()), work)?;
        scores.into_iter().for_each(|scores| _ = scores.write(LkFfmScores { loss, auc, rmse }));
        Ok(())
    })
}
