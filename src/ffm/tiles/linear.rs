//! The tile of the linear weights and the intercept.

use std::iter::zip;

use super::adagrad::{ExampleStep, scalar_step};
use super::batch::BatchView;
use crate::ffm::options::FfmOptions;
use crate::isa::{Isa, dispatch_narrow};
use crate::view::{Span, SpanMut};

/// How many examples ahead the weights are prefetched.
const AHEAD: usize = 2;
/// This many linear weights stay in the cache.
const CACHED_WEIGHTS: usize = 1 << 14;

/// Writes the intercept plus the linear term of each example.
pub fn linear_shares(batch: BatchView, intercept: f32, weights: Span, shares: SpanMut) {
    dispatch_narrow!(|isa| {
        for example in 0..batch.len() {
            prefetch_ahead_of(batch, example, [weights]);
            let mut sum = 0.0;
            for (row, x) in entries_of(batch, example) {
                sum = isa.mul_add(weights.get(row), x, sum);
            }
            shares.set(example, intercept + sum);
        }
    })
}

/// Takes the steps of the first examples in turn. Both `intercept` and the spans are weights, and
/// then their sums of squared gradients.
pub fn update_linear(
    batch: BatchView,
    options: &FfmOptions,
    steps: &[ExampleStep],
    intercept: &mut [f32; 2],
    [weights, squares]: [SpanMut; 2],
) {
    let FfmOptions { learning_rate, lambda_linear, .. } = *options;
    dispatch_narrow!(|isa| {
        for (example, step) in steps.iter().enumerate() {
            prefetch_ahead_of(batch, example, [weights.read_only(), squares.read_only()]);
            // The intercept has no penalty, and its feature has the value 1 in every example.
            *intercept = scalar_step(isa, [learning_rate, 0.0], step.gradient, *intercept);
            let rates = [learning_rate, step.weight * lambda_linear];
            for (row, x) in entries_of(batch, example) {
                let before = [weights.get(row), squares.get(row)];
                let [weight, square] = scalar_step(isa, rates, step.gradient * x, before);
                weights.set(row, weight);
                squares.set(row, square);
            }
        }
    })
}

/// The row and the value of each entry of an example.
#[inline(always)]
fn entries_of(batch: BatchView<'_>, example: usize) -> impl Iterator<Item = (usize, f32)> {
    let own = batch.places(example);
    zip(&batch.rows()[own.clone()], &batch.values()[own]).map(|(&row, &x)| (row as usize, x))
}

/// Prefetches what the example that is [`AHEAD`] has in some arrays, unless those stay in the cache.
#[inline(always)]
fn prefetch_ahead_of<const N: usize>(batch: BatchView, example: usize, arrays: [Span; N]) {
    if arrays[0].len() > CACHED_WEIGHTS && example + AHEAD < batch.len() {
        for &row in &batch.rows()[batch.places(example + AHEAD)] {
            arrays.iter().for_each(|array| array.prefetch(row as usize));
        }
    }
}
