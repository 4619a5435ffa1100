//! Reusable buffers for each thread, so that a warmed-up call allocates nothing.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use bytemuck::Pod;

use super::{AlignedBuffer, Result};

/// The buffers that are not in use. The outermost use takes the first.
type Slots = [Option<AlignedBuffer>; 2];

thread_local! {
    /// Registering a destructor allocates and cannot fail gracefully, so that is left to the
    /// sweeper, once there has been room for a buffer.
    static SLOTS: Cell<ManuallyDrop<Slots>> = const { Cell::new(ManuallyDrop::new([None, None])) };
    static SWEEPER: Sweeper = const { Sweeper };
}

/// Frees the buffers when the thread ends.
struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        replace([None, None]);
    }
}

/// Calls `work` with `len` values of unspecified value that start on a cache line.
///
/// The buffer leaves its slot for the call. So a nested use gets a buffer of its own, and so does a
/// call from another thread-local's destructor after the sweeper's.
#[inline]
pub fn with<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> Result<R> {
    if len == 0 {
        return Ok(work(&mut []));
    }
    let floats = len.saturating_mul(size_of::<T>()).div_ceil(size_of::<f32>());
    let (mut buffer, keep) = match pop().filter(|buffer| buffer.len() >= floats) {
        Some(kept) => (kept, true),
        None => (AlignedBuffer::zeroed(floats)?, SWEEPER.try_with(|_| ()).is_ok()),
    };
    let result = work(&mut bytemuck::cast_slice_mut(&mut buffer[..floats])[..len]);
    if keep {
        push(buffer);
    }
    Ok(result)
}

fn pop() -> Option<AlignedBuffer> {
    let [first, second] = replace([None, None]);
    replace([second, None]);
    first
}

fn push(buffer: AlignedBuffer) {
    let [first, _] = replace([None, None]);
    replace([Some(buffer), first]);
}

#[inline(always)]
fn replace(slots: Slots) -> Slots {
    ManuallyDrop::into_inner(SLOTS.replace(ManuallyDrop::new(slots)))
}
