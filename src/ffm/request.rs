//! What a caller asks to have fitted, and the reading of it.

use std::path::Path;
use std::time::Instant;

use super::dataset::Dataset;
use super::examples::FfmLabelled;
use super::fitted::Fitted;
use super::indexing::{Index, IndexBuilder};
use super::libffm::Labels;
use super::objective::FfmObjective;
use super::options::FfmOptions;
use super::progress::{FfmProgress, Observer};
use crate::runtime::epochs::check_cancelled;
use crate::runtime::{Error, Result, Team, require};

/// The examples between two reports while a file is read.
const READ_BATCH: u64 = 10_000;
/// A validation file has a buffer of its own, which is this many times smaller.
const VALIDATION_BUFFER: u64 = 4;

/// Labelled examples.
#[derive(Clone, Copy, Debug)]
pub enum FfmInput<'a> {
    /// In memory.
    Arrays(FfmLabelled<'a>),
    /// In a libffm file.
    File(&'a Path),
}

/// The arguments of a fit.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FfmRequest<'a> {
    /// The examples to learn.
    pub training: FfmInput<'a>,
    /// The examples that judge each epoch.
    pub validation: Option<FfmInput<'a>>,
    /// `None` fits afresh. Otherwise the fit goes on from what the model has learnt, for at most
    /// this many epochs.
    pub more_epochs: Option<u32>,
    /// A number that has been taken away from each label of a regression, so that an `f32` can hold
    /// the digits in which they differ.
    pub label_origin: f64,
}

/// The examples of a request, and their features.
pub struct Prepared<'a> {
    pub index: Index,
    pub training: Dataset<'a>,
    pub validation: Option<Dataset<'a>>,
    /// The latest report of reading.
    pub reading: FfmProgress,
    /// What has been taken away from the labels of both sets.
    pub label_origin: f64,
}

impl<'a> FfmRequest<'a> {
    /// A request to fit afresh.
    pub fn new(training: FfmInput<'a>, validation: Option<FfmInput<'a>>) -> Self {
        Self { training, validation, more_epochs: None, label_origin: 0.0 }
    }

    /// Whether a share of the training examples is held out, if they are enough.
    pub(super) fn may_hold_out(&self, options: &FfmOptions) -> bool {
        self.validation.is_none() && self.more_epochs.is_none() && options.validation_fraction > 0.0
    }

    /// Refuses what can be refused before any file is read.
    pub(super) fn validate(&self, options: &FfmOptions) -> Result<()> {
        let (origin, is_regression) =
            (self.label_origin, options.objective == FfmObjective::Regression);
        let is_valid = if is_regression { origin.is_finite() } else { origin == 0.0 };
        require!(is_valid, "label_origin", origin, "be finite, and 0 for a classifier");
        let validate = |input| match input {
            FfmInput::Arrays(data) => data.validate(options.objective),
            FfmInput::File(path) => {
                path.metadata().map(drop).map_err(|error| Error::reading(path, error))
            }
        };
        validate(self.training)?;
        self.validation.map_or(Ok(()), validate).map_err(|error| error.within("validation"))
    }

    /// Reads the examples of a valid request, and finds their features.
    pub(super) fn prepare(
        &self,
        team: &mut Team,
        options: &FfmOptions,
        earlier: Option<&Fitted>,
        observer: Observer,
    ) -> Result<Prepared<'a>> {
        let (start, mut reported) = (Instant::now(), 0);
        let mut report = |read: usize| {
            while reported + READ_BATCH <= read as u64 {
                reported += READ_BATCH;
                check_cancelled(observer(&FfmProgress::reading(reported, start)))?;
            }
            Ok(())
        };
        let validated = self.validation.is_some() || self.may_hold_out(options);
        let mut builder = IndexBuilder::new(options, earlier, validated)?;
        // Files may choose an origin of their own, unless arrays would then lack it.
        let has_arrays = [Some(self.training), self.validation]
            .iter()
            .any(|it| matches!(it, Some(FfmInput::Arrays(_))));
        let origin = has_arrays.then_some(0.0);
        let labels = &mut Labels { objective: options.objective, are_required: true, origin };
        let (training, already_read) = match self.training {
            FfmInput::Arrays(data) => {
                let set = Dataset::of_arrays(options, data)?;
                builder.add_examples(team, set.window().data, data.examples.offsets[0])?;
                (set, 0)
            }
            FfmInput::File(path) => {
                let limits = (options, options.buffer_size);
                let set = Dataset::of_file(
                    team,
                    limits,
                    (path, labels),
                    Some(&mut builder),
                    &mut report,
                )?;
                if !builder.has_entries() {
                    return Err(Error::malformed(
                        path,
                        "the file holds labels alone, and no entry",
                    ));
                }
                let count = set.count();
                (set, count)
            }
        };
        let read_validation = |input| match input {
            FfmInput::Arrays(data) => Dataset::of_arrays(options, data),
            FfmInput::File(path) => {
                let limits = (options, options.buffer_size / VALIDATION_BUFFER);
                Dataset::of_file(team, limits, (path, labels), None, &mut |read| {
                    report(already_read + read)
                })
            }
        };
        let mut validation = self.validation.map(read_validation).transpose()?;
        if let (Some(set), Some(_)) = (&mut validation, earlier) {
            set.sweep(team, &mut |_, window| builder.add_old_features(window.data.examples))?;
        }
        let (index, reading) = (builder.finish()?, FfmProgress::reading(reported, start));
        let label_origin = self.label_origin + labels.origin.unwrap_or(0.0);
        Ok(Prepared { index, training, validation, reading, label_origin })
    }
}
