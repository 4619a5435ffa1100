//! AdaGrad's step on a weight, with the same bits on every back end that has a fused multiply-add.

use crate::isa::{Isa, Register};

/// 2^-80. Each gradient is computed with this added, and then has it taken away again. That rounds
/// a tiny gradient to a multiple of 2^-104, so the penalty stops shrinking an unused weight before
/// any number becomes subnormal. CPUs differ in which of the smallest numbers they flush to zero.
const GUARD: f32 = f32::from_bits((127 - 80) << 23);

/// These bits minus half of those of a positive s are a float y, and s y² is from 3/4 to 27/32.
const ROOT_SEED: u32 = 0x5F20_0000;
/// 1 / sqrt(t) on that interval, with a relative error of 1.6e-5.
const INVERSE_ROOT: [f32; 3] = [2.102_355, -1.760_928_6, 0.663_153_2];

/// What one example contributes to every step.
#[derive(Clone, Copy, Default)]
pub struct ExampleStep {
    /// The example's weight.
    pub weight: f32,
    /// That times the derivative of the loss by the response.
    pub gradient: f32,
}

/// The step on latent weights, for one example.
///
/// A square root and a division would take twice as long as all the rest, and the CPU's own
/// estimate has other bits on each CPU. So the root comes from integer arithmetic and a polynomial.
#[derive(Clone, Copy)]
pub struct AdaGrad<V> {
    /// The penalty's gradient is this times the weight.
    decay: V,
    /// [`INVERSE_ROOT`] times minus the learning rate.
    coefficients: [V; 3],
}

impl<V: Register> AdaGrad<V> {
    #[inline(always)]
    pub fn new(isa: V::Isa, learning_rate: f32, decay: f32) -> Self {
        let [a, b, c] = INVERSE_ROOT;
        let (decay, rate) = (V::splat(isa, decay), V::splat(isa, -learning_rate));
        let coefficients =
            [rate * rate.constant(a), rate * rate.constant(b), rate * rate.constant(c)];
        Self { decay, coefficients }
    }

    #[inline(always)]
    pub fn isa(self) -> V::Isa {
        self.decay.isa()
    }

    /// The new weights and sums of squares, if the gradient of the loss is `factor * paired`.
    #[inline(always)]
    pub fn step(self, factor: V, paired: V, [weight, square]: [V; 2]) -> [V; 2] {
        self.descend(factor.mul_add(paired, self.guarded_penalty(weight)), [weight, square])
    }

    /// [`Self::step`] for weights that are paired with nothing.
    #[inline(always)]
    pub fn decay(self, [weight, square]: [V; 2]) -> [V; 2] {
        self.descend(self.guarded_penalty(weight), [weight, square])
    }

    #[inline(always)]
    fn guarded_penalty(self, weight: V) -> V {
        self.decay.mul_add(weight, weight.constant(GUARD))
    }

    #[inline(always)]
    fn descend(self, guarded: V, [weight, square]: [V; 2]) -> [V; 2] {
        let gradient = guarded - guarded.constant(GUARD);
        let square = gradient.mul_add(gradient, square);
        // 1 / sqrt(s) = y / sqrt(s y²)
        let y = square.constant_bits(ROOT_SEED).bits_sub(square.bits_shr(1));
        let (t, [a, b, c]) = (square * y * y, self.coefficients);
        [(gradient * y).mul_add(c.mul_add(t, b).mul_add(t, a), weight), square]
    }
}

/// The step on a single weight, whose loss has the gradient `gradient`. It returns the new weight
/// and sum of squares.
#[inline(always)]
pub fn scalar_step(
    isa: impl Isa,
    [learning_rate, decay]: [f32; 2],
    gradient: f32,
    [weight, square]: [f32; 2],
) -> [f32; 2] {
    let gradient = isa.mul_add(decay, weight, GUARD) + gradient - GUARD;
    let square = isa.mul_add(gradient, gradient, square);
    [weight - learning_rate * gradient / square.sqrt(), square]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Baseline, Vector};

    #[test]
    fn the_root_is_good_to_two_parts_in_100000() {
        type V = <Baseline as Isa>::F32;
        let [zero, one] = [0.0, 1.0].map(|value| <V as Vector>::splat(Baseline, value));
        for bits in (1f32.to_bits()..1e30f32.to_bits()).step_by(4099) {
            let before = [zero, one.constant_bits(bits)];
            let after = AdaGrad::<V>::new(Baseline, 1.0, 0.0).step(one, one, before);
            let [weight, square] = after.map(|lanes| f64::from(lanes.greatest()));
            assert!((weight * square.sqrt() + 1.0).abs() < 2e-5, "{square}");
        }
    }
}
