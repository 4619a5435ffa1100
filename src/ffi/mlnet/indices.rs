//! Checks of index arrays. They are read as `u32`, so a negative `int` is 2^31 or more.

use std::ffi::c_int;

use crate::runtime::Error;

/// The bound of an index that may be any `int` that is not negative.
pub(super) const ANY: usize = 1 << 31;

/// Names the first index that is not below `limit`, if there is one.
#[cold]
pub fn out_of_range(name: &str, indices: &[u32], limit: usize) -> Option<Error> {
    let position = indices.iter().position(|&index| index as usize >= limit)?;
    let rule = format_args!("be at least 0 and below {limit}");
    Some(Error::invalid(format_args!("{name}[{position}]"), indices[position] as c_int, rule))
}
