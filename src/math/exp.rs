//! The exponential: e^x = 2^n e^r, with n the integer nearest to x / ln 2.

use std::f32::consts::{self, LOG2_E};

use super::{FRACTION_BITS, LN_2, ROUNDER, polynomial};
use crate::isa::Vector;

/// The largest error of [`exp`].
pub const MAX_ULPS: f32 = 3.0;

/// (e^r - 1) / r for |r| <= ln(2) / 2.
const REDUCED: [f32; 5] = [0.999_999_7, 0.499_991_48, 0.166_676_37, 0.041_898_098, 0.008_290_283];

/// (2^r - 1) / r for |r| <= 1/2.
#[allow(clippy::approx_constant, reason = "the fit differs from ln 2 on purpose")]
const REDUCED_BASE_2: [f32; 5] =
    [0.693_147, 0.240_222_42, 0.055_507_336, 9.671_513e-3, 1.326_472_7e-3];

/// Rounds like [`ROUNDER`] and adds the exponent's bias, so that a shift then gives 2^n.
const BIASED_ROUNDER: f32 = ROUNDER + 127.0;

/// e^x, with subnormal results and overflow to infinity.
#[inline(always)]
pub fn exp<V: Vector>(x: V) -> V {
    let x = x.clamp(-104.0, 89.0);
    let rounder = x.constant(BIASED_ROUNDER);
    let n = x.mul_add(x.constant(LOG2_E), rounder) - rounder;
    // 2^n may lie outside the normal range, but its two halves do not.
    let lower = n.mul_add(x.constant(0.5), rounder);
    let upper = (n - (lower - rounder)) + rounder;
    let r = n.mul_add(x.constant(-LN_2[1]), n.mul_add(x.constant(-LN_2[0]), x));
    let power = polynomial(r, REDUCED).mul_add(r, x.constant(1.0));
    power * lower.bits_shl(FRACTION_BITS) * upper.bits_shl(FRACTION_BITS)
}

/// e^x for x <= 0, in two thirds of the operations of [`exp`].
///
/// Its relative error grows in proportion to |x|. So it is meant for an `x` that is a rounded
/// difference, as in softmax, which brings an error of that size anyway. Results below 2^-126.5
/// become 0.
#[inline(always)]
pub fn exp_nonpositive<V: Vector>(x: V) -> V {
    let (r, power_of_two) = reduce_nonpositive(x);
    polynomial(r, REDUCED).mul_add(r, x.constant(1.0)) * power_of_two
}

/// e^x - 1 for x <= 0, without the cancellation near 0.
#[inline(always)]
pub fn exp_m1_nonpositive<V: Vector>(x: V) -> V {
    let (r, power_of_two) = reduce_nonpositive(x);
    (polynomial(r, REDUCED) * r).mul_add(power_of_two, power_of_two - x.constant(1.0))
}

/// r and 2^n, where x = r + n ln 2. It uses a single float for ln 2, where [`exp`] uses two.
#[inline(always)]
fn reduce_nonpositive<V: Vector>(x: V) -> (V, V) {
    // At -88 and below, n is -127. Its biased exponent is 0, so 2^n becomes 0.
    let x = x.constant(-88.0).max(x);
    let rounder = x.constant(BIASED_ROUNDER);
    let biased = x.mul_add(x.constant(LOG2_E), rounder);
    ((biased - rounder).mul_add(x.constant(-consts::LN_2), x), biased.bits_shl(FRACTION_BITS))
}

/// 2^x for x <= 0. Results below 2^-126.5 become 0.
#[inline(always)]
pub fn exp2_nonpositive<V: Vector>(x: V) -> V {
    let (fraction, power_of_two) = exp2_factors(x.constant(-127.0).max(x));
    fraction * power_of_two
}

/// 1 + 2^x. It is infinite for x >= 127.5.
#[inline(always)]
pub fn one_plus_exp2<V: Vector>(x: V) -> V {
    let (fraction, power_of_two) = exp2_factors(x.clamp(-127.0, 128.0));
    fraction.mul_add(power_of_two, x.constant(1.0))
}

/// The factors 2^r and 2^n of 2^x, with x, r and n as in [`split_exponent`].
#[inline(always)]
pub(super) fn exp2_factors<V: Vector>(x: V) -> (V, V) {
    let (r, power_of_two) = split_exponent(x);
    (polynomial(r, REDUCED_BASE_2).mul_add(r, x.constant(1.0)), power_of_two)
}

/// r and 2^n, where x = n + r and n is the nearest integer. x lies from -127 to 128; at those two
/// ends 2^n is 0 and infinity.
#[inline(always)]
pub(super) fn split_exponent<V: Vector>(x: V) -> (V, V) {
    let rounder = x.constant(BIASED_ROUNDER);
    let biased = x + rounder;
    (x - (biased - rounder), biased.bits_shl(FRACTION_BITS))
}
