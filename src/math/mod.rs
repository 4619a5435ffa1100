//! Elementary functions on vectors.
//!
//! They use only operations that round alike on every back end with a fused multiply-add. NaN gives
//! NaN.
//!
//! Each [`Elementary`] function states its largest error as a constant, in units in the last place
//! of the exact result. That bound holds on every back end. The other functions are parts of
//! activations, and the activations' own bounds cover them.
//!
//! Coefficients are minimax fits of the relative error on the stated interval, unless their comment
//! says otherwise.

mod double;
mod erf;
mod exp;
mod gaussian;
mod log;
mod loss;
mod tanh;

pub use exp::{exp, exp_m1_nonpositive, exp_nonpositive, exp2_nonpositive, one_plus_exp2};
pub use gaussian::{GAUSSIAN_TAIL_END, gaussian_tail};
pub use log::log_1p_of_fraction;
pub use loss::{log_loss, log_loss_slope};
pub use tanh::tanh;

use crate::isa::{Real, Vector};
use crate::view::{SpanMut, Working, dispatch_map};

/// Adding this to a float of magnitude below 2^22 leaves the nearest integer in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;
/// The width of an `f32`'s fraction.
const FRACTION_BITS: u32 = 23;
/// ln 2 in two parts. The first has 9 bits, so its product with any exponent is exact.
const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

/// Evaluates a polynomial by Horner's rule. The constant coefficient comes first.
#[inline(always)]
fn polynomial<W: Real, V: Vector<W>, const N: usize>(x: V, coefficients: [W; N]) -> V {
    let mut sum = x.constant(coefficients[N - 1]);
    for &coefficient in coefficients[..N - 1].iter().rev() {
        sum = sum.mul_add(x, x.constant(coefficient)).in_order();
    }
    sum
}

/// The functions that exist in both precisions.
pub trait Exponential: Working {
    /// See [`exp()`].
    fn exp<V: Vector<Self>>(x: V) -> V;
    /// See [`exp_nonpositive`].
    fn exp_nonpositive<V: Vector<Self>>(x: V) -> V;
    /// ln x, for an `x` that is normal and positive, or NaN.
    fn log<V: Vector<Self>>(x: V) -> V;
}

impl Exponential for f32 {
    #[inline(always)]
    fn exp<V: Vector>(x: V) -> V {
        exp(x)
    }

    #[inline(always)]
    fn exp_nonpositive<V: Vector>(x: V) -> V {
        exp_nonpositive(x)
    }

    #[inline(always)]
    fn log<V: Vector>(x: V) -> V {
        log::log(x)
    }
}

/// An elementary function, to apply to a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Elementary {
    /// e to the power x, with subnormal results and overflow to infinity.
    Exp,
    /// The natural logarithm: negative infinity at zero, and NaN below.
    Log,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
}

impl Elementary {
    /// The largest error, in units in the last place of the exact result.
    pub const fn max_ulps(self) -> f32 {
        match self {
            Self::Exp => exp::MAX_ULPS,
            Self::Log => log::MAX_ULPS,
            Self::Tanh => tanh::MAX_ULPS,
            Self::Erf => erf::MAX_ULPS,
        }
    }

    /// Replaces each value by the function's result for it.
    pub fn apply(self, values: &mut [f32]) {
        let values = SpanMut::from(values);
        match self {
            Self::Exp => dispatch_map!(values.read_only(), values, |x| exp(x)),
            Self::Log => dispatch_map!(values.read_only(), values, |x| log::log(x)),
            Self::Tanh => dispatch_map!(values.read_only(), values, |x| tanh(x, 1.0)),
            Self::Erf => dispatch_map!(values.read_only(), values, |x| erf::erf(x)),
        }
    }
}
