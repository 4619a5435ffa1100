//! Non-temporal stores, which bypass the caches and so need not read the old content first.
//!
//! They are not ordered with other stores until a fence follows. So they can only be made within
//! [`Streaming::scope`], which ends with that fence.

use std::marker::PhantomData;

use super::{Chunk, SpanMut, Stored};
use crate::isa::{self, Isa, Vector};

/// The permission to make non-temporal stores. It can leave neither its scope nor its thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Streaming<'scope>(PhantomData<(&'scope (), *const ())>);

impl Streaming<'_> {
    /// Calls `work` with the permission, and then runs the fence, even after a panic.
    #[inline(always)]
    pub fn scope<R>(work: impl FnOnce(Streaming<'_>) -> R) -> R {
        struct Fence;
        impl Drop for Fence {
            #[inline(always)]
            fn drop(&mut self) {
                isa::end_streaming();
            }
        }
        let _fence = Fence;
        work(Streaming(PhantomData))
    }

    /// Writes sixteen lanes to a chunk of `target` that is aligned to its own size. The elements
    /// are not to be used again within the scope.
    #[inline(always)]
    pub fn store<T: Stored, V: Vector<T::Work>>(self, target: SpanMut<T>, chunk: Chunk, value: V) {
        let mut lanes = [T::zeroed(); 16];
        let address = target.address().cast_mut().wrapping_add(chunk.start());
        assert!(chunk.bound() <= target.len() && chunk.len() == lanes.len());
        assert!(address.addr().is_multiple_of(size_of_val(&lanes)));
        SpanMut::from(&mut lanes[..]).store(Chunk::at(0, chunk.len()), value);
        // SAFETY: the chunk is aligned, and ends within its bound. `self` proves that this thread
        // will run the fence.
        unsafe { value.isa().stream_bytes(bytemuck::cast_slice(&lanes), address.cast()) }
    }
}
