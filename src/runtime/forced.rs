//! A hook for tests. It makes calls use threads even when they are too small for that, and counts
//! the threads that took part.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use super::Result;

/// Work that is called with the number of a task, or with the start of a part.
type Task<'a> = &'a (dyn Fn(usize) -> Result<()> + Sync);

thread_local! {
    /// While this thread forces sharing: the most threads that have computed parts of one call.
    static BUSIEST: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Whether every call that can use threads does, in the smallest parts.
#[inline(always)]
pub(super) fn is_sharing() -> bool {
    cfg!(feature = "internals") && BUSIEST.get().is_some()
}

/// Has `run` start `tasks` tasks, and assigns the parts to them round-robin. If they could choose,
/// on a single CPU the first task would take all the parts.
pub(super) fn deal(
    parts: impl Iterator<Item = usize> + Clone + Sync,
    tasks: usize,
    run: fn(usize, Task) -> Result<()>,
    compute: Task,
) -> Result<()> {
    let threads = Mutex::new(HashSet::new());
    run(tasks, &|task| {
        parts.clone().skip(task).step_by(tasks).try_for_each(|part| {
            threads.lock().unwrap().insert(thread::current().id());
            compute(part)
        })
    })?;
    BUSIEST.set(BUSIEST.get().max(Some(threads.into_inner().unwrap().len())));
    Ok(())
}

/// Runs `calls`, of which each uses all the threads whatever its size. It also returns the greatest
/// number of threads that took part in one call.
#[cfg(feature = "internals")]
pub fn force_sharing<R>(calls: impl FnOnce() -> R) -> (R, usize) {
    BUSIEST.set(Some(1));
    (calls(), BUSIEST.take().unwrap_or(1))
}
