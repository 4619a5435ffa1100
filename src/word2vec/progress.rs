//! Reports to the caller, who may cancel.

use std::ops::ControlFlow;
use std::time::Duration;

use crate::runtime::epochs::Progress;

/// How far a call has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Word2VecProgress {
    /// The words that are done, known or not: over all epochs, or in a pass that only counts.
    pub words_done: u64,
    /// The words of all epochs, or 0 in a pass that only counts.
    pub words_total: u64,
    /// The time that `words_done` took.
    pub elapsed: Duration,
    /// This epoch's loss so far.
    pub loss: f64,
    /// The latest learning rate.
    pub alpha: f32,
    /// The epoch, from 0.
    pub epoch: u32,
    /// Whether this is the epoch's last report, in which `loss` is final.
    pub epoch_done: bool,
}

impl From<&Progress<f64>> for Word2VecProgress {
    fn from(progress: &Progress<f64>) -> Self {
        let Progress { done, total, elapsed, epoch, so_far, rate, epoch_done } = *progress;
        let loss = so_far.loss;
        Self { words_done: done, words_total: total, elapsed, loss, alpha: rate, epoch, epoch_done }
    }
}

/// The caller's progress function. It runs on the calling thread, and returns `Break` to cancel.
pub type Observer<'a> = &'a mut dyn FnMut(&Word2VecProgress) -> ControlFlow<()>;
