//! The gradients of division.

use std::ffi::c_int;

use super::pairing::axis_of_vector;
use crate::elementwise::divide_backward;
use crate::ffi::lanekit::{LkStatus, LkTensor};
use crate::ffi::support::arguments::unless_null;
use crate::ffi::support::descriptor::{Descriptor, require_shape};
use crate::ffi::support::with_status;
use crate::runtime::{Result, require, trace};
use crate::tensor::Layout;

/// The most terms of `db` that inputs may stand for by repeating their elements, as a power of 2.
/// Every other call's time is bounded by the memory of its output. This one could take a day over a
/// few bytes.
const REPEATED_TERM_BITS: u32 = 36;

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
    // SAFETY: the caller vouches for the descriptors.
    with_status(NAME, || unsafe { backward(NAME, [a, b, dc, da, db], None) })
}

/// `nts_DivBackward` for `nts_DivDim`. `dc` and `da` have the shape of `a`, and `db` that of `b`.
/// Each element of `db` gets the sum of its terms, within 128 u times the magnitudes of them all
/// and of the old value, however many there are. More than 2^36 terms in all are refused unless
/// `a`, `dc` or `da` spans that many elements in memory.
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
    // SAFETY: the caller vouches for the descriptors.
    with_status(NAME, || unsafe { backward(NAME, [a, b, dc, da, db], Some(n)) })
}

/// # Safety
/// As for `nts_Div`.
unsafe fn backward(
    function: &str,
    [a, b, dc, da, db]: [*const LkTensor; 5],
    n: Option<c_int>,
) -> Result<()> {
    // SAFETY: the caller vouches for the descriptors.
    let read = |name, pointer| unsafe { Descriptor::read(name, pointer) };
    let (a, b, dc) = (read("a", a)?, read("b", b)?, read("dc", dc)?);
    let (da, db) = (unless_null(da, || read("da", da))?, unless_null(db, || read("db", db))?);
    let like_b = if n.is_some() { b } else { a };
    for (tensor, model) in [(Some(b), like_b), (Some(dc), a), (da, a), (db, b)] {
        if let Some(tensor) = tensor {
            tensor.require_floats_like(a)?;
            tensor.require_shape_of(model)?;
        }
    }
    let axis = n.map(|n| axis_of_vector(a, b, n)).transpose()?;

    let [in_a, in_b, in_dc, in_da, in_db] = &mut <[Layout; 5]>::default();
    let inputs = [dc.input(in_dc)?, a.input(in_a)?, b.input(in_b)?];
    let da = da.map(|da| da.output(in_da)).transpose()?;
    let db = db.map(|db| db.output(in_db)).transpose()?;
    if db.is_some() && da.is_none() {
        let span = inputs[0].memory.len().max(inputs[1].memory.len()) / a.dtype.size();
        require_shape!(
            a.count <= span || a.count as u64 <= 1 << REPEATED_TERM_BITS,
            a,
            "have at most 2^{REPEATED_TERM_BITS} elements if both `a` and `dc` repeat theirs"
        );
    }
    trace(function, move || format!("{a} with {b}"), || divide_backward(inputs, da, db, axis))
}
