//! Softmax.

use crate::ffi::support::arguments::{elements, tensor, tensor_mut};
use crate::ffi::support::or_neutral;
use crate::runtime::trace;
use crate::softmax::{self, Softmax};
use crate::view::{Bf16, Typed};

/// Softmax along the middle axis of `outer` x `count` x `inner`, within `LK_SOFTMAX_MAX_ERROR`.
/// Negative infinity gives exactly 0. A row with a NaN, with positive infinity, or with nothing
/// but negative infinity becomes all NaN, and affects no other row.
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
    along_middle("SimdSynetSoftmaxLayerForward", src, [outer, count, inner], dst)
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
    along_middle("SimdSynetSoftmax32f", src, [outer, count, inner], dst)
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
    along_middle("SimdSynetSoftmax16b", src, [outer, count, inner], dst)
}

/// # Safety
/// Both arrays have these extents.
#[inline(always)]
unsafe fn along_middle<T: Typed>(function: &str, src: *const T, extents: [usize; 3], dst: *mut T) {
    or_neutral(
        function,
        (),
        #[inline(always)]
        || {
            if extents.contains(&0) {
                return Ok(());
            }
            elements("outer * count * inner", extents)?;
            let shape = &extents.map(|extent| extent as i64);
            let (src, dst) = (tensor("src", src, shape)?, tensor_mut("dst", dst, shape)?);
            trace(
                function,
                move |f| write!(f, "{extents:?}"),
                #[inline(always)]
                || softmax::apply::<Softmax, _>([src], dst, &[1]),
            )
        },
    );
}
