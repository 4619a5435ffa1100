//! The activations, by number.

use std::ffi::c_int;

use crate::dense::ActivationKind;
use crate::runtime::Result;

/// A function of each output x, with the parameters p0, p1 and so on.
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
    pub(super) fn kind(self) -> Result<ActivationKind> {
        ActivationKind::numbered("activation", self.0, SimdConvolutionActivationGelu.0)
    }
}
