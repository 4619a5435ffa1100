//! Lets a test share out calls that are too small for it, and see that they were.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use super::{Result, pool};

thread_local! {
    /// While this thread forces sharing: the most threads that have computed parts of one call.
    static BUSIEST: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Whether every call that can use threads does, in the smallest parts.
#[inline(always)]
pub(super) fn is_sharing() -> bool {
    cfg!(feature = "internals") && BUSIEST.get().is_some()
}

/// Deals the parts to the tasks in turn. Left to choose on one CPU, the first would take them all.
pub(super) fn deal(
    parts: impl Iterator<Item = usize> + Clone + Sync,
    tasks: usize,
    compute: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<()> {
    let threads = Mutex::new(HashSet::new());
    pool::run(tasks, &|task| {
        parts.clone().skip(task).step_by(tasks).try_for_each(|part| {
            threads.lock().unwrap().insert(thread::current().id());
            compute(part)
        })
    })?;
    BUSIEST.set(BUSIEST.get().max(Some(threads.into_inner().unwrap().len())));
    Ok(())
}

/// Runs `calls` with each shared among all the threads, whatever its size. Also returns the most
/// threads that computed parts of one.
#[cfg(feature = "internals")]
pub fn force_sharing<R>(calls: impl FnOnce() -> R) -> (R, usize) {
    BUSIEST.set(Some(1));
    (calls(), BUSIEST.take().unwrap_or(1))
}
