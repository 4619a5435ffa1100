//! A whole classifier: it fits by AdaGrad on the logistic loss, and predicts.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use super::examples::{FfmExamples, FfmLabelled};
use super::indexing::IndexBuilder;
use super::libffm::FfmData;
use super::options::FfmOptions;
use super::progress::FfmProgress;
use super::responses::for_each_response;
use super::store::Fitted;
use super::tiles::Norm;
use super::{file, trainer};
use crate::math::log_loss_slope;
use crate::runtime::epochs::{check_cancelled, start_workers};
use crate::runtime::{Error, Result, pool, require};
use crate::view::{Shared, SpanMut};

/// The floats of a forward pass that are worth waking a thread for: about 100 microseconds.
const THREAD_WORK: usize = 1 << 20;
/// The examples between two reports while a file is read.
const READ_BATCH: u64 = 10_000;

/// A binary classifier on sparse examples whose features are grouped in fields.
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

    /// Reads a model that [`Self::save`] wrote.
    pub fn load(path: &Path) -> Result<Self> {
        file::load(path).map(|(options, fitted)| Self { options, fitted: Some(fitted) })
    }

    /// Writes the model as safetensors. An old file is replaced only when the new one is complete.
    pub fn save(&self, path: &Path) -> Result<()> {
        file::save(path, &self.options, self.fitted()?)
    }

    /// The settings.
    pub fn options(&self) -> &FfmOptions {
        &self.options
    }

    /// One more than the greatest field of fitting, or 0 before it.
    pub fn field_count(&self) -> usize {
        self.fitted.as_ref().map_or(0, |fitted| fitted.weights.tiling.shape().fields)
    }

    /// The distinct features of fitting.
    pub fn feature_count(&self) -> usize {
        self.fitted.as_ref().map_or(0, |fitted| fitted.features.by_row().len())
    }

    /// The epochs that made the weights, which early stopping can make fewer than were asked for.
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
        mut observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        data.validate()?;
        let validated = validation.as_ref().map_or(Ok(()), FfmLabelled::validate);
        validated.map_err(|error| error.within("validation"))?;
        let team = &mut start_workers(self.options.workers)?;
        self.fitted = Some(trainer::fit(team, &self.options, data, validation, &mut observer)?);
        Ok(())
    }

    /// [`Self::fit`] on libffm files. An entry that takes the model past the memory limit is
    /// refused as soon as it is read.
    pub fn fit_file(
        &mut self,
        path: &Path,
        validation: Option<&Path>,
        mut observer: impl FnMut(&FfmProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        // A mistyped name should not wait for a long file to be read.
        if let Some(validation) = validation {
            validation.metadata().map_err(|error| Error::reading(validation, error))?;
        }
        let (start, mut reported) = (Instant::now(), 0);
        let mut report = |read: usize| {
            while reported + READ_BATCH <= read as u64 {
                reported += READ_BATCH;
                check_cancelled(observer(&FfmProgress::reading(reported, start)))?;
            }
            Ok(())
        };
        let mut builder = IndexBuilder::new(&self.options, validation.is_some())?;
        let team = &mut start_workers(self.options.workers)?;
        let mut data = FfmData::read_with(team, path, Some(true), Some(&mut builder), &mut report)?;
        if data.examples().values.is_empty() {
            return Err(Error::malformed(path, "the file holds labels alone, and no entry"));
        }
        let report = |read| report(data.examples().count() + read);
        let read = |path| FfmData::read_with(team, path, Some(true), None, report);
        let validation = validation.map(read).transpose()?;
        let index = builder.finish(team, &data.0.fields, &mut data.0.features)?;
        let sets = (data.labelled(), validation.as_ref().map(FfmData::labelled));
        self.fitted = Some(trainer::fit_rows(team, &self.options, index, sets, &mut observer)?);
        Ok(())
    }

    /// Writes the probability of label 1 for each example. An entry whose feature or field lies
    /// outside what was fitted adds no term. A large batch takes up to
    /// [`num_threads`](crate::num_threads) threads, which changes no bit.
    ///
    /// An example whose response overflows gets NaN, and the first such is named in an error.
    pub fn predict(&self, examples: FfmExamples, probabilities: &mut [f32]) -> Result<()> {
        let Fitted { features, weights, unseen_in_norm, .. } = self.fitted()?;
        let norm = Norm::new(self.options.normalize, *unseen_in_norm);
        examples.validate()?;
        let (count, len) = (examples.count(), probabilities.len());
        require!(len == count, "probabilities.len()", len, "be {count}, one per example");

        #[allow(unsafe_code)]
        // SAFETY: the threads take different examples, each with its own probability.
        let results = unsafe { Shared::new(SpanMut::from(&mut *probabilities)) };
        let per_thread = THREAD_WORK.div_ceil(examples.mean_work(weights.tiling.shape()));
        let threads = pool::threads_for(count, per_thread);
        pool::share(threads, count, per_thread, &|batch| {
            for_each_response(
                weights,
                examples,
                batch,
                norm,
                Some(features),
                |example, response| {
                    // The derivative of the loss of label 0 is the probability of label 1.
                    let probability = -log_loss_slope(-response);
                    results
                        .get()
                        .set(example, if response.is_finite() { probability } else { f32::NAN });
                    Ok(())
                },
            )
        })?;
        probabilities.iter().position(|it| it.is_nan()).map_or(Ok(()), |example| {
            let rule = format_args!(
                "be smaller, as the response to example {example}, counted from 0, overflows"
            );
            Err(Error::invalid("values", "too large for this model", rule))
        })
    }

    fn fitted(&self) -> Result<&Fitted> {
        self.fitted.as_ref().ok_or_else(|| Error::invalid("model", "new", "be fitted first"))
    }
}
