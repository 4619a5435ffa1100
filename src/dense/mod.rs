//! Dense layers: activation(input · weights + bias).

mod activation;

pub use activation::Activation;

use crate::gemm::{self, Epilogue, Operand, PANEL, Packed, PanelRow};
use crate::isa::{Isa, Vector};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Chunk, Matrix, MatrixMut, Span};

/// A layer with its own copy of the parameters. It serves any number of rows, from many threads at
/// once, and gives a row the same bits in any batch.
pub struct Layer {
    weights: Packed,
    bias: AlignedBuffer,
    /// The slopes of a PReLU.
    slopes: AlignedBuffer,
    activation: Activation<()>,
}

impl Layer {
    /// A layer whose parameters are all zero. This is the only step that allocates.
    pub fn zeroed(inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self {
            weights: Packed::zeroed(inputs, outputs)?,
            bias: AlignedBuffer::zeroed(outputs)?,
            slopes: AlignedBuffer::zeroed(outputs)?,
            activation: Activation::Identity,
        })
    }

    /// Replaces every parameter. `weights` has a row per input and a column per output.
    pub fn assign(
        &mut self,
        weights: Matrix,
        bias: Option<&[f32]>,
        activation: Activation<&[f32]>,
    ) {
        self.weights.assign(weights);
        match bias {
            Some(bias) => self.bias.copy_from_slice(bias),
            None => self.bias.fill(0.0),
        }
        self.activation = activation.map_slopes(|slopes| self.slopes.copy_from_slice(slopes));
    }

    /// Computes a row of `output` for each row of `input`.
    pub fn forward(&self, input: Matrix, output: MatrixMut) -> Result<()> {
        let activation = self.activation.map_slopes(|()| &self.slopes[..]);
        let finish = Finish { bias: Some(&self.bias), activation };
        gemm::multiply(input, self.weights.operand(), output, &finish)
    }

    /// The floats that the layer holds.
    pub fn floats(&self) -> usize {
        self.weights.floats() + self.bias.len() + self.slopes.len()
    }
}

/// `output = input · weights + bias`, for weights that are used once.
pub fn forward_once(
    input: Matrix,
    weights: Matrix,
    bias: Option<&[f32]>,
    output: MatrixMut,
) -> Result<()> {
    let finish = Finish { bias, activation: Activation::Identity };
    gemm::multiply(input, Operand::used_once(weights, input.rows()), output, &finish)
}

/// Adds the bias and applies the activation while the sums are in L1.
#[derive(Clone, Copy)]
struct Finish<'a> {
    bias: Option<&'a [f32]>,
    activation: Activation<&'a [f32]>,
}

impl Epilogue for Finish<'_> {
    #[inline(always)]
    fn store<I: Isa>(&self, isa: I, sums: &[PanelRow], c: MatrixMut, column: usize) {
        let columns = Chunk::at(column, c.cols());
        let bias = match self.bias {
            Some(bias) => Span::from(bias).load(isa, columns),
            None => I::F32x16::zero(isa),
        };
        for (row, sums) in sums.iter().enumerate() {
            let x = bias + Span::from(&sums[..]).load(isa, Chunk::at(0, PANEL));
            c.row(row).store(Chunk::at(0, c.cols()), self.activation.apply(x, columns));
        }
    }
}
