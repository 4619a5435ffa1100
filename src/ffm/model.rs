//! A whole model: it fits by AdaGrad, predicts, saves and loads.

use std::ops::ControlFlow;
use std::path::Path;

use super::examples::{FfmExamples, FfmLabelled};
use super::fitted::Fitted;
use super::options::FfmOptions;
use super::prediction::Predictor;
use super::progress::FfmProgress;
use super::request::{FfmInput, FfmRequest};
use super::scores::FfmScores;
use super::{file, trainer};
use crate::runtime::epochs::start_workers;
use crate::runtime::{Error, Result, replace_file, require};

/// A binary classifier or a regression, on sparse examples whose features are grouped in fields.
///
/// ```
/// use std::ops::ControlFlow;
/// use lanekit::{Ffm, FfmExamples, FfmLabelled, FfmOptions};
///
/// // The label is 1 where the features of fields 0 and 1 are both odd or both even.
/// let examples = FfmExamples {
///     offsets: &[0, 2, 4, 6, 8],
///     fields: &[0, 1, 0, 1, 0, 1, 0, 1],
///     features: &[0, 2, 0, 3, 1, 2, 1, 3],
///     values: &[1.0; 8],
/// };
/// let data = FfmLabelled { examples, labels: &[1.0, 0.0, 0.0, 1.0], weights: None };
/// let mut options = FfmOptions::default();
/// options.epochs = 200;
/// let mut model = Ffm::new(options)?;
/// model.fit(data, None, |_| ControlFlow::Continue(()))?;
///
/// let mut probabilities = [0.0; 4];
/// model.predict(examples, &mut probabilities)?;
/// assert_eq!(probabilities.map(f32::round), data.labels);
/// # lanekit::Result::Ok(())
/// ```
pub struct Ffm {
    options: FfmOptions,
    fitted: Option<Fitted>,
}

impl Ffm {
    /// A model that has yet to be fitted.
    pub fn new(options: FfmOptions) -> Result<Self> {
        options.validate().map(|()| Self { options, fitted: None })
    }

    /// Reads a model that [`Self::save`] or [`Self::save_checkpoint`] wrote.
    pub fn load(path: &Path) -> Result<Self> {
        file::load(path).map(|(options, fitted)| Self { options, fitted: Some(fitted) })
    }

