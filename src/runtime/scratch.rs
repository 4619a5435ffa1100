//! Reusable buffers for each thread, so that a warmed-up call allocates nothing.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use bytemuck::Pod;

use super::{AlignedBuffer, Result};
use crate::system::ExitHook;

/// A stack of the buffers that are not in use. The outermost call of [`with`] takes the first, and
/// a nested call the second.
type Slots = [Option<AlignedBuffer>; 2];

thread_local! {
    static SLOTS: Cell<ManuallyDrop<Slots>> = const { Cell::new(ManuallyDrop::new([None, None])) };
}

static FREE_SLOTS: ExitHook = ExitHook::new(|| drop(replace([None, None])));

/// Calls `work` with `len` elements that start on a cache line. Their values are unspecified.
///
/// The buffer leaves its slot for the call, so a nested use gets a buffer of its own.
#[inline]
pub fn with<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> Result<R> {
    if len == 0 {
        return Ok(work(&mut []));
    }
    let floats = len.saturating_mul(size_of::<T>()).div_ceil(size_of::<f32>());
    let (mut buffer, keep) = match pop().filter(|buffer| buffer.len() >= floats) {
        Some(kept) => (kept, true),
        None => (AlignedBuffer::zeroed(floats)?, FREE_SLOTS.arm()),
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
