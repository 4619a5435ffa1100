//! Starting a thread without aborting the host when memory is short, and without taking its
//! signals.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Arc, Barrier};

use super::require_room;
use crate::system::thread::{STACK, Thread};
use crate::system::without_signals;

/// The address space that a new thread needs: its stack, and 128 MiB for glibc, which reserves
/// twice the size of a malloc arena in order to align it.
const ROOM: usize = STACK + (128 << 20);

/// Starts `work` on a new thread, unless the system has none, or it might abort for lack of memory.
///
/// It waits until the thread has taken the memory that every thread needs, so that the check for
/// the next one sees what is left.
pub fn start(name: std::fmt::Arguments, work: impl FnOnce() + Send + 'static) -> Option<Thread> {
    require_room(ROOM).ok()?;
    let settled = Arc::new(Barrier::new(2));
    let enter = Box::new({
        let settled = settled.clone();
        move || {
            take_memory();
            settled.wait();
            work();
        }
    });
    let thread = without_signals(|| Thread::spawn(&name.to_string(), enter)).ok()?;
    settled.wait();
    Some(thread)
}

/// glibc sets up a thread's arena, and its thread-locals of a loaded library, on their first use.
fn take_memory() {
    thread_local!(static LOCAL: Cell<u8> = const { Cell::new(0) });
    black_box(Box::new(0u8));
    LOCAL.with(|local| _ = black_box(local));
}
