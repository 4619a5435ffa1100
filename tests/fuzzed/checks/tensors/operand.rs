//! One tensor of a call, and its descriptor.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::*;

use super::dtype::Dtype;

/// What is wrong with a descriptor, beyond its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    Null,
    Misaligned,
    /// Never 0 to 32.
    Ndim(i32),
    /// Never the CPU.
    Device(i32),
    /// Never a known one.
    Type(LkDataType),
    NullShape,
    MisalignedShape,
    MisalignedStrides,
    NullData,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub dtype: Dtype,
    pub shape: Box<[i64]>,
    pub strides: Option<Box<[i64]>>,
    /// Which allocation holds the elements, and the byte at which the lowest starts.
    pub block: usize,
    pub start: usize,
    pub byte_offset: u64,
    pub defect: Option<Defect>,
}

/// The number of elements, which saturates.
pub fn count(shape: &[i64]) -> i64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent.max(0)))
}

impl Operand {
    pub fn count(&self) -> i64 {
        count(&self.shape)
    }

    /// The extent and the stride of each axis.
    pub fn axes(&self) -> impl Iterator<Item = (i64, i64)> {
        (0..self.shape.len()).map(|axis| {
            let given = self.strides.as_ref().map(|strides| strides[axis]);
            (self.shape[axis], given.unwrap_or_else(|| count(&self.shape[axis + 1..])))
        })
    }

    /// The elements from the lowest to the highest, with the gaps. It saturates.
    pub fn span(&self) -> i64 {
        let step =
            |(extent, stride): (i64, i64)| stride.saturating_abs().saturating_mul(extent - 1);
        if self.count() == 0 { 0 } else { self.axes().map(step).fold(1, i64::saturating_add) }
    }

    /// The byte of its block at which the first element starts.
    fn first(&self) -> i64 {
        let down =
            |(extent, stride): (i64, i64)| stride.min(0).wrapping_mul(extent.wrapping_sub(1));
        let lowest = self.axes().map(down).fold(0, i64::wrapping_add);
        (self.start as i64).wrapping_sub(lowest.wrapping_mul(self.dtype.size() as i64))
    }

    /// That byte for each element, in row-major order.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let mut places = vec![self.first(); self.count().min(1) as usize];
        for (extent, stride) in self.axes() {
            let size = self.dtype.size() as i64;
            let along = |place| (0..extent).map(move |index| place + index * stride * size);
            places = places.into_iter().flat_map(along).collect();
        }
        places.into_iter().map(|place| place as usize)
    }

    /// The descriptor, given the address of the block.
    pub fn describe(&self, block: *mut u8) -> LkTensor {
        let first = block.wrapping_offset(self.first() as isize);
        let mut tensor = LkTensor {
            data: first.wrapping_sub(self.byte_offset as usize).cast(),
            device: LkDevice { device_type: LK_DEVICE_CPU, device_id: self.start as i32 },
            ndim: self.shape.len() as i32,
            dtype: self.dtype.describe(),
            shape: self.shape.as_ptr().cast_mut(),
            strides: self.strides.as_ref().map_or(null(), |it| it.as_ptr()).cast_mut(),
            byte_offset: self.byte_offset,
        };
        match self.defect {
            Some(Defect::Ndim(ndim)) => tensor.ndim = ndim,
            Some(Defect::Device(device)) => tensor.device.device_type = device,
            Some(Defect::Type(dtype)) => tensor.dtype = dtype,
            Some(Defect::NullShape) => tensor.shape = null_mut(),
            Some(Defect::MisalignedShape) => tensor.shape = tensor.shape.wrapping_byte_add(4),
            Some(Defect::MisalignedStrides) => tensor.strides = tensor.strides.wrapping_byte_add(4),
            Some(Defect::NullData) => tensor.data = null_mut(),
            Some(Defect::Null | Defect::Misaligned) | None => {}
        }
        tensor
    }

    /// The argument for that descriptor.
    pub fn pointer(&self, tensor: *const LkTensor) -> *const LkTensor {
        match self.defect {
            Some(Defect::Null) => null(),
            Some(Defect::Misaligned) => tensor.wrapping_byte_add(1),
            _ => tensor,
        }
    }
}
