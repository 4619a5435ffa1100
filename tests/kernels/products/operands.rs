//! The operands of `activation(A W + bias)`, and what the result must be.

use super::Route;
use crate::support::activation::{Activation, IDENTITY};
use crate::support::*;

/// The sum of `x[k] * y[k]` in `f64`, and the error that any order of `f32` additions stays within.
pub fn dot(terms: impl ExactSizeIterator<Item = (f32, f32)>) -> (f64, f64) {
    let roundings = terms.len() as f64 + 3.0;
    let products = terms.map(|(x, y)| f64::from(x) * f64::from(y));
    let (sum, magnitude) =
        products.fold((0.0, 0.0), |(sum, magnitude), p| (sum + p, magnitude + p.abs()));
    (sum, roundings * U * magnitude)
}

/// The transpose of a row-major matrix.
pub fn transposed(matrix: &[f32], rows: usize, cols: usize) -> Vec<f32> {
    (0..cols).flat_map(|col| (0..rows).map(move |row| matrix[row * cols + col])).collect()
}

#[derive(Clone)]
pub struct Operands {
    /// M, N and K.
    pub sizes: [usize; 3],
    pub a: Vec<f32>,
    /// K x N.
    pub weights: Vec<f32>,
    pub bias: Option<Vec<f32>>,
    pub activation: Activation,
}

impl Operands {
    /// Floats between -1 and 1, with a bias and no activation.
    pub fn seeded(sizes: [usize; 3]) -> Self {
        let [m, n, k] = sizes;
        let (a, weights, bias) = (floats(1, m * k), floats(2, k * n), Some(floats(3, n)));
        Self { sizes, a, weights, bias, activation: Activation::new(IDENTITY, &[]) }
    }

    /// Moves each weight by a few units in its last place, so that neither it nor a scale that
    /// comes from it is halfway between two binary16 values. Bochs rounds such ties wrongly.
    pub fn without_ties(mut self) -> Self {
        for weight in self.weights.iter_mut().filter(|weight| **weight != 0.0) {
            while [*weight, *weight / 127.0].iter().any(|it| it.to_bits() & 0xFFF == 0) {
                *weight = weight.next_up();
            }
        }
        self
    }

    /// Integers from -4 to 4 other than 0. Every term counts, and every order of additions is exact.
    pub fn integers(sizes: [usize; 3]) -> Self {
        let mut operands = Self::seeded(sizes);
        let Self { a, weights, bias, .. } = &mut operands;
        for x in a.iter_mut().chain(weights).chain(bias.iter_mut().flatten()) {
            *x = ((4.0 * x.abs()) as i32 + 1).min(4) as f32 * x.signum();
        }
        operands
    }

    /// The weights as K x N, or as N x K.
    pub fn stored_weights(&self, transpose: bool) -> Vec<f32> {
        let [_, n, k] = self.sizes;
        if transpose { transposed(&self.weights, k, n) } else { self.weights.clone() }
    }

    /// `A W + bias`, for operands whose sums are exact.
    pub fn exact_sums(&self) -> Vec<f32> {
        let [_, n, k] = self.sizes;
        let row = |a: &[f32]| {
            let mut sums = self.bias.clone().unwrap_or_else(|| vec![0.0; n]);
            for (x, weights) in a.iter().zip(self.weights.chunks(n)) {
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += x * weight);
            }
            sums
        };
        self.a.chunks(k).flat_map(row).collect()
    }

    /// Checks those of `routes` that have the activation, for operands whose sums are exact.
    #[track_caller]
    pub fn check_exact(&self, routes: &[Route]) {
        self.check_against(&self.exact_sums(), routes);
    }

    /// [`Self::check_exact`] with the sums at hand.
    #[track_caller]
    pub fn check_against(&self, sums: &[f32], routes: &[Route]) {
        let [m, n, k] = self.sizes;
        let placement = if (m + n + k) % 3 == 0 { Placement::Start(0) } else { Placement::End };
        for route in routes.iter().filter(|route| route.has(&self.activation)) {
            let element = route.elements()[2];
            for (at, (got, &sum)) in route.run(self, placement).into_iter().zip(sums).enumerate() {
                assert!(
                    self.activation.accepts(element, sum, at % n, got),
                    "{route:?} of {:?} at {}, {}: {got:e} for activation {} of {sum:e}",
                    self.sizes,
                    at / n,
                    at % n,
                    self.activation.number
                );
            }
        }
    }

    /// Checks a route against the sums in `f64` of the operands as it rounds them.
    #[track_caller]
    pub fn check_sums(&self, route: Route, placement: Placement) {
        let ([_, n, k], [type_a, type_w]) = (self.sizes, route.precision());
        for (at, got) in route.run(self, placement).into_iter().enumerate() {
            let (i, j) = (at / n, at % n);
            let term = |p| (type_a.round(self.a[i * k + p]), type_w.round(self.weights[p * n + j]));
            let (sum, bound) = dot((0..k).map(term));
            let want = sum + self.bias.as_ref().map_or(0.0, |bias| bias[j].into());
            assert!(
                route.elements()[2].accepts(got, want, bound + U * want.abs()),
                "{route:?} of {:?} at {i}, {j}: {got}, not {want}",
                self.sizes
            );
        }
    }
}
