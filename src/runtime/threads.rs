//! Starting a thread without aborting the host when memory is short, and without taking its
//! signals.

use std::hint::black_box;
use std::io;
use std::sync::{Arc, Barrier};
use std::thread::Builder;

use super::require_room;
use crate::system;

/// The address space that a new thread needs: Rust's default stack of 2 MiB, and 128 MiB for glibc,
/// which reserves twice the size of a malloc arena in order to align it.
const ROOM: usize = (2 + 128) << 20;

/// The start-up handshake between a new thread and the thread that starts it.
pub struct Handshake(Arc<Barrier>);

impl Handshake {
    /// The new thread calls this first. It allocates, so that glibc sets up the thread's arena now,
    /// and then lets [`start`] return.
    pub fn complete(self) {
        black_box(Box::new(0u8));
        self.0.wait();
    }
}

/// Has `spawn` start one thread. It fails instead if the thread might abort for lack of memory.
///
/// It waits for the thread's [`Handshake`], so that the check for the next thread sees the memory
/// that this one has taken.
pub fn start<T>(
    name: std::fmt::Arguments,
    spawn: impl FnOnce(Builder, Handshake) -> io::Result<T>,
) -> io::Result<T> {
    require_room(ROOM).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let (builder, started) = (Builder::new().name(name.to_string()), Arc::new(Barrier::new(2)));
    let thread = system::without_signals(|| spawn(builder, Handshake(started.clone())))?;
    started.wait();
    Ok(thread)
}
