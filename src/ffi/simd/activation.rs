//! The activations, by number.

use std::ffi::c_int;

use crate::dense::Activation;
use crate::ffi::support::arguments::slice;
use crate::runtime::{Result, require};

/// A function of each output x, with the parameters p0, p1 and so on. Each is within
/// 2e-6 + 4e-6 |y| of the exact y for finite x, and turns NaN into NaN.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdConvolutionActivationType(pub c_int);

/// x. No parameter.
pub const SimdConvolutionActivationIdentity: SimdConvolutionActivationType =
    SimdConvolutionActivationType(0);
/// max(x, 0). No parameter.
pub const SimdConvolutionActivationRelu: SimdConvolutionActivationType =
    SimdConvolutionActivationType(1);
/// x if x > 0, else p0 x.
pub const SimdConvolutionActivationLeakyRelu: SimdConvolutionActivationType =
    SimdConvolutionActivationType(2);
/// min(max(x, p0), p1).
pub const SimdConvolutionActivationRestrictRange: SimdConvolutionActivationType =
    SimdConvolutionActivationType(3);
/// x if x > 0, else pj x, with a parameter for each output j.
pub const SimdConvolutionActivationPrelu: SimdConvolutionActivationType =
    SimdConvolutionActivationType(4);
/// x if x >= 0, else p0 (exp(x) - 1).
pub const SimdConvolutionActivationElu: SimdConvolutionActivationType =
    SimdConvolutionActivationType(5);
/// max(min(x, p0) + p0, 0) p1 x.
pub const SimdConvolutionActivationHswish: SimdConvolutionActivationType =
    SimdConvolutionActivationType(6);
/// x if x > p0, else x tanh(ln(1 + exp(x))).
pub const SimdConvolutionActivationMish: SimdConvolutionActivationType =
    SimdConvolutionActivationType(7);
/// max(0, min(x p0 + p1, 1)).
pub const SimdConvolutionActivationHardSigmoid: SimdConvolutionActivationType =
    SimdConvolutionActivationType(8);
/// x / (1 + exp(-p0 x)).
pub const SimdConvolutionActivationSwish: SimdConvolutionActivationType =
    SimdConvolutionActivationType(9);
/// x (1 + erf(x / sqrt(2))) / 2. No parameter.
pub const SimdConvolutionActivationGelu: SimdConvolutionActivationType =
    SimdConvolutionActivationType(10);

impl SimdConvolutionActivationType {
    pub(super) fn check(self) -> Result<Self> {
        require!(
            (0..=SimdConvolutionActivationGelu.0).contains(&self.0),
            "activation",
            self.0,
            "lie in 0 to 10"
        );
        Ok(self)
    }

    /// The activation with its parameters, for a checked number.
    ///
    /// # Safety
    /// `params` has as many floats as this activation takes for that many `outputs`.
    pub(super) unsafe fn with_params<'a>(
        self,
        params: *const f32,
        outputs: usize,
    ) -> Result<Activation<&'a [f32]>> {
        // SAFETY: each arm asks for the floats that its activation takes.
        let floats = |len| unsafe { slice("params", params, len) };
        let one = || floats(1).map(|p| p[0]);
        let two = || floats(2).map(|p| (p[0], p[1]));
        Ok(match self {
            SimdConvolutionActivationRelu => Activation::Relu,
            SimdConvolutionActivationLeakyRelu => Activation::LeakyRelu { slope: one()? },
            SimdConvolutionActivationRestrictRange => {
                two().map(|(lower, upper)| Activation::Clamp { lower, upper })?
            }
            SimdConvolutionActivationPrelu => Activation::Prelu(floats(outputs)?),
            SimdConvolutionActivationElu => Activation::Elu { alpha: one()? },
            SimdConvolutionActivationHswish => {
                two().map(|(shift, scale)| Activation::HardSwish { shift, scale })?
            }
            SimdConvolutionActivationMish => Activation::Mish { threshold: one()? },
            SimdConvolutionActivationHardSigmoid => {
                two().map(|(scale, shift)| Activation::HardSigmoid { scale, shift })?
            }
            SimdConvolutionActivationSwish => Activation::Swish { slope: one()? },
            SimdConvolutionActivationGelu => Activation::Gelu,
            _ => Activation::Identity,
        })
    }
}
