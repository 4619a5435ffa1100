//! The tail of the normal distribution, as 2 to the power of a polynomial. Unlike a form with erf,
//! it has no division, and no cancellation far from the mean.

use super::exp::exp2_factors;
use super::polynomial;
use crate::isa::Vector;

/// The greatest argument of [`gaussian_tail`]. The result there is exactly 0.
pub const GAUSSIAN_TAIL_END: f32 = 14.0;

/// log2 of the tail. The fit minimises the absolute error of the tail times max(t, 0.3).
const EXPONENT: [f32; 7] = [
    -1.0,
    -1.151_133_8,
    -0.458_971_02,
    -0.053_156_137,
    7.922_358e-3,
    -7.228_866_5e-4,
    2.798_110_5e-5,
];

/// The probability that a standard normal variable exceeds `t`, for `t` from 0 to
/// [`GAUSSIAN_TAIL_END`].
#[inline(always)]
pub fn gaussian_tail<V: Vector>(t: V) -> V {
    let (fraction, power_of_two) = exp2_factors(polynomial(t, EXPONENT));
    fraction * power_of_two
}
