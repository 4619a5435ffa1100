//! Reports to the caller, who may cancel.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::runtime::{Result, workers};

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
    /// The mean log-loss of this epoch's examples so far, each before its step. NaN before any.
    pub loss: f64,
    /// The mean log-loss on the validation set, in an epoch's last report.
    pub validation_loss: Option<f64>,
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
            epoch: 0,
            epoch_done: false,
        }
    }
}

/// The caller's progress function. It runs on the calling thread, and returns `Break` to cancel.
pub type Observer<'a> = &'a mut dyn FnMut(&FfmProgress) -> ControlFlow<()>;

/// The reports of one fit.
pub struct Reporter<'a> {
    observer: Observer<'a>,
    start: Instant,
    /// The examples of an epoch.
    count: u64,
    latest: FfmProgress,
}

impl<'a> Reporter<'a> {
    pub fn new(observer: Observer<'a>, epochs: u32, count: usize) -> Self {
        let (start, count) = (Instant::now(), count as u64);
        let examples_total = u64::from(epochs).saturating_mul(count);
        let latest = FfmProgress { examples_total, ..FfmProgress::reading(0, start) };
        Self { observer, start, count, latest }
    }

    /// Takes note that `done` examples of an epoch have had a mean `loss`.
    pub fn advance(&mut self, epoch: u32, done: usize, loss: f64) {
        let examples_done = u64::from(epoch) * self.count + done as u64;
        self.latest = FfmProgress { examples_done, epoch, loss, ..self.latest };
    }

    /// Reports the latest state. Validation and cross-validation do not advance the state, but
    /// still call this so that they can be cancelled.
    pub fn report(&mut self) -> Result<()> {
        self.send(self.latest)
    }

    /// Makes the last report of an epoch.
    pub fn end_epoch(&mut self, validation_loss: Option<f64>) -> Result<()> {
        self.send(FfmProgress { validation_loss, epoch_done: true, ..self.latest })
    }

    fn send(&mut self, progress: FfmProgress) -> Result<()> {
        workers::check_cancelled((self.observer)(&FfmProgress {
            elapsed: self.start.elapsed(),
            ..progress
        }))
    }
}
