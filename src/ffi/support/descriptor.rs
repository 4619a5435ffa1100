//! From an `LkTensor` to a checked view.

use std::fmt::{self, Display};

use super::arguments::{reference, slice, span};
use crate::ffi::lanekit::*;
use crate::runtime::{Error, Result, require};
use crate::tensor::{Layout, MAX_RANK, Tensor, TensorMut};
use crate::view::Axis;

pub(super) const F32: LkDataType = LkDataType { code: LK_DTYPE_FLOAT, bits: 32, lanes: 1 };

/// `require!` for the shape of a [`Descriptor`].
macro_rules! require_shape {
    ($condition:expr, $descriptor:expr, $($rule:tt)+) => {
        require!($condition, format!("{}->shape", $descriptor.name), $descriptor, $($rule)+)
    };
}

pub(crate) use require_shape;

/// The address of the element whose indices are all 0.
#[inline(always)]
pub(super) fn first_element(tensor: &LkTensor) -> *const f32 {
    tensor.data.wrapping_byte_add(tensor.byte_offset as usize).cast()
}

/// A descriptor whose device, type and shape are valid.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub name: &'static str,
    pub shape: &'a [i64],
    /// The number of elements.
    pub count: usize,
    raw: &'a LkTensor,
}

impl<'a> Descriptor<'a> {
    /// # Safety
    /// `pointer` is NULL or a descriptor that is true to `lanekit.h` for `'a`.
    #[inline(always)]
    pub unsafe fn read(name: &'static str, pointer: *const LkTensor) -> Result<Self> {
        // SAFETY: the caller vouches for the descriptor.
        let raw = unsafe { reference(name, pointer) }?;
        if raw.device.device_type != LK_DEVICE_CPU || (raw.dtype != F32 && !is_known(raw.dtype)) {
            return Err(unsupported(name, raw));
        }
        let ndim = raw.ndim as usize;
        require!(ndim <= MAX_RANK, format!("{name}->ndim"), raw.ndim, "lie in 0 to {MAX_RANK}");
        // SAFETY: the caller vouches for `ndim` extents.
        let shape =
            unsafe { slice("shape", raw.shape, ndim) }.map_err(|error| within(name, error))?;

        let mut count = 1u64;
        for (axis, &extent) in shape.iter().enumerate() {
            require!(extent >= 0, format!("{name}->shape[{axis}]"), extent, "be at least 0");
            count = count.saturating_mul(extent as u64);
        }
        let descriptor = Self { name, shape, count: count as usize, raw };
        require_shape!(count <= isize::MAX as u64, descriptor, "have fewer than 2^63 elements");
        Ok(descriptor)
    }

    /// Refuses a shape that differs from `other`'s.
    #[inline(always)]
    pub fn require_shape_of(self, other: Self) -> Result<()> {
        require_shape!(self.has_shape_of(other), self, "equal `{}->shape`, {other}", other.name);
        Ok(())
    }

    #[inline(always)]
    pub fn has_shape_of(self, other: Self) -> bool {
        self.shape.iter().eq(other.shape)
    }

    /// The axis that `index` names, where a negative one counts from the end. A tensor without axes
    /// takes the indices of one with a single axis.
    #[inline(always)]
    pub fn axis(self, name: &str, index: i64) -> Result<usize> {
        let rank = self.shape.len().max(1) as i64;
        require!((-rank..rank).contains(&index), name, index, "lie in {} to {}", -rank, rank - 1);
        Ok(if index < 0 { index + rank } else { index } as usize)
    }

