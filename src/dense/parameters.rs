//! What a layer has besides its weights.

use super::activation::{Activation, Slopes};
use super::function::Function;
use crate::gemm::{self, Epilogue, Input, Nonlinearity, Operand, Output};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Matrix, Span};

/// A copy of a layer's bias and activation, which serves any weights. By default it has neither.
#[derive(Default)]
pub struct Parameters {
    bias: Option<AlignedBuffer>,
    function: Option<Function>,
    slopes: Option<Slopes>,
}

impl Parameters {
    pub fn new(bias: Option<&[f32]>, activation: Activation) -> Result<Self> {
        let (function, slopes) = match activation {
            Activation::Identity => (None, None),
            Activation::Each(function) => (Some(function), None),
            Activation::Prelu(slopes) => (None, Some(Slopes(AlignedBuffer::copy_of(slopes)?))),
        };
        Ok(Self { bias: bias.map(AlignedBuffer::copy_of).transpose()?, function, slopes })
    }

    /// Computes a row of `output` for each row of `input`. `weights` has a row per input and a
    /// column per output. `residual` is the very view of `output`, or apart from it.
    #[inline(always)]
    pub fn forward(
        &self,
        input: Input,
        weights: Operand,
        residual: Option<Matrix>,
        output: Output,
    ) -> Result<()> {
        gemm::multiply(input, weights, &self.epilogue(residual, output))
    }

    /// What turns a product's sums into `output`.
    #[inline(always)]
    pub fn epilogue<'a>(
        &'a self,
        residual: Option<Matrix<'a>>,
        output: Output<'a>,
    ) -> Epilogue<'a> {
        let function = self.function.as_ref().map(|function| function as &dyn Nonlinearity);
        let plain = Epilogue::plain(output);
        Epilogue {
            bias: self.bias.as_deref().unwrap_or_default().into(),
            nonlinearity: function.or(self.slopes.as_ref().map(|slopes| slopes as _)),
            ..if let Some(residual) = residual { plain.adding(1.0, residual) } else { plain }
        }
    }

    /// The bias, which may be empty, if no activation follows it.
    pub fn only_bias(&self) -> Option<Span<'_>> {
        let is_linear = self.function.is_none() && self.slopes.is_none();
        is_linear.then(|| self.bias.as_deref().unwrap_or_default().into())
    }

    /// The bytes that the arrays take.
    pub fn bytes(&self) -> usize {
        let arrays = self.bias.iter().chain(self.slopes.iter().map(|slopes| &slopes.0));
        arrays.map(|array| size_of_val(&**array)).sum()
    }
}

#[cfg(feature = "bindings")]
impl Parameters {
    pub fn bias(&self) -> Option<&[f32]> {
        self.bias.as_deref()
    }
}
