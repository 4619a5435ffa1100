//! Fitting, and its reports.

use std::ffi::{c_char, c_void};
use std::ops::ControlFlow;

use super::examples::LkFfmExamples;
use super::handle::LkFfm;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, reference, reference_mut, unless_null};
use crate::ffi::support::progress::report;
use crate::ffi::support::with_status;
use crate::ffm::{FfmInput, FfmProgress, FfmRequest};
use crate::runtime::trace;

/// How far a fit or the prediction of a file has come. Losses are weighted means of the log-loss in
/// nats, or for a regression of the squared error. Later releases may add fields at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmProgress {
    /// The examples that are done, over all epochs, or those that have been read from files.
    pub examples_done: u64,
    /// The examples of all epochs, or 0 while files are read.
    pub examples_total: u64,
    /// The time that `examples_done` took.
    pub seconds: f64,
    /// The loss of this epoch's examples so far, each taken before its step. NaN before any.
    pub loss: f64,
    /// The loss on the validation set, if there is one, in an epoch's last report. Otherwise NaN.
    pub validation_loss: f64,
    /// The epoch, from 0.
    pub epoch: u32,
    /// 1 in the last report of each epoch.
    pub epoch_done: u8,
    /// The area under the ROC curve, whenever there is a `validation_loss`. NaN for a regression,
    /// and unless both labels occur.
    pub validation_auc: f64,
    /// The root of the mean squared error of the predictions, whenever there is a `validation_loss`.
    pub validation_rmse: f64,
}

/// Hears of progress every few milliseconds of an epoch and after each, always on the calling
/// thread. It must not use the model. Any result but 0 cancels the call, which reports no more and
/// returns `LK_CANCELLED`.
pub type LkFfmProgressFn =
    Option<unsafe extern "C" fn(context: *mut c_void, progress: *const LkFfmProgress) -> i32>;

/// Fits the model afresh to at least one example. `validation` is NULL, or the examples for early
/// stopping. `progress` is NULL, or is called with `context`.
///
/// If the losses of a fit to 200 or more examples leave it in doubt whether it beats the best
/// constant, held-out examples decide how far it is shrunk towards that. This may take a few
/// further fits before the last report, during which `progress` hears the same counts again.
///
/// A model above `memory_limit` is refused at once, as `LK_INVALID_ARGUMENT`. A fit that diverges
/// has that status too: a response overflows, the `loss` of the epoch that is kept is above 3 ln 2
/// or three times the variance of a regression's labels, or both the first epoch and the held-out
/// examples have twice the constant's loss.
///
/// The same examples and options give the same bits in the model and in the losses, for any number
/// of workers and on AVX2, AVX-512 and NEON. After a refusal or a cancellation the model is as it
/// was.
///
/// # Safety
/// The examples are true to `LkFfmExamples`, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_fit(
    model: *mut LkFfm,
    examples: *const LkFfmExamples,
    validation: *const LkFfmExamples,
    progress: LkFfmProgressFn,
    context: *mut c_void,
) -> LkStatus {
    fit("lk_ffm_fit", model, [examples, validation], None, observer(progress, context))
}

/// `lk_ffm_fit` on libffm files, which `lk_ffm_data_read` describes, and which may be larger than
/// memory: see `buffer_size`. `validation_path` may be NULL. An entry that takes the model past
/// `memory_limit` is refused as soon as it is read, with its line. `progress` also hears of every
/// 10000 examples that are read.
///
/// # Safety
/// The paths are C strings, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_fit_file(
    model: *mut LkFfm,
    path: *const c_char,
    validation_path: *const c_char,
    progress: LkFfmProgressFn,
    context: *mut c_void,
) -> LkStatus {
    fit_file("lk_ffm_fit_file", model, [path, validation_path], None, observer(progress, context))
}

