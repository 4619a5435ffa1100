//! Reports to the caller, who may cancel.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::loss::Loss;
use super::objective::Targets;
use super::scores::FfmScores;
use crate::runtime::epochs::Progress;

/// How far fitting has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FfmProgress {
    /// The examples that are done, over all epochs, or those that have been read from a file.
    pub examples_done: u64,
    /// The examples of all epochs, or 0 while a file is read.
    pub examples_total: u64,
    /// The time that `examples_done` took.
    pub elapsed: Duration,
    /// The mean loss of this epoch's examples so far, each before its step. NaN before any. It is
    /// the log-loss, or for a regression the squared error.
    pub loss: f64,
    /// The mean loss on the validation set, in an epoch's last report.
    pub validation_loss: Option<f64>,
    /// The AUC there, if the model is a classifier and both labels occur.
    pub validation_auc: Option<f64>,
    /// The root of the mean squared error there.
    pub validation_rmse: Option<f64>,
    /// The epoch, from 0.
    pub epoch: u32,
    /// Whether this is the epoch's last report.
    pub epoch_done: bool,
}

impl FfmProgress {
    pub(super) fn reading(examples_done: u64, start: Instant) -> Self {
        Self {
            examples_done,
            examples_total: 0,
            elapsed: start.elapsed(),
            loss: f64::NAN,
            validation_loss: None,
            validation_auc: None,
            validation_rmse: None,
            epoch: 0,
            epoch_done: false,
        }
    }

    /// `scores` are those of the latest epoch that has ended.
    pub(super) fn fitting(
        progress: &Progress<Loss>,
        targets: Targets,
        scores: Option<FfmScores>,
    ) -> Self {
        let scores = scores.filter(|_| progress.epoch_done);
        let Progress { done, total, elapsed, epoch, so_far, epoch_done, .. } = *progress;
        Self {
            examples_done: done,
            examples_total: total,
            elapsed,
            loss: targets.reported(so_far.loss.mean()),
            validation_loss: scores.map(|it| it.loss),
            validation_auc: scores.map(|it| it.auc).filter(|auc| !auc.is_nan()),
            validation_rmse: scores.map(|it| it.rmse),
            epoch,
            epoch_done,
        }
    }
}

/// The caller's progress function. It runs on the calling thread, and returns `Break` to cancel.
pub type Observer<'a> = &'a mut dyn FnMut(&FfmProgress) -> ControlFlow<()>;
