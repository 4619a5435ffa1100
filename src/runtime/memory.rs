//! Allocations whose size follows from an argument or a file, and which may therefore fail.
//!
//! The standard library aborts the process if one of its own allocations fails, such as a thread's
//! or the buffer of a file. So starting threads, and reading or writing a file, begin
//! with [`require_headroom`], and each allocation here succeeds only if it leaves that headroom.
//! Handles and refusals need no such probe: they allocate through `fallible`.

use std::collections::{TryReserveError, VecDeque};
use std::hint::black_box;

use bytemuck::Zeroable;

use super::{Error, Result, cold};
use crate::system;

/// Several times what the allocations of a fixed size in one call add up to.
pub const HEADROOM: usize = 256 << 10;

/// Fails unless the heap has that many bytes to give. It touches none of them.
pub fn require_room(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes).map_err(|_| Error::out_of_memory::<u8>(bytes))?;
    black_box(probe);
    Ok(())
}

/// Fails unless there is room for the allocations that cannot report a failure.
pub fn require_headroom() -> Result<()> {
    require_room(HEADROOM)
}

/// `len` zeros. Pages that are never written cost no memory.
pub fn try_zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let zeros = bytemuck::try_zeroed_vec(len).map_err(|()| Error::out_of_memory::<T>(len))?;
    require_headroom().map(|()| zeros)
}

/// A vector with a copy of the items.
pub fn try_copy<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    copy.make_room(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// [`TryGrow::make_room`] for an array that may become large and will be read at random places. It
/// moves to huge pages, which must be asked for before the memory is first written.
pub fn make_huge_room<T: Copy>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if more > items.capacity() - items.len() {
        let mut larger = Vec::new();
        larger.make_room(items.len().saturating_add(more).max(2 * items.capacity()))?;
        system::prefer_huge_pages(larger.spare_capacity_mut());
        larger.extend_from_slice(items);
        *items = larger;
    }
    Ok(())
}

/// Judges the `try_reserve` of a collection that was to grow to `len` values of `T`.
#[cold]
pub fn grown<T>(outcome: std::result::Result<(), TryReserveError>, len: usize) -> Result<()> {
    outcome.map_err(|_| Error::out_of_memory::<T>(len))?;
    require_headroom()
}

/// `reserve` and `push` that report a failed allocation.
pub trait TryGrow<T> {
    /// Makes room for that many more elements.
    fn make_room(&mut self, more: usize) -> Result<()>;
    /// Appends a value.
    fn try_push(&mut self, value: T) -> Result<()>;
}

/// `$room` is the room that `$value` takes, in elements of `$element`.
macro_rules! try_grow {
    (
        <$($T:ident)?> $collection:ty, $element:ty, $push:ident($value:ident: $pushed:ty),
        $room:expr
    ) => {
        impl<$($T)?> TryGrow<$pushed> for $collection {
            #[inline]
            fn make_room(&mut self, more: usize) -> Result<()> {
                if more <= self.capacity() - self.len() {
                    return Ok(());
                }
                cold(move || {
                    let len = self.len().saturating_add(more).max(2 * self.capacity());
                    grown::<$element>(self.try_reserve(more), len)
                })
            }

            #[inline]
            fn try_push(&mut self, $value: $pushed) -> Result<()> {
                self.make_room($room).map(|()| self.$push($value))
            }
        }
    };
}

try_grow!(<T> Vec<T>, T, push(value: T), 1);
try_grow!(<T> VecDeque<T>, T, push_back(value: T), 1);
try_grow!(<> String, u8, push(value: char), value.len_utf8());
