//! What the threads of a team share: the job, and which of its tasks are left.

use std::any::Any;
use std::cell::UnsafeCell;
use std::iter::from_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use super::places::Places;
use super::seat::{Run, Seat};
use crate::isa::float_mode::FloatMode;
use crate::runtime::{Error, Result};

/// Work that is called with the number of a phase, and that of a task within it.
pub type PhasedTask<'a> = &'a (dyn Fn(usize, usize) -> Result<()> + Sync);

/// Phases of equally many tasks. No count is 0.
#[derive(Clone, Copy)]
pub struct Job {
    pub task: PhasedTask<'static>,
    pub phases: usize,
    pub tasks: u32,
    /// The seats that the tasks are dealt to. They are at most as many as the tasks.
    pub seats: usize,
    pub mode: FloatMode,
}

pub enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

pub struct Board {
    /// The caller's, and then the workers'.
    seats: Box<[Seat]>,
    /// The seats that may have tasks.
    in_use: AtomicUsize,
    places: Places,
    current: Current,
    failed: AtomicBool,
    /// The failure of the task with the lowest index.
    failure: Mutex<Option<(usize, Failure)>>,
}

/// What changes with each job or phase. It is one cache line, and apart from what does not change.
#[repr(C, align(128))]
struct Current {
    /// It is written between jobs, and read only by a thread that holds an unfinished task.
    job: UnsafeCell<Option<Job>>,
    phase: AtomicUsize,
    /// The tasks of this phase that have not ended.
    unfinished: AtomicUsize,
}

// SAFETY: a task is claimed after the job is written, and counted off before it is written again.
// Both happen through atomics that order the accesses.
unsafe impl Sync for Current {}

impl Board {
    pub fn new(seats: usize) -> Self {
        let (job, phase, unfinished) = Default::default();
        Self {
            seats: (0..seats).map(|_| Seat::default()).collect(),
            in_use: AtomicUsize::new(0),
            places: Places::new(seats),
            current: Current { job, phase, unfinished },
            failed: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    pub fn seats(&self) -> usize {
        self.seats.len()
    }

    /// Deals the job's first phase.
    ///
    /// # Safety
    /// No other job is under way, and the task stays valid until [`Self::finish`] has returned.
    pub unsafe fn start(&self, job: Job) {
        // SAFETY: no task is dealt, so no thread reads the job.
        unsafe { *self.current.job.get() = Some(job) };
        if self.in_use.load(Relaxed) != job.seats {
            self.in_use.store(job.seats, Relaxed);
        }
        self.deal(job, 0);
    }

    /// The caller's part: does tasks until the job has ended.
    pub fn finish(&self) -> Option<Failure> {
        self.serve(0);
        self.seats[0].clear();
        if !self.failed.load(Relaxed) {
            return None;
        }
        self.failed.store(false, Relaxed);
        let first = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        first.map(|(_, failure)| failure)
    }

    /// Makes [`Self::serve`] return on each worker. No job is under way.
    pub fn dismiss_workers(&self) {
        Seat::give(&self.seats[1..], |_| Run::DISMISSED);
    }

    /// Does tasks until this seat is dismissed.
    pub fn serve(&self, own: usize) {
        let seat = &self.seats[own];
        loop {
            self.places.note(own);
            // Counting tasks off moves a cache line, so do it once for all that can be had.
            let tasks = from_fn(|| seat.claim(Run::front).or_else(|| self.steal(own)));
            match tasks.map(|index| self.perform(index)).count() {
                0 => {}
                done => self.count_off(done),
            }
            if !seat.wait(|| self.places.is_shared(own, self.in_use.load(Relaxed))) {
                return;
            }
        }
    }

    fn deal(&self, Job { tasks, seats, .. }: Job, phase: usize) {
        self.current.phase.store(phase, Relaxed);
        self.current.unfinished.store(tasks as usize, Relaxed);
        // Each of these seats gets a task, so the phase cannot end before the last has its run.
        let start = |seat: usize| (u64::from(tasks) * seat as u64 / seats as u64) as u32;
        Seat::give(&self.seats[..seats], |seat| Run::new(start(seat), start(seat + 1)));
    }

    fn steal(&self, own: usize) -> Option<usize> {
        // A worker that comes late from an earlier job may have no part in this one.
        let (before, after) = self.seats[..self.in_use.load(Relaxed)].split_at_checked(own)?;
        after.get(1..)?.iter().chain(before).find_map(|seat| seat.claim(Run::back))
    }

    /// The job and the phase of a task that this thread has claimed, and not yet counted off.
    fn job(&self) -> (Job, usize) {
        // SAFETY: the job is not written while a task is unfinished.
        let job = unsafe { *self.current.job.get() }.expect("a task belongs to a job");
        (job, self.current.phase.load(Relaxed))
    }

    fn perform(&self, index: usize) {
        let (Job { task, mode, .. }, phase) = self.job();
        let failure = match catch_unwind(AssertUnwindSafe(|| mode.scope(|| task(phase, index)))) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => Failure::Error(error),
            Err(panic) => Failure::Panic(panic),
        };
        let mut first = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if first.as_ref().is_none_or(|&(other, _)| index < other) {
            *first = Some((index, failure));
        }
        self.failed.store(true, Relaxed);
    }

    /// Whoever counts off the last task deals the next phase, or ends the job.
    fn count_off(&self, done: usize) {
        let (job, phase) = self.job();
        if self.current.unfinished.fetch_sub(done, AcqRel) > done {
            return;
        }
        if phase + 1 < job.phases && !self.failed.load(Relaxed) {
            self.deal(job, phase + 1);
        } else {
            Seat::give(&self.seats[..1], |_| Run::DISMISSED);
        }
    }
}
