//! What a worker does with one batch of labelled examples: train on them, or compute their
//! responses.

use std::ops::{AddAssign, Sub};

use super::examples::FfmLabelled;
use super::forward::forward;
use super::layout::Shape;
use super::options::FfmOptions;
use super::store::{Store, StoreMut};
use super::update::{Step, update, update_intercept};
use super::workspace::{IN_RANGE, Norm, Workspace};
use crate::isa::float_mode::FloatMode;
use crate::math::log_loss;
use crate::runtime::{Error, Result};

/// A weighted sum of log-losses.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    sum: f64,
    weight: f64,
    /// The weight of the examples with label 1.
    ones: f64,
}

impl Loss {
    /// NaN before the first example.
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// The mean loss that the same examples would have if all got this response.
    pub fn mean_of_constant(self, response: f32) -> f64 {
        let [if_one, if_zero] = [response, -response].map(|margin| f64::from(log_loss(margin).0));
        (self.ones * if_one + (self.weight - self.ones) * if_zero) / self.weight
    }

    /// Adds the loss of an example, and returns its derivative by the response.
    #[inline]
    pub fn add(&mut self, data: &FfmLabelled, example: usize, response: f32) -> f32 {
        let (sign, weight) = (data.sign(example), f64::from(data.weight(example)));
        let (loss, slope) = log_loss(sign * response);
        *self +=
            Self { sum: weight * f64::from(loss), weight, ones: weight * f64::from(sign.max(0.0)) };
        sign * slope
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.weight += other.weight;
        self.ones += other.ones;
    }
}

impl Sub for Loss {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            sum: self.sum - part.sum,
            weight: self.weight - part.weight,
            ones: self.ones - part.ones,
        }
    }
}

#[cold]
pub fn diverged(symptom: impl std::fmt::Display) -> Error {
    let rule =
        format_args!("be lower, as {symptom} (without `normalize`, smaller values may do too)");
    Error::invalid("learning_rate", "too high for these examples", rule)
}

#[inline]
fn unless_overflowed(example: usize, response: f32) -> Result<f32> {
    if response.is_finite() {
        return Ok(response);
    }
    Err(diverged(format_args!("the response to example {example}, counted from 0, overflows")))
}

/// The examples of a pass, with the settings and the shape of the model.
pub struct Pass<'a> {
    options: &'a FfmOptions,
    pub shape: Shape,
    pub data: FfmLabelled<'a>,
    /// The most entries of one example.
    longest: usize,
}

impl<'a> Pass<'a> {
    pub fn new(options: &'a FfmOptions, shape: Shape, data: FfmLabelled<'a>) -> Self {
        Self { options, shape, data, longest: data.examples.longest() }
    }

    /// Takes a step on each example of `order`, whose features have been replaced by their rows.
    /// The stores are the weights, and their sums of squared gradients.
    pub fn learn(&self, order: &[usize], stores: [StoreMut; 2]) -> Result<Loss> {
        // Flush subnormals to zero. The penalty makes unused weights decay towards 0, and on many
        // CPUs arithmetic on a subnormal takes 100 times as long.
        FloatMode::current().with_flushing(true).scope(|| self.step(order, stores))
    }

    #[inline(never)] // The compiler could otherwise move arithmetic past the change of mode.
    fn step(&self, order: &[usize], [weights, squares]: [StoreMut; 2]) -> Result<Loss> {
        let Self { options, shape, ref data, longest } = *self;
        let norm = Norm::new(options.normalize, true);
        let StoreMut { intercept, parameters } = weights;
        let FfmOptions { lambda_linear, lambda_latent, learning_rate, .. } = *options;
        Workspace::with(shape, longest, |workspace| {
            let mut loss = Loss::default();
            for (place, &example) in order.iter().enumerate() {
                if let Some(&[next, after_next]) = order[place + 1..].first_chunk() {
                    data.prefetch(next, after_next);
                }
                let weight = data.weight(example);
                let entries = data.examples.entries(example);
                let (entries, sums) = workspace.prepare(entries, norm, Some);
                let terms = forward(shape, entries, parameters.read_only(), sums).expect(IN_RANGE);
                let response = unless_overflowed(example, intercept.get(0) + terms)?;
                let slope = loss.add(data, example, response);
                let step = Step { lambda_linear, lambda_latent, learning_rate, weight, slope };
                update(shape, entries, step, sums.read_only(), parameters, squares.parameters)
                    .expect(IN_RANGE);
                update_intercept(step, intercept, squares.intercept);
            }
            Ok(loss)
        })
    }

    /// Calls `take` with each of `examples` that has a weight, and with the model's response to it.
    pub fn for_each_response(
        &self,
        weights: &Store,
        examples: impl Iterator<Item = usize>,
        row_of: impl Fn(u32) -> Option<u32>,
        mut take: impl FnMut(usize, f32),
    ) -> Result<()> {
        let Self { options, shape, ref data, longest } = *self;
        let norm = Norm::new(options.normalize, true);
        Workspace::with(shape, longest, |workspace| {
            for example in examples.filter(|&example| data.weight(example) > 0.0) {
                let entries = data.examples.entries(example);
                let (entries, sums) = workspace.prepare(entries, norm, &row_of);
                let terms = forward(shape, entries, weights.view(), sums).expect(IN_RANGE);
                take(example, unless_overflowed(example, weights.intercept + terms)?);
            }
            Ok(())
        })
    }
}
