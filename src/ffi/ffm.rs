//! A field-aware factorization machine that fits and predicts: a binary classifier on sparse
//! examples whose features are grouped in fields.

use std::ffi::c_char;

use super::lanekit::LkStatus;
use super::support::arguments::{
    self, create, destroy, reference, reference_mut, slice, slice_mut,
};
use super::support::{options, with_status};
use crate::ffm::{Ffm, FfmData, FfmExamples, FfmOptions};
use crate::runtime::{Result, trace};

/// A model.
pub struct LkFfm(Ffm);

/// The examples of a file.
pub struct LkFfmData {
    _arrays: FfmData,
}

/// The settings of a model. Fill them with `lk_ffm_options_init`, and then change what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// Seeds the initial weights and the order of the examples. Default 1.
    pub seed: u64,
    /// The most bytes that fitting may take for the model, which is about 8 x features x fields x
    /// `latent_dim`. Default 8 GiB.
    pub memory_limit: u64,
    /// The length of each latent vector, at least 1. Multiples of 4 are fastest. Default 20.
    pub latent_dim: u32,
    /// The passes over the examples, at least 1. Default 5.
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
}

/// Sparse examples. Example i owns the entries from `offsets[i]` up to `offsets[i + 1]`, in any
/// order. To take a part, advance `offsets` and `labels` and lower `count`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmExamples {
    /// The number of examples.
    pub count: usize,
    /// `count + 1` offsets that never fall. The first need not be 0.
    pub offsets: *const usize,
    /// Each entry's field, numbered from 0.
    pub fields: *const u32,
    /// Each entry's feature, numbered from 0.
    pub features: *const u32,
    /// Each entry's value, which is finite.
    pub values: *const f32,
    /// Each example's label: 1, or else 0 or -1. Only fitting reads them.
    pub labels: *const f32,
}

impl LkFfmExamples {
    /// # Safety
    /// The arrays are as long as the offsets say.
    unsafe fn view(&self) -> Result<FfmExamples<'_>> {
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            let offsets = arguments::offsets("examples->offsets", self.offsets, self.count)?;
            let entries = offsets.last().copied().unwrap_or(0);
            Ok(FfmExamples {
                offsets,
                fields: slice("examples->fields", self.fields, entries)?,
                features: slice("examples->features", self.features, entries)?,
                values: slice("examples->values", self.values, entries)?,
            })
        }
    }
}

/// Fills `options` with the defaults, which are ML.NET's. `size` is `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_options_init(options: *mut LkFfmOptions, size: usize) -> LkStatus {
    let default = FfmOptions::default();
    let defaults = LkFfmOptions {
        struct_size: size,
        seed: default.seed,
        memory_limit: default.memory_limit,
        latent_dim: default.latent_dim,
        epochs: default.epochs,
        learning_rate: default.learning_rate,
        lambda_linear: default.lambda_linear,
        lambda_latent: default.lambda_latent,
        normalize: default.normalize.into(),
        shuffle: default.shuffle.into(),
    };
    // SAFETY: the caller vouches for the bytes.
    with_status("lk_ffm_options_init", || unsafe { options::init(options, size, defaults) })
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
            memory_limit: options.memory_limit,
        }
    }
}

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
    // SAFETY: the caller vouches for both pointers.
    with_status("lk_ffm_new", || unsafe {
        let options = options::read(options)?.map(FfmOptions::from).unwrap_or_default();
        create("model", model, || Ffm::new(options).map(LkFfm))
    })
}

/// Frees a model, and ignores NULL.
///
/// # Safety
/// `model` came from `lk_ffm_new`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_free(model: *mut LkFfm) {
    // SAFETY: the caller hands the model back.
    unsafe { destroy(model) }
}

/// Fits the model afresh to at least one example, on the calling thread. Its size follows from the
/// greatest field and feature; above `memory_limit` it is refused at once, as
/// `LK_INVALID_ARGUMENT`. The same examples and options give the same model on one machine. After a
/// refusal the model is as it was.
///
/// # Safety
/// `examples` is true to `LkFfmExamples`, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_fit(model: *mut LkFfm, examples: *const LkFfmExamples) -> LkStatus {
    const NAME: &str = "lk_ffm_fit";
    // SAFETY: the caller vouches for the model and the examples.
    with_status(NAME, || unsafe {
        let (model, examples) = (reference_mut("model", model)?, reference("examples", examples)?);
        let labels = slice("examples->labels", examples.labels, examples.count)?;
        trace(
            NAME,
            || format!("count={}", examples.count),
            || model.0.fit(examples.view()?, labels),
        )
    })
}

/// Writes the probability of label 1 for each example; without `normalize`, values so large that
/// the response overflows can give NaN. An entry whose feature did not occur in fitting, or whose
/// field is greater than any that did, adds nothing. Many threads may predict with one model at
/// once.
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
    // SAFETY: the caller vouches for the model, the examples and the output.
    with_status(NAME, || unsafe {
        let (model, examples) = (reference("model", model)?, reference("examples", examples)?);
        let probabilities = slice_mut("probabilities", probabilities, examples.count)?;
        let work = || model.0.predict(examples.view()?, probabilities);
        trace(NAME, || format!("count={}", examples.count), work)
    })
}

/// Reads a libffm file into `*data`, and describes it in `*examples`, whose arrays `*data` owns.
///
/// Each line is `label field:feature:value ...`. Labels are 0 and 1, or -1 and +1; they become 0
/// and 1. Blank lines, tabs, any line ending and a byte-order mark are accepted. Anything else that
/// does not fit, and a file without examples, is `LK_MALFORMED_FILE`, with the line in the message.
///
/// # Safety
/// `path` is a C string, and `data` and `examples` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_data_read(
    path: *const c_char,
    data: *mut *mut LkFfmData,
    examples: *mut LkFfmExamples,
) -> LkStatus {
    // SAFETY: the caller vouches for all three pointers.
    with_status("lk_ffm_data_read", || unsafe {
        let (path, examples) =
            (arguments::path("path", path)?, arguments::output("examples", examples)?);
        create("data", data, || {
            let read = FfmData::read(path)?;
            let view = read.examples();
            examples.write(LkFfmExamples {
                count: view.count(),
                offsets: view.offsets.as_ptr(),
                fields: view.fields.as_ptr(),
                features: view.features.as_ptr(),
                values: view.values.as_ptr(),
                labels: read.labels().as_ptr(),
            });
            Ok(LkFfmData { _arrays: read })
        })
    })
}

/// Frees the examples of a file, and ignores NULL.
///
/// # Safety
/// `data` came from `lk_ffm_data_read`, and neither it nor its arrays are used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_data_free(data: *mut LkFfmData) {
    // SAFETY: the caller hands the data back.
    unsafe { destroy(data) }
}
