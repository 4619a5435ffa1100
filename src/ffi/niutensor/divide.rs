//! Division.

use std::ffi::c_int;

use super::call::{Names, call};
use crate::elementwise::{Divide, Pairing, vector_axis};
use crate::ffi::lanekit::{LkStatus, LkTensor};
use crate::ffi::support::descriptor::shape;
use crate::ffi::support::or_neutral;

/// Divides element by element, repeating the inputs along the axis `leadingDim`:
///
/// `c[p, i, q] = a[p, i mod A, q] / b[p, i mod B, q] + alpha * c[p, i, q]`
///
/// The three have the same extents on every other axis. On that one, A and B lie between 1 and c's
/// extent, or all three are 0. `leadingDim` lies in [-ndim, ndim), or is 0 or -1 if there is no
/// axis.
///
/// # Safety
/// The descriptors are true to `LkTensor`, and no other thread writes their elements meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_Div(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    call(
        &const { Names::new("nts_Div", "c") },
        a,
        b,
        c,
        Divide { alpha: alpha.into() },
        Pairing::Cyclic(leadingDim),
    )
}

/// `nts_Div` with `a` as the output: `a = a / b + alpha * a`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivMe(
    a: *const LkTensor,
    b: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    call(
        &const { Names::new("nts_DivMe", "a") },
        a,
        b,
        a,
        Divide { alpha: alpha.into() },
        Pairing::Cyclic(leadingDim),
    )
}

/// Divides by a vector along axis `n` of `a`, which is taken modulo `a->ndim`:
///
/// `c[p, j, q] = a[p, j, q] / b[j] + alpha * c[p, j, q]`
///
/// `a` has at least one axis. `b` has any shape with `a->shape[n]` elements, read in row-major
/// order. `c` has a's `ndim` and number of elements, and pairs with `a` in row-major order.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivDim(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    n: c_int,
    alpha: f32,
) -> LkStatus {
    call(
        &const { Names::new("nts_DivDim", "c") },
        a,
        b,
        c,
        Divide { alpha: alpha.into() },
        Pairing::Vector(n),
    )
}

/// The axis of `a` along which `b` is a vector for `nts_DivDim`, or -1. It reads no element.
///
/// There is one only if the shapes differ, `b` has no more axes than `a`, and exactly one extent of
/// `b` is not 1. With the last axes of both aligned, it is the axis that faces that extent, if it
/// is as long; and else the last axis of `a` that is. A refused descriptor gives -1.
///
/// # Safety
/// The descriptors and their shapes are readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_GetDivDimIndex(a: *const LkTensor, b: *const LkTensor) -> c_int {
    or_neutral("nts_GetDivDimIndex", -1, || {
        Ok(vector_axis(shape("a", a)?, shape("b", b)?)?.map_or(-1, |axis| axis as c_int))
    })
}

/// Divides as the shapes suggest; `c` has the shape of `a`. The first rule that applies decides:
///
/// 1. If `b` has no axis, it is the one divisor.
/// 2. If `nts_GetDivDimIndex` finds an axis, `nts_DivDim` along it.
/// 3. If the shapes are equal, `nts_Div`. Only this rule uses `leadingDim`.
///
/// Any other shapes are refused.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivAuto(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    call(
        &const { Names::new("nts_DivAuto", "c") },
        a,
        b,
        c,
        Divide { alpha: alpha.into() },
        Pairing::Auto(leadingDim),
    )
}
