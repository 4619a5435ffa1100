//! The formulas of `mlnet.h` in float64, each result with the error that float32 may add.

use std::ops::{Add, Mul, Sub};

use super::call::{Example, Step, Weights};
use crate::support::U;

/// The error allowed in the response, as a share of the magnitudes of its products.
const RESPONSE_ERROR: f64 = 16.0 * 2.0 * U;
/// The relative error allowed in the reciprocal root that scales a latent step.
pub const ESTIMATE_ERROR: f64 = 4e-4;

/// An exact value, and how far from it a float32 computation may end.
#[derive(Clone, Copy, Debug)]
pub struct Bounded {
    pub value: f64,
    error: f64,
}

/// Asserts that each float is within its bound. What the formulas leave alone has a bound of 0.
#[track_caller]
pub fn assert_within(name: &str, got: &[f32], want: &[Bounded]) {
    assert_eq!(got.len(), want.len());
    for (index, (&got, want)) in got.iter().zip(want).enumerate() {
        let within = (f64::from(got) - want.value).abs() <= want.error;
        assert!(within, "{name}[{index}]: got {got}, want {want:?}");
    }
}

/// Q.
pub fn latent_sum(weights: &Weights, example: &Example) -> Vec<Bounded> {
    let row = (weights.fields * weights.dim) as usize;
    let mut q = vec![exact(0.0); weights.fields as usize * row];
    for (f, j, x) in example.entries() {
        for at in 0..row {
            q[f * row + at] = q[f * row + at] + exact(x) * exact(weights.latent[j * row + at]);
        }
    }
    q
}

pub fn response(weights: &Weights, example: &Example) -> Bounded {
    let (m, d) = (weights.fields as usize, weights.dim as usize);
    let v = |j: usize, g: usize, lane: usize| f64::from(weights.latent[(j * m + g) * d + lane]);
    let (mut value, mut magnitude) = (0.0, 0.0);
    let mut add = |product: f64| (value, magnitude) = (value + product, magnitude + product.abs());
    let entries = example.entries();
    for (i, &(fi, ji, xi)) in entries.iter().enumerate() {
        add(f64::from(weights.linear[ji]) * f64::from(xi));
        for &(fk, jk, xk) in &entries[i + 1..] {
            for lane in 0..d {
                add(f64::from(xi) * f64::from(xk) * v(ji, fk, lane) * v(jk, fi, lane));
            }
        }
    }
    Bounded { value, error: RESPONSE_ERROR * magnitude }
}

/// The arrays of [`Weights::arrays`] after an update.
pub fn update(weights: &Weights, example: &Example, step: Step) -> [Vec<Bounded>; 4] {
    let (m, d) = (weights.fields as usize, weights.dim as usize);
    let [mut w, mut v, mut w_accum, mut v_accum] =
        weights.arrays().map(|array| Vec::from_iter(array.iter().copied().map(exact)));
    let adagrad = |theta: &mut Bounded, accum: &mut Bounded, lambda, pull, root_error| {
        let gamma = exact(step.weight) * (exact(lambda) * *theta + exact(step.slope) * pull);
        *accum = *accum + gamma * gamma;
        *theta = *theta - exact(step.learning_rate) * gamma * accum.reciprocal_root(root_error);
    };
    for (f, j, x) in example.entries() {
        let x = exact(x);
        adagrad(&mut w[j], &mut w_accum[j], step.lambda_linear, x, 0.0);
        for g in 0..m {
            for lane in 0..d {
                let at = (j * m + g) * d + lane;
                let q = exact(example.latent_sum[(g * m + f) * d + lane]);
                let pull = if g == f { x * (q - x * v[at]) } else { x * q };
                adagrad(&mut v[at], &mut v_accum[at], step.lambda_latent, pull, ESTIMATE_ERROR);
            }
        }
    }
    [w, v, w_accum, v_accum]
}

fn exact(value: f32) -> Bounded {
    Bounded { value: value.into(), error: 0.0 }
}

/// What one operation may add: an ulp of its operands, which leaves the grouping free.
const ULP: f64 = 2.0 * U;

impl Bounded {
    fn reciprocal_root(self, relative_error: f64) -> Self {
        let [value, greatest] = [self.value, self.value - self.error].map(|a| a.sqrt().recip());
        Self { value, error: greatest * (1.0 + relative_error + ULP) - value }
    }
}

impl Add for Bounded {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let rounding = ULP * (self.value.abs() + other.value.abs());
        Self { value: self.value + other.value, error: self.error + other.error + rounding }
    }
}

impl Sub for Bounded {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self { value: -other.value, ..other })
    }
}

impl Mul for Bounded {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let value = self.value * other.value;
        let greatest = (self.value.abs() + self.error) * (other.value.abs() + other.error);
        Self { value, error: greatest * (1.0 + ULP) - value.abs() }
    }
}
