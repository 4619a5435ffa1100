//! The routines that reduce dense vectors to a number, which is 0 for no elements.

use std::ffi::c_int;

use super::routine::{SHORT, routine};
use crate::vector;

/// The sum of `src[i]`.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Sum(src: *const f32, c: c_int) -> f32 {
    routine!("Sum", [], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::sum(isa, src)
    })
}

/// The sum of `src[i]` squared.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumSqU(src: *const f32, c: c_int) -> f32 {
    routine!("SumSqU", [], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::sum_of_squares(isa, src, None)
    })
}

/// The sum of `src[i] - mean` squared.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumSqDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    routine!("SumSqDiffU", [mean: f32], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::sum_of_squares(isa, src, Some(mean))
    })
}

/// The sum of `abs(src[i])`.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumAbsU(src: *const f32, c: c_int) -> f32 {
    routine!("SumAbsU", [], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::sum_of_magnitudes(isa, src, None)
    })
}

/// The sum of `abs(src[i] - mean)`.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SumAbsDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    routine!("SumAbsDiffU", [mean: f32], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::sum_of_magnitudes(isa, src, Some(mean))
    })
}

/// The greatest `abs(src[i])`, or NaN if any is NaN.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MaxAbsU(src: *const f32, c: c_int) -> f32 {
    routine!("MaxAbsU", [], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::greatest_magnitude(isa, src, None)
    })
}

/// The greatest `abs(src[i] - mean)`, or NaN if any is NaN.
///
/// # Safety
/// - Reads `src`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MaxAbsDiffU(mean: f32, src: *const f32, c: c_int) -> f32 {
    routine!("MaxAbsDiffU", [mean: f32], c in place below SHORT, [src: const], |isa| -> f32 {
        vector::greatest_magnitude(isa, src, Some(mean))
    })
}

/// The sum of `x[i] y[i]`.
///
/// # Safety
/// - Reads `x`, `y`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn DotU(x: *const f32, y: *const f32, c: c_int) -> f32 {
    routine!("DotU", [], c in place below SHORT, [x: const, y: const], |isa| -> f32 {
        vector::dot(isa, x, y)
    })
}

/// The sum of `x[i] - y[i]` squared.
///
/// # Safety
/// - Reads `x`, `y`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Dist2(x: *const f32, y: *const f32, c: c_int) -> f32 {
    routine!("Dist2", [], c in place below SHORT, [x: const, y: const], |isa| -> f32 {
        vector::squared_distance(isa, x, y)
    })
}
