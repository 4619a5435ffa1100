//! Calls of the C interface, without the GIL if they are long.

use std::ptr;

use lanekit::ffi::lanekit::{LK_DEVICE_CPU, LkDevice, LkStatus, LkTensor};
use pyo3::prelude::*;

use super::Tensor;
use crate::error::check;

/// From this many elements a call takes microseconds. A shorter one keeps the GIL, because getting
/// it back from a busy thread takes milliseconds.
const LONG_CALL: i64 = 1 << 14;

struct Descriptors<const N: usize>([Option<LkTensor>; N]);

// SAFETY: they never leave the calling thread, which holds the views until the call returns.
unsafe impl<const N: usize> Sync for Descriptors<N> {}

impl<const N: usize> Descriptors<N> {
    fn pointers(&self) -> [*const LkTensor; N] {
        self.0.each_ref().map(|raw| raw.as_ref().map_or(ptr::null(), ptr::from_ref))
    }
}

/// Gives `kernel` a valid descriptor of each tensor, and raises its refusal.
#[inline]
pub fn call<const N: usize>(
    tensors: [&Tensor; N],
    kernel: impl FnOnce([*const LkTensor; N]) -> LkStatus + Send,
) -> PyResult<()> {
    call_with(tensors[0].py(), tensors[0].count(), tensors.map(Some), kernel)
}

/// [`call`] for as much `work` as that many elements are. An absent tensor is NULL.
#[inline]
pub fn call_with<const N: usize>(
    py: Python,
    work: i64,
    tensors: [Option<&Tensor>; N],
    kernel: impl FnOnce([*const LkTensor; N]) -> LkStatus + Send,
) -> PyResult<()> {
    let descriptors = Descriptors(tensors.map(|tensor| tensor.map(describe)));
    let run = || kernel(descriptors.pointers());
    check(if work < LONG_CALL { run() } else { py.detach(run) })
}

fn describe(tensor: &Tensor) -> LkTensor {
    LkTensor {
        data: tensor.data,
        device: LkDevice { device_type: LK_DEVICE_CPU, device_id: 0 },
        ndim: tensor.ndim() as i32,
        dtype: tensor.dtype.dlpack(),
        shape: tensor.shape.as_ptr().cast_mut(),
        strides: tensor.strides.as_ptr().cast_mut(),
        byte_offset: 0,
    }
}
