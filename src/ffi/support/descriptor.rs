//! From an `LkTensor` to a checked view.

use std::fmt::{self, Display};

use super::arguments::{ELEMENT_BITS, fits, reference, slice};
use crate::ffi::lanekit::*;
use crate::runtime::{Error, Result, explained, require};
use crate::tensor::{Layout, MAX_RANK, Tensor, TensorMut};
use crate::view::{Axis, Dtype, Span};

/// `require!` for the shape of a [`Descriptor`].
macro_rules! require_shape {
    ($condition:expr, $descriptor:expr, $($rule:tt)+) => {
        require!($condition, format!("{}->shape", $descriptor.name), $descriptor, $($rule)+)
    };
}

pub(crate) use require_shape;

/// The address of an empty tensor, which is aligned for every type.
const NOWHERE: *const u8 = std::ptr::dangling::<u64>().cast();

/// The bytes of the longest array of floats.
pub(super) const MAX_BYTE_OFFSET: u64 = 1 << 48;

/// The address of the element whose indices are all 0.
#[inline(always)]
pub(super) fn first_element(tensor: &LkTensor) -> *const u8 {
    tensor.data.wrapping_byte_add(tensor.byte_offset as usize).cast()
}

/// A descriptor whose device, type and shape are valid.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub name: &'static str,
    pub shape: &'a [i64],
    /// The number of elements.
    pub count: usize,
    pub dtype: Dtype,
    raw: &'a LkTensor,
}

impl<'a> Descriptor<'a> {
    /// # Safety
    /// `pointer` is NULL or a descriptor that is true to `lanekit.h` for `'a`.
    #[inline(always)]
    pub unsafe fn read(name: &'static str, pointer: *const LkTensor) -> Result<Self> {
        // SAFETY: the caller vouches for the descriptor.
        let raw = unsafe { reference(name, pointer) }?;
        let dtype = dtype_of(raw).ok_or_else(|| explained(move || unsupported(name, raw)))?;
        let ndim = raw.ndim as usize;
        require!(ndim <= MAX_RANK, format!("{name}->ndim"), raw.ndim, "lie in 0 to {MAX_RANK}");
        // SAFETY: the caller vouches for `ndim` extents.
        let shape =
            unsafe { slice("shape", raw.shape, ndim) }.map_err(|error| within(name, error))?;

        let mut count = 1usize;
        for (axis, &extent) in shape.iter().enumerate() {
            require!(extent >= 0, format!("{name}->shape[{axis}]"), extent, "be at least 0");
            count = count.saturating_mul(extent.try_into().unwrap_or(usize::MAX));
        }
        let descriptor = Self { name, shape, count, dtype, raw };
        require_shape!(fits(count), descriptor, "have at most 2^{ELEMENT_BITS} elements");
        Ok(descriptor)
    }

    /// Refuses any other type. `reason` completes the message.
    #[inline(always)]
    pub fn require_type(self, allowed: &[Dtype], reason: impl FnOnce() -> String) -> Result<()> {
        if allowed.contains(&self.dtype) {
            return Ok(());
        }
        Err(explained(move || {
            let names: Vec<_> = allowed.iter().map(Dtype::to_string).collect();
            let (name, dtype, names) = (self.name, self.dtype, names.join(" or "));
            Error::Unsupported(format!(
                "`{name}->dtype` is {dtype}; it must be {names}{}",
                reason()
            ))
        }))
    }

    /// Refuses anything but floats, of the type that `first` has.
    #[inline(always)]
    pub fn require_floats_like(self, first: Self) -> Result<()> {
        first.require_type(&[Dtype::F32, Dtype::F64, Dtype::F16, Dtype::Bf16], String::new)?;
        self.require_type(&[first.dtype], || format!(", like `{}->dtype`", first.name))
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

    /// The elements, to read. `layout` starts empty, and gets at least one axis.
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
        // Not all overlap shows so, but what remains has no more elements than addresses.
        require!(
            self.count * self.dtype.size() <= tensor.memory.len(),
            format!("{}->strides", self.name),
            format!("{:?}", self.strides().unwrap_or_default()),
            "keep the elements of an output distinct"
        );
        Ok(tensor)
    }

