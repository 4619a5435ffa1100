//! The commonest operands of a tensor call, recognised in one pass. That takes a fraction of
//! the time of reading the descriptors in full, which shows up to a few thousand elements.

use super::arguments::fits;
use super::descriptor::first_element;
use crate::ffi::lanekit::{LK_DEVICE_CPU, LK_DTYPE_FLOAT, LkDataType, LkTensor};
use crate::runtime::is_tracing;
use crate::tensor::MAX_RANK;
use crate::view::{Span, SpanMut};

const F32: LkDataType = LkDataType { code: LK_DTYPE_FLOAT, bits: 32, lanes: 1 };

/// Tensors of f32 that have one shape, with at least one axis and one element, and lie in row-major
/// order without gaps.
pub struct Alike<'a, const INPUTS: usize> {
    pub inputs: [Span<'a>; INPUTS],
    pub output: SpanMut<'a>,
    pub rank: i64,
    /// How many rows the last axis makes, and their length.
    pub rows: [usize; 2],
}

/// `None` for anything else, faults included, and while calls are traced.
///
/// # Safety
/// Each pointer is NULL or a descriptor that is true to `lanekit.h` for `'a`.
#[inline(always)]
pub unsafe fn alike_and_contiguous<'a, const INPUTS: usize>(
    inputs: [*const LkTensor; INPUTS],
    output: *const LkTensor,
) -> Option<Alike<'a, INPUTS>> {
    // SAFETY: the caller vouches for the descriptors, and for `ndim` extents and strides in each.
    unsafe {
        let output = plain(output)?;
        let mut others = [output; INPUTS];
        for (tensor, pointer) in others.iter_mut().zip(inputs) {
            *tensor = plain(pointer).filter(|tensor| tensor.ndim == output.ndim)?;
        }
        let rank = output.ndim as usize;
        if !(1..=MAX_RANK).contains(&rank) || is_tracing() {
            return None;
        }
        let (mut count, mut rows) = (1i64, 1i64);
        for axis in (0..rank).rev() {
            let extent = *output.shape.add(axis);
            for tensor in others.iter().chain([&output]) {
                let gapless =
                    tensor.strides.is_null() || *tensor.strides.add(axis) == count || extent == 1;
                if extent < 1 || *tensor.shape.add(axis) != extent || !gapless {
                    return None;
                }
            }
            count = count.checked_mul(extent)?;
            rows *= if axis == rank - 1 { 1 } else { extent };
        }
        let len = count as usize;
        fits::<f32>(len).then(|| Alike {
            inputs: others.map(|tensor| Span::from_raw(first_element(tensor).cast(), len)),
            output: Span::from_raw(first_element(output).cast(), len),
            rank: rank as i64,
            rows: [rows as usize, *output.shape.add(rank - 1) as usize],
        })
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
    let aligned = first_element(tensor).cast::<f32>().is_aligned()
        && tensor.shape.is_aligned()
        && tensor.strides.is_aligned();
    let f32_on_cpu = tensor.dtype == F32 && tensor.device.device_type == LK_DEVICE_CPU;
    (present && aligned && f32_on_cpu).then_some(tensor)
}
