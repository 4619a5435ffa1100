//! The inner product: activation(input · weights + bias) + residual.

use super::activation::Slopes;
use super::{Activation, Function};
use crate::gemm::{self, Epilogue, Format, Input, Nonlinearity, Operand, Output, Packed};
use crate::runtime::{AlignedBuffer, Result, try_zeroed};
use crate::view::{self, Matrix, MatrixMut};

/// A copy of a layer's bias and activation, which serves any weights.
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
    #[inline]
    pub fn forward(
        &self,
        input: Input,
        weights: Operand,
        residual: Option<Matrix>,
        output: Output,
    ) -> Result<()> {
        let function = self.function.as_ref().map(|function| function as &dyn Nonlinearity);
        let plain = Epilogue::plain(output);
        let epilogue = Epilogue {
            bias: self.bias.as_deref().unwrap_or_default().into(),
            nonlinearity: function.or(self.slopes.as_ref().map(|slopes| slopes as _)),
            ..if let Some(residual) = residual { plain.adding(1.0, residual) } else { plain }
        };
        gemm::multiply(input, weights, &epilogue)
    }

    /// The bytes that the arrays take.
    pub fn bytes(&self) -> usize {
        let arrays = self.bias.iter().chain(self.slopes.iter().map(|slopes| &slopes.0));
        arrays.map(|array| size_of_val(&**array)).sum()
    }
}

/// A layer with its own copy of the weights. It serves any number of rows, from many threads at
/// once, and gives a row the same bits in any batch.
pub struct Layer {
    weights: Packed,
    parameters: Parameters,
}

impl Layer {
    pub fn new(weights: Matrix, storage: Format, parameters: Parameters) -> Result<Self> {
        Ok(Self { weights: Packed::new(weights, storage)?, parameters })
    }

    /// The numbers of inputs and outputs.
    pub fn shape(&self) -> [usize; 2] {
        self.weights.shape()
    }

    /// The bytes that the arrays take.
    pub fn bytes(&self) -> usize {
        self.weights.bytes() + self.parameters.bytes()
    }

    /// [`Parameters::forward`] with the layer's weights, as if `input` and `residual` were read
    /// before `output` is written.
    pub fn forward(
        &self,
        input: Matrix,
        residual: Option<Matrix>,
        output: MatrixMut,
    ) -> Result<()> {
        let (mut input_copy, mut residual_copy) = (Vec::new(), Vec::new());
        let input = apart_from(output, input, &mut input_copy)?;
        let residual = match residual {
            Some(residual) if !residual.coincides(output) => {
                Some(apart_from(output, residual, &mut residual_copy)?)
            }
            harmless => harmless,
        };
        let weights = Operand::Packed(&self.weights);
        self.parameters.forward(Input::F32(input), weights, residual, Output::F32(output))
    }
}

/// `input`, or a copy of it in `spare` if writing `output` might change it.
fn apart_from<'a>(
    output: MatrixMut,
    input: Matrix<'a>,
    spare: &'a mut Vec<f32>,
) -> Result<Matrix<'a>> {
    if !input.may_overlap(output) {
        return Ok(input);
    }
    *spare = try_zeroed(input.rows() * input.cols())?;
    let copy = Matrix::dense(&mut spare[..], input.rows(), input.cols());
    view::copy(input, copy);
    Ok(copy.read_only())
}
