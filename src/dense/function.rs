//! The functions of one number that follow a layer.

use std::f32::consts::LOG2_E;

use crate::isa::Vector;
use crate::math::{
    GAUSSIAN_TAIL_END, exp, exp_m1_nonpositive, exp_nonpositive, gaussian_tail, log_1p_of_fraction,
    one_plus_exp2, tanh,
};
use crate::view::{Span, SpanMut, dispatch_map};

/// A function of x. Each turns NaN into NaN.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant's formula names its fields")]
#[non_exhaustive]
pub enum Function {
    /// max(x, 0)
    Relu,
    /// x if x > 0, else `slope` x
    LeakyRelu { slope: f32 },
    /// min(max(x, `lower`), `upper`)
    Clamp { lower: f32, upper: f32 },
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
    /// 1 / (1 + e^(-`slope` x))
    Sigmoid { slope: f32 },
    /// tanh(`slope` x)
    Tanh { slope: f32 },
    /// x if x > `threshold`, else ln(1 + e^(`beta` x)) / `beta`
    Softplus { beta: f32, threshold: f32 },
}

impl Function {
    /// Writes the image of each input. `output` may be the very span of `input`.
    pub(crate) fn apply(self, input: Span, output: SpanMut) {
        macro_rules! map {
            (|$x:ident| $y:expr) => {
                dispatch_map!(input, output, |$x| $y)
            };
        }
        match self {
            Self::Relu => map!(|x| x.constant(0.0).max(x)),
            Self::LeakyRelu { slope } => map!(|x| x.leaky(x.constant(slope))),
            Self::Clamp { lower, upper } => map!(|x| x.clamp(lower, upper)),
            Self::Elu { alpha } => map!(|x| elu(x, alpha)),
            Self::HardSwish { shift, scale } => map!(|x| hard_swish(x, shift, scale)),
            Self::Mish { threshold } => map!(|x| linear_above(threshold, x, mish(x))),
            Self::HardSigmoid { scale, shift } => {
                map!(|x| x.mul_add(x.constant(scale), x.constant(shift)).clamp(0.0, 1.0));
            }
            Self::Swish { slope } => map!(|x| x / one_over_sigmoid(x, slope)),
            Self::Gelu => map!(|x| gelu(x)),
            Self::Sigmoid { slope } => map!(|x| x.constant(1.0) / one_over_sigmoid(x, slope)),
            Self::Tanh { slope } => map!(|x| tanh(x, slope)),
            Self::Softplus { beta, threshold } => {
                map!(|x| linear_above(threshold, x, softplus(x, beta)));
            }
        }
    }
}

#[inline(always)]
fn linear_above<V: Vector>(threshold: f32, x: V, otherwise: V) -> V {
    V::select(x.constant(threshold).lt(x), x, otherwise)
}

#[inline(always)]
fn elu<V: Vector>(x: V, alpha: f32) -> V {
    let zero = x.constant(0.0);
    V::select(x.lt(zero), x.constant(alpha) * exp_m1_nonpositive(zero.min(x)), x)
}

#[inline(always)]
fn hard_swish<V: Vector>(x: V, shift: f32, scale: f32) -> V {
    let shift = x.constant(shift);
    x.constant(0.0).max(shift.min(x) + shift) * x.constant(scale) * x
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

/// 1 + e^(-`slope` x).
#[inline(always)]
fn one_over_sigmoid<V: Vector>(x: V, slope: f32) -> V {
    one_plus_exp2(x * x.constant((-LOG2_E * slope).clamp(f32::MIN, f32::MAX)))
}

/// With Q the tail of the normal distribution, GELU is max(x, 0) - |x| Q(|x|).
#[inline(always)]
fn gelu<V: Vector>(x: V) -> V {
    let (zero, t) = (x.constant(0.0), x.constant(GAUSSIAN_TAIL_END).min(x.abs()));
    (zero - t).mul_add(gaussian_tail(t), zero.max(x))
}

/// With z = `beta` x, ln(1 + e^z) is max(z, 0) + ln(1 + e^-|z|), which cannot overflow.
#[inline(always)]
fn softplus<V: Vector>(x: V, beta: f32) -> V {
    let (zero, beta) = (x.constant(0.0), x.constant(beta));
    let z = x * beta;
    V::select(zero.lt(z), x, zero) + log_1p_of_fraction(exp_nonpositive(zero - z.abs())) / beta
}
