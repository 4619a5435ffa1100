//! A private pool of worker threads that starts on demand and survives `fork`.

use std::iter::successors;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Leaked, Result, forced, num_threads, require_headroom, require_room, threads};
use crate::isa::float_mode::FloatMode;
use crate::system;

/// The largest pool that a call has needed. A smaller one stops when its last call returns.
type Slot = Mutex<Option<Arc<ThreadPool>>>;

/// A forked child has none of the workers and may have inherited the lock from a thread that it
/// lacks too, so it forgets the whole slot.
static SLOT: Leaked<Slot> = Leaked::none();

/// Calls `task(0)` to `task(tasks - 1)`, at once where threads can be had and in turn otherwise.
/// The caller takes a share, and every task runs in the caller's floating-point mode.
pub fn run(tasks: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    let Some(pool) = (tasks > 1).then(|| pool_of(tasks - 1)).flatten() else {
        return (0..tasks).try_for_each(task);
    };
    let mode = FloatMode::current();
    let mut results: Vec<Result<()>> = (1..tasks).map(|_| Ok(())).collect();
    let own = pool.in_place_scope(|scope| {
        for (index, result) in (1..).zip(&mut results) {
            scope.spawn(move |_| *result = mode.scope(|| task(index)));
        }
        task(0)
    });
    results.into_iter().fold(own, Result::and)
}

/// The threads for `work`, if `worth` of it repays waking one.
#[inline]
pub fn threads_for(work: usize, worth: usize) -> usize {
    if forced::is_sharing() {
        return num_threads();
    }
    if work < 2 * worth { 1 } else { (work / worth).min(num_threads()) }
}

/// Has `threads` threads call `work` with ranges that cover `0..len`. Each takes the next range
/// when it is free, and the ranges shrink to `least`, so the threads finish together even if one
/// starts late or has a slower core.
pub fn share(
    threads: usize,
    len: usize,
    least: usize,
    work: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    if threads == 1 || len == 0 {
        return work(0..len);
    }
    let tasks = threads.min(len);
    let least = if forced::is_sharing() { 1 } else { least.clamp(1, len.div_ceil(threads)) };
    let end_of = |start: usize| len.min(start + least.max((len - start) / (2 * threads)));
    let take = |start| (start < len).then(|| end_of(start));
    if forced::is_sharing() {
        let starts = successors(Some(0), |&start| take(start).filter(|&next| next < len));
        return forced::deal(starts, tasks, &|start| work(start..end_of(start)));
    }
    let next = AtomicUsize::new(0);
    run(tasks, &|_| {
        while let Ok(start) = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            work(start..end_of(start))?;
        }
        Ok(())
    })
}

/// A pool of at least `workers` threads, or failing that whatever pool there is.
fn pool_of(workers: usize) -> Option<Arc<ThreadPool>> {
    /// More than it takes to hand a task over.
    const TASK_BYTES: usize = 4 << 10;
    require_room(workers * TASK_BYTES).ok()?;
    let mut pool = slot()?.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() < workers) {
        let builder = ThreadPoolBuilder::new().num_threads(workers).spawn_handler(|worker| {
            let index = worker.index();
            threads::start(format_args!("lanekit-{index}"), |builder, handshake| {
                let work = || {
                    handshake.complete();
                    worker.run();
                };
                builder.spawn(work).map(drop)
            })
        });
        if require_headroom().is_ok()
            && let Ok(larger) = builder.build()
        {
            *pool = Some(Arc::new(larger));
        }
    }
    pool.clone()
}

/// Registering the handlers more than once is harmless.
fn slot() -> Option<&'static Slot> {
    /// rayon's first worker sets this up under a lock, which a child must not inherit held.
    extern "C" fn settle() {
        crossbeam_epoch::default_collector();
    }
    extern "C" fn forget_slot() {
        SLOT.forget();
    }
    SLOT.get_or_try(|| system::watch_forks(settle, forget_slot).then(Slot::default).ok_or(())).ok()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::hint::black_box;
    use std::sync::Barrier;
    use std::thread;

    use super::*;
    use crate::runtime::Error;

    #[test]
    fn tasks_run_at_once_on_threads_of_their_own() {
        let (all_started, threads) = (Barrier::new(3), Mutex::new(HashSet::new()));
        let task = |_| {
            all_started.wait();
            threads.lock().unwrap().insert(thread::current().id());
            Ok(())
        };
        run(3, &task).unwrap();
        let threads = threads.into_inner().unwrap();
        assert!(threads.len() == 3 && threads.contains(&thread::current().id()));
    }

    #[test]
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    fn tasks_follow_the_callers_float_mode() {
        for flush in [true, false, true, false] {
            let task = |_| {
                let subnormal = black_box(f32::MIN_POSITIVE) * black_box(0.5);
                assert_eq!(black_box(subnormal).to_bits() == 0, flush);
                Ok(())
            };
            FloatMode::current().with_flushing(flush).scope(|| run(2, &task)).unwrap();
        }
    }

    #[test]
    fn shared_ranges_cover_everything_once() {
        for (threads, len, least) in [(2, 0, 1), (3, 1, 5), (2, 100, 1), (3, 100, 7), (5, 9, 100)] {
            let seen = Mutex::new(Vec::new());
            let note = |range| {
                seen.lock().unwrap().extend(range);
                Ok(())
            };
            share(threads, len, least, &note).unwrap();
            let mut seen = seen.into_inner().unwrap();
            seen.sort();
            assert!(seen.into_iter().eq(0..len));
        }
    }

    #[test]
    fn a_workers_error_or_panic_reaches_the_caller() {
        let fails = |index| if index == 1 { Err(Error::out_of_memory::<u8>(7)) } else { Ok(()) };
        assert!(matches!(run(2, &fails), Err(Error::OutOfMemory { bytes: 7 })));
        let panics = |index| if index == 1 { panic!("expected by the test") } else { Ok(()) };
        assert!(std::panic::catch_unwind(|| run(2, &panics)).is_err());
        run(2, &|_| Ok(())).unwrap();
    }
}
