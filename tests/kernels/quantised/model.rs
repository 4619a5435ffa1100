//! GGUF's blocks, and the product with them, one number at a time.

use std::array::from_fn;
use std::iter::zip;

use half::f16;
use lanekit::ffi::linear::*;

use crate::linear::call::Linear;
use crate::products::Operands;

/// The least magnitude that a block of inputs is scaled for, 2^-112.
pub const LEAST_PEAK: f32 = 1.0 / (1u128 << 112) as f32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Q8_0,
    Q4_0,
}

/// 32 numbers, each of which is its code times the scale.
pub struct Block {
    pub scale: f32,
    pub codes: [i32; 32],
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Q8_0, Self::Q4_0];

    pub fn storage(self) -> LkWeightStorage {
        if self == Self::Q8_0 { LK_STORE_Q8_0 } else { LK_STORE_Q4_0 }
    }

    pub fn block_bytes(self) -> usize {
        if self == Self::Q8_0 { 34 } else { 18 }
    }

    /// The lowest code and the highest.
    pub fn extremes(self) -> [i32; 2] {
        if self == Self::Q8_0 { [-128, 127] } else { [-8, 7] }
    }

    pub fn layer(self, operands: &Operands) -> Linear {
        Linear::stored_as(self.storage(), true, operands)
    }

    /// The tensor that GGUF's reference quantiser makes of the weights.
    pub fn quantise(self, operands: &Operands) -> Vec<u8> {
        let weights = operands.stored_weights(true);
        let blocks = weights.chunks(operands.sizes[2]).flat_map(padded_blocks);
        blocks.flat_map(|weights| self.encode(&self.quantise_block(weights))).collect()
    }

    fn quantise_block(self, weights: [f32; 32]) -> Block {
        let greater = |best: f32, next: f32| if next.abs() > best.abs() { next } else { best };
        let extreme = weights.into_iter().reduce(greater).unwrap();
        let scale = if self == Self::Q8_0 { extreme.abs() / 127.0 } else { extreme / -8.0 };
        let factor = if scale == 0.0 { 0.0 } else { 1.0 / scale };
        let code = |weight: f32| match self {
            Self::Q8_0 => (weight * factor).round() as i32,
            Self::Q4_0 => ((weight * factor + 8.5) as i32).min(15) - 8,
        };
        Block { scale, codes: weights.map(code) }
    }

    pub fn encode(self, Block { scale, codes }: &Block) -> Vec<u8> {
        let mut bytes = f16::from_f32(*scale).to_le_bytes().to_vec();
        match self {
            Self::Q8_0 => bytes.extend(codes.map(|code| code as u8)),
            Self::Q4_0 => {
                bytes.extend((0..16).map(|i| (codes[i] + 8 + 16 * (codes[i + 16] + 8)) as u8));
            }
        }
        bytes
    }

    pub fn decode(self, tensor: &[u8]) -> Vec<Block> {
        let block = |bytes: &[u8]| Block {
            scale: f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(),
            codes: from_fn(|i| match self {
                Self::Q8_0 => (bytes[2 + i] as i8).into(),
                Self::Q4_0 => i32::from((bytes[2 + i % 16] >> (i / 16 * 4)) & 15) - 8,
            }),
        };
        tensor.chunks(self.block_bytes()).map(block).collect()
    }
}

/// A row in blocks, of which the last ends in zeros.
pub fn padded_blocks(row: &[f32]) -> impl Iterator<Item = [f32; 32]> {
    row.chunks(32).map(|part| from_fn(|i| part.get(i).copied().unwrap_or(0.0)))
}

/// The magnitude that a block of inputs is scaled for.
pub fn peak(inputs: &[f32]) -> f32 {
    inputs.iter().fold(LEAST_PEAK, |peak, x| peak.max(x.abs()))
}

fn quantise_inputs(inputs: [f32; 32]) -> Block {
    let peak = peak(&inputs);
    let codes = inputs.map(|x| (x * (127.0 / peak)).round_ties_even() as i32);
    Block { scale: peak / 127.0, codes }
}

/// What one pair of blocks adds to an output: an exact integer, the weights' scale and the inputs'.
pub type Term = [f32; 3];

/// The terms of each output of `operands.a` times `weights`, in row-major order.
pub fn terms(operands: &Operands, weights: &[Block]) -> Vec<Vec<Term>> {
    let term = |(x, w): (&Block, &Block)| {
        [zip(x.codes, w.codes).map(|(x, w)| x * w).sum::<i32>() as f32, w.scale, x.scale]
    };
    let row = |x: &[f32]| {
        let x = Vec::from_iter(padded_blocks(x).map(quantise_inputs));
        Vec::from_iter(weights.chunks(x.len()).map(|w| zip(&x, w).map(term).collect()))
    };
    operands.a.chunks(operands.sizes[2]).flat_map(row).collect()
}

/// The very bits of a layer with a bias, no activation and up to 6,144 inputs.
pub fn outputs(operands: &Operands, weights: &[Block], is_fused: bool) -> Vec<f32> {
    let add = |sum: f32, [integer, of_weights, of_inputs]: Term| match is_fused {
        true => (integer * of_weights).mul_add(of_inputs, sum),
        false => integer * of_weights * of_inputs + sum,
    };
    let sums = terms(operands, weights).into_iter().map(|terms| terms.into_iter().fold(0.0, add));
    zip(sums, operands.bias.as_ref().unwrap().iter().cycle()).map(|(sum, it)| sum + it).collect()
}
