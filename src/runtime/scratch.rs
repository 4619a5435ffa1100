//! Reusable buffers for each thread, so that a warmed-up call allocates nothing.

use std::cell::Cell;

use bytemuck::Pod;

use super::{AlignedBuffer, Result};

thread_local! {
    /// The buffers that are not in use. The outermost use takes the first.
    static SCRATCH: Cell<[Option<AlignedBuffer>; 2]> = const { Cell::new([None, None]) };
}

/// Calls `work` with `len` values of unspecified value that start on a cache line.
///
/// The buffer leaves its slot for the call. So a nested use gets a buffer of its own, and so does a
/// call from another thread-local's destructor after the slots are gone.
#[inline]
pub fn with<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> Result<R> {
    if len == 0 {
        return Ok(work(&mut []));
    }
    let floats = len.saturating_mul(size_of::<T>()).div_ceil(size_of::<f32>());
    let kept = pop().filter(|buffer| buffer.len() >= floats);
    let mut buffer = kept.map_or_else(|| AlignedBuffer::zeroed(floats), Ok)?;
    let result = work(&mut bytemuck::cast_slice_mut(&mut buffer[..floats])[..len]);
    push(buffer);
    Ok(result)
}

fn pop() -> Option<AlignedBuffer> {
    let first = SCRATCH.try_with(|slots| {
        let [first, second] = slots.take();
        slots.set([second, None]);
        first
    });
    first.ok().flatten()
}

fn push(buffer: AlignedBuffer) {
    let _ = SCRATCH.try_with(|slots| {
        let [first, _] = slots.take();
        slots.set([Some(buffer), first]);
    });
}
