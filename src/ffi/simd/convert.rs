//! Conversions between f32 and the 16-bit floats.

use crate::ffi::support::arguments::{sizes, span};
use crate::ffi::support::or_neutral;
use crate::view::{Bf16, Element, F16, Matrix, copy};

/// Rounds to the nearest bfloat16, with ties to even. It keeps subnormals and the sign of zero, in
/// fast mode too, and overflows to infinity. NaN stays NaN.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Writes `dst`: `size` bfloat16s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdFloat32ToBFloat16(src: *const f32, size: usize, dst: *mut u16) {
    convert("SimdFloat32ToBFloat16", src, size, dst.cast::<Bf16>())
}

/// Widens bfloat16, exactly.
///
/// # Safety
/// - Reads `src`: `size` bfloat16s.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdBFloat16ToFloat32(src: *const u16, size: usize, dst: *mut f32) {
    convert("SimdBFloat16ToFloat32", src.cast::<Bf16>(), size, dst)
}

/// Rounds to the nearest IEEE binary16, by the rules of `SimdFloat32ToBFloat16`.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Writes `dst`: `size` float16s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdFloat32ToFloat16(src: *const f32, size: usize, dst: *mut u16) {
    convert("SimdFloat32ToFloat16", src, size, dst.cast::<F16>())
}

/// Widens IEEE binary16, exactly.
///
/// # Safety
/// - Reads `src`: `size` float16s.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdFloat16ToFloat32(src: *const u16, size: usize, dst: *mut f32) {
    convert("SimdFloat16ToFloat32", src.cast::<F16>(), size, dst)
}

/// # Safety
/// Both arrays have `size` elements.
unsafe fn convert<S: Element, T: Element>(function: &str, src: *const S, size: usize, dst: *mut T) {
    or_neutral(function, (), || {
        sizes([("size", size)])?;
        let (src, dst) = (span("src", src, size)?, span("dst", dst, size)?);
        copy::<S, T>(Matrix::dense(src, 1, size), Matrix::dense(dst, 1, size));
        Ok(())
    });
}
