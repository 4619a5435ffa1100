//! Options structs that can grow. Each starts with its own size as the caller's header gave it.
//!
//! A later release adds fields at the end. Those that a struct from an older header lacks take
//! their defaults. One from a newer header is accepted as long as the fields that this release does
//! not know are zero.

use super::arguments::{checked_mut, reference, slice};
use crate::runtime::{Result, require};

/// Far above any real struct, so that an uninitialised size is refused rather than followed.
const MAX_SIZE: usize = 4096;

/// A struct of options.
///
/// # Safety
/// It starts with a `usize`, and any bytes are a valid value.
pub unsafe trait Options: Copy + Default {
    /// Its size in its first release.
    const FIRST_SIZE: usize;
}

fn check_size<T: Options>(name: &str, size: usize) -> Result<()> {
    let valid = (T::FIRST_SIZE..=MAX_SIZE).contains(&size) && size.is_multiple_of(align_of::<T>());
    require!(valid, name, size, "be the size of the struct, {}", size_of::<T>());
    Ok(())
}

/// Writes as much of `defaults` as `size` bytes hold, and zeros after it.
///
/// # Safety
/// `options` is NULL or points to `size` writable bytes.
pub unsafe fn init<T: Options>(options: *mut T, size: usize, defaults: T) -> Result<()> {
    check_size::<T>("size", size)?;
    let bytes = checked_mut("options", options, 1)?.cast::<u8>();
    bytes.write_bytes(0, size);
    bytes.copy_from_nonoverlapping((&raw const defaults).cast(), size.min(size_of::<T>()));
    Ok(())
}

/// The caller's options, with the default for each field that they lack. NULL lacks them all.
///
/// # Safety
/// `options` is NULL or points to as many bytes as its first field says.
pub unsafe fn read<T: Options>(options: *const T) -> Result<T> {
    let mut copy = T::default();
    if options.is_null() {
        return Ok(copy);
    }
    let size = *reference("options", options.cast::<usize>())?;
    check_size::<T>("options->struct_size", size)?;
    let (bytes, known) = (options.cast::<u8>(), size.min(size_of::<T>()));
    require!(
        slice("options", bytes.add(known), size - known)?.iter().all(|&byte| byte == 0),
        "options->struct_size",
        size,
        "be {known} if later fields are set, as this release does not know them"
    );
    (&raw mut copy).cast::<u8>().copy_from_nonoverlapping(bytes, known);
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A size, a field of the first release, and a later one.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown(usize, usize, usize);
    const WORD: usize = size_of::<usize>();

    impl Default for Grown {
        fn default() -> Self {
            Self(3 * WORD, 1, 7)
        }
    }

    // SAFETY: it is all `usize`.
    unsafe impl Options for Grown {
        const FIRST_SIZE: usize = 2 * WORD;
    }

    #[test]
    fn an_older_struct_is_not_written_past_its_end() {
        let mut older = Grown(9, 9, 9);
        // SAFETY: the struct is longer than the size that it is given.
        unsafe { init(&mut older, 2 * WORD, Grown(2 * WORD, 5, 6)) }.unwrap();
        assert_eq!(older, Grown(2 * WORD, 5, 9));
    }

    #[test]
    fn a_field_that_a_struct_lacks_takes_its_default() {
        // SAFETY: no struct is shorter than the size that it holds.
        unsafe {
            assert_eq!(read(&Grown(2 * WORD, 5, 9)).unwrap(), Grown(2 * WORD, 5, 7));
            assert_eq!(read(&Grown(3 * WORD, 5, 0)).unwrap(), Grown(3 * WORD, 5, 0));
            assert_eq!(read::<Grown>(std::ptr::null()).unwrap(), Grown::default());
            assert!(read(&Grown(WORD, 5, 9)).is_err());
        }
    }
}
