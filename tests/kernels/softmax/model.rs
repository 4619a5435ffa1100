//! The four functions in float64, with the error that each result may have.
//!
//! Sums and differences are compensated, so the model is itself good to a few units of 2^-53.

use super::Function;
use crate::support::tensor::Expected::{self, *};
use crate::support::tensor::{Dtype, Strided, accurate_sum, count, rounding_error};

impl Function {
    /// The result for `inputs`, in row-major order.
    pub fn model(self, inputs: &[&Strided], axis: i64) -> Vec<Expected> {
        let dtype = inputs[0].dtype;
        let shape = if inputs[0].shape().is_empty() { &[1] } else { inputs[0].shape() };
        let axis = axis.rem_euclid(shape.len() as i64) as usize;
        let (len, inner) = (shape[axis] as usize, count(&shape[axis + 1..]));
        let bits = Vec::from_iter(inputs.iter().map(|input| input.bits()));
        let mut results = vec![Exactly(f64::NAN); count(shape)];
        for row in 0..results.len() / len.max(1) {
            let first = row / inner * len * inner + row % inner;
            let places = || (0..len).map(|index| first + index * inner);
            let row = |input: usize| Vec::from_iter(places().map(|at| bits[input][at]));
            let values = |input| decode(dtype, &row(input));
            let expected = match self {
                Self::Softmax => softmax(dtype, &distances(dtype, &row(0))),
                Self::LogSoftmax => log_softmax(dtype, &distances(dtype, &row(0))),
                Self::SoftmaxBackward => softmax_backward(dtype, &values(0), &values(1)),
                Self::LogSoftmaxBackward => log_softmax_backward(dtype, &values(0), &values(1)),
            };
            places().zip(expected).for_each(|(at, expected)| results[at] = expected);
        }
        results
    }
}

fn decode(dtype: Dtype, row: &[u64]) -> Vec<f64> {
    row.iter().map(|&bits| dtype.decode(bits)).collect()
}

/// For each element, d = x - max x and exp(d).
fn distances(dtype: Dtype, row: &[u64]) -> Vec<(f64, f64)> {
    if dtype.is_float() {
        let x = decode(dtype, row);
        let max = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let exp = |x: f64| (x - max).exp() * (1.0 + rounding_error(x, -max)).abs();
        x.into_iter().map(|x| (x - max, exp(x))).collect()
    } else {
        let x = row.iter().map(|&bits| dtype.integer(bits));
        let max = x.clone().max().unwrap();
        x.map(|x| (x - max) as f64).map(|d| (d, d.exp())).collect()
    }
}

/// The spacing of the working type's subnormals, which no result can resolve.
fn grain(dtype: Dtype) -> f64 {
    2.0 * dtype.unit() * dtype.smallest_normal()
}

fn softmax(dtype: Dtype, row: &[(f64, f64)]) -> Vec<Expected> {
    let (u, sum) = (dtype.unit(), accurate_sum(row.iter().map(|&(_, exp)| exp)));
    let result = |&(d, exp): &(f64, f64)| {
        let y = exp / sum;
        let bound = (64.0 + 2.0 * d.abs()) * u * y;
        if y == 0.0 || row.len() == 1 {
            Near(y, 0.0)
        } else if y < 2.0 * dtype.smallest_normal() {
            NearOrZero(y, bound + grain(dtype))
        } else {
            Near(y, bound)
        }
    };
    row.iter().map(result).collect()
}

fn log_softmax(dtype: Dtype, row: &[(f64, f64)]) -> Vec<Expected> {
    let (u, log) = (dtype.unit(), accurate_sum(row.iter().map(|&(_, exp)| exp)).ln());
    let bound = |y: f64| if row.len() == 1 { 0.0 } else { 64.0 * u + 4.0 * u * y.abs() };
    row.iter().map(|(d, _)| Near(d - log, bound(d - log))).collect()
}

fn softmax_backward(dtype: Dtype, y: &[f64], dy: &[f64]) -> Vec<Expected> {
    let products = y.iter().zip(dy).map(|(y, dy)| y * dy);
    let (sum, size) = (accurate_sum(products.clone()), products.map(f64::abs).sum::<f64>());
    let result = |(y, dy): (&f64, &f64)| {
        Near(y * (dy - sum), 64.0 * dtype.unit() * y.abs() * (dy.abs() + size))
    };
    y.iter().zip(dy).map(result).collect()
}

fn log_softmax_backward(dtype: Dtype, y: &[f64], dy: &[f64]) -> Vec<Expected> {
    let (sum, size) = (accurate_sum(dy.iter().copied()), dy.iter().map(|dy| dy.abs()).sum::<f64>());
    let result = |(&y, dy): (&f64, &f64)| {
        let (exp, masked) = (y.exp(), y == f64::NEG_INFINITY);
        let bound = if masked { 0.0 } else { 64.0 * dtype.unit() * (dy.abs() + exp * size) };
        Near(dy - exp * sum, bound)
    };
    y.iter().zip(dy).map(result).collect()
}
