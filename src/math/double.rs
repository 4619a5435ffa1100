//! The exponential and the logarithm in `f64`, each within 4 units in the last place. The method is
//! that of the `f32` versions, but the polynomials are Taylor series.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::{Exponential, polynomial};
use crate::isa::Vector;

/// Adding this to a float of magnitude below 2^51 leaves the nearest integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: u32 = 52;
const BIAS: f64 = 1023.0;
/// ln 2 in two parts. The first has 32 bits, so its product with any exponent is exact.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// The coefficients of e^r, for |r| <= ln(2) / 2.
const INVERSE_FACTORIALS: [f64; 13] = {
    let (mut terms, mut n) = ([1.0; 13], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// The coefficients of 2 atanh(s) / s in s², for |s| <= 0.172.
const ATANH: [f64; 11] = {
    let (mut terms, mut n) = ([0.0; 11], 0);
    while n < terms.len() {
        terms[n] = 2.0 / (2 * n + 1) as f64;
        n += 1;
    }
    terms
};

impl Exponential for f64 {
    #[inline(always)]
    fn exp<V: Vector<f64>>(x: V) -> V {
        let (power, n) = reduce(x.clamp(-746.0, 710.0));
        // 2^n may lie outside the normal range, but its two halves do not.
        let rounder = x.constant(ROUNDER);
        let lower = n.mul_add(x.constant(0.5), rounder) - rounder;
        power * power_of_two(lower) * power_of_two(n - lower)
    }

    #[inline(always)]
    fn exp_nonpositive<V: Vector<f64>>(x: V) -> V {
        // At -709 and below, n is -1023. Its biased exponent is 0, so the result is 0.
        let (power, n) = reduce(x.constant(-709.0).max(x));
        power * power_of_two(n)
    }

    #[inline(always)]
    fn log<V: Vector<f64>>(x: V) -> V {
        // The offset makes the exponent field step at √2 instead of at 2.
        let least = FRAC_1_SQRT_2.to_bits();
        let offset = x.bits_add(x.constant_bits(1f64.to_bits() - least));
        let n = offset.bits_shr(FRACTION_BITS).bits_add(x.constant(ROUNDER));
        let n = n - x.constant(ROUNDER + BIAS);
        let m = offset.bits_and((1 << FRACTION_BITS) - 1).bits_add(x.constant_bits(least));

        let s = (m - x.constant(1.0)) / (m + x.constant(1.0));
        let small = s.mul_add(polynomial(s * s, ATANH), n * x.constant(LN_2[1]));
        V::select(x.lt(x.constant(f64::INFINITY)), n.mul_add(x.constant(LN_2[0]), small), x)
    }
}

/// e^r and the integer n, where x = r + n ln 2.
#[inline(always)]
fn reduce<V: Vector<f64>>(x: V) -> (V, V) {
    let rounder = x.constant(ROUNDER);
    let n = x.mul_add(x.constant(LOG2_E), rounder) - rounder;
    let r = n.mul_add(x.constant(-LN_2[1]), n.mul_add(x.constant(-LN_2[0]), x));
    (polynomial(r, INVERSE_FACTORIALS), n)
}

/// 2^n for an integer from -1022 to 1023, and 0 for -1023.
#[inline(always)]
fn power_of_two<V: Vector<f64>>(n: V) -> V {
    (n + n.constant(ROUNDER + BIAS)).bits_shl(FRACTION_BITS)
}