/// `lk_ffm_fit` that goes on from what the model has learnt, if anything, for at most `epochs`
/// passes over these examples. New features and fields get weights.
///
/// The call works on a copy of the features of its examples, and mostly takes only the time and the
/// memory of those. Now and then it also moves the whole model, and so holds that twice, which
/// `memory_limit` counts. It does so for a new field, for missing AdaGrad sums, when a regression's
/// labels outgrow their scale, and when new features find no room. A fresh or loaded model has no
/// such room, and a move leaves an eighth to spare.
///
/// The result is never shrunk, and `validation_fraction` holds nothing out. So take one pass over
/// each part of a stream, and more only with a validation set.
///
/// # Safety
/// The examples are true to `LkFfmExamples`, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_partial_fit(
    model: *mut LkFfm,
    examples: *const LkFfmExamples,
    validation: *const LkFfmExamples,
    epochs: u32,
    progress: LkFfmProgressFn,
    context: *mut c_void,
) -> LkStatus {
    let observer = observer(progress, context);
    fit("lk_ffm_partial_fit", model, [examples, validation], Some(epochs), observer)
}

/// `lk_ffm_partial_fit` on libffm files, which are read as by `lk_ffm_fit_file`.
///
/// # Safety
/// The paths are C strings, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_partial_fit_file(
    model: *mut LkFfm,
    path: *const c_char,
    validation_path: *const c_char,
    epochs: u32,
    progress: LkFfmProgressFn,
    context: *mut c_void,
) -> LkStatus {
    let observer = observer(progress, context);
    fit_file("lk_ffm_partial_fit_file", model, [path, validation_path], Some(epochs), observer)
}

/// # Safety
/// As for [`lk_ffm_fit`].
unsafe fn fit(
    name: &'static str,
    model: *mut LkFfm,
    [examples, validation]: [*const LkFfmExamples; 2],
    more_epochs: Option<u32>,
    observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
) -> LkStatus {
    with_status(name, || {
        let model = reference_mut("model", model)?;
        let data = reference("examples", examples)?.labelled()?;
        let validation = unless_null(validation, || {
            let labelled = reference("validation", validation)?.labelled();
            labelled.map(FfmInput::Arrays).map_err(|error| error.within("validation"))
        })?;
        let request =
            FfmRequest { more_epochs, ..FfmRequest::new(FfmInput::Arrays(data), validation) };
        let work = || model.0.train(request, observer);
        trace(name, |f| write!(f, "count={}", data.examples.count()), work)
    })
}

/// # Safety
/// As for [`lk_ffm_fit_file`].
unsafe fn fit_file(
    name: &'static str,
    model: *mut LkFfm,
    [path, validation_path]: [*const c_char; 2],
    more_epochs: Option<u32>,
    observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
) -> LkStatus {
    with_status(name, || {
        let (model, path) = (reference_mut("model", model)?, arguments::path("path", path)?);
        let validation = unless_null(validation_path, || {
            arguments::path("validation_path", validation_path).map(FfmInput::File)
        })?;
        let request =
            FfmRequest { more_epochs, ..FfmRequest::new(FfmInput::File(path), validation) };
        trace(name, |f| write!(f, "path={}", path.display()), || model.0.train(request, observer))
    })
}

/// # Safety
/// The function is true to [`LkFfmProgressFn`] while the result lives.
pub(super) unsafe fn observer(
    function: LkFfmProgressFn,
    context: *mut c_void,
) -> impl FnMut(&FfmProgress) -> ControlFlow<()> {
    move |progress| {
        let progress = LkFfmProgress {
            examples_done: progress.examples_done,
            examples_total: progress.examples_total,
            seconds: progress.elapsed.as_secs_f64(),
            loss: progress.loss,
            validation_loss: progress.validation_loss.unwrap_or(f64::NAN),
            epoch: progress.epoch,
            epoch_done: progress.epoch_done.into(),
            validation_auc: progress.validation_auc.unwrap_or(f64::NAN),
            validation_rmse: progress.validation_rmse.unwrap_or(f64::NAN),
        };
        report(function, context, &progress)
    }
}
