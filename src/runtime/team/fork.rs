//! Ends a job before a callback of its caller forks.
//!
//! The child has no workers. A task that one had begun would stay half done there, with a buffer
//! perhaps freed but not yet replaced, which the child would then free again.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::board::Board;
use crate::system::{self, AtFork};

/// A job whose caller is busy with other work, and the job within whose other work it began.
struct Pending<'a> {
    board: &'a Board,
    outer: *const Pending<'static>,
}

thread_local!(static INNERMOST: Cell<*const Pending<'static>> = const { Cell::new(ptr::null()) });

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
    }
}

/// Runs `work` on the caller of the board's job. If that forks, all the tasks end first.
pub fn guard(board: &Board, work: &mut dyn FnMut()) {
    // Registering twice is harmless.
    static WATCHES: AtomicBool = AtomicBool::new(false);
    if !WATCHES.load(Acquire) {
        WATCHES.store(system::watch_forks(AtFork::Before, end_jobs), Release);
    }
    let pending = Pending { board, outer: INNERMOST.get() };
    INNERMOST.set(ptr::from_ref(&pending).cast());
    work();
}

extern "C" fn end_jobs() {
    let mut next = INNERMOST.get();
    // SAFETY: each lies in a call of `guard` on this thread, and leaves the list as that ends.
    while let Some(pending) = unsafe { next.as_ref() } {
        pending.board.serve(0);
        next = pending.outer;
    }
}
