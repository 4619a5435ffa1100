//! The element-wise routines.

use std::ffi::c_int;

use crate::ffi::support::arguments::{at_least, span};
use crate::ffi::support::or_neutral;
use crate::isa::dispatch;
use crate::vector;
use crate::view::SpanMut;

/// `dst[i] += a`.
///
/// # Safety
/// `dst` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScalarU(a: f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddScalarU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let dst = span("dst", dst, len)?;
        dispatch!(|isa| vector::shift(isa, a, dst));
        Ok(())
    });
}

/// `dst[i] *= a`, with no shortcut for an `a` of 0.
///
/// # Safety
/// `dst` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Scale(a: f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("Scale", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let dst: SpanMut = span("dst", dst, len)?;
        dispatch!(|isa| vector::scale(isa, a, dst.read_only(), dst));
        Ok(())
    });
}

/// `dst[i] = a src[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ScaleSrcU(a: f32, src: *const f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("ScaleSrcU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (src, dst) = (span("src", src, len)?, span("dst", dst, len)?);
        dispatch!(|isa| vector::scale(isa, a, src, dst));
        Ok(())
    });
}

/// `dst[i] = a (dst[i] + b)`.
///
/// # Safety
/// `dst` has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ScaleAddU(a: f32, b: f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("ScaleAddU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let dst = span("dst", dst, len)?;
        dispatch!(|isa| vector::shift_and_scale(isa, b, a, dst));
        Ok(())
    });
}

/// `dst[i] += a src[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScaleU(a: f32, src: *const f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddScaleU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (src, dst) = (span("src", src, len)?, span("dst", dst, len)?);
        dispatch!(|isa| vector::add_scaled(isa, a, src, dst));
        Ok(())
    });
}

/// `dst[i] = base[i] + a src[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScaleCopyU(
    a: f32,
    src: *const f32,
    base: *const f32,
    dst: *mut f32,
    c: c_int,
) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddScaleCopyU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (src, base, dst) =
            (span("src", src, len)?, span("base", base, len)?, span("dst", dst, len)?);
        dispatch!(|isa| vector::scaled_sum(isa, a, src, base, dst));
        Ok(())
    });
}

/// `dst[i] += src[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddU(src: *const f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (src, dst) = (span("src", src, len)?, span("dst", dst, len)?);
        dispatch!(|isa| vector::add(isa, src, dst));
        Ok(())
    });
}

/// `dst[i] = x[i] y[i]`.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MulElementWiseU(x: *const f32, y: *const f32, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MulElementWiseU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (x, y, dst) = (span("x", x, len)?, span("y", y, len)?, span("dst", dst, len)?);
        dispatch!(|isa| vector::multiply(isa, x, y, dst));
        Ok(())
    });
}

/// `v[i] += primalUpdate src[i]`, and then `w[i]` is `v[i]` moved towards 0 by `threshold`, which
/// is not negative. It is 0 where it would pass 0, and for a NaN.
///
/// # Safety
/// Each array has `c` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SdcaL1UpdateU(
    primalUpdate: f32,
    src: *const f32,
    threshold: f32,
    v: *mut f32,
    w: *mut f32,
    c: c_int,
) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SdcaL1UpdateU", (), || unsafe {
        let len = at_least(0, "c", c)?;
        let (src, v, w) = (span("src", src, len)?, span("v", v, len)?, span("w", w, len)?);
        dispatch!(|isa| vector::add_scaled_and_shrink(isa, primalUpdate, src, threshold, v, w));
        Ok(())
    });
}
