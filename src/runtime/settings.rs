//! The process-wide thread count, which starts from `LANEKIT_NUM_THREADS`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::require_headroom;
use crate::system::machine;
use crate::system::{print_line, variable};

/// 0 until it is first read or set.
static THREADS: AtomicUsize = AtomicUsize::new(0);

/// The most threads that one call uses, the caller's included.
#[inline]
pub fn num_threads() -> usize {
    match THREADS.load(Relaxed) {
        0 => threads_from_environment(),
        threads => threads,
    }
}

/// Sets [`num_threads`], to at most the machine's logical CPUs. 0 asks for every CPU that this
/// process may use, counting affinity and quotas.
pub fn set_num_threads(threads: usize) {
    THREADS.store(resolve(threads), Relaxed);
}

/// Sets [`num_threads`] whatever the machine has.
#[cfg(feature = "internals")]
pub fn force_num_threads(threads: std::num::NonZero<usize>) {
    THREADS.store(threads.get(), Relaxed);
}

fn resolve(threads: usize) -> usize {
    if threads == 0 { machine::usable_cpus() } else { threads.min(machine::logical_cpus()) }
}

#[cold]
fn threads_from_environment() -> usize {
    let text = variable(c"LANEKIT_NUM_THREADS");
    let asked = if text.is_empty() { Ok(1) } else { text.parse() };
    // Counting the usable CPUs reads files, which allocates. If memory is short, use one thread for
    // now and let a later call try again.
    if asked == Ok(0) && require_headroom().is_err() {
        return 1;
    }
    let threads = asked.as_ref().map_or(1, |&threads| resolve(threads));
    if let Err(set_meanwhile) = THREADS.compare_exchange(0, threads, Relaxed, Relaxed) {
        return set_meanwhile;
    }
    if asked.is_err() {
        print_line(format_args!("ignoring LANEKIT_NUM_THREADS={text:?}; it must be 0 or more"));
    }
    threads
}
