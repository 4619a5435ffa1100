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

/// What a new thread first reports to.
pub struct Arrival(Arc<Barrier>);

impl Arrival {
    /// Takes the thread's arena, and lets its starter go on.
    pub fn report(self) {
        black_box(Box::new(0u8));
        self.0.wait();
    }
}

/// Has `spawn` start one thread, unless that might find no memory for itself and abort. It waits
/// for the thread's [`Arrival`], so that the next one does not count on the same room.
pub fn start<T>(
    name: std::fmt::Arguments,
    spawn: impl FnOnce(Builder, Arrival) -> io::Result<T>,
) -> io::Result<T> {
    require_room(ROOM).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let (builder, arrived) = (Builder::new().name(name.to_string()), Arc::new(Barrier::new(2)));
    let thread = system::without_signals(|| spawn(builder, Arrival(arrived.clone())))?;
    arrived.wait();
    Ok(thread)
}
