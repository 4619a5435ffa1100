//! From an `LkTensor` to a view. Only the descriptor's own fields and pointers are checked here. The
//! operation checks the shape and the strides.
//!
//! # Safety
//! For each function here, a descriptor that passes those checks is true to `lanekit.h` for `'a`.

#![allow(clippy::missing_safety_doc)]

use std::fmt::{self, Formatter};
use std::ptr;
use std::slice::from_raw_parts;

use super::arguments::{reference, slice};
use crate::ffi::lanekit::{LK_DEVICE_CPU, LK_DTYPE_FLOAT, LkDataType, LkTensor};
use crate::isa::out_of_line;
use crate::runtime::{Error, Result, require};
use crate::tensor::{MAX_RANK, TensorView};
use crate::view::Dtype;

/// The bytes of the longest array of floats.
const MAX_BYTE_OFFSET: u64 = 1 << 48;

/// The three fields of f32's `LkDataType`, as one number.
const F32: u32 = LK_DTYPE_FLOAT as u32 | 32 << 8 | 1 << 16;

/// The view of a descriptor, or its fault.
pub unsafe fn input<'a>(name: &str, pointer: *const LkTensor) -> Result<TensorView<'a>> {
    view(pointer).ok_or_else(|| explain(name, pointer))
}

/// Refuses the first of these descriptors that [`view`] does not take.
#[cold]
pub unsafe fn refuse<const N: usize>(
    names: &[&str; N],
    pointers: [*const LkTensor; N],
) -> Result<()> {
    names.iter().zip(pointers).try_for_each(|(name, pointer)| input(name, pointer).map(drop))
}

/// [`input`] without the reason for a refusal. A small call is much faster if it has no error to keep
/// track of, and asks [`refuse`] only afterwards.
#[inline(always)]
pub unsafe fn view<'a>(pointer: *const LkTensor) -> Option<TensorView<'a>> {
    if pointer.is_null() || !pointer.is_aligned() {
        out_of_line();
        return None;
    }
    let raw = &*pointer;
    let (dtype, rank) = (dtype_of(raw)?, raw.ndim as usize);
    let (mut shape, mut strides) = (raw.shape.cast_const(), raw.strides.cast_const());
    let aligned = (shape.addr() | strides.addr()).is_multiple_of(align_of::<i64>());
    if rank > MAX_RANK || shape.is_null() || !aligned {
        out_of_line();
        // Without axes, the two pointers mean nothing.
        (shape, strides) = (rank == 0).then_some((ptr::dangling(), ptr::null()))?;
    }
    let shape = from_raw_parts(shape, rank);
    if !has_data(raw) {
        out_of_line();
        // Without elements, the data means nothing.
        shape.iter().find(|&&extent| extent == 0)?;
    }
    let first = raw.data.wrapping_byte_add(raw.byte_offset as usize).cast();
    let strides = (!strides.is_null()).then(|| from_raw_parts(strides, rank));
    Some(TensorView::from_raw(first, dtype, shape, strides))
}

#[inline(always)]
fn dtype_of(raw: &LkTensor) -> Option<Dtype> {
    let LkDataType { code, bits, lanes } = raw.dtype;
    if raw.device.device_type != LK_DEVICE_CPU {
        out_of_line();
        return None;
    }
    // The commonest type takes one comparison.
    if u32::from(code) | u32::from(bits) << 8 | u32::from(lanes) << 16 == F32 {
        return Some(Dtype::F32);
    }
    Dtype::from_dlpack(code, bits).filter(|_| lanes == 1)
}

#[inline(always)]
fn has_data(raw: &LkTensor) -> bool {
    let (first, size) =
        (raw.data.addr().wrapping_add(raw.byte_offset as usize), raw.dtype.bits / 8);
    !raw.data.is_null() && raw.byte_offset <= MAX_BYTE_OFFSET && first as u8 & (size - 1) == 0
}

/// The shape alone. Neither the strides nor the data need be valid.
pub unsafe fn shape<'a>(name: &str, pointer: *const LkTensor) -> Result<&'a [i64]> {
    let raw = reference(name, pointer)?;
    dtype_of(raw).ok_or_else(|| unsupported(name, raw))?;
    let rank = raw.ndim as usize;
    require!(rank <= MAX_RANK, Field(name, "ndim"), raw.ndim, "lie in 0 to {MAX_RANK}");
    slice(Field(name, "shape"), raw.shape, rank)
}

/// Why [`view`] has refused a descriptor.
#[cold]
unsafe fn explain(name: &str, pointer: *const LkTensor) -> Error {
    let axes = shape(name, pointer).and_then(|shape| {
        let strides = (*pointer).strides;
        slice(Field(name, "strides"), strides, if strides.is_null() { 0 } else { shape.len() })
    });
    axes.err().unwrap_or_else(|| unusable_data(name, &*pointer))
}

/// A field of a descriptor, as a message names it.
#[derive(Clone, Copy)]
struct Field<'a>(&'a str, &'a str);

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}->{}", self.0, self.1)
    }
}

#[cold]
fn unusable_data(name: &str, raw: &LkTensor) -> Error {
    if raw.data.is_null() {
        Error::invalid(Field(name, "data"), "NULL", "point to data")
    } else if raw.byte_offset > MAX_BYTE_OFFSET {
        Error::invalid(Field(name, "byte_offset"), raw.byte_offset, "be at most 2^48")
    } else {
        Error::invalid(
            Field(name, "data + byte_offset"),
            format_args!("{:p}", raw.data.wrapping_byte_add(raw.byte_offset as usize)),
            format_args!("be a multiple of {}", raw.dtype.bits / 8),
        )
    }
}

#[cold]
fn unsupported(name: &str, raw: &LkTensor) -> Error {
    let (device, LkDataType { code, bits, lanes }) = (raw.device.device_type, raw.dtype);
    if device != LK_DEVICE_CPU {
        return Error::unsupported(Field(name, "device.device_type"), device, "be 1, the CPU");
    }
    Error::unsupported(
        Field(name, "dtype"),
        format_args!("code {code}, {bits} bits, {lanes} lanes"),
        "be one lane of a bool, an integer of 8 to 64 bits, f16, bf16, f32 or f64",
    )
}
