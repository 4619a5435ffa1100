//! Softmax.

use crate::ffi::support::arguments::{elements, span};
use crate::ffi::support::or_neutral;
use crate::runtime::trace;
use crate::softmax::{self, Softmax};
use crate::tensor::{Layout, Tensor};
use crate::view::{Bf16, Typed};

/// Softmax along the middle axis of `outer` x `count` x `inner`, within `LK_SOFTMAX_MAX_ERROR`.
/// Negative infinity gives exactly 0. A lane with a NaN, with positive infinity, or with nothing
/// but negative infinity becomes all NaN, and affects no other lane.
///
/// # Safety
/// - Reads `src`: `outer` x `count` x `inner` floats.
/// - Writes `dst`: `outer` x `count` x `inner` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftmaxLayerForward(
    src: *const f32,
    outer: usize,
    count: usize,
    inner: usize,
    dst: *mut f32,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe { along_middle("SimdSynetSoftmaxLayerForward", src, [outer, count, inner], dst) }
}

/// Simd 7's name for `SimdSynetSoftmaxLayerForward`.
///
/// # Safety
/// - Reads `src`: `outer` x `count` x `inner` floats.
/// - Writes `dst`: `outer` x `count` x `inner` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetSoftmax32f(
    src: *const f32,
    outer: usize,
    count: usize,
    inner: usize,
    dst: *mut f32,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe { along_middle("SimdSynetSoftmax32f", src, [outer, count, inner], dst) }
}

/// `SimdSynetSoftmax32f` on bfloat16. It computes in f32, and rounds once.
///
/// # Safety
/// - Reads `src`: `outer` x `count` x `inner` bfloat16s.
/// - Writes `dst`: `outer` x `count` x `inner` bfloat16s.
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
    unsafe { along_middle("SimdSynetSoftmax16b", src, [outer, count, inner], dst) }
}

/// # Safety
/// Both arrays have these extents.
unsafe fn along_middle<T: Typed>(function: &str, src: *const T, extents: [usize; 3], dst: *mut T) {
    or_neutral(function, (), || {
        if extents.contains(&0) {
            return Ok(());
        }
        let len = elements("outer * count * inner", extents)?;
        // SAFETY: the caller vouches for the arrays.
        let (src, dst) = unsafe { (span("src", src, len)?, span("dst", dst, len)?) };
        let layout = &Layout::dense(&extents);
        let work = || {
            softmax::apply::<Softmax>([Tensor::new(src, layout); 2], Tensor::new(dst, layout), 1)
        };
        trace(function, || format!("{extents:?}"), work)
    });
}
