//! A hook for tests. It makes calls use threads even when they are too small for that, and counts
//! the threads that took part.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::{Barrier, Mutex};
use std::thread;

use super::Work;
use super::parts::Parts;
use crate::runtime::{Result, Team};

thread_local! {
    /// While this thread forces sharing: the most threads that have computed parts of one call.
    static BUSIEST: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Whether every call that can use threads does, in the smallest parts.
#[inline(always)]
pub fn is_sharing() -> bool {
    cfg!(feature = "internals") && BUSIEST.get().is_some()
}

/// Assigns the parts of `0..len` to the threads round-robin. If those could choose, the caller
/// would take all parts of a small call before another thread woke.
pub fn deal(team: &mut Team, threads: usize, len: usize, work: Work) -> Result<()> {
    let threads = threads.min(team.threads());
    let parts = Parts::new(0..len, threads, 1);
    let (all_started, seen) = (Barrier::new(threads), Mutex::new(HashSet::new()));
    // A call within a part is not forced, as it would wait for the pool that this one holds.
    let busiest = BUSIEST.take();
    let outcome = team.run_on(threads, threads, |task| {
        all_started.wait();
        seen.lock().unwrap().insert(thread::current().id());
        (task..parts.count()).step_by(threads).try_for_each(|index| work(parts.get(index)))
    });
    BUSIEST.set(busiest.max(Some(seen.into_inner().unwrap().len())));
    outcome
}

/// Runs `calls`, of which each uses all the threads whatever its size. It also returns the greatest
/// number of threads that took part in one call.
#[cfg(feature = "internals")]
pub fn force_sharing<R>(calls: impl FnOnce() -> R) -> (R, usize) {
    BUSIEST.set(Some(1));
    (calls(), BUSIEST.take().unwrap_or(1))
}
