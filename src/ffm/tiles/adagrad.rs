//! AdaGrad's step. Its root and its division are rounded exactly, so every CPU gives the same bits.

use super::side::for_each_vector;
use crate::isa::{Isa, Register};
use crate::view::SpanMut;

/// 2^-80. Each gradient is computed with this added, and then has it taken away again. That rounds
/// a tiny gradient to a multiple of 2^-104, so the penalty stops shrinking an unused weight before
/// any number becomes subnormal. CPUs differ in which of the smallest numbers they flush to zero.
const GUARD: f32 = f32::from_bits((127 - 80) << 23);

/// What one example contributes to every step.
#[derive(Clone, Copy, Default)]
pub struct ExampleStep {
    /// The example's weight.
    pub weight: f32,
    /// That times the derivative of the loss by the response.
    pub gradient: f32,
}

/// Steps some weights, which are whole quads, and their sums of squared gradients. The gradient of
/// each is that of the loss, plus `decay` times the weight. It also clears `loss_gradients`.
#[inline(always)]
pub fn step<V: Register>(
    [learning_rate, decay]: [V; 2],
    loss_gradients: SpanMut,
    [weights, squares]: [SpanMut; 2],
) {
    let (isa, guard) = (decay.isa(), decay.constant(GUARD));
    for_each_vector!(V::LANES, loss_gradients.len(), |at| {
        let weight: V = weights.load(isa, at);
        let gradient = decay.mul_add(weight, guard) + loss_gradients.load(isa, at) - guard;
        let square = gradient.mul_add(gradient, squares.load_or(isa, at, 1.0));
        loss_gradients.store(at, V::zero(isa));
        squares.store(at, square);
        weights.store(at, weight - learning_rate * gradient / square.sqrt());
    });
}

/// [`step`] on a single weight. It returns the new weight and sum of squares.
#[inline(always)]
pub fn scalar_step(
    isa: impl Isa,
    [learning_rate, decay]: [f32; 2],
    loss_gradient: f32,
    [weight, square]: [f32; 2],
) -> [f32; 2] {
    let gradient = isa.mul_add(decay, weight, GUARD) + loss_gradient - GUARD;
    let square = isa.mul_add(gradient, gradient, square);
    [weight - learning_rate * gradient / square.sqrt(), square]
}
