//! Allocations whose size follows from an argument or a file, and which may therefore fail.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Zeroable;

use super::{Error, Result};
use crate::isa::LINE;

#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

/// `len` zeros. Pages that are never written cost no memory.
pub fn try_zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::out_of_memory::<T>(len))
}

/// `Vec::push` that reports a failed allocation.
pub trait TryPush<T> {
    fn try_push(&mut self, value: T) -> Result<()>;
}

impl<T> TryPush<T> for Vec<T> {
    fn try_push(&mut self, value: T) -> Result<()> {
        self.try_reserve(1).map_err(|_| Error::out_of_memory::<T>(2 * self.len()))?;
        self.push(value);
        Ok(())
    }
}

/// Floats that start on a cache line.
#[derive(Default)]
pub struct AlignedBuffer {
    storage: Vec<f32>,
    used: Range<usize>,
}

impl AlignedBuffer {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        // Aligning by hand keeps `calloc`, which an over-aligned allocation would trade for a
        // `memset` of every page.
        let storage: Vec<f32> = try_zeroed(len.saturating_add(LINE - 1))?;
        let start = storage.as_ptr().align_offset(LINE * size_of::<f32>());
        Ok(Self { storage, used: start..start + len })
    }

    /// Asks for huge pages if the buffer is large, which saves misses of the TLB. That
    /// costs no memory provided that all of it will be written.
    pub fn prefer_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        if size_of_val(&**self) >= 2 * HUGE_PAGE {
            let bytes: &[u8] = bytemuck::cast_slice(self);
            let bytes = &bytes[bytes.as_ptr().align_offset(HUGE_PAGE)..];
            let (start, len) =
                (bytes.as_ptr().cast_mut().cast(), bytes.len() / HUGE_PAGE * HUGE_PAGE);
            // SAFETY: the range lies within the buffer, and this advice changes no content.
            unsafe { libc::madvise(start, len, libc::MADV_HUGEPAGE) };
        }
    }

    pub fn copy_of(floats: &[f32]) -> Result<Self> {
        let mut buffer = Self::zeroed(floats.len())?;
        buffer.copy_from_slice(floats);
        Ok(buffer)
    }
}

impl TryFrom<Vec<f32>> for AlignedBuffer {
    type Error = Error;

    /// Moves the floats within their own allocation.
    fn try_from(mut storage: Vec<f32>) -> Result<Self> {
        let len = storage.len();
        storage.try_reserve_exact(LINE - 1).map_err(|_| Error::out_of_memory::<f32>(len))?;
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
