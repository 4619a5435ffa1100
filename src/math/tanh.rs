//! The hyperbolic tangent, as a rational function.

use super::saturating_ratio;
use crate::isa::Vector;

/// The largest error.
pub const MAX_ULPS: f32 = 7.0;

/// From here tanh x rounds to 1.
const LIMIT: f32 = 9.02;
const NUMERATOR: [f32; 5] = [1.0, 0.133_797_2, 3.494_036_2e-3, 2.058_350_8e-5, 1.331_910_5e-8];
const DENOMINATOR: [f32; 5] = [1.0, 0.467_130_33, 0.025_871_08, 3.283_095_4e-4, 7.762_033_6e-7];

/// tanh x. It never exceeds 1 in magnitude, and reaches it.
#[inline(always)]
pub fn tanh<V: Vector>(x: V) -> V {
    saturating_ratio(x, LIMIT, NUMERATOR, DENOMINATOR)
}
