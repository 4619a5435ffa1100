//! Floats that start on a cache line.

use std::ops::{Deref, DerefMut, Range};

use super::{Error, Result, grown, try_zeroed};
use crate::isa::LINE;
use crate::system;

/// Floats that start on a cache line.
#[derive(Default)]
pub struct AlignedBuffer {
    storage: Vec<f32>,
    used: Range<usize>,
}

impl AlignedBuffer {
    /// The floats that a thread takes at a time in a pass over a large buffer: one huge page.
    pub const PART: usize = 1 << 19;

    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        Self::aligned(len, LINE)
    }

    /// `len` zeros that start at a multiple of `align` floats.
    fn aligned(len: usize, align: usize) -> Result<Self> {
        // The buffer is aligned by hand so that it can come from `calloc`, which leaves fresh pages
        // untouched. A zeroed allocation with a large alignment would write to every page.
        let storage: Vec<f32> = try_zeroed(len.saturating_add(align - 1))?;
        let start = storage.as_ptr().align_offset(align * size_of::<f32>());
        Ok(Self { storage, used: start..start + len })
    }

    /// `len` zeros that will all be written, and then read at random places.
    pub fn on_huge_pages(len: usize) -> Result<Self> {
        // A large buffer starts on a huge page, as its first rows tend to be the hottest.
        let align = if len < 4 * Self::PART { LINE } else { Self::PART };
        let mut buffer = Self::aligned(len, align)?;
        system::move_to_huge_pages(&mut buffer);
        Ok(buffer)
    }

    /// See [`system::prefer_huge_pages`].
    pub fn prefer_huge_pages(&self) {
        system::prefer_huge_pages(self);
    }

    pub fn copy_of(floats: &[f32]) -> Result<Self> {
        let mut buffer = Self::zeroed(floats.len())?;
        buffer.copy_from_slice(floats);
        Ok(buffer)
    }
}

impl TryFrom<Vec<f32>> for AlignedBuffer {
    type Error = Error;

    /// Aligns the floats by moving them within their own allocation.
    fn try_from(mut storage: Vec<f32>) -> Result<Self> {
        let len = storage.len();
        grown::<f32>(storage.try_reserve_exact(LINE - 1), len)?;
        let start = storage.as_ptr().align_offset(LINE * size_of::<f32>());
        storage.resize(start + len, 0.0);
        storage.rotate_right(start);
        Ok(Self { storage, used: start..start + len })
    }
}

impl Deref for AlignedBuffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.storage[self.used.clone()]
    }
}

impl DerefMut for AlignedBuffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.used.clone()]
    }
}
