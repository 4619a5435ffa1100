//! Multiplication, addition and subtraction.

use std::ffi::c_int;

use super::call::call;
use super::pairing::Pairing;
use crate::elementwise::{Add, Multiply};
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_Multiply", [a, b, c], "c", Multiply { alpha }, Pairing::Cyclic(leadingDim)) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe {
        call("nts_MultiplyMe", [a, b, a], "a", Multiply { alpha }, Pairing::Cyclic(leadingDim))
    }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_MultiplyDim", [a, b, c], "c", Multiply { alpha }, Pairing::Vector(n)) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_Sum", [a, b, c], "c", Add { beta }, Pairing::Flat) }
}

/// `nts_Sum` with `a` as the output.
///
/// # Safety
/// As for `nts_Div`.
/// - Updates `a`: a tensor.
/// - Reads `b`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SumMe(a: *const LkTensor, b: *const LkTensor, beta: f32) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_SumMe", [a, b, a], "a", Add { beta }, Pairing::Flat) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_SumDim", [a, b, c], "c", Add { beta }, Pairing::Vector(n)) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_Sub", [a, b, c], "c", Add { beta: -beta }, Pairing::Flat) }
}

/// `nts_Sub` with `a` as the output.
///
/// # Safety
/// As for `nts_Div`.
/// - Updates `a`: a tensor.
/// - Reads `b`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_SubMe(a: *const LkTensor, b: *const LkTensor, beta: f32) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_SubMe", [a, b, a], "a", Add { beta: -beta }, Pairing::Flat) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call("nts_SubDim", [a, b, c], "c", Add { beta: -beta }, Pairing::Vector(n)) }
}
