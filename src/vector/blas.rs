//! BLAS level 1. A vector is a matrix of one row, whose stride is BLAS's increment.
//!
//! Contiguous vectors take the SIMD kernels. Others are taken one element at a time, in order of
//! their index, which matters where an increment is 0.

use crate::isa::dispatch;
use crate::view::{self, Axis, Matrix, MatrixMut, Span};

/// The floats from the lowest to the highest address of a vector, with the gaps.
#[inline(always)]
pub fn extent(len: usize, increment: isize) -> usize {
    len.saturating_sub(1).saturating_mul(increment.unsigned_abs()).saturating_add(len.min(1))
}

/// The vector in `memory`, which has its [`extent`]. With a negative increment, the first element
/// is at the highest address.
#[inline(always)]
pub fn vector<Access: Copy>(memory: Span<Access>, len: usize, increment: isize) -> Matrix<Access> {
    let origin = if increment < 0 { memory.len().saturating_sub(1) } else { 0 };
    Matrix::within(memory, origin, Axis::UNIT, Axis { extent: len, stride: increment })
}

/// The sum of `x[i] * y[i]`.
#[inline]
pub fn dot(x: Matrix, y: Matrix) -> f32 {
    match (x.flatten(), y.flatten()) {
        (Some(x), Some(y)) => dispatch!(|isa| super::dot(isa, x, y)),
        _ => dot_f64(x, y) as f32,
    }
}

/// The sum of `x[i] * y[i]`, with products and sum in `f64`.
#[inline]
pub fn dot_f64(x: Matrix, y: Matrix) -> f64 {
    match (x.flatten(), y.flatten()) {
        (Some(x), Some(y)) => dispatch!(|isa| super::dot_f64(isa, x, y)),
        _ => (0..x.cols()).map(|i| f64::from(x.get(0, i)) * f64::from(y.get(0, i))).sum(),
    }
}

/// The Euclidean norm. In `f64`, no square of a float overflows or underflows.
#[inline]
pub fn norm(x: Matrix) -> f64 {
    dot_f64(x, x).sqrt()
}

/// `y[i] += factor * x[i]`. A factor of 0 leaves `y` as it is, even where `x` holds NaN.
#[inline]
pub fn axpy(factor: f32, x: Matrix, y: MatrixMut) {
    if factor == 0.0 {
        return;
    }
    match (x.flatten(), y.flatten()) {
        (Some(x), Some(y)) => dispatch!(|isa| super::add_scaled(isa, factor, x, y)),
        _ => (0..y.cols()).for_each(|i| y.set(0, i, factor * x.get(0, i) + y.get(0, i))),
    }
}

/// Whether [`scale`] is to run. The reference BLAS does nothing unless the increment is positive.
#[inline]
pub fn scales(increment: isize) -> bool {
    increment > 0
}

/// `x[i] *= factor`.
#[inline]
pub fn scale(factor: f32, x: MatrixMut) {
    match x.flatten() {
        Some(x) => dispatch!(|isa| super::scale(isa, factor, x.read_only(), x)),
        None => (0..x.cols()).for_each(|i| x.set(0, i, factor * x.get(0, i))),
    }
}

/// `y[i] = x[i]`.
#[inline]
pub fn copy(x: Matrix, y: MatrixMut) {
    view::copy(x, y);
}
