//! One reusable buffer per thread, so that a warmed-up call allocates nothing.

use std::cell::Cell;

use super::{AlignedBuffer, Result};

thread_local! {
    static SCRATCH: Cell<Option<AlignedBuffer>> = const { Cell::new(None) };
}

/// Calls `work` with `len` floats of unspecified value that start on a cache line.
///
/// The buffer leaves its slot for the call. So a nested use gets a buffer of its own, and so does a
/// call from another thread-local's destructor after the slot is gone.
pub fn with<R>(len: usize, work: impl FnOnce(&mut [f32]) -> R) -> Result<R> {
    let kept = SCRATCH.try_with(Cell::take).ok().flatten().filter(|buffer| buffer.len() >= len);
    let mut buffer = kept.map_or_else(|| AlignedBuffer::zeroed(len), Ok)?;
    let result = work(&mut buffer[..len]);
    let _ = SCRATCH.try_with(|slot| slot.set(Some(buffer)));
    Ok(result)
}
