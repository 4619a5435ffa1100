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

use bytemuck::Pod;

use crate::isa::out_of_line;
use crate::runtime::text::decode;
use crate::runtime::{Error, Refusal, Result, cold, excerpt, require, try_box};
use crate::tensor::{TensorView, TensorViewMut};
use crate::view::{ELEMENT_BITS, Matrix, Read, Span, Typed, Write, fits};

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
    if fits(sizes.map(|(_, size)| size).into_iter().fold(0, |bits, size| bits | size)) {
        return Ok(());
    }
    out_of_line();
    each_fits(&sizes.map(|it| it))
}

#[inline(never)]
fn each_fits(sizes: &[(&str, usize)]) -> Result<()> {
    for &(name, size) in sizes {
        require!(fits(size), name, size, "be at most 2^{ELEMENT_BITS}");
    }
    Ok(())
}

/// The product of sizes, if an array may have that many elements.
#[inline(always)]
pub fn elements<const N: usize>(name: impl Display, sizes: [usize; N]) -> Result<usize> {
    let product = sizes.into_iter().try_fold(1, usize::checked_mul);
    product.filter(|&len| fits(len)).ok_or_else(|| {
        Error::InvalidArgument(cold(move || too_large(name, format_args!("{sizes:?}"))))
    })
}

#[cold]
fn too_large(name: impl Display, size: impl Display) -> Refusal {
    let rule = format_args!("have at most 2^{ELEMENT_BITS} elements");
    Refusal::of_text(&name, &format_args!("of size {size}"), &rule)
}

/// The pointer, if `len` elements can be there.
#[inline(always)]
pub fn checked<T>(name: impl Display, pointer: *const T, len: usize) -> Result<*const T> {
    if len == 0 {
        Ok(std::ptr::dangling())
    } else if !pointer.is_null() && pointer.is_aligned() && fits(len) {
        Ok(pointer)
    } else {
        Err(Error::InvalidArgument(unusable(name, pointer.addr(), align_of::<T>(), len)))
    }
}

/// [`checked`] for elements that will be written.
#[inline(always)]
pub fn checked_mut<T>(name: impl Display, pointer: *mut T, len: usize) -> Result<*mut T> {
    checked(name, pointer, len).map(<*const T>::cast_mut)
}

#[cold]
fn unusable(name: impl Display, address: usize, alignment: usize, len: usize) -> Refusal {
    if address == 0 {
        Refusal::of_text(&name, &"NULL", &"point to data")
    } else if !address.is_multiple_of(alignment) {
        let rule = format_args!("be a multiple of {alignment}");
        Refusal::of_text(&name, &format_args!("{address:#x}"), &rule)
    } else {
        too_large(name, len)
    }
}

#[inline(always)]
pub unsafe fn reference<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    Ok(&*checked(name, pointer, 1)?)
}

#[inline(always)]
pub unsafe fn reference_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T> {
    Ok(&mut *checked_mut(name, pointer, 1)?)
}

/// A place for a result, which may hold anything beforehand.
#[inline(always)]
pub unsafe fn output<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    reference_mut(name, pointer.cast())
}

#[inline(always)]
pub unsafe fn slice<'a, T>(name: impl Display, pointer: *const T, len: usize) -> Result<&'a [T]> {
    Ok(std::slice::from_raw_parts(checked(name, pointer, len)?, len))
}

#[inline(always)]
pub unsafe fn slice_mut<'a, T>(name: &str, pointer: *mut T, len: usize) -> Result<&'a mut [T]> {
    Ok(std::slice::from_raw_parts_mut(checked_mut(name, pointer, len)?, len))
}

/// The `rows + 1` offsets of compressed rows. Without rows, none is needed.
pub unsafe fn offsets<'a, T>(name: &str, pointer: *const T, rows: usize) -> Result<&'a [T]> {
    slice(name, pointer, if rows == 0 { 0 } else { rows.saturating_add(1) })
}

/// Calls `convert` unless the argument is NULL.
#[inline(always)]
pub fn unless_null<T, R>(
    pointer: *const T,
    convert: impl FnOnce() -> Result<R>,
) -> Result<Option<R>> {
    if pointer.is_null() { Ok(None) } else { convert().map(Some) }
}

/// A pointer from C, whose type decides whether a view of its elements can write them.
pub trait Pointer: Copy {
    type Element: Pod;
    type Access: Copy;

    fn address(self) -> *const Self::Element;

    /// A span without any check.
    #[inline(always)]
    unsafe fn span<'a>(self, len: usize) -> SpanAt<'a, Self> {
        Span::from_parts(self.address().cast_mut(), len)
    }
}

impl<T: Pod> Pointer for *const T {
    type Element = T;
    type Access = Read;

    #[inline(always)]
    fn address(self) -> *const T {
        self
    }
}

