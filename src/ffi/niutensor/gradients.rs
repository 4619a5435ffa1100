//! The gradients of division.

use std::ffi::c_int;

use crate::elementwise::divide_backward_alike;
use crate::ffi::lanekit::{LkStatus, LkTensor};
use crate::ffi::support::arguments::unless_null;
use crate::ffi::support::descriptor::input;
use crate::ffi::support::with_status;
use crate::runtime::{Result, trace};
use crate::tensor::TensorViewMut;

/// For c = a / b and its gradient `dc`: `da += dc / b` and `db -= dc * a / b^2`. All five have one
/// shape. A NULL `da` or `db` is skipped. The two may be the same view, which then gets both terms,
/// and do not otherwise overlap.
///
/// The error is at most 8 u times the magnitudes of the old value and the term, as long as dc / b,
/// a / b and the term are each zero or normal. Neither b^2 nor dc * a need be.
///
/// # Safety
/// As for `nts_Div`.
/// - Reads `a`, `b`, `dc`: tensors.
/// - Updates `da`, `db`: tensors, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivBackward(
    a: *const LkTensor,
    b: *const LkTensor,
    dc: *const LkTensor,
    da: *const LkTensor,
    db: *const LkTensor,
) -> LkStatus {
    const NAME: &str = "nts_DivBackward";
    with_status(NAME, || backward(NAME, [a, b, dc, da, db], None))
}

/// `nts_DivBackward` for `nts_DivDim`. `dc` and `da` have the shape of `a`, and `db` that of `b`.
/// Each element of `db` gets the sum of its terms, within 128 u times the magnitudes of them all
/// and of the old value, however many there are. More than 2^36 terms in all are refused unless
/// one of the tensors spans that many elements in memory.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivDimBackward(
    a: *const LkTensor,
    b: *const LkTensor,
    dc: *const LkTensor,
    da: *const LkTensor,
    db: *const LkTensor,
    n: c_int,
) -> LkStatus {
    const NAME: &str = "nts_DivDimBackward";
    with_status(NAME, || backward(NAME, [a, b, dc, da, db], Some(n)))
}

/// # Safety
/// As for `nts_Div`.
unsafe fn backward(
    function: &str,
    [a, b, dc, da, db]: [*const LkTensor; 5],
    n: Option<c_int>,
) -> Result<()> {
    let output = |name, pointer| Ok(TensorViewMut::from_view(input(name, pointer)?));
    let inputs = [input("a", a)?, input("b", b)?, input("dc", dc)?];
    let gradients = [unless_null(da, || output("da", da))?, unless_null(db, || output("db", db))?];
    let (a, b) = (inputs[0].shape(), inputs[1].shape());
    trace(
        function,
        |f| write!(f, "{a:?} with {b:?}"),
        || divide_backward_alike(inputs, gradients, n),
    )
}
