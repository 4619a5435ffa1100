//! The error function, as x P(x²) / Q(x²).

use std::f32::consts::FRAC_2_SQRT_PI;

use super::polynomial;
use crate::isa::Vector;

/// The largest error.
pub const MAX_ULPS: f32 = 8.0;

/// From here erf x rounds to 1.
const LIMIT: f32 = 3.92;
const NUMERATOR: [f32; 6] =
    [FRAC_2_SQRT_PI, 0.190_407, 0.052_748_8, 3.765_641_5e-3, 2.848_835_7e-4, 2.050_086_8e-6];
const DENOMINATOR: [f32; 6] =
    [1.0, 0.502_076_57, 0.114_109_34, 0.014_969_265, 1.162_542e-3, 3.809_175_5e-5];

/// erf x. It never exceeds 1 in magnitude, and reaches it.
#[inline(always)]
pub fn erf<V: Vector>(x: V) -> V {
    let x = x.clamp(-LIMIT, LIMIT);
    let square = x * x;
    let ratio = x * polynomial(square, NUMERATOR) / polynomial(square, DENOMINATOR);
    // Beyond the limit, select `x` itself. The last clamp turns it into ±1, and keeps a NaN.
    V::select(x.abs().lt(x.constant(LIMIT)), ratio, x).clamp(-1.0, 1.0)
}
