//! Temporary arrays, for numbers and for weights of any type.

use half::{bf16, f16};
use lanekit::{Dtype, softmax_types};
use pyo3::prelude::*;

use super::{Tensor, row_major};

impl<'py> Tensor<'py> {
    /// `value`, rounded to a float type, in a tensor without axes. For any other `dtype` it is some
    /// float, as the library will refuse the other operand.
    pub fn number(py: Python<'py>, name: &'static str, dtype: Dtype, value: f64) -> PyResult<Self> {
        let tensor = Self::allocate(py, name, softmax_types(dtype)[0], &[], row_major(&[]))?;
        // SAFETY: the new array has one aligned element, of one of these four types.
        unsafe {
            match tensor.dtype {
                Dtype::Bf16 => tensor.data.cast::<bf16>().write(bf16::from_f64_const(value)),
                Dtype::F16 => tensor.data.cast::<f16>().write(f16::from_f64_const(value)),
                Dtype::F32 => tensor.data.cast::<f32>().write(value as f32),
                _ => tensor.data.cast::<f64>().write(value),
            }
        }
        Ok(tensor)
    }

    /// The values as row-major float32; a copy unless they are that already.
    pub fn into_floats(self) -> PyResult<Floats<'py>> {
        let strides = row_major(&self.shape);
        if self.dtype == Dtype::F32 && self.strides == strides {
            return Ok(Floats(self));
        }
        let floats = Self::allocate(self.py(), self.name, Dtype::F32, &self.shape, strides)?;
        if self.dtype != Dtype::Bf16 {
            return floats.assign(&self).map(|()| Floats(floats));
        }
        // A bfloat16 is the upper half of a float32.
        floats.assign(&Self::number(self.py(), self.name, Dtype::F32, 0.0)?)?;
        let upper_halves = Self {
            data: floats.data.wrapping_byte_add(if cfg!(target_endian = "little") { 2 } else { 0 }),
            dtype: Dtype::Bf16,
            strides: floats.strides.iter().map(|stride| stride.wrapping_mul(2)).collect(),
            ..floats.clone()
        };
        upper_halves.assign(&self).map(|()| Floats(floats))
    }

    pub(super) fn is_aligned(&self) -> bool {
        self.data.addr().is_multiple_of(self.dtype.size())
    }
}

/// A tensor of float32 without gaps.
pub struct Floats<'py>(Tensor<'py>);

impl Floats<'_> {
    pub fn as_slice(&self) -> &[f32] {
        match self.0.count() as usize {
            0 => &[],
            // SAFETY: as in `Tensor::view`, and the elements follow each other.
            len => unsafe { std::slice::from_raw_parts(self.0.data.cast(), len) },
        }
    }
}
