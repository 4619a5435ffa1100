//! The routines that reduce dense vectors to a number, which is 0 for no elements.

use std::ffi::c_int;

use crate::ffi::support::arguments::{at_least, span};
use crate::ffi::support::or_neutral;
use crate::isa::dispatch;
use crate::vector;

/// The sum of `src[i]`.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Sum(src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("Sum", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::sum(isa, src)))
    })
}

/// The sum of `src[i]` squared.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumSqU(src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SumSqU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::sum_of_squares(isa, src, None)))
    })
}

/// The sum of `src[i] - mean` squared.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumSqDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SumSqDiffU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::sum_of_squares(isa, src, Some(mean))))
    })
}

/// The sum of `abs(src[i])`.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumAbsU(src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SumAbsU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::sum_of_magnitudes(isa, src, None)))
    })
}

/// The sum of `abs(src[i] - mean)`.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumAbsDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SumAbsDiffU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::sum_of_magnitudes(isa, src, Some(mean))))
    })
}

/// The greatest `abs(src[i])`, or NaN if any is NaN.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MaxAbsU(src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MaxAbsU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::greatest_magnitude(isa, src, None)))
    })
}

/// The greatest `abs(src[i] - mean)`, or NaN if any is NaN.
///
/// # Safety
/// `src` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MaxAbsDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MaxAbsDiffU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let src = span("src", src, len)?;
        Ok(dispatch!(|isa| vector::greatest_magnitude(isa, src, Some(mean))))
    })
}

/// The sum of `x[i] y[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn DotU(x: *const f32, y: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("DotU", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let (x, y) = (span("x", x, len)?, span("y", y, len)?);
        Ok(dispatch!(|isa| vector::dot(isa, x, y)))
    })
}

/// The sum of `x[i] - y[i]` squared.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Dist2(x: *const f32, y: *const f32, c: c_int) -> f32 {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("Dist2", f32::NAN, || unsafe {
        let len = at_least(0, "c", c)?;
        let (x, y) = (span("x", x, len)?, span("y", y, len)?);
        Ok(dispatch!(|isa| vector::squared_distance(isa, x, y)))
    })
}
