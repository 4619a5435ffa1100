//! The CPU on which each thread of a team was last seen.
//!
//! Where threads outnumber the free CPUs, the system puts two of a team on one. A thread that spun
//! there would keep the other from the very work that it waits for. Yielding to any thread at all
//! is no cure: another program would then keep the CPU for a whole time slice.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::system::machine::current_cpu;

const UNKNOWN: usize = usize::MAX;

/// One for each seat. They seldom change, so all threads keep them in their caches.
pub struct Places(Box<[AtomicUsize]>);

impl Places {
    pub fn new(seats: usize) -> Self {
        Self((0..seats).map(|_| AtomicUsize::new(UNKNOWN)).collect())
    }

    /// Records where the calling thread is, which has seat `own`.
    pub fn note(&self, own: usize) -> Option<usize> {
        let cpu = current_cpu()?;
        if self.0[own].load(Relaxed) != cpu {
            self.0[own].store(cpu, Relaxed);
        }
        Some(cpu)
    }

    /// Whether the calling thread shares its CPU with that of one of the first `seats`.
    pub fn is_shared(&self, own: usize, seats: usize) -> bool {
        let is_on = |cpu, seat: usize| seat != own && self.0[seat].load(Relaxed) == cpu;
        self.note(own).is_some_and(|cpu| (0..seats).any(|seat| is_on(cpu, seat)))
    }
}
