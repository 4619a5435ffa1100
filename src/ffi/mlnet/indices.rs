//! Checks of index arrays. They are read as `u32`, so a negative `int` is 2^31 or more.

use std::ffi::c_int;

use crate::isa::jump;
use crate::runtime::{Error, Result};
use crate::vector::sparse;

/// One more than the greatest index, if all are below `limit`.
#[inline(always)]
pub fn index_bound(name: &str, indices: &[u32], limit: usize) -> Result<usize> {
    let bound = if indices.is_empty() { 0 } else { u64::from(greatest(indices)) + 1 };
    if bound <= limit as u64 { Ok(bound as usize) } else { Err(out_of_range(name, indices, limit)) }
}

#[inline(always)]
fn greatest(indices: &[u32]) -> u32 {
    let (start, len) = (indices.as_ptr(), indices.len());
    // SAFETY: these are the parts of a slice, and the kernel keeps within it.
    unsafe {
        jump!(|isa, start: *const u32, len: usize| -> u32 {
            sparse::greatest(isa, std::slice::from_raw_parts(start, len))
        })
    }
}

/// Names the first index that is not below `limit`.
#[cold]
fn out_of_range(name: &str, indices: &[u32], limit: usize) -> Error {
    let position = indices.iter().take_while(|&&index| (index as usize) < limit).count();
    let rule = format_args!("be at least 0 and below {limit}");
    Error::invalid(format_args!("{name}[{position}]"), indices[position] as c_int, rule)
}