    /// A stride per extent, or none for row-major order.
    #[inline(always)]
    fn strides(self) -> Result<&'a [i64]> {
        let len = if self.raw.strides.is_null() { 0 } else { self.shape.len() };
        // SAFETY: the caller of `read` vouched for the strides.
        unsafe { slice("strides", self.raw.strides, len) }.map_err(|error| within(self.name, error))
    }

    /// The f32 elements, to read. `layout` starts empty, and gets at least one axis.
    #[inline(always)]
    pub fn input(self, layout: &'a mut Layout) -> Result<Tensor<'a>> {
        self.view(layout)
    }

    /// Like [`Self::input`], to write.
    #[inline(always)]
    pub fn output(self, layout: &'a mut Layout) -> Result<TensorMut<'a>> {
        let tensor = self.view(layout)?;
        for (index, axis) in tensor.layout.axes.iter().enumerate() {
            let distinct = axis.stride != 0 || axis.extent == 1 || self.count == 0;
            require!(
                distinct,
                format!("{}->strides[{index}]", self.name),
                0,
                "not be 0 in an output"
            );
        }
        Ok(tensor)
    }

    #[inline(always)]
    fn view<Access: Copy>(self, layout: &'a mut Layout) -> Result<Tensor<'a, Access>> {
        let Self { name, raw, .. } = self;
        if raw.dtype != F32 {
            return Err(unsupported(name, raw));
        }
        self.fill_axes(layout)?;
        let (lowest, len) = if self.count == 0 { (0, 0) } else { self.reach(layout)? };
        layout.origin = lowest.unsigned_abs();
        require!(len == 0 || !raw.data.is_null(), format!("{name}->data"), "NULL", "point to data");
        let first = first_element(raw);
        let aligned = len == 0 || first.is_aligned();
        require!(
            aligned,
            format!("{name}->data + byte_offset"),
            format!("{first:p}"),
            "be a multiple of 4"
        );
        // SAFETY: the caller of `read` vouched for the elements, and a tensor touches no gap.
        let memory = unsafe { span(name, first.wrapping_offset(lowest), len) }?;
        Ok(Tensor { memory, layout })
    }

    #[inline(always)]
    fn fill_axes(self, layout: &mut Layout) -> Result<()> {
        for &extent in self.shape {
            layout.axes.push(Axis { extent: extent as usize, stride: 1 });
        }
        if self.shape.is_empty() {
            layout.axes.push(Axis { extent: 1, stride: 1 });
        } else if self.raw.strides.is_null() {
            let mut stride = 1isize;
            for axis in layout.axes.iter_mut().rev() {
                axis.stride = stride;
                stride = stride.wrapping_mul(axis.extent as isize);
            }
        } else {
            for (axis, &stride) in layout.axes.iter_mut().zip(self.strides()?) {
                // The stride of a single element means nothing, and may be any number.
                axis.stride = if axis.extent == 1 { 1 } else { stride as isize };
            }
        }
        Ok(())
    }

    /// The offset of the lowest element, and the floats from there to the highest.
    #[inline(always)]
    fn reach(self, layout: &Layout) -> Result<(isize, usize)> {
        let ends = layout.axes.iter().try_fold((0isize, 0isize), |(low, high), axis| {
            let (down, up) = axis.reach()?;
            Some((low.checked_add(down)?, high.checked_add(up)?))
        });
        let reach = ends.and_then(|(low, high)| Some((low, high.checked_sub(low)? as usize + 1)));
        reach.ok_or_else(|| {
            let strides: Vec<_> = layout.axes.iter().map(|axis| axis.stride).collect();
            let name = format!("{}->strides", self.name);
            Error::invalid(name, format!("{strides:?}"), "keep the elements in the address space")
        })
    }
}

impl Display for Descriptor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.shape)
    }
}

#[cold]
fn is_known(LkDataType { code, bits, lanes }: LkDataType) -> bool {
    let known = match code {
        LK_DTYPE_INT | LK_DTYPE_UINT => matches!(bits, 8 | 16 | 32 | 64),
        LK_DTYPE_FLOAT => matches!(bits, 16 | 32 | 64),
        _ => matches!((code, bits), (LK_DTYPE_BFLOAT, 16) | (LK_DTYPE_BOOL, 8)),
    };
    known && lanes == 1
}

/// An error about a field, restated for the descriptor `name`.
#[cold]
fn within(name: &str, error: Error) -> Error {
    Error::InvalidArgument(error.to_string().replacen('`', &format!("`{name}->"), 1))
}

#[cold]
fn unsupported(name: &str, raw: &LkTensor) -> Error {
    let (device, LkDataType { code, bits, lanes }) = (raw.device.device_type, raw.dtype);
    Error::Unsupported(if device == LK_DEVICE_CPU {
        format!(
            "`{name}->dtype` is code {code}, {bits} bits, {lanes} lanes; it must be f32: 2, 32, 1"
        )
    } else {
        format!("`{name}->device.device_type` is {device}; it must be 1, the CPU")
    })
}
