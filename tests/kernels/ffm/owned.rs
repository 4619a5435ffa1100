//! The owner of a model handle.

use std::ffi::c_char;
use std::path::Path;
use std::ptr::{null, null_mut};

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::{LK_OK, LkStatus};

use super::examples::Examples;
use crate::support::{self, Array, Placement, TextFile, assert_ok, c_path, default_options};

pub type Listener<'a> = support::Listener<'a, LkFfmProgress>;

/// The loss and the validation loss of each epoch that `listener` has heard of since the last time.
pub fn epoch_losses(listener: &Listener) -> Vec<[f64; 2]> {
    epoch_ends(listener).iter().map(|report| [report.loss, report.validation_loss]).collect()
}

/// The last report of each epoch that `listener` has heard of since the last time, without its time.
pub fn epoch_ends(listener: &Listener) -> Vec<LkFfmProgress> {
    let ends = listener.take().into_iter().filter(|report| report.epoch_done == 1);
    ends.map(|report| LkFfmProgress { seconds: 0.0, ..report }).collect()
}

pub fn defaults() -> LkFfmOptions {
    default_options(lk_ffm_options_init)
}

/// Options that differ from the defaults and from each other, but still fit a classifier to every
/// example and feature.
pub fn unusual() -> LkFfmOptions {
    LkFfmOptions {
        struct_size: size_of::<LkFfmOptions>(),
        seed: u64::MAX - 1,
        memory_limit: 1 << 20,
        latent_dim: 3,
        epochs: 6,
        learning_rate: 1.0 / 3.0,
        lambda_linear: 0.03,
        lambda_latent: 7e-9,
        normalize: 0,
        shuffle: 0,
        workers: 1,
        patience: 2,
        buffer_size: 1 << 17,
        objective: LK_FFM_CLASSIFICATION,
        metric: LK_FFM_RMSE,
        validation_fraction: 0.0,
        min_count: 1,
    }
}

pub fn regression() -> LkFfmOptions {
    LkFfmOptions { objective: LK_FFM_REGRESSION, ..defaults() }
}

/// The least `buffer_size`.
pub const SMALL_BUFFER: u64 = 1 << 16;

/// Options under which a model soon learns a few examples by heart.
pub fn overfitting() -> LkFfmOptions {
    LkFfmOptions { epochs: 30, learning_rate: 1.0, latent_dim: 4, ..defaults() }
}

#[track_caller]
pub fn assert_same_options(got: LkFfmOptions, want: LkFfmOptions) {
    assert_eq!(format!("{got:?}"), format!("{want:?}"));
}

pub struct Machine(pub *mut LkFfm);

// Many threads may predict with one model.
unsafe impl Sync for Machine {}

impl Machine {
    /// The status of `create`, and what it stored, which is a model only if it succeeded.
    fn try_with(create: impl FnOnce(*mut *mut LkFfm) -> LkStatus) -> (LkStatus, Self) {
        let mut machine = Self(null_mut());
        let status = create(&mut machine.0);
        assert_eq!(machine.0.is_null(), status != LK_OK);
        (status, machine)
    }

    #[track_caller]
    pub fn accepted((status, machine): (LkStatus, Self)) -> Self {
        assert_ok(status);
        machine
    }

    pub fn try_new(options: *const LkFfmOptions) -> (LkStatus, Self) {
        Self::try_with(|model| unsafe { lk_ffm_new(options, model) })
    }

    pub fn new(options: *const LkFfmOptions) -> Self {
        Self::accepted(Self::try_new(options))
    }

    pub fn try_load(path: *const c_char) -> (LkStatus, Self) {
        Self::try_with(|model| unsafe { lk_ffm_load(path, model) })
    }

    #[track_caller]
    pub fn load(content: impl AsRef<[u8]>) -> Self {
        Self::accepted(Self::try_load(TextFile::new(content).ptr()))
    }

    #[track_caller]
    pub fn fitted(options: *const LkFfmOptions, examples: &Examples) -> Self {
        let machine = Self::new(options);
        assert_ok(machine.fit(examples));
        machine
    }

    pub fn fit(&self, examples: &Examples) -> LkStatus {
        self.fit_with(examples, None, None)
    }

