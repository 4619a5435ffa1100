//! The hyperbolic tangent, as (2^t - 1) / (2^t + 1) with t = 2 x / ln 2.
//!
//! Write t = n + r, with n an integer. Then 2^r is u / (u - 2 r), for a u that takes only two
//! multiply-adds. This division merges with the one in the formula, so a single one is left:
//!
//! ```text
//! tanh x = ((2^n - 1) u + 2 r) / ((2^n + 1) u - 2 r)
//! ```

use std::f32::consts::LOG2_E;

use super::exp::split_exponent;
use super::polynomial;
use crate::isa::Vector;

/// The largest error with a `slope` of 1.
pub const MAX_ULPS: f32 = 4.0;

/// (u - r - 2 / ln 2) / r² in powers of r², for |r| <= 1/2.
const REDUCED: [f32; 2] = [0.115_524_25, -9.214_006e-4];

/// tanh(`slope` x). It never exceeds 1 in magnitude, and reaches it.
#[inline(always)]
pub fn tanh<V: Vector>(x: V, slope: f32) -> V {
    let (one, minus_one) = (x.constant(1.0), x.constant(-1.0));
    let t = x * x.constant((2.0 * LOG2_E * slope).clamp(f32::MIN, f32::MAX));
    // Beyond these limits the result rounds to 1 in magnitude.
    let (r, power_of_two) = split_exponent(t.clamp(-26.0, 26.0));
    let (square, twice) = (r * r, r + r);
    let u = polynomial(square, REDUCED).mul_add(square, r + x.constant(2.0 * LOG2_E));
    // Negating 1 - 2^n gives -0 for n = 0, which keeps the sign of a zero.
    let numerator = ((one - power_of_two) * minus_one).mul_add(u, twice);
    numerator / (power_of_two + one).mul_add(u, twice * minus_one)
}
