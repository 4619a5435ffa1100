//! Arrays between inaccessible pages, so that an access outside one faults.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use proptest::prelude::*;

/// Fills the accessible bytes around an array. As a float it is a NaN, so a stray read shows too.
const CANARY: u8 = 0xFF;

/// Where an array lies between its guard pages.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// This many elements after the lower one.
    Start(usize),
    /// Against the upper one.
    End,
}

/// Both guard pages, and every alignment within a cache line.
pub fn placements() -> impl Strategy<Value = Placement> {
    prop_oneof![
        2 => Just(Placement::End),
        1 => Just(Placement::Start(0)),
        1 => (1..16usize).prop_map(Placement::Start),
    ]
}

/// An array between guard pages. Dropping it checks that the bytes around it are unchanged.
pub struct Guarded<T: Pod> {
    /// The accessible pages.
    pages: *mut [u8],
    array: *mut [T],
}

fn page_size() -> usize {
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl<T: Pod> Guarded<T> {
    pub fn new(values: &[T], placement: Placement) -> Self {
        let (page, bytes) = (page_size(), size_of_val(values));
        let offset = match placement {
            Placement::Start(shift) => shift * size_of::<T>(),
            Placement::End => page - bytes % page,
        };
        let room = (offset + bytes).max(1).next_multiple_of(page);
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let mapping =
                libc::mmap(std::ptr::null_mut(), room + 2 * page, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let start = mapping.cast::<u8>().add(page);
            assert_eq!(libc::mprotect(start.cast(), room, libc::PROT_READ | libc::PROT_WRITE), 0);
            start.write_bytes(CANARY, room);
            let array = std::ptr::slice_from_raw_parts_mut(start.add(offset).cast(), values.len());
            (*array).copy_from_slice(values);
            Self { pages: std::ptr::slice_from_raw_parts_mut(start, room), array }
        }
    }

    /// The address of the first element, for C.
    pub fn ptr(&self) -> *mut T {
        self.array.cast()
    }
}

impl<T: Pod> Deref for Guarded<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        unsafe { &*self.array }
    }
}

impl<T: Pod> DerefMut for Guarded<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        unsafe { &mut *self.array }
    }
}

impl<T: Pod> Drop for Guarded<T> {
    fn drop(&mut self) {
        let (page, pages) = (page_size(), unsafe { &*self.pages });
        let (before, rest) = pages.split_at(self.array.addr() - self.pages.addr());
        let after = &rest[size_of_val::<[T]>(self)..];
        let intact = [before, after].iter().all(|bytes| *bytes == vec![CANARY; bytes.len()]);
        unsafe { libc::munmap(self.pages.byte_sub(page).cast(), pages.len() + 2 * page) };
        assert!(intact || std::thread::panicking(), "a write fell outside an array");
    }
}

/// A guarded array of floats, or NULL.
pub struct Optional(Option<Guarded<f32>>);

impl Optional {
    pub fn new(values: Option<&[f32]>, placement: Placement) -> Self {
        Self(values.map(|values| Guarded::new(values, placement)))
    }

    pub fn ptr(&self) -> *mut f32 {
        self.0.as_ref().map_or(std::ptr::null_mut(), Guarded::ptr)
    }
}
