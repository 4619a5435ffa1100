//! Layer normalisation.

use super::SimdTensorFormatType;
use crate::dense::{Normalisation, Placement};
use crate::ffi::support::arguments::{elements, matrix, scalar, span};
use crate::ffi::support::or_neutral;
use crate::runtime::trace;
use crate::view::{Bf16, Element};

/// Layer normalisation across the channels at each position of each of `batch` tensors:
/// (x - mean) / sqrt(variance + `eps`) x `scale[c]` + `shift[c]`. The variance has the divisor
/// `channels`, and stays accurate when the mean is far larger than the spread, for elements up to
/// 1e15 in magnitude. `buf` is ignored.
///
/// # Safety
/// - Reads `src`: `batch` x `channels` x `spatial` floats.
/// - Reads `scale`, `shift`: `channels` floats.
/// - Reads `eps`: one float.
/// - Ignores `buf`.
/// - Writes `dst`: `batch` x `channels` x `spatial` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetNormalizeLayerForwardV2(
    src: *const f32,
    batch: usize,
    channels: usize,
    spatial: usize,
    scale: *const f32,
    shift: *const f32,
    eps: *const f32,
    format: SimdTensorFormatType,
    buf: *mut f32,
    dst: *mut f32,
) {
    const NAME: &str = "SimdSynetNormalizeLayerForwardV2";
    let _ = buf;
    normalise(NAME, src, [batch, channels, spatial], [scale, shift, eps], format, dst)
}

/// `SimdSynetNormalizeLayerForwardV2` on bfloat16, in either format. It computes in f32, and rounds
/// once.
///
/// # Safety
/// - Reads `src`: `batch` x `channels` x `spatial` bfloat16s.
/// - Reads `scale`, `shift`: `channels` floats.
/// - Reads `eps`: one float.
/// - Ignores `buf`.
/// - Writes `dst`: `batch` x `channels` x `spatial` bfloat16s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetNormalizeLayerForward16bV2(
    src: *const u16,
    batch: usize,
    channels: usize,
    spatial: usize,
    scale: *const f32,
    shift: *const f32,
    eps: *const f32,
    format: SimdTensorFormatType,
    buf: *mut f32,
    dst: *mut u16,
) {
    const NAME: &str = "SimdSynetNormalizeLayerForward16bV2";
    let (_, src, dst) = (buf, src.cast::<Bf16>(), dst.cast());
    normalise(NAME, src, [batch, channels, spatial], [scale, shift, eps], format, dst)
}

/// # Safety
/// As for `SimdSynetNormalizeLayerForwardV2`.
unsafe fn normalise<T: Element>(
    function: &str,
    src: *const T,
    sizes @ [batch, channels, spatial]: [usize; 3],
    [scale, shift, eps]: [*const f32; 3],
    format: SimdTensorFormatType,
    dst: *mut T,
) {
    or_neutral(function, (), || {
        let ([rows, cols], axis) = format.axes(channels, spatial)?;
        if sizes.contains(&0) {
            return Ok(());
        }
        elements("batch * channels * spatial", sizes)?;
        let src = matrix("src", src, batch * rows, cols)?;
        let (scale, shift) = (span("scale", scale, channels)?, span("shift", shift, channels)?);
        let normalisation = Normalisation { scale, shift, epsilon: scalar("eps", eps)? };
        let dst = matrix("dst", dst, batch * rows, cols)?;
        let placement = if axis == 0 { Placement::Column } else { Placement::Row };
        let work = || normalisation.apply(src, dst, placement);
        trace(
            function,
            move |f| write!(f, "batch={batch} channels={channels} spatial={spatial}"),
            work,
        )
    });
}
