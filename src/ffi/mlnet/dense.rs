//! The element-wise routines.

use std::ffi::c_int;

use super::routine::routine;
use crate::vector;

/// `dst[i] += a`.
///
/// # Safety
/// - Updates `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScalarU(a: f32, dst: *mut f32, c: c_int) {
    routine!("AddScalarU", [a: f32], c, [dst: mut], |isa| { vector::shift(isa, a, dst) })
}

/// `dst[i] *= a`, with no shortcut for an `a` of 0.
///
/// # Safety
/// - Updates `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Scale(a: f32, dst: *mut f32, c: c_int) {
    routine!("Scale", [a: f32], c, [dst: mut], |isa| { vector::scale(isa, a, dst.read_only(), dst) })
}

/// `dst[i] = a src[i]`.
///
/// # Safety
/// - Reads `src`: `c` floats.
/// - Writes `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ScaleSrcU(a: f32, src: *const f32, dst: *mut f32, c: c_int) {
    routine!("ScaleSrcU", [a: f32], c, [src: const, dst: mut], |isa| { vector::scale(isa, a, src, dst) })
}

/// `dst[i] = a (dst[i] + b)`.
///
/// # Safety
/// - Updates `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ScaleAddU(a: f32, b: f32, dst: *mut f32, c: c_int) {
    routine!("ScaleAddU", [a: f32, b: f32], c, [dst: mut], |isa| {
        vector::shift_and_scale(isa, b, a, dst)
    })
}

/// `dst[i] += a src[i]`.
///
/// # Safety
/// - Reads `src`: `c` floats.
/// - Updates `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScaleU(a: f32, src: *const f32, dst: *mut f32, c: c_int) {
    routine!("AddScaleU", [a: f32], c, [src: const, dst: mut], |isa| {
        vector::add_scaled(isa, a, src, dst)
    })
}

/// `dst[i] = base[i] + a src[i]`.
///
/// # Safety
/// - Reads `src`, `base`: `c` floats.
/// - Writes `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScaleCopyU(
    a: f32,
    src: *const f32,
    base: *const f32,
    dst: *mut f32,
    c: c_int,
) {
    routine!("AddScaleCopyU", [a: f32], c, [src: const, base: const, dst: mut], |isa| {
        vector::scaled_sum(isa, a, src, base, dst)
    })
}

/// `dst[i] += src[i]`.
///
/// # Safety
/// - Reads `src`: `c` floats.
/// - Updates `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddU(src: *const f32, dst: *mut f32, c: c_int) {
    routine!("AddU", [], c, [src: const, dst: mut], |isa| { vector::add(isa, src, dst) })
}

/// `dst[i] = x[i] y[i]`.
///
/// # Safety
/// - Reads `x`, `y`: `c` floats.
/// - Writes `dst`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MulElementWiseU(x: *const f32, y: *const f32, dst: *mut f32, c: c_int) {
    routine!("MulElementWiseU", [], c, [x: const, y: const, dst: mut], |isa| { vector::multiply(isa, x, y, dst) })
}

/// `v[i] += primalUpdate src[i]`, and then `w[i]` is `v[i]` moved towards 0 by `threshold`, which
/// is not negative. It is 0 where it would pass 0, and for a NaN.
///
/// # Safety
/// - Reads `src`: `c` floats.
/// - Updates `v`: `c` floats.
/// - Writes `w`: `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SdcaL1UpdateU(
    primalUpdate: f32,
    src: *const f32,
    threshold: f32,
    v: *mut f32,
    w: *mut f32,
    c: c_int,
) {
    routine!("SdcaL1UpdateU", [primalUpdate: f32, threshold: f32], c, [src: const, v: mut, w: mut], |isa| {
        vector::add_scaled_and_shrink(isa, primalUpdate, src, threshold, v, w)
    })
}
