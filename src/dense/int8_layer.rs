//! A dense layer whose inputs and outputs are unsigned bytes, and whose weights are signed bytes.

use bytemuck::{cast_slice, cast_slice_mut};

use super::linear::WeightLayout;
use crate::gemm::int8::{self, Summation};
use crate::runtime::{AlignedBuffer, Result, try_zeroed};
use crate::vector::quantise::{ByteRounding, requantise};
use crate::view::{AnyMatrix, Matrix, MatrixMut};

/// What an unsigned byte stands for: `scale * (byte - zero_point)`.
#[derive(Clone, Copy)]
pub struct Quantisation {
    pub scale: f32,
    pub zero_point: u8,
}

/// What an [`Int8Layer`] is filled with.
pub struct Int8Parameters<'a> {
    pub input: Quantisation,
    pub weights: &'a [i8],
    pub layout: WeightLayout,
    /// One for each output. Weights have no zero point.
    pub weight_scales: &'a [f32],
    /// One for each output, in units of the input's scale times the weights'.
    pub bias: Option<&'a [i32]>,
    pub output: Quantisation,
}

/// Sums the products exactly in `i32`, where they wrap, and rounds each scaled sum to a byte.
pub struct Int8Layer {
    inputs: usize,
    /// The bytes of a row for each output. They lie in floats so as to start on a cache line.
    weights: AlignedBuffer,
    summation: Summation,
    /// The bias, less what the input's zero point adds to each sum.
    bias: Vec<i32>,
    /// From the unit of each sum to that of the output.
    factors: Vec<f32>,
    rounding: ByteRounding,
}

impl Int8Layer {
    /// A layer that gives zeros until [`Self::assign`] fills it. Both sizes are at least 1.
    pub fn zeroed(inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self {
            inputs,
            weights: AlignedBuffer::zeroed((inputs * outputs).div_ceil(size_of::<f32>()))?,
            summation: Summation::Exact,
            bias: try_zeroed(outputs)?,
            factors: try_zeroed(outputs)?,
            rounding: ByteRounding::default(),
        })
    }

    /// Replaces everything.
    pub fn assign(&mut self, parameters: &Int8Parameters) {
        let Int8Parameters { input, weights, layout, weight_scales, bias, output } = *parameters;
        let [inputs, outputs] = self.shape();
        let own: &mut [i8] = &mut cast_slice_mut(&mut self.weights)[..inputs * outputs];
        match layout {
            WeightLayout::OutputsByInputs => own.copy_from_slice(weights),
            WeightLayout::InputsByOutputs => {
                let given = AnyMatrix::from(Matrix::dense(weights, inputs, outputs).transposed());
                given.copy_to(Matrix::dense(&mut *own, outputs, inputs).into());
            }
        }
        self.summation = Summation::exact_for(own);
        for (j, row) in own.chunks_exact(inputs).enumerate() {
            let sum = row.iter().fold(0i32, |sum, &weight| sum.wrapping_add(weight.into()));
            let bias = bias.map_or(0, |bias| bias[j]);
            self.bias[j] = bias.wrapping_sub(sum.wrapping_mul(input.zero_point.into()));
            self.factors[j] = input.scale * weight_scales[j] / output.scale;
        }
        self.rounding = ByteRounding::new(output.zero_point.into());
    }

    /// The numbers of inputs and of outputs.
    pub fn shape(&self) -> [usize; 2] {
        [self.inputs, self.bias.len()]
    }

    /// The bytes that the arrays take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.weights) + size_of_val(&*self.bias) + size_of_val(&*self.factors)
    }

    /// Computes a row of `output` for each row of `input`, which has no gaps.
    pub fn forward(&self, input: &[u8], output: MatrixMut<u8>) -> Result<()> {
        let (weights, k) = (cast_slice(&self.weights), self.inputs);
        int8::multiply_to_bytes(input, weights, k, output, self.summation, &|sums, first, bytes| {
            requantise(sums, &self.bias[first..], &self.factors[first..], self.rounding, bytes);
        })
    }
}
