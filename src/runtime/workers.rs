//! Worker threads for a long stream of jobs, such as the batches of a training.
//!
//! They are started for one call, and are separate from the pool. Otherwise a short call on another
//! thread would have to wait for the training to end.

use std::ops::ControlFlow;
use std::sync::mpsc::{TrySendError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::{iter, panic, thread};

use super::{Error, Result, num_threads, require, require_headroom};
use crate::isa::float_mode::FloatMode;

/// How many jobs may wait in the queue: for each of the other workers, and in all. The queue keeps
/// those workers busy while the caller does a job itself.
const BACKLOG: usize = 3;
const MAX_BACKLOG: usize = 128;

const MAX_WORKERS: u32 = 1024;

/// The number of threads for the setting `workers`, in which 0 stands for [`num_threads`].
pub fn count(workers: u32) -> Result<usize> {
    require!(workers <= MAX_WORKERS, "workers", workers, "be at most {MAX_WORKERS}");
    Ok(if workers == 0 { num_threads() } else { workers as usize })
}

/// Returns [`Error::Cancelled`] if the caller's progress function has answered `Break`.
pub fn check_cancelled(answer: ControlFlow<()>) -> Result<()> {
    answer.continue_value().ok_or(Error::Cancelled)
}

/// Calls `work` on `workers` threads with the jobs that `produce` submits, and waits until all are
/// done.
///
/// The calling thread is one of the workers. It alone runs `produce`, and it does a job itself
/// whenever the queue is full. So a single worker does the jobs in order, and all jobs get done
/// even if no other thread can start.
///
/// The calling thread runs `check` after each job that it submits or does. If `check` or `produce`
/// fails, the jobs in the queue are dropped.
pub fn run<Job: Send>(
    workers: usize,
    work: impl Fn(Job) -> Result<()> + Sync,
    produce: impl FnOnce(&mut dyn FnMut(Job) -> Result<()>) -> Result<()>,
    mut check: impl FnMut() -> Result<()>,
) -> Result<()> {
    require_headroom()?;
    let (sender, receiver) = sync_channel(MAX_BACKLOG.min(BACKLOG * (workers - 1)));
    let receiver = Mutex::new(receiver);
    let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let drain = || iter::from_fn(next).try_for_each(&work);
    let mode = FloatMode::current();
    thread::scope(|scope| {
        let start = |index| {
            super::require_room(130 << 20).ok()?;
            let builder = thread::Builder::new().name(format!("lanekit-job-{index}"));
            crate::system::without_signals(|| builder.spawn_scoped(scope, || mode.scope(drain)))
                .ok()
        };
        let others: Vec<_> = (1..workers).map_while(start).collect();
        let produced = produce(&mut |job| {
            if let Err(TrySendError::Full(job)) = sender.try_send(job) {
                work(job)?;
            }
            check()
        });
        drop(sender);
        // Help with the jobs that are left, or drop them after an error.
        let help = |job| work(job).and_then(|()| check());
        let own = produced.and_then(|()| iter::from_fn(next).try_for_each(help));
        iter::from_fn(next).for_each(drop);
        let results = others.into_iter().map(|other| other.join());
        results
            .map(|result| result.unwrap_or_else(|p| panic::resume_unwind(p)))
            .fold(own, Result::and)
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn each_job_is_done_once_and_one_worker_keeps_their_order() {
        for workers in [1, 2, 5] {
            let done = Mutex::new(Vec::new());
            let note = |job| {
                done.lock().unwrap().push(job);
                Ok(())
            };
            run(workers, note, |submit| (0..100).try_for_each(submit), || Ok(())).unwrap();
            let mut done = done.into_inner().unwrap();
            if workers > 1 {
                done.sort();
            }
            assert!(done.into_iter().eq(0..100));
        }
    }

    #[test]
    fn checks_go_on_while_the_last_jobs_are_done() {
        let (caller, stopping) = (thread::current().id(), Barrier::new(2));
        let mut checks = 0;
        // The other worker is held in its first job, so the caller has to do one of the three.
        let held = std::sync::Once::new();
        let work = |_| {
            if thread::current().id() != caller {
                held.call_once(|| _ = stopping.wait());
            }
            Ok(())
        };
        let check = || {
            checks += 1;
            if checks <= 3 {
                return Ok(());
            }
            stopping.wait();
            Err(Error::Cancelled)
        };
        let outcome = run(2, work, |submit| (0..3).try_for_each(submit), check);
        assert!(matches!(outcome, Err(Error::Cancelled)));
        assert_eq!(checks, 4);
    }

    #[test]
    fn all_workers_work_at_once_and_their_errors_arrive() {
        let (all_started, caller) = (Barrier::new(3), thread::current().id());
        let work = |_| {
            all_started.wait();
            if thread::current().id() == caller { Ok(()) } else { Err(Error::Cancelled) }
        };
        let outcome = run(3, work, |submit| (0..3).try_for_each(submit), || Ok(()));
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}
