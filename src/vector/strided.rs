//! The vector operations on matrices of one row, with any stride.
//!
//! The elements are processed in the order of their indices, which matters where a stride is 0. If
//! all operands are contiguous, the SIMD kernels do the work.

use crate::isa::dispatch;
use crate::view::{self, Matrix, MatrixMut};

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

/// `y[i] += factor * x[i]`.
#[inline]
pub fn add_scaled(factor: f32, x: Matrix, y: MatrixMut) {
    match (x.flatten(), y.flatten()) {
        (Some(x), Some(y)) => dispatch!(|isa| super::add_scaled(isa, factor, x, y)),
        _ => (0..y.cols()).for_each(|i| y.set(0, i, factor * x.get(0, i) + y.get(0, i))),
    }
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
