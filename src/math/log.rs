//! The logarithm: ln x = n ln 2 + ln(1 + f), with 1 + f between √½ and √2.

use std::f32::consts::FRAC_1_SQRT_2;

use super::{FRACTION_BITS, LN_2, ROUNDER, polynomial};
use crate::isa::Vector;

/// The largest error.
pub const MAX_ULPS: f32 = 2.0;

/// (ln(1 + f) - f) / f².
const REDUCED: [f32; 8] = [
    -0.499_999_9,
    0.333_339_5,
    -0.250_017_55,
    0.199_620_72,
    -0.165_705_08,
    0.149_179_74,
    -0.143_075_21,
    0.087_348_424,
];

/// ln x, subnormals included: negative infinity at zero, and NaN below.
#[inline(always)]
pub fn log<V: Vector>(x: V) -> V {
    let subnormal = x.lt(x.constant(f32::MIN_POSITIVE));
    let normal = V::select(subnormal, x * x.constant((1 << FRACTION_BITS) as f32), x);
    let bias = V::select(subnormal, x.constant(127.0 + FRACTION_BITS as f32), x.constant(127.0));

    // The offset makes the exponent field step at √2 instead of at 2.
    let least = FRAC_1_SQRT_2.to_bits();
    let offset = normal.bits_add(x.constant_bits(1f32.to_bits() - least));
    let rounder = x.constant(ROUNDER);
    let n = offset.bits_shr(FRACTION_BITS).bits_add(rounder) - rounder - bias;
    let fraction = offset.bits_and((1 << FRACTION_BITS) - 1);
    let f = fraction.bits_add(x.constant_bits(least)) - x.constant(1.0);

    let small = (f * f).mul_add(polynomial(f, REDUCED), n * x.constant(LN_2[1]));
    let finite = n.mul_add(x.constant(LN_2[0]), f + small);

    let zero = x.constant(0.0);
    let positive = V::select(zero.lt(x), finite, x.constant(f32::NEG_INFINITY));
    let real = V::select(x.lt(zero), x.constant(f32::NAN), positive);
    V::select(x.lt(x.constant(f32::INFINITY)), real, x)
}

/// ln(1 + f) for f from 0 to 1. It never forms 1 + f, which would lose the low bits of a small f.
#[inline(always)]
pub fn log_1p_of_fraction<V: Vector>(f: V) -> V {
    /// (ln(1 + f) - f) / f².
    const WHOLE: [f32; 8] = [
        -0.499_996_48,
        0.333_213_24,
        -0.248_571_63,
        0.191_536_55,
        -0.137_538_02,
        0.079_204_54,
        -0.030_065_792,
        5.364_824e-3,
    ];
    (f * f).mul_add(polynomial(f, WHOLE), f)
}
