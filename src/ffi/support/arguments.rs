//! From C arguments to Rust values. Each function refuses what it can see is wrong: NULL where data
//! is needed, a misaligned address, a negative count, or a size that no array can have.
//!
//! # Safety
//! For each unsafe function here, a pointer that passes those checks is valid for the stated extent
//! and access while the result lives. Behind a reference or slice, nothing else writes meanwhile.

#![allow(clippy::missing_safety_doc)]

use std::ffi::{CStr, c_char, c_int};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::runtime::text::decode;
use crate::runtime::{Error, Result, cold, excerpt, require, require_headroom};
use crate::view::{Matrix, Span};

/// The most elements of an array, with its gaps. That many floats exceed the address space of a
/// process, and no arithmetic on such sizes overflows.
pub const MAX_ELEMENTS: usize = 1 << ELEMENT_BITS;
pub const ELEMENT_BITS: u32 = if usize::BITS == 64 { 46 } else { usize::BITS - 5 };

/// Linux's own limit.
const MAX_PATH_BYTES: usize = 4096;

/// A count that C passes as an `int`.
#[inline(always)]
pub fn at_least(least: usize, name: &str, value: c_int) -> Result<usize> {
    require!(value >= 0 && value as usize >= least, name, value, "be at least {least}");
    Ok(value as usize)
}

/// Refuses a size that no array can have by its own name, before an array is blamed for it.
#[inline(always)]
pub fn sizes<const N: usize>(sizes: [(&str, usize); N]) -> Result<()> {
    for (name, size) in sizes {
        require!(fits(size), name, size, "be at most 2^{ELEMENT_BITS}");
    }
    Ok(())
}

/// The product of sizes, if an array may have that many elements.
#[inline(always)]
pub fn elements<const N: usize>(name: impl Display, sizes: [usize; N]) -> Result<usize> {
    let product = sizes.into_iter().try_fold(1, usize::checked_mul);
    product
        .filter(|&len| fits(len))
        .ok_or_else(|| cold(move || too_large(name, format_args!("{sizes:?}"))))
}

/// Whether an array may have `len` elements.
#[inline(always)]
pub fn fits(len: usize) -> bool {
    len <= MAX_ELEMENTS
}

#[cold]
fn too_large(name: impl Display, size: impl Display) -> Error {
    Error::invalid(
        name,
        format_args!("of size {size}"),
        format_args!("have at most 2^{ELEMENT_BITS} elements"),
    )
}

/// The pointer, if `len` elements can be there.
#[inline(always)]
pub fn checked<T>(name: impl Display, pointer: *const T, len: usize) -> Result<*mut T> {
    if len == 0 {
        Ok(NonNull::dangling().as_ptr())
    } else if !pointer.is_null() && pointer.is_aligned() && fits(len) {
        Ok(pointer.cast_mut())
    } else {
        Err(unusable(name, pointer.addr(), align_of::<T>(), len))
    }
}

#[cold]
fn unusable(name: impl Display, address: usize, alignment: usize, len: usize) -> Error {
    if address == 0 {
        Error::invalid(name, "NULL", "point to data")
    } else if !address.is_multiple_of(alignment) {
        Error::invalid(
            name,
            format_args!("{address:#x}"),
            format_args!("be a multiple of {alignment}"),
        )
    } else {
        too_large(name, len)
    }
}

#[inline(always)]
pub unsafe fn reference<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: see the module's documentation.
    Ok(unsafe { &*checked(name, pointer, 1)? })
}

#[inline(always)]
pub unsafe fn reference_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: see the module's documentation.
    Ok(unsafe { &mut *checked(name, pointer, 1)? })
}

/// A place for a result, which may hold anything beforehand.
#[inline(always)]
pub unsafe fn output<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: see the module's documentation.
    unsafe { reference_mut(name, pointer.cast()) }
}

#[inline(always)]
pub unsafe fn slice<'a, T>(name: &str, pointer: *const T, len: usize) -> Result<&'a [T]> {
    // SAFETY: see the module's documentation.
    Ok(unsafe { std::slice::from_raw_parts(checked(name, pointer, len)?, len) })
}

#[inline(always)]
pub unsafe fn slice_mut<'a, T>(name: &str, pointer: *mut T, len: usize) -> Result<&'a mut [T]> {
    // SAFETY: see the module's documentation.
    Ok(unsafe { std::slice::from_raw_parts_mut(checked(name, pointer, len)?, len) })
}

