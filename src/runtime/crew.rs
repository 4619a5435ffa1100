//! Threads for a long stream of jobs. They are not the pool's, because a short call on another
//! thread would have to wait for them.

use std::sync::mpsc::{TrySendError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::{iter, panic, thread};

use super::Result;
use crate::isa::float_mode::FloatMode;

/// The jobs that may wait for each thread, so that none runs dry while the caller does a job.
const BACKLOG: usize = 3;

/// Has `workers` threads call `work` with the jobs that `produce` hands in, and waits for them.
///
/// The caller is one of the workers: it alone runs `produce`, and does a job itself whenever enough
/// are waiting. So one worker does the jobs in order, and a thread that cannot start is not missed.
/// If `produce` fails, the waiting jobs are dropped.
pub fn run<Job: Send>(
    workers: usize,
    work: impl Fn(Job) -> Result<()> + Sync,
    produce: impl FnOnce(&dyn Fn(Job) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let (sender, receiver) = sync_channel(BACKLOG * (workers - 1));
    let receiver = Mutex::new(receiver);
    let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let drain = || iter::from_fn(next).try_for_each(&work);
    let mode = FloatMode::current();
    thread::scope(|scope| {
        let start = |index| {
            let builder = thread::Builder::new().name(format!("lanekit-crew-{index}"));
            builder.spawn_scoped(scope, || mode.scope(drain)).ok()
        };
        let others: Vec<_> = (1..workers).map_while(start).collect();
        let produced = produce(&|job| match sender.try_send(job) {
            Ok(()) => Ok(()),
            Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) => work(job),
        });
        drop(sender);
        let own = produced.and_then(|()| drain());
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
    use crate::runtime::Error;

    #[test]
    fn each_job_is_done_once_and_one_worker_keeps_their_order() {
        for workers in [1, 2, 5] {
            let done = Mutex::new(Vec::new());
            let note = |job| {
                done.lock().unwrap().push(job);
                Ok(())
            };
            run(workers, note, |submit| (0..100).try_for_each(submit)).unwrap();
            let mut done = done.into_inner().unwrap();
            if workers > 1 {
                done.sort();
            }
            assert!(done.into_iter().eq(0..100));
        }
    }

    #[test]
    fn all_workers_work_at_once_and_their_errors_arrive() {
        let (all_started, caller) = (Barrier::new(3), thread::current().id());
        let work = |_| {
            all_started.wait();
            if thread::current().id() == caller { Ok(()) } else { Err(Error::Cancelled) }
        };
        let outcome = run(3, work, |submit| (0..3).try_for_each(submit));
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}
