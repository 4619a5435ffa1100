//! The way from three descriptors to an operation.

use crate::elementwise::{self, Operation, Pairing};
use crate::ffi::lanekit::{LkStatus, LkTensor};
use crate::ffi::support::descriptor::{refuse, view};
use crate::ffi::support::with_status;
use crate::runtime::trace;
use crate::tensor::TensorViewMut;

/// What a refusal calls an export and its three tensors.
pub struct Names {
    function: &'static str,
    tensors: [&'static str; 3],
}

impl Names {
    pub const fn new(function: &'static str, output: &'static str) -> Self {
        Self { function, tensors: ["a", "b", output] }
    }
}

/// # Safety
/// As for `nts_Div`.
#[inline(never)]
pub unsafe fn call(
    names: &Names,
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    operation: impl Operation,
    pairing: Pairing,
) -> LkStatus {
    with_status(
        names.function,
        #[inline(always)]
        || {
            let (Some(a), Some(b), Some(out)) = (view(a), view(b), view(c)) else {
                return refuse(&names.tensors, [a, b, c]);
            };
            let (shapes, out) = ([a.shape(), b.shape()], TensorViewMut::from_view(out));
            let done = trace(
                names.function,
                move |f| write!(f, "{:?} with {:?}", shapes[0], shapes[1]),
                #[inline(always)]
                || elementwise::apply(operation, a, b, out, pairing),
            );
            done.map_err(|error| {
                error.renamed(&[("out", names.tensors[2]), ("axis", "leadingDim")])
            })
        },
    )
}