/// The `rows + 1` offsets of compressed rows. Without rows, none is needed.
pub unsafe fn offsets<'a, T>(name: &str, pointer: *const T, rows: usize) -> Result<&'a [T]> {
    // SAFETY: see the module's documentation.
    unsafe { slice(name, pointer, if rows == 0 { 0 } else { rows.saturating_add(1) }) }
}

/// Calls `convert` unless the argument is NULL.
#[inline(always)]
pub fn unless_null<T, R>(
    pointer: *const T,
    convert: impl FnOnce() -> Result<R>,
) -> Result<Option<R>> {
    if pointer.is_null() { Ok(None) } else { convert().map(Some) }
}

#[inline(always)]
pub unsafe fn span<'a, Access: Copy, T: Pod>(
    name: &str,
    pointer: *const T,
    len: usize,
) -> Result<Span<'a, Access, T>> {
    // SAFETY: see the module's documentation.
    Ok(unsafe { Span::from_raw(checked(name, pointer, len)?, len) })
}

/// A row-major matrix without gaps.
#[inline(always)]
pub unsafe fn matrix<'a, Access: Copy, T: Pod>(
    name: &str,
    pointer: *const T,
    rows: usize,
    cols: usize,
) -> Result<Matrix<'a, Access, T>> {
    // SAFETY: see the module's documentation.
    Ok(Matrix::dense(unsafe { span(name, pointer, elements(name, [rows, cols])?) }?, rows, cols))
}

/// A row-major matrix whose rows start `stride` floats apart.
#[inline(always)]
pub unsafe fn strided<'a, Access: Copy>(
    [name, stride_name]: [&str; 2],
    (pointer, stride): (*const f32, usize),
    rows: usize,
    cols: usize,
) -> Result<Matrix<'a, Access>> {
    let stride = if rows <= 1 || cols == 0 { cols } else { stride };
    elements(name, [rows, cols])?;
    require!(stride >= cols, stride_name, stride, "be at least the length of a row, {cols}");
    let reach = rows.saturating_mul(stride);
    require!(
        fits(reach),
        stride_name,
        stride,
        "leave {rows} rows within 2^{ELEMENT_BITS} elements"
    );
    let len = reach.saturating_sub(stride - cols);
    // SAFETY: see the module's documentation; a matrix touches no gap.
    Ok(Matrix::with_stride(unsafe { span(name, pointer, len) }?, rows, cols, stride))
}

/// A scalar that is passed by pointer.
#[inline(always)]
pub unsafe fn scalar(name: &str, pointer: *const f32) -> Result<f32> {
    // SAFETY: see the module's documentation.
    unsafe { reference(name, pointer) }.copied()
}

/// A NUL-terminated UTF-8 string.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: see the module's documentation.
    let text = unsafe { CStr::from_ptr(checked(name, pointer, 1)?) };
    text.to_str().map_err(|_| {
        let start = excerpt(decode(text.to_bytes()).0);
        Error::invalid(name, format_args!("{start:?} and more"), "be UTF-8")
    })
}

/// A NUL-terminated path: any bytes on Unix, and UTF-8 elsewhere.
pub unsafe fn path<'a>(name: &str, pointer: *const c_char) -> Result<&'a Path> {
    // SAFETY: see the module's documentation.
    let bytes = unsafe { CStr::from_ptr(checked(name, pointer, 1)?) }.to_bytes();
    let len = bytes.len();
    require!(len > 0, name, "empty", "name a file");
    require!(
        len <= MAX_PATH_BYTES,
        name,
        format!("{len} bytes long"),
        "have at most {MAX_PATH_BYTES}"
    );
    #[cfg(unix)]
    return Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)));
    #[cfg(not(unix))]
    // SAFETY: likewise.
    unsafe { text(name, pointer) }.map(Path::new)
}

/// Stores a new handle in `*target`, once `make` has succeeded.
pub unsafe fn create<T>(
    name: &str,
    target: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    // SAFETY: see the module's documentation.
    let target = unsafe { output(name, target) }?;
    target.write(handle(make()?)?);
    Ok(())
}

/// A handle that owns `value`.
pub fn handle<T>(value: T) -> Result<*mut T> {
    require_headroom().map(|()| Box::into_raw(Box::new(value)))
}

/// Frees a handle that came from a `Box`, and ignores NULL.
pub unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller hands the box back.
        drop(unsafe { Box::from_raw(handle) });
    }
}