impl<T: Pod> Pointer for *mut T {
    type Element = T;
    type Access = Write;

    #[inline(always)]
    fn address(self) -> *const T {
        self
    }
}

pub type SpanAt<'a, P> = Span<'a, <P as Pointer>::Access, <P as Pointer>::Element>;
pub type MatrixAt<'a, P> = Matrix<'a, <P as Pointer>::Access, <P as Pointer>::Element>;

#[inline(always)]
pub unsafe fn span<'a, P: Pointer>(name: &str, pointer: P, len: usize) -> Result<SpanAt<'a, P>> {
    Ok(Span::from_parts(checked(name, pointer.address(), len)?.cast_mut(), len))
}

/// A row-major matrix without gaps.
#[inline(always)]
pub unsafe fn matrix<'a, P: Pointer>(
    name: &str,
    pointer: P,
    rows: usize,
    cols: usize,
) -> Result<MatrixAt<'a, P>> {
    Ok(Matrix::dense(span(name, pointer, elements(name, [rows, cols])?)?, rows, cols))
}

/// A row-major matrix whose rows start `stride` elements apart. The gaps need not be valid, as a
/// matrix never touches them.
#[inline(always)]
pub unsafe fn strided<'a, P: Pointer>(
    [name, stride_name]: [&str; 2],
    (pointer, stride): (P, usize),
    rows: usize,
    cols: usize,
) -> Result<MatrixAt<'a, P>> {
    // With such extents nothing can overflow, which spares a small product most of the checks.
    let is_modest = (rows | stride) >> (ELEMENT_BITS / 2) == 0 && cols <= stride;
    let (mut origin, mut stride) = (pointer.address(), stride);
    if !is_modest || origin.is_null() || !origin.is_aligned() {
        (origin, stride) = checked_rows(name, stride_name, origin, [rows, cols, stride])?;
    }
    Ok(Matrix::from_parts(origin.cast_mut(), rows, cols, stride))
}

/// The address and the stride that [`strided`] goes on with.
#[cold]
#[inline(never)]
fn checked_rows<T>(
    name: &str,
    stride_name: &str,
    pointer: *const T,
    [rows, cols, stride]: [usize; 3],
) -> Result<(*const T, usize)> {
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
    Ok((checked(name, pointer, reach.saturating_sub(stride - cols))?, stride))
}

/// A row-major tensor, whose extents are positive and have passed [`elements`].
#[inline(always)]
pub unsafe fn tensor<'a, T: Typed>(
    name: &str,
    pointer: *const T,
    shape: &'a [i64],
) -> Result<TensorView<'a>> {
    Ok(TensorView::from_raw(checked(name, pointer, 1)?.cast(), T::DTYPE, shape, None))
}

#[inline(always)]
pub unsafe fn tensor_mut<'a, T: Typed>(
    name: &str,
    pointer: *mut T,
    shape: &'a [i64],
) -> Result<TensorViewMut<'a>> {
    Ok(TensorViewMut::from_view(tensor(name, pointer, shape)?))
}

/// A scalar that is passed by pointer.
#[inline(always)]
pub unsafe fn scalar(name: &str, pointer: *const f32) -> Result<f32> {
    reference(name, pointer).copied()
}

/// A NUL-terminated UTF-8 string.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    let text = CStr::from_ptr(checked(name, pointer, 1)?);
    text.to_str().map_err(|_| {
        let start = excerpt(decode(text.to_bytes()).0);
        Error::invalid(name, format_args!("{start:?} and more"), "be UTF-8")
    })
}

/// A NUL-terminated path: any bytes on Unix, and UTF-8 elsewhere.
pub unsafe fn path<'a>(name: &str, pointer: *const c_char) -> Result<&'a Path> {
    let bytes = CStr::from_ptr(checked(name, pointer, 1)?).to_bytes();
    let len = bytes.len();
    require!(len > 0, name, "empty", "name a file");
    require!(
        len <= MAX_PATH_BYTES,
        name,
        format_args!("{len} bytes long"),
        "have at most {MAX_PATH_BYTES}"
    );
    #[cfg(unix)]
    return Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)));
    #[cfg(not(unix))]
    text(name, pointer).map(Path::new)
}

/// Stores a new handle in `*target`, once `make` has succeeded.
pub unsafe fn create<T>(
    name: &str,
    target: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    let target = output(name, target)?;
    target.write(handle(make()?)?);
    Ok(())
}

/// A handle that owns `value`.
pub fn handle<T>(value: T) -> Result<*mut T> {
    try_box(value).map(Box::into_raw).ok_or(Error::out_of_memory::<T>(1))
}

/// Frees a handle that came from a `Box`, and ignores NULL.
pub unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(Box::from_raw(handle));
    }
}
