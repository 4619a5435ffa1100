//! Starting a thread without harm to the host.

use std::hint::black_box;
use std::io;
use std::sync::{Arc, Barrier};
use std::thread::Builder;

use super::require_room;
use crate::system;

/// Rust's default stack, and twice the arena that glibc reserves for a new thread, which is how it
/// aligns one.
const ROOM: usize = (2 + 128) << 20;

/// The start-up handshake between a new thread and the one that starts it.
pub struct Handshake(Arc<Barrier>);

impl Handshake {
    /// Allocates once, so that glibc reserves this thread's arena, and then lets the starter go on.
    pub fn complete(self) {
        black_box(Box::new(0u8));
        self.0.wait();
    }
}

/// Has `spawn` start one thread, unless that might find no memory for itself and abort. It waits
/// for the thread's [`Handshake`], so that the next one does not count on the same room.
pub fn start<T>(
    name: std::fmt::Arguments,
    spawn: impl FnOnce(Builder, Handshake) -> io::Result<T>,
) -> io::Result<T> {
    require_room(ROOM).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let (builder, barrier) = (Builder::new().name(name.to_string()), Arc::new(Barrier::new(2)));
    let thread = system::without_signals(|| spawn(builder, Handshake(barrier.clone())))?;
    barrier.wait();
    Ok(thread)
}
