//! Temporary arrays, for numbers and for weights of any type and layout.

use std::iter::zip;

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

    /// The values as float32. Along an axis that repeats its elements, only the first is copied.
    pub fn to_float32(&self) -> PyResult<Self> {
        let mut distinct = self.clone();
        for (extent, _) in zip(&mut distinct.shape, &self.strides).filter(|axis| *axis.1 == 0) {
            *extent = (*extent).min(1);
        }
        let floats = Self { from_pytorch: self.from_pytorch, ..distinct.into_floats()?.0 };
        floats.broadcast_to(&self.shape)
    }

    /// The elements in row-major order; a copy unless they lie so already.
    pub fn into_bytes(self) -> PyResult<Bytes<'py>> {
        let strides = row_major(&self.shape);
        if self.strides == strides {
            return Ok(Bytes(self));
        }
        let copy = Self::allocate(self.py(), self.name, self.dtype, &self.shape, strides)?;
        copy.assign(&self).map(|()| Bytes(copy))
    }

    pub(super) fn is_aligned(&self) -> bool {
        self.data.addr().is_multiple_of(self.dtype.size())
    }
}

/// A tensor of any type without gaps.
pub struct Bytes<'py>(Tensor<'py>);

impl Bytes<'_> {
    pub fn as_slice(&self) -> &[u8] {
        match self.0.count() as usize * self.0.dtype.size() {
            0 => &[],
            // SAFETY: as in `Tensor::view`, and the elements follow each other.
            len => unsafe { std::slice::from_raw_parts(self.0.data.cast(), len) },
        }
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
