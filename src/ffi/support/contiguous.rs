//! The commonest operands of a tensor call, recognised in one pass. That takes a fraction of
//! the time of reading the descriptors in full, which shows up to a few thousand elements.

use super::arguments::fits;
use super::descriptor::{MAX_BYTE_OFFSET, dtype_of, first_element};
use crate::ffi::lanekit::{LK_DEVICE_CPU, LkTensor};
use crate::runtime::is_tracing;
use crate::tensor::MAX_RANK;
use crate::view::{Dtype, Read, Span, SpanMut, Typed};

/// Tensors of one type and one shape, with at least one axis and one element, that lie in row-major
/// order without gaps.
pub struct Alike<'a, const INPUTS: usize> {
    pub dtype: Dtype,
    pub shape: &'a [i64],
    inputs: [*const u8; INPUTS],
    output: *const u8,
    len: usize,
}

type Spans<'a, T, const INPUTS: usize> = ([Span<'a, Read, T>; INPUTS], SpanMut<'a, T>);

impl<'a, const INPUTS: usize> Alike<'a, INPUTS> {
    /// The product of the extents before `axis`, its own, and the product of those after it.
    #[inline(always)]
    pub fn around(&self, axis: usize) -> [usize; 3] {
        let (mut before, mut after) = (1, 1);
        for (index, &extent) in self.shape.iter().enumerate() {
            if index < axis {
                before *= extent;
            } else if index > axis {
                after *= extent;
            }
        }
        [before as usize, self.shape[axis] as usize, after as usize]
    }

    /// The inputs and the output, if their type is `T` and they are aligned for it.
    ///
    /// # Safety
    /// The descriptors stay true for `'a`.
    #[inline(always)]
    pub unsafe fn spans<T: Typed>(&self) -> Option<Spans<'a, T, INPUTS>> {
        let bits = self.inputs.iter().fold(self.output.addr(), |bits, input| bits | input.addr());
        let usable =
            self.dtype == T::DTYPE && bits.is_multiple_of(size_of::<T>()) && fits(self.len);
        // SAFETY: the caller vouches for the elements.
        usable.then(|| unsafe {
            let inputs = self.inputs.map(|input| Span::from_raw(input.cast(), self.len));
            (inputs, Span::from_raw(self.output.cast(), self.len))
        })
    }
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
            *tensor =
                plain(pointer).filter(|it| it.ndim == output.ndim && it.dtype == output.dtype)?;
        }
        let rank = output.ndim as usize;
        if !(1..=MAX_RANK).contains(&rank) || is_tracing() {
            return None;
        }
        let mut count = 1i64;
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
        }
        Some(Alike {
            dtype: dtype_of(output)?,
            shape: std::slice::from_raw_parts(output.shape, rank),
            inputs: others.map(first_element),
            output: first_element(output),
            len: usize::try_from(count).ok()?,
        })
    }
}

/// The descriptor, if it is on the CPU and all its pointers are usable.
///
/// # Safety
/// As above.
#[inline(always)]
unsafe fn plain<'a>(pointer: *const LkTensor) -> Option<&'a LkTensor> {
    // SAFETY: the caller vouches for the descriptor.
    let tensor = if pointer.is_aligned() { unsafe { pointer.as_ref() } } else { None }?;
    let present = !tensor.data.is_null() && !tensor.shape.is_null();
    let aligned = tensor.shape.is_aligned() && tensor.strides.is_aligned();
    let near = tensor.byte_offset <= MAX_BYTE_OFFSET;
    (present && aligned && near && tensor.device.device_type == LK_DEVICE_CPU).then_some(tensor)
}
