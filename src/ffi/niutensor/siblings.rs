//! Multiplication, addition and subtraction.

use std::ffi::c_int;

use super::call::{Names, call};
use crate::elementwise::{Add, Multiply, Pairing};
use crate::ffi::lanekit::{LkStatus, LkTensor};

/// `c = a * b + alpha * c`, with the shapes of `nts_Div`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_Multiply(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    call(
        &const { Names::new("nts_Multiply", "c") },
        a,
        b,
        c,
        Multiply { alpha: alpha.into() },
        Pairing::Cyclic(leadingDim),
    )
}

/// `nts_Multiply` with `a` as the output.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_MultiplyMe(
    a: *const LkTensor,
    b: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    call(
        &const { Names::new("nts_MultiplyMe", "a") },
        a,
        b,
        a,
        Multiply { alpha: alpha.into() },
        Pairing::Cyclic(leadingDim),
    )
}

/// `c = a * b + alpha * c`, with the shapes of `nts_DivDim`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_MultiplyDim(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    n: c_int,
    alpha: f32,
) -> LkStatus {
    call(
        &const { Names::new("nts_MultiplyDim", "c") },
        a,
        b,
        c,
        Multiply { alpha: alpha.into() },
        Pairing::Vector(n),
    )
}

/// `c = a + beta * b`. The three need only equally many elements, which pair in row-major order.
///
/// # Safety
/// As for `nts_Div`.
/// - Reads `a`, `b`: tensors.
/// - Writes `c`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_Sum(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    beta: f32,
) -> LkStatus {
    call(&const { Names::new("nts_Sum", "c") }, a, b, c, Add::new(beta.into()), Pairing::Flat)
}

/// `nts_Sum` with `a` as the output.
///
/// # Safety
/// As for `nts_Div`.
/// - Updates `a`: a tensor.
/// - Reads `b`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SumMe(a: *const LkTensor, b: *const LkTensor, beta: f32) -> LkStatus {
    call(&const { Names::new("nts_SumMe", "a") }, a, b, a, Add::new(beta.into()), Pairing::Flat)
}

/// `c = a + beta * b`, with the shapes of `nts_DivDim`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SumDim(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    n: c_int,
    beta: f32,
) -> LkStatus {
    call(
        &const { Names::new("nts_SumDim", "c") },
        a,
        b,
        c,
        Add::new(beta.into()),
        Pairing::Vector(n),
    )
}

/// `c = a - beta * b`, with the shapes of `nts_Sum`.
///
/// # Safety
/// As for `nts_Div`.
/// - Reads `a`, `b`: tensors.
/// - Writes `c`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_Sub(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    beta: f32,
) -> LkStatus {
    call(&const { Names::new("nts_Sub", "c") }, a, b, c, Add::new((-beta).into()), Pairing::Flat)
}

/// `nts_Sub` with `a` as the output.
///
/// # Safety
/// As for `nts_Div`.
/// - Updates `a`: a tensor.
/// - Reads `b`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SubMe(a: *const LkTensor, b: *const LkTensor, beta: f32) -> LkStatus {
    call(&const { Names::new("nts_SubMe", "a") }, a, b, a, Add::new((-beta).into()), Pairing::Flat)
}

/// `c = a - beta * b`, with the shapes of `nts_DivDim`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SubDim(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    n: c_int,
    beta: f32,
) -> LkStatus {
    call(
        &const { Names::new("nts_SubDim", "c") },
        a,
        b,
        c,
        Add::new((-beta).into()),
        Pairing::Vector(n),
    )
}
