//! Options structs that can grow. Each starts with its own size as the caller's header gave it.
//!
//! A later release adds fields at the end, for which zero means the old behaviour. So a struct from
//! a newer header is accepted as long as the fields that this release does not know are zero.

use super::arguments::{output, reference, slice};
use crate::runtime::{Result, require};

/// Far above any real struct, so that an uninitialised size is refused rather than followed.
const MAX_SIZE: usize = 4096;

fn check_size<T>(name: &str, size: usize) -> Result<()> {
    let known = size_of::<T>();
    require!((known..=MAX_SIZE).contains(&size), name, size, "be the size of the struct, {known}");
    Ok(())
}

/// Writes `defaults`, and zeros up to `size` bytes.
///
/// # Safety
/// `options` is NULL or points to `size` writable bytes.
pub unsafe fn init<T>(options: *mut T, size: usize, defaults: T) -> Result<()> {
    check_size::<T>("size", size)?;
    // SAFETY: the caller vouches for `size` bytes, which cover one `T`.
    unsafe {
        output("options", options)?.write(defaults);
        options.add(1).cast::<u8>().write_bytes(0, size - size_of::<T>());
    }
    Ok(())
}

/// The caller's options, or `None` for NULL.
///
/// # Safety
/// `T` starts with a `usize`, and `options` is NULL or points to as many bytes as that says.
pub unsafe fn read<'a, T>(options: *const T) -> Result<Option<&'a T>> {
    if options.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller vouches for the size, and then for that many bytes.
    unsafe {
        let size = *reference("options", options.cast::<usize>())?;
        check_size::<T>("options->struct_size", size)?;
        let unknown = slice("options", options.add(1).cast::<u8>(), size - size_of::<T>())?;
        require!(
            unknown.iter().all(|&byte| byte == 0),
            "options->struct_size",
            size,
            "be {} if later fields are set, as this release does not know them",
            size_of::<T>()
        );
        reference("options", options).map(Some)
    }
}
