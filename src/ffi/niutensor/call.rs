//! The way from three descriptors to an operation.

use std::ffi::c_int;

use super::pairing::Pairing;
use crate::elementwise::{self, Broadcast, Operation};
use crate::ffi::lanekit::{LK_OK, LkStatus, LkTensor};
use crate::ffi::support::contiguous::alike_and_contiguous;
use crate::ffi::support::descriptor::Descriptor;
use crate::ffi::support::with_status;
use crate::runtime::{Result, trace};
use crate::tensor::{Layout, Tensor, TensorMut};
use crate::view::with_float;

/// # Safety
/// As for `nts_Div`.
#[inline(always)]
pub unsafe fn call(
    function: &str,
    tensors: [*const LkTensor; 3],
    output_name: &'static str,
    operation: impl Operation,
    pairing: Pairing,
) -> LkStatus {
    // The short ways have no check that could fail, and so need no guard, which would cost 5 ns.
    // SAFETY: the caller vouches for the descriptors.
    let done = unsafe {
        match pairing {
            Pairing::Vector(n) => try_along_axis(tensors, operation, n),
            _ => try_flat(tensors, operation, pairing),
        }
    };
    if done == Some(true) {
        return LK_OK;
    }
    let apply: Apply = &move |a, b, c, broadcast| elementwise::apply(operation, a, b, c, broadcast);
    // SAFETY: likewise.
    with_status(function, || unsafe { in_full(function, tensors, output_name, pairing, apply) })
}

/// # Safety
/// As for `nts_Div`.
#[inline(never)]
unsafe fn try_flat(
    [a, b, c]: [*const LkTensor; 3],
    operation: impl Operation,
    pairing: Pairing,
) -> Option<bool> {
    // SAFETY: the caller vouches for the descriptors.
    unsafe {
        let alike = alike_and_contiguous([a, b], c).filter(|it| {
            it.dtype.is_float() && pairing.suits_equal_shapes(it.shape.len() as i64)
        })?;
        with_float!(alike.dtype, |T| {
            let (inputs, output) = alike.spans::<T>()?;
            Some(elementwise::try_flat(operation, inputs, output))
        })
    }
}

/// # Safety
/// As for `nts_Div`.
#[inline(never)]
unsafe fn try_along_axis(
    [a, b, c]: [*const LkTensor; 3],
    operation: impl Operation,
    n: c_int,
) -> Option<bool> {
    // SAFETY: the caller vouches for the descriptors, and `b` is only read.
    unsafe {
        let alike = alike_and_contiguous([a], c).filter(|it| it.dtype.is_float())?;
        let [outer, len, inner] = alike.around(n.rem_euclid(alike.shape.len() as c_int) as usize);
        let vector = alike_and_contiguous([], b)?;
        with_float!(alike.dtype, |T| {
            let (([a], c), ([], b)) = (alike.spans::<T>()?, vector.spans::<T>()?);
            let inputs = [a, b.read_only()];
            Some(
                b.len() == len && elementwise::try_along_axis(operation, inputs, c, [outer, inner]),
            )
        })
    }
}

type Apply<'a> = &'a dyn Fn(Tensor, Tensor, TensorMut, Broadcast) -> Result<()>;

/// # Safety
/// As for `nts_Div`.
unsafe fn in_full(
    function: &str,
    [a, b, c]: [*const LkTensor; 3],
    output_name: &'static str,
    pairing: Pairing,
    apply: Apply,
) -> Result<()> {
    // SAFETY: the caller vouches for the descriptors.
    let (a, b, c) = unsafe {
        (Descriptor::read("a", a)?, Descriptor::read("b", b)?, Descriptor::read(output_name, c)?)
    };
    b.require_floats_like(a)?;
    c.require_floats_like(a)?;
    let (mut in_a, mut in_b, mut in_c) = (Layout::default(), Layout::default(), Layout::default());
    let (first, second, output) = (a.input(&mut in_a)?, b.input(&mut in_b)?, c.output(&mut in_c)?);
    let broadcast = pairing.check(a, b, c)?;
    trace(function, move || format!("{a} with {b}"), || apply(first, second, output, broadcast))
}