    #[inline(always)]
    fn view<Access: Copy>(self, layout: &'a mut Layout) -> Result<Tensor<'a, Access>> {
        let (Self { name, raw, dtype, .. }, size) = (self, self.dtype.size());
        self.fill_axes(layout)?;
        let (lowest, len) = if self.count == 0 { (0, 0) } else { self.reach(layout)? };
        layout.origin = lowest.unsigned_abs();
        require!(len == 0 || !raw.data.is_null(), format!("{name}->data"), "NULL", "point to data");
        let (offset, first) = (raw.byte_offset, first_element(raw));
        let near = len == 0 || offset <= MAX_BYTE_OFFSET;
        require!(near, format!("{name}->byte_offset"), offset, "be at most 2^48");
        let aligned = len == 0 || first.addr() & (size - 1) == 0;
        require!(
            aligned,
            format!("{name}->data + byte_offset"),
            format!("{first:p}"),
            "be a multiple of {size}"
        );
        let start = first.wrapping_offset(lowest * size as isize);
        // SAFETY: the caller of `read` vouched for the elements, and a tensor touches no gap.
        let memory = unsafe { Span::from_raw(if len == 0 { NOWHERE } else { start }, len) };
        Ok(Tensor { memory, dtype, layout })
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

    /// The offset of the lowest element, and the bytes from there to the highest.
    #[inline(always)]
    fn reach(self, layout: &Layout) -> Result<(isize, usize)> {
        let ends = layout.axes.iter().try_fold((0isize, 0isize), |(low, high), axis| {
            let (down, up) = axis.reach()?;
            Some((low.checked_add(down)?, high.checked_add(up)?))
        });
        let reach = ends.and_then(|(low, high)| {
            let len = high.checked_sub(low)?.checked_add(1)? as usize;
            fits(len).then(|| (low, len * self.dtype.size()))
        });
        reach.ok_or_else(|| {
            let (name, strides) = (self.name, self.strides().unwrap_or_default());
            let rule = format_args!("span at most 2^{ELEMENT_BITS} elements");
            Error::invalid(format_args!("{name}->strides"), format_args!("{strides:?}"), rule)
        })
    }
}

impl Display for Descriptor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.shape)
    }
}

/// The type of the elements, if it is one that the library knows and they are on the CPU.
#[inline(always)]
pub(super) fn dtype_of(tensor: &LkTensor) -> Option<Dtype> {
    let LkDataType { code, bits, lanes } = tensor.dtype;
    if lanes != 1 || tensor.device.device_type != LK_DEVICE_CPU {
        return None;
    }
    Some(match (code, bits) {
        (LK_DTYPE_FLOAT, 32) => Dtype::F32,
        (LK_DTYPE_FLOAT, 64) => Dtype::F64,
        (LK_DTYPE_FLOAT, 16) => Dtype::F16,
        (LK_DTYPE_BFLOAT, 16) => Dtype::Bf16,
        (LK_DTYPE_BOOL, 8) => Dtype::Bool,
        (LK_DTYPE_INT, 8) => Dtype::I8,
        (LK_DTYPE_INT, 16) => Dtype::I16,
        (LK_DTYPE_INT, 32) => Dtype::I32,
        (LK_DTYPE_INT, 64) => Dtype::I64,
        (LK_DTYPE_UINT, 8) => Dtype::U8,
        (LK_DTYPE_UINT, 16) => Dtype::U16,
        (LK_DTYPE_UINT, 32) => Dtype::U32,
        (LK_DTYPE_UINT, 64) => Dtype::U64,
        _ => return None,
    })
}

/// An error about a field, restated for the descriptor `name`.
#[cold]
fn within(name: &str, error: Error) -> Error {
    match error {
        Error::InvalidArgument(text) => {
            Error::InvalidArgument(text.replacen('`', &format!("`{name}->"), 1))
        }
        shortage => shortage,
    }
}

#[cold]
fn unsupported(name: &str, raw: &LkTensor) -> Error {
    let (device, LkDataType { code, bits, lanes }) = (raw.device.device_type, raw.dtype);
    Error::Unsupported(if device == LK_DEVICE_CPU {
        format!(
            "`{name}->dtype` is code {code}, {bits} bits, {lanes} lanes; it must be one lane of a \
             bool, an integer of 8 to 64 bits, f16, bf16, f32 or f64"
        )
    } else {
        format!("`{name}->device.device_type` is {device}; it must be 1, the CPU")
    })
}
