//! The commonest operands of an element-wise call, recognised in one pass. That takes a fraction of
//! the time of reading three descriptors in full, which shows up to a few thousand elements.

use super::arguments::fits;
use super::descriptor::{F32, first_element};
use crate::ffi::lanekit::{LK_DEVICE_CPU, LkTensor};
use crate::tensor::MAX_RANK;
use crate::view::{Span, SpanMut};

/// The number of axes and the elements of three f32 tensors that have one shape and lie in
/// row-major order without gaps. `None` for anything else, faults included.
///
/// # Safety
/// Each pointer is NULL or a descriptor that is true to `lanekit.h` for `'a`.
#[inline(always)]
pub unsafe fn alike_and_contiguous<'a>(
    [a, b, c]: [*const LkTensor; 3],
) -> Option<(usize, Span<'a>, Span<'a>, SpanMut<'a>)> {
    // SAFETY: the caller vouches for the descriptors, and for `ndim` extents and strides in each.
    unsafe {
        let tensors @ [.., c] = [plain(a)?, plain(b)?, plain(c)?];
        let rank = c.ndim as usize;
        if rank > MAX_RANK || tensors.iter().any(|tensor| tensor.ndim != c.ndim) {
            return None;
        }
        let mut count = 1i64;
        for axis in (0..rank).rev() {
            let extent = *c.shape.add(axis);
            for tensor in tensors {
                let gapless =
                    tensor.strides.is_null() || *tensor.strides.add(axis) == count || extent == 1;
                if extent < 1 || *tensor.shape.add(axis) != extent || !gapless {
                    return None;
                }
            }
            count = count.checked_mul(extent)?;
        }
        let ([a, b, c], len) = (tensors.map(first_element), count as usize);
        fits::<f32>(len)
            .then(|| (rank, Span::from_raw(a, len), Span::from_raw(b, len), Span::from_raw(c, len)))
    }
}

/// The descriptor, if it is of f32 on the CPU and all its pointers are usable.
///
/// # Safety
/// As above.
#[inline(always)]
unsafe fn plain<'a>(pointer: *const LkTensor) -> Option<&'a LkTensor> {
    // SAFETY: the caller vouches for the descriptor.
    let tensor = if pointer.is_aligned() { unsafe { pointer.as_ref() } } else { None }?;
    let present = !tensor.data.is_null() && !tensor.shape.is_null();
    let aligned = first_element(tensor).is_aligned()
        && tensor.shape.is_aligned()
        && tensor.strides.is_aligned();
    let f32_on_cpu = tensor.dtype == F32 && tensor.device.device_type == LK_DEVICE_CPU;
    (present && aligned && f32_on_cpu).then_some(tensor)
}
