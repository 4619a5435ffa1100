//! Temporary tensors, for the few layouts and types that an entry point cannot take.

use half::{bf16, f16};
use pyo3::prelude::*;

use super::{Dtype, Tensor, row_major};

impl<'py> Tensor<'py> {
    /// A row-major tensor of this one's type, whose elements are not set.
    pub fn scratch(&self, shape: &[i64]) -> PyResult<Self> {
        Self::allocate(self.py(), self.name, self.dtype, shape, row_major(shape))
    }

    /// `value`, rounded to a float type, in a tensor without axes.
    pub fn number(py: Python<'py>, name: &'static str, dtype: Dtype, value: f64) -> PyResult<Self> {
        let tensor = Self::allocate(py, name, dtype.promoted(), &[], row_major(&[]))?;
        // SAFETY: the new array has one aligned element, of one of these four types.
        unsafe {
            match tensor.dtype {
                Dtype::BF16 => tensor.data.cast::<bf16>().write(bf16::from_f64_const(value)),
                Dtype::F16 => tensor.data.cast::<f16>().write(f16::from_f64_const(value)),
                Dtype::F32 => tensor.data.cast::<f32>().write(value as f32),
                _ => tensor.data.cast::<f64>().write(value),
            }
        }
        Ok(tensor)
    }

    /// `value` in every place of this tensor's shape, by zero strides.
    pub fn constant(&self, value: f64) -> PyResult<Self> {
        Self::number(self.py(), self.name, self.dtype, value)?.repeated(&self.shape)
    }

    /// A new array of this shape, whose axes lie in memory as these do.
    pub fn scratch_like(&self) -> PyResult<Self> {
        Self::allocate(self.py(), self.name, self.dtype, &self.shape, self.dense_strides())
    }

    /// A row-major copy.
    pub fn copied(&self) -> PyResult<Self> {
        let copy = self.scratch(&self.shape)?;
        copy.assign(self).map(|()| copy)
    }

    /// The values as row-major float32; a copy unless they are that already.
    pub fn into_dense_f32(self) -> PyResult<Self> {
        let strides = row_major(&self.shape);
        if self.dtype == Dtype::F32 && self.strides == strides {
            return Ok(self);
        }
        let floats = Self::allocate(self.py(), self.name, Dtype::F32, &self.shape, strides)?;
        if self.dtype != Dtype::BF16 {
            return floats.assign(&self).map(|()| floats);
        }
        // A bfloat16 is the upper half of a float32.
        floats.assign(&floats.constant(0.0)?)?;
        let upper_halves = Self {
            data: floats.data.wrapping_byte_add(if cfg!(target_endian = "little") { 2 } else { 0 }),
            dtype: Dtype::BF16,
            strides: floats.strides.iter().map(|stride| stride.wrapping_mul(2)).collect(),
            ..floats.clone()
        };
        upper_halves.assign(&self).map(|()| floats)
    }

    pub(super) fn is_aligned(&self) -> bool {
        self.data.addr().trailing_zeros() >= self.dtype.size().ilog2()
    }

    /// The `view` of this input, or else that of a row-major copy, which must have one.
    pub fn read_as(&self, view: impl Fn(&Self) -> Option<Self>) -> PyResult<Self> {
        match view(self) {
            Some(direct) => Ok(direct),
            None => Ok(view(&self.copied()?).expect("a row-major tensor has the view")),
        }
    }

    /// Has `kernel` write the `view` of this output, or else that of a row-major stand-in.
    pub fn write_as(
        &self,
        view: impl Fn(&Self) -> Option<Self>,
        kernel: impl FnOnce(&Self) -> PyResult<()>,
    ) -> PyResult<()> {
        if let Some(direct) = view(self) {
            return kernel(&direct);
        }
        let stand_in = self.scratch(&self.shape)?;
        kernel(&stand_in.read_as(view)?)?;
        self.assign(&stand_in)
    }
}
