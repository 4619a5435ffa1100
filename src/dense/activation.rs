//! The functions that a layer applies to its outputs.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::isa::Vector;
use crate::math::{erf, exp, exp_m1_nonpositive};
use crate::view::{Chunk, Span};

/// A function of one output. `Slopes` stands for PReLU's slope per output.
#[derive(Clone, Copy, Debug)]
pub enum Activation<Slopes> {
    /// x
    Identity,
    /// max(x, 0)
    Relu,
    /// x if x > 0, else `slope` x
    LeakyRelu { slope: f32 },
    /// min(max(x, `lower`), `upper`)
    Clamp { lower: f32, upper: f32 },
    /// x if x > 0, else x times the output's own slope
    Prelu(Slopes),
    /// x if x >= 0, else `alpha` (e^x - 1)
    Elu { alpha: f32 },
    /// max(min(x, `shift`) + `shift`, 0) `scale` x
    HardSwish { shift: f32, scale: f32 },
    /// x if x > `threshold`, else x tanh(ln(1 + e^x))
    Mish { threshold: f32 },
    /// max(0, min(`scale` x + `shift`, 1))
    HardSigmoid { scale: f32, shift: f32 },
    /// x / (1 + e^(-`slope` x))
    Swish { slope: f32 },
    /// x (1 + erf(x / √2)) / 2
    Gelu,
}

impl<Slopes> Activation<Slopes> {
    /// The same function with its slopes held another way.
    pub fn map_slopes<New>(self, map: impl FnOnce(Slopes) -> New) -> Activation<New> {
        match self {
            Self::Identity => Activation::Identity,
            Self::Relu => Activation::Relu,
            Self::LeakyRelu { slope } => Activation::LeakyRelu { slope },
            Self::Clamp { lower, upper } => Activation::Clamp { lower, upper },
            Self::Prelu(slopes) => Activation::Prelu(map(slopes)),
            Self::Elu { alpha } => Activation::Elu { alpha },
            Self::HardSwish { shift, scale } => Activation::HardSwish { shift, scale },
            Self::Mish { threshold } => Activation::Mish { threshold },
            Self::HardSigmoid { scale, shift } => Activation::HardSigmoid { scale, shift },
            Self::Swish { slope } => Activation::Swish { slope },
            Self::Gelu => Activation::Gelu,
        }
    }
}

impl Activation<&[f32]> {
    /// Applies the function to `x`, which holds the given outputs. NaN stays NaN.
    #[inline(always)]
    pub fn apply<V: Vector>(self, x: V, outputs: Chunk) -> V {
        let (zero, one) = (x.constant(0.0), x.constant(1.0));
        match self {
            Self::Identity => x,
            Self::Relu => zero.max(x),
            Self::LeakyRelu { slope } => leaky(x, x.constant(slope)),
            Self::Clamp { lower, upper } => x.clamp(lower, upper),
            Self::Prelu(slopes) => leaky(x, Span::from(slopes).load(x.isa(), outputs)),
            Self::Elu { alpha } => {
                V::select(x.lt(zero), x.constant(alpha) * exp_m1_nonpositive(zero.min(x)), x)
            }
            Self::HardSwish { shift, scale } => {
                let shift = x.constant(shift);
                zero.max(shift.min(x) + shift) * x.constant(scale) * x
            }
            Self::Mish { threshold } => V::select(x.constant(threshold).lt(x), x, mish(x)),
            Self::HardSigmoid { scale, shift } => {
                x.mul_add(x.constant(scale), x.constant(shift)).clamp(0.0, 1.0)
            }
            Self::Swish { slope } => x / (one + exp(x * x.constant(-slope))),
            Self::Gelu => {
                let half = x * x.constant(0.5);
                half * (one + erf(x * x.constant(FRAC_1_SQRT_2)))
            }
        }
    }
}

#[inline(always)]
fn leaky<V: Vector>(x: V, slope: V) -> V {
    V::select(x.constant(0.0).lt(x), x, slope * x)
}

/// With e = e^x and n = e (e + 2), tanh(ln(1 + e)) is n / (n + 2): one exponential and no
/// cancellation.
#[inline(always)]
fn mish<V: Vector>(x: V) -> V {
    let two = x.constant(2.0);
    // From 20 on the ratio is 1, and beyond 44 n would overflow.
    let e = exp(x.constant(20.0).min(x));
    let n = e * (e + two);
    x * (n / (n + two))
}
