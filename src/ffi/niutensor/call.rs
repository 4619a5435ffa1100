//! The way from three descriptors to an operation.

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
    // The short way has no check that could fail, and so needs no guard, which would cost 5 ns.
    // SAFETY: the caller vouches for the descriptors.
    if unsafe { try_contiguous(tensors, operation, pairing) } == Some(true) {
        return LK_OK;
    }
    let apply: Apply = &move |a, b, c, broadcast| elementwise::apply(operation, a, b, c, broadcast);
    // SAFETY: likewise.
    with_status(function, || unsafe { in_full(function, tensors, output_name, pairing, apply) })
}

/// # Safety
/// As for `nts_Div`.
#[inline(always)]
unsafe fn try_contiguous(
    tensors: [*const LkTensor; 3],
    operation: impl Operation,
    pairing: Pairing,
) -> Option<bool> {
    let [a, b, c] = (!matches!(pairing, Pairing::Vector(_))).then_some(tensors)?;
    // SAFETY: the caller vouches for the descriptors.
    unsafe {
        let alike = alike_and_contiguous([a, b], c)
            .filter(|it| it.dtype.is_float() && pairing.suits_equal_shapes(it.rank))?;
        with_float!(alike.dtype, |T| {
            let (inputs, output) = alike.spans::<T>()?;
            Some(elementwise::try_contiguous(operation, inputs, output))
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