    pub fn fit_with(
        &self,
        examples: &Examples,
        validation: Option<&Examples>,
        listener: Option<&Listener>,
    ) -> LkStatus {
        let (progress, context) = listener.map(Listener::callback).unwrap_or_default();
        let validation = validation.map(Examples::raw);
        let validation = validation.as_ref().map_or(null(), std::ptr::from_ref);
        unsafe { lk_ffm_fit(self.0, &examples.raw(), validation, progress, context) }
    }

    pub fn fit_file(
        &self,
        path: *const c_char,
        validation: *const c_char,
        listener: Option<&Listener>,
    ) -> LkStatus {
        let (progress, context) = listener.map(Listener::callback).unwrap_or_default();
        unsafe { lk_ffm_fit_file(self.0, path, validation, progress, context) }
    }

    /// One more pass.
    pub fn partial_fit(&self, examples: &Examples) -> LkStatus {
        self.partial_fit_with(examples, None, 1, None)
    }

    pub fn partial_fit_with(
        &self,
        examples: &Examples,
        validation: Option<&Examples>,
        epochs: u32,
        listener: Option<&Listener>,
    ) -> LkStatus {
        let (progress, context) = listener.map(Listener::callback).unwrap_or_default();
        let validation = validation.map(Examples::raw);
        let validation = validation.as_ref().map_or(null(), std::ptr::from_ref);
        unsafe {
            lk_ffm_partial_fit(self.0, &examples.raw(), validation, epochs, progress, context)
        }
    }

    pub fn partial_fit_file(
        &self,
        path: *const c_char,
        validation: *const c_char,
        epochs: u32,
        listener: Option<&Listener>,
    ) -> LkStatus {
        let (progress, context) = listener.map(Listener::callback).unwrap_or_default();
        unsafe { lk_ffm_partial_fit_file(self.0, path, validation, epochs, progress, context) }
    }

    /// The text that is written for a file, and the scores.
    #[track_caller]
    pub fn predict_file(&self, file: &TextFile) -> (String, LkFfmScores) {
        let (output, mut scores) = (TextFile::new(""), unsafe { std::mem::zeroed() });
        assert_ok(self.predict_file_with(file.ptr(), output.ptr(), &mut scores, None));
        (std::fs::read_to_string(output.path()).unwrap(), scores)
    }

    pub fn predict_file_with(
        &self,
        path: *const c_char,
        output: *const c_char,
        scores: *mut LkFfmScores,
        listener: Option<&Listener>,
    ) -> LkStatus {
        let (progress, context) = listener.map(Listener::callback).unwrap_or_default();
        unsafe { lk_ffm_predict_file(self.0, path, output, scores, progress, context) }
    }

    pub fn predict(&self, examples: &Examples) -> Vec<f32> {
        let probabilities = Array::new(vec![f32::NAN; examples.count], Placement::End);
        assert_ok(unsafe { lk_ffm_predict(self.0, &examples.raw(), probabilities.ptr()) });
        probabilities.to_vec()
    }

    pub fn options(&self) -> LkFfmOptions {
        let mut options = unsafe { std::mem::zeroed() };
        assert_ok(unsafe { lk_ffm_get_options(self.0, &mut options, size_of::<LkFfmOptions>()) });
        options
    }

    pub fn set_options(&self, change: impl FnOnce(&mut LkFfmOptions)) -> LkStatus {
        let mut options = self.options();
        change(&mut options);
        unsafe { lk_ffm_set_options(self.0, &options) }
    }

    /// The counts of fields, features and epochs.
    pub fn sizes(&self) -> [usize; 3] {
        let model = self.0;
        unsafe {
            [
                lk_ffm_field_count(model),
                lk_ffm_feature_count(model),
                lk_ffm_epoch_count(model) as usize,
            ]
        }
    }

    pub fn save(&self, path: impl AsRef<Path>) -> LkStatus {
        unsafe { lk_ffm_save(self.0, c_path(path).as_ptr()) }
    }

    /// The content of a saved file.
    #[track_caller]
    pub fn saved(&self) -> Vec<u8> {
        let file = TextFile::new("");
        assert_ok(self.save(file.path()));
        std::fs::read(file.path()).unwrap()
    }

    /// The content of a file with AdaGrad's sums.
    #[track_caller]
    pub fn checkpoint(&self) -> Vec<u8> {
        let file = TextFile::new("");
        assert_ok(unsafe { lk_ffm_save_checkpoint(self.0, file.ptr()) });
        std::fs::read(file.path()).unwrap()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        unsafe { lk_ffm_free(self.0) }
    }
}
