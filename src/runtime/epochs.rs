//! The loop of every trainer: epochs that are made of rounds.
//!
//! A round is a few milliseconds of work for a [`Team`]. Between two rounds no worker runs, and the
//! calling thread reports to its caller, who may cancel.

use std::ops::{AddAssign, ControlFlow};
use std::time::{Duration, Instant};

use super::{Error, Result, Team, num_threads, require};
use crate::system::machine;

/// The most threads of one training.
pub const MAX_WORKERS: u32 = 1024;

/// Refuses a setting `workers` that is out of range.
pub fn check_workers(workers: u32) -> Result<()> {
    require!(workers <= MAX_WORKERS, "workers", workers, "be at most {MAX_WORKERS}");
    Ok(())
}

/// The threads for the setting `workers`, in which 0 stands for [`num_threads`]. More threads than
/// CPUs would only wait for each other, so those are not started.
///
/// They are separate from the pool. Otherwise a short call on another thread would have to wait for
/// the training to end.
pub fn start_workers(workers: u32) -> Result<Team> {
    check_workers(workers)?;
    let threads = match workers as usize {
        0 => num_threads(),
        workers if workers <= num_threads() => workers,
        workers => {
            super::require_headroom()?;
            workers.min(machine::usable_cpus().max(num_threads()))
        }
    };
    Team::new("lanekit-job", threads)
}

/// Returns [`Error::Cancelled`] if the caller's progress function has answered `Break`.
pub fn check_cancelled(answer: ControlFlow<()>) -> Result<()> {
    answer.continue_value().ok_or(Error::Cancelled)
}

/// How long a training is, and its learning rate, which falls in a straight line.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// The number of epochs.
    pub epochs: u32,
    /// The items, such as words or examples, that an epoch is expected to have.
    pub items: u64,
    /// The rate at the start of the first epoch.
    pub first_rate: f64,
    /// The rate at the end of the last.
    pub last_rate: f64,
}

impl Schedule {
    /// The rate after that many items of an epoch.
    pub fn rate(&self, epoch: u32, items: u64) -> f32 {
        let Self { first_rate: first, last_rate: last, .. } = *self;
        let share = (items as f64 / self.items.max(1) as f64).min(1.0);
        let done = (f64::from(epoch) + share) / f64::from(self.epochs);
        last.max(first - (first - last) * done) as f32
    }
}

/// What some rounds have done.
#[derive(Clone, Copy, Default)]
pub struct Tally<Loss> {
    /// The items that they have finished.
    pub items: u64,
    /// The sum of their losses.
    pub loss: Loss,
}

/// How far a training has come.
#[derive(Clone, Copy, Default)]
pub struct Progress<Loss> {
    /// The items that are done, over all epochs.
    pub done: u64,
    /// The items that all epochs are expected to have.
    pub total: u64,
    /// The time since the training began.
    pub elapsed: Duration,
    /// The epoch, from 0.
    pub epoch: u32,
    /// What this epoch has done so far.
    pub so_far: Tally<Loss>,
    /// The rate at the start of the latest round.
    pub rate: f32,
    /// Whether this is the epoch's last report.
    pub epoch_done: bool,
}

/// Runs the epochs of one training.
pub struct Driver<'a, Loss> {
    /// The workers, which may do other work between epochs.
    pub team: &'a mut Team,
    schedule: Schedule,
    observer: &'a mut dyn FnMut(&Progress<Loss>) -> ControlFlow<()>,
    start: Instant,
    progress: Progress<Loss>,
}

impl<'a, Loss: Copy + Default + AddAssign> Driver<'a, Loss> {
    /// `observer` gets the reports, and returns `Break` to cancel.
    pub fn new(
        team: &'a mut Team,
        schedule: Schedule,
        observer: &'a mut dyn FnMut(&Progress<Loss>) -> ControlFlow<()>,
    ) -> Self {
        let total = schedule.items.saturating_mul(schedule.epochs.into());
        let progress = Progress { total, ..Progress::default() };
        Self { team, schedule, observer, start: Instant::now(), progress }
    }

    /// Calls `round` until it returns `None`, and reports after each. Its second argument gives the
    /// learning rate after a number of this epoch's items.
    pub fn run_epoch(
        &mut self,
        epoch: u32,
        mut round: impl FnMut(&mut Team, &dyn Fn(u64) -> f32) -> Result<Option<Tally<Loss>>>,
    ) -> Result<Tally<Loss>> {
        let schedule = self.schedule;
        let rate = |items| schedule.rate(epoch, items);
        (self.progress.epoch, self.progress.so_far) = (epoch, Tally::default());
        while let Some(Tally { items, loss }) = round(self.team, &rate)? {
            let Progress { done, so_far, rate: latest, .. } = &mut self.progress;
            *latest = rate(so_far.items);
            *done += items;
            so_far.items += items;
            so_far.loss += loss;
            self.report()?;
        }
        Ok(self.progress.so_far)
    }

    /// Repeats the latest report, so that long work between epochs can be cancelled too.
    pub fn report(&mut self) -> Result<()> {
        self.send(false)
    }

    /// Makes the last report of an epoch.
    pub fn end_epoch(&mut self) -> Result<()> {
        self.send(true)
    }

    fn send(&mut self, epoch_done: bool) -> Result<()> {
        let progress = Progress { elapsed: self.start.elapsed(), epoch_done, ..self.progress };
        check_cancelled((self.observer)(&progress))
    }
}
