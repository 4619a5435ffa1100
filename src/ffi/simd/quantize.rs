//! Conversions between f32 and quantized bytes.

use crate::ffi::support::arguments::{scalar, sizes, span};
use crate::ffi::support::or_neutral;
use crate::vector::quantise::{ByteRounding, dequantise, quantise};

/// Rounds `src[i] * norm` to the nearest integer with ties to even, adds `zero`, and limits the sum
/// to 0..255. `norm` is the reciprocal of the scale. Nothing overflows, whatever `zero` is:
/// infinity gives 255, and minus infinity and NaN give 0.
///
/// # Safety
/// - Reads `src`: `size` floats.
/// - Reads `norm`: one float.
/// - Writes `dst`: `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetQuantizeLinear(
    src: *const f32,
    size: usize,
    norm: *const f32,
    zero: i32,
    dst: *mut u8,
) {
    or_neutral("SimdSynetQuantizeLinear", (), || {
        if size == 0 {
            return Ok(());
        }
        sizes([("size", size)])?;
        let (src, dst) = (span("src", src, size)?, span("dst", dst, size)?);
        quantise(src, scalar("norm", norm)?, ByteRounding::new(zero), dst);
        Ok(())
    });
}

/// `dst[i] = (float)(src[i] + bias) * norm`. `norm` is the scale, and `bias` is minus the zero
/// point. The sum wraps beyond 32 bits.
///
/// # Safety
/// - Reads `src`: `size` bytes.
/// - Reads `norm`: one float.
/// - Writes `dst`: `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetDequantizeLinear(
    src: *const u8,
    size: usize,
    bias: i32,
    norm: *const f32,
    dst: *mut f32,
) {
    or_neutral("SimdSynetDequantizeLinear", (), || {
        if size == 0 {
            return Ok(());
        }
        sizes([("size", size)])?;
        let (src, dst) = (span("src", src, size)?, span("dst", dst, size)?);
        dequantise(src, bias, scalar("norm", norm)?, dst);
        Ok(())
    });
}
