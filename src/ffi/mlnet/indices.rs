//! Checks of index arrays. They are read as `u32`, so a negative `int` is 2^31 or more.

use std::ffi::c_int;

use crate::runtime::{Error, Result};

/// One more than the greatest index, if all are below `limit`.
#[inline(always)]
pub fn index_bound(name: &str, indices: &[u32], limit: usize) -> Result<usize> {
    match indices.iter().copied().max() {
        None => Ok(0),
        Some(greatest) if (greatest as usize) < limit => Ok(greatest as usize + 1),
        Some(_) => Err(out_of_range(name, indices, limit)),
    }
}

/// Names the first index that is not below `limit`.
#[cold]
pub fn out_of_range(name: &str, indices: &[u32], limit: usize) -> Error {
    let position = indices.iter().take_while(|&&index| (index as usize) < limit).count();
    let rule = format_args!("be at least 0 and below {limit}");
    Error::invalid(format_args!("{name}[{position}]"), indices[position] as c_int, rule)
}
