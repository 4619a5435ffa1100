//! The work on one batch of a pass over labelled examples, which is all that a worker does.

use std::ops::{AddAssign, Range};

use super::census::Features;
use super::store::StoreMut;
use super::update::update_intercept;
use super::workspace::{KNOWN, Workspace};
use super::{FfmLabelled, FfmOptions, Shape, Step, forward, update};
use crate::isa::float_mode::FloatMode;
use crate::runtime::{Error, Result};

/// A weighted sum of log-losses.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    sum: f64,
    weight: f64,
}

impl Loss {
    /// NaN before the first example.
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// Adds the loss of an example, and returns its derivative by the response.
    #[inline]
    fn add(&mut self, data: &FfmLabelled, example: usize, response: f32) -> Result<f32> {
        if !response.is_finite() {
            return Err(diverged(format_args!(
                "the response to example {example}, counted from 0, overflows"
            )));
        }
        let (sign, weight) = (data.sign(example), f64::from(data.weight(example)));
        // Neither formula overflows or cancels, as `small` is at most 1.
        let (margin, small) = (sign * response, (-response.abs()).exp());
        *self += Self { sum: weight * f64::from((-margin).max(0.0) + small.ln_1p()), weight };
        Ok(-sign * if margin > 0.0 { small } else { 1.0 } / (1.0 + small))
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        (self.sum, self.weight) = (self.sum + other.sum, self.weight + other.weight);
    }
}

#[cold]
pub fn diverged(symptom: impl std::fmt::Display) -> Error {
    let advice = "lower `learning_rate`, or without `normalize` the values";
    Error::InvalidArgument(format!("{symptom}; {advice}"))
}

/// Examples, and the weights that they meet.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub options: &'a FfmOptions,
    pub shape: Shape,
    pub weights: StoreMut<'a>,
    pub data: FfmLabelled<'a>,
    /// The most entries of one example.
    pub longest: usize,
}

impl Pass<'_> {
    /// Takes a step on each example of `order`, whose features are rows already.
    pub fn learn(&self, order: &[usize], squares: StoreMut) -> Result<Loss> {
        // The penalty makes idle weights decay, and on many CPUs a subnormal takes 100 times as
        // long.
        FloatMode::current().with_flushing(true).scope(|| self.step(order, squares))
    }

    #[inline(never)] // The compiler could otherwise move arithmetic past the change of mode.
    fn step(&self, order: &[usize], squares: StoreMut) -> Result<Loss> {
        let Self { options, shape, weights: StoreMut { intercept, parameters }, ref data, longest } =
            *self;
        let FfmOptions { lambda_linear, lambda_latent, learning_rate, .. } = *options;
        Workspace::with(shape, longest, |workspace| {
            let mut loss = Loss::default();
            for (place, &example) in order.iter().enumerate() {
                if let Some(&[next, after_next]) = order[place + 1..].first_chunk() {
                    data.prefetch(next, after_next);
                }
                let weight = data.weight(example);
                if weight > 0.0 {
                    let entries = data.examples.entries(example);
                    let (entries, sums) = workspace.prepare(entries, options.normalize, Some);
                    let response =
                        forward(shape, entries, parameters.read_only(), sums).expect(KNOWN);
                    let slope = loss.add(data, example, intercept.get(0) + response)?;
                    let step = Step { lambda_linear, lambda_latent, learning_rate, weight, slope };
                    update(shape, entries, step, sums.read_only(), parameters, squares.parameters)
                        .expect(KNOWN);
                    update_intercept(step, intercept, squares.intercept);
                }
            }
            Ok(loss)
        })
    }

    /// The loss on some examples.
    pub fn evaluate(&self, examples: Range<usize>, features: &Features) -> Result<Loss> {
        let Self { options, shape, weights: StoreMut { intercept, parameters }, ref data, longest } =
            *self;
        Workspace::with(shape, longest, |workspace| {
            let mut loss = Loss::default();
            for example in examples.filter(|&example| data.weight(example) > 0.0) {
                let entries = data.examples.entries(example);
                let (entries, sums) =
                    workspace.prepare(entries, options.normalize, |feature| features.row(feature));
                let response = forward(shape, entries, parameters.read_only(), sums).expect(KNOWN);
                loss.add(data, example, intercept.get(0) + response)?;
            }
            Ok(loss)
        })
    }
}
