//! The layers that sum over an axis: softmax, normalisation and the cosine distance.

use super::SimdTensorFormatType;
use crate::dense::{Normalisation, Placement};
use crate::ffi::support::arguments::{floats, matrix, output, scalar, span};
use crate::ffi::support::or_neutral;
use crate::runtime::{Result, trace};
use crate::softmax::{softmax, softmax_of_narrow};
use crate::tensor::{Layout, Tensor};
use crate::vector::cosine_distance;
use crate::view::{Bf16, Element, Read, Span, SpanMut, blocks};

/// Softmax along the middle axis of `outer` x `count` x `inner`, within `LK_SOFTMAX_MAX_ERROR`.
/// Negative infinity gives exactly 0. A lane with a NaN, with positive infinity, or with nothing but
/// negative infinity becomes all NaN, and affects no other lane.
///
/// # Safety
/// Both arrays have the size stated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftmaxLayerForward(
    src: *const f32,
    outer: usize,
    count: usize,
    inner: usize,
    dst: *mut f32,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        along_middle(
            "SimdSynetSoftmaxLayerForward",
            src,
            [outer, count, inner],
            dst,
            softmax_of_f32,
        )
    }
}

/// Simd 7's name for `SimdSynetSoftmaxLayerForward`.
///
/// # Safety
/// Both arrays have the size stated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftmax32f(
    src: *const f32,
    outer: usize,
    count: usize,
    inner: usize,
    dst: *mut f32,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe { along_middle("SimdSynetSoftmax32f", src, [outer, count, inner], dst, softmax_of_f32) }
}

/// `SimdSynetSoftmax32f` on bfloat16. It computes in f32, and rounds once.
///
/// # Safety
/// Both arrays have the size stated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftmax16b(
    src: *const u16,
    outer: usize,
    count: usize,
    inner: usize,
    dst: *mut u16,
) {
    let (src, dst) = (src.cast::<Bf16>(), dst.cast());
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        along_middle("SimdSynetSoftmax16b", src, [outer, count, inner], dst, softmax_of_narrow)
    }
}

fn softmax_of_f32(src: Span, dst: SpanMut, extents: [usize; 3]) -> Result<()> {
    let layout = &Layout::dense(&extents);
    softmax(Tensor { memory: src, layout }, Tensor { memory: dst, layout }, 1)
}

/// # Safety
/// Both arrays have these extents.
unsafe fn along_middle<T: Element>(
    function: &str,
    src: *const T,
    extents: [usize; 3],
    dst: *mut T,
    kernel: impl FnOnce(Span<Read, T>, SpanMut<T>, [usize; 3]) -> Result<()>,
) {
    or_neutral(function, (), || {
        if extents.contains(&0) {
            return Ok(());
        }
        let len = floats("outer * count * inner", extents)?;
        // SAFETY: the caller vouches for the arrays.
        let (src, dst) = unsafe { (span("src", src, len)?, span("dst", dst, len)?) };
        trace(function, || format!("{extents:?}"), || kernel(src, dst, extents))
    });
}

/// Layer normalisation across the channels at each position of each of `batch` tensors:
/// (x - mean) / sqrt(variance + `eps`) x `scale[c]` + `shift[c]`. The variance has the divisor
/// `channels`, and stays accurate however large the mean is. `buf` is ignored.
///
/// # Safety
/// `scale` and `shift` have `channels` floats, and `src` and `dst` have `batch` x `channels` x
/// `spatial`.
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
    // SAFETY: the caller vouches for the pointers.
    unsafe { normalise(NAME, src, [batch, channels, spatial], [scale, shift, eps], format, dst) }
}

/// `SimdSynetNormalizeLayerForwardV2` on bfloat16, in either format. It computes in f32, and rounds
/// once.
///
/// # Safety
/// As for that function.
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
    // SAFETY: the caller vouches for the pointers.
    unsafe { normalise(NAME, src, [batch, channels, spatial], [scale, shift, eps], format, dst) }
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
    // SAFETY: the caller vouches for the pointers.
    or_neutral(function, (), || unsafe {
        let ([rows, cols], axis) = format.axes(channels, spatial)?;
        if sizes.contains(&0) {
            return Ok(());
        }
        floats("batch * channels * spatial", sizes)?;
        let src = matrix("src", src, batch * rows, cols)?;
        let (scale, shift) = (span("scale", scale, channels)?, span("shift", shift, channels)?);
        let normalisation = Normalisation { scale, shift, epsilon: scalar("eps", eps)? };
        let dst = matrix("dst", dst, batch * rows, cols)?;
        let work = || match axis {
            0 => blocks(0..src.rows(), rows).try_for_each(|rows| {
                normalisation.apply(
                    src.row_block(rows.clone()),
                    dst.row_block(rows),
                    Placement::Column,
                )
            }),
            _ => normalisation.apply(src, dst, Placement::Row),
        };
        trace(function, || format!("batch={batch} channels={channels} spatial={spatial}"), work)
    });
}

/// `*distance` = 1 - a.b / (|a| |b|), not clamped, within 2e-6 for any finite elements. NaN if
/// either vector is zero or empty.
///
/// # Safety
/// `a` and `b` have `size` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdCosineDistance32f(
    a: *const f32,
    b: *const f32,
    size: usize,
    distance: *mut f32,
) {
    // SAFETY: the caller vouches for the pointers.
    or_neutral("SimdCosineDistance32f", (), || unsafe {
        let value = cosine_distance(span("a", a, size)?, span("b", b, size)?);
        output("distance", distance)?.write(value);
        Ok(())
    });
}