    /// Writes the model as safetensors. An old file is replaced only when the new one is complete.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.save_with(path, false, self.attachment())
    }

    /// [`Self::save`] with AdaGrad's sums, so that the loaded model continues as this one would.
    pub fn save_checkpoint(&self, path: &Path) -> Result<()> {
        self.save_with(path, true, self.attachment())
    }

    /// The settings.
    pub fn options(&self) -> &FfmOptions {
        &self.options
    }

    /// Changes the settings. A fitted model keeps its `objective`, `latent_dim` and `normalize`.
    pub fn set_options(&mut self, options: FfmOptions) -> Result<()> {
        options.validate()?;
        if self.fitted.is_some() {
            const WHY: &str = "as the model has been fitted so";
            let FfmOptions { objective, latent_dim, normalize, .. } = self.options;
            let (new_objective, new_dim) = (options.objective, options.latent_dim);
            require!(
                new_objective == objective,
                "objective",
                new_objective,
                "be {objective}, {WHY}"
            );
            require!(new_dim == latent_dim, "latent_dim", new_dim, "be {latent_dim}, {WHY}");
            require!(
                options.normalize == normalize,
                "normalize",
                !normalize,
                "be {normalize}, {WHY}"
            );
        }
        self.options = options;
        Ok(())
    }

    /// One more than the greatest field of fitting, or 0 before it.
    pub fn field_count(&self) -> usize {
        self.fitted.as_ref().map_or(0, Fitted::fields)
    }

    /// The features that have weights.
    pub fn feature_count(&self) -> usize {
        self.fitted.as_ref().map_or(0, |fitted| fitted.features.by_row().len())
    }

    /// The epochs that made the weights, over all fits since the last fresh one. Early stopping can
    /// make them fewer than were asked for.
    pub fn epoch_count(&self) -> u32 {
        self.fitted.as_ref().map_or(0, |fitted| fitted.epochs)
    }

    /// Fits the model afresh. `observer` gets progress reports on the calling thread, and returns
    /// `Break` to cancel. The same examples and options give the same bits for any number of
    /// workers, and on AVX2, AVX-512 and NEON. After an error the model is as it was.
    pub fn fit(
        &mut self,
        data: FfmLabelled,
        validation: Option<FfmLabelled>,
        observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        self.train(
            FfmRequest::new(FfmInput::Arrays(data), validation.map(FfmInput::Arrays)),
            observer,
        )
    }

    /// [`Self::fit`] on libffm files, which may be larger than memory. An entry that takes the
    /// model past the memory limit is refused as soon as it is read.
    pub fn fit_file(
        &mut self,
        path: &Path,
        validation: Option<&Path>,
        observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        self.train(FfmRequest::new(FfmInput::File(path), validation.map(FfmInput::File)), observer)
    }

    /// The general form of [`Self::fit`], which can also continue from what the model has learnt.
    /// New features and fields then get weights, and the result is never shrunk.
    pub fn train(
        &mut self,
        request: FfmRequest,
        mut observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        let epochs = request.more_epochs.unwrap_or(self.options.epochs);
        let options = FfmOptions { epochs, ..self.options.clone() };
        options.validate()?;
        request.validate(&options)?;
        let team = &mut start_workers(options.workers)?;
        let earlier = self.fitted.as_mut().filter(|_| request.more_epochs.is_some());
        let fitted = trainer::fit(team, &options, request, earlier.as_deref(), &mut observer)?;
        match earlier {
            Some(earlier) => earlier.absorb(team, fitted)?,
            None => self.fitted = Some(fitted),
        }
        Ok(())
    }

    /// Writes for each example the probability of label 1, or a regression's label. An entry whose
    /// feature or field lies outside what was fitted adds no term. A large batch takes up to
    /// [`num_threads`](crate::num_threads) threads, which changes no bit.
    ///
    /// An example whose response overflows gets NaN, and the first such is named in an error.
    pub fn predict(&self, examples: FfmExamples, predictions: &mut [f32]) -> Result<()> {
        self.predictor(0)?.predict(examples, predictions)
    }

    /// Writes a line to `output` with the prediction for each example of a libffm file, on the
    /// model's `workers` and in bounded memory. An old file is replaced only when the new one is
    /// complete. `observer` hears of the examples that are done.
    pub fn predict_file(
        &self,
        path: &Path,
        output: &Path,
        mut observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<FfmScores> {
        self.predictor(self.options.workers)?.predict_file(path, output, &mut observer)
    }

    fn fitted(&self) -> Result<&Fitted> {
        self.fitted.as_ref().ok_or_else(|| Error::invalid("model", "new", "be fitted first"))
    }
}

/// Unstable parts, which this project's Python package uses too.
#[doc(hidden)]
impl Ffm {
    pub fn predictor(&self, workers: u32) -> Result<Predictor<'_>> {
        Ok(Predictor::new(&self.options, self.fitted()?, workers))
    }

    /// Bytes that were saved with the model. They stay with it until it is fitted afresh.
    pub fn attachment(&self) -> &[u8] {
        self.fitted.as_ref().map_or(&[], |fitted| &fitted.attachment)
    }

    pub fn save_with(&self, path: &Path, with_sums: bool, attachment: &[u8]) -> Result<()> {
        let fitted = self.fitted()?;
        replace_file(path, |file| file::write(file, &self.options, fitted, with_sums, attachment))
    }

    /// Reads the content of a file. `name` is for messages.
    pub fn from_bytes(name: &Path, bytes: &[u8]) -> Result<Self> {
        let (options, fitted) = file::read(name, &mut &*bytes, Some(bytes.len() as u64))?;
        Ok(Self { options, fitted: Some(fitted) })
    }

    /// The bytes that [`Self::write_checkpoint`] needs.
    pub fn checkpoint_len(&self, attachment: &[u8]) -> Result<usize> {
        file::len(&self.options, self.fitted()?, true, attachment).map_err(unwritable)
    }

    pub fn write_checkpoint(&self, mut bytes: &mut [u8], attachment: &[u8]) -> Result<()> {
        file::write(&mut bytes, &self.options, self.fitted()?, true, attachment).map_err(unwritable)
    }

    /// Whether the model has AdaGrad's sums, as after a fit or from a checkpoint.
    pub fn has_sums(&self) -> bool {
        self.fitted.as_ref().is_some_and(|fitted| fitted.squares.is_some())
    }

    pub fn has_feature(&self, feature: u32) -> bool {
        self.fitted.as_ref().is_some_and(|fitted| fitted.features.row(feature).is_some())
    }
}

fn unwritable(error: std::io::Error) -> Error {
    Error::writing(Path::new("a checkpoint"), error)
}
