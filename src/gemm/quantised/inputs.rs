//! Quantises the rows of A to signed bytes. Each block of a row has a scale of its own, so no row
//! affects another.

use std::iter::zip;

use bytemuck::{Pod, Zeroable};

use super::{BLOCK, ROUNDER};
use crate::isa::{Isa, Register, Vector, dispatch_narrow};
use crate::view::{Chunk, Matrix, Span};

/// A block whose inputs are all smaller is scaled as if one had this magnitude, 2^-112. The scale
/// and its reciprocal are then normal floats.
const LEAST_PEAK: f32 = f32::from_bits((127 - 112) << 23);

/// 32 inputs, each of which is about `scale` times its code.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InputBlock {
    /// Signed bytes from -127 to 127, four to a word.
    pub codes: [i32; BLOCK / 4],
    /// NaN if an input is not finite.
    pub scale: f32,
    /// What makes up for the offset of the weights' codes: minus that offset times the sum of these.
    pub correction: i32,
}

/// Fills `blocks`, row after row, for weights whose codes are `offset` too large.
pub fn quantise(a: Matrix, offset: i32, blocks: &mut [InputBlock]) {
    dispatch_narrow!(|isa| {
        for (row, blocks) in blocks.chunks_exact_mut(a.cols().div_ceil(BLOCK)).enumerate() {
            let row = a.row(row);
            let (whole, tail) = Chunk::split(BLOCK, row.len());
            for (chunk, block) in zip(whole, &mut *blocks) {
                quantise_block(isa, row.slice(chunk.start()..chunk.start() + BLOCK), offset, block);
            }
            if let (Some(tail), Some(block)) = (tail, blocks.last_mut()) {
                let mut padded = [0.0; BLOCK];
                Span::from(&mut padded[..tail.len()]).copy_from(row.slice(tail.start()..row.len()));
                quantise_block(isa, Span::from(&padded[..]), offset, block);
            }
        }
    });
}

#[inline(always)]
fn quantise_block<I: Isa>(isa: I, inputs: Span, offset: i32, block: &mut InputBlock) {
    let chunks = || Chunk::split(I::F32::LANES, BLOCK).0;
    // Comparing the bits makes a NaN the greatest magnitude.
    let mut peaks = I::F32::splat(isa, LEAST_PEAK);
    for chunk in chunks() {
        peaks = peaks.bits_max(inputs.load::<I::F32>(isa, chunk).abs());
    }
    let peak = f32::from_bits(peaks.greatest_bits());

    let (factor, rounder) = (peaks.constant(127.0 / peak), peaks.constant(ROUNDER));
    let (mut rounded, mut sums) = ([0.0; BLOCK], I::F32::zero(isa));
    for chunk in chunks() {
        let codes = inputs.load::<I::F32>(isa, chunk) * factor + rounder;
        codes.write(&mut rounded[chunk.start()..]);
        sums = sums + (codes - rounder);
    }
    let codes: &mut [u8; BLOCK] = bytemuck::cast_mut(&mut block.codes);
    zip(codes, rounded).for_each(|(code, rounded)| *code = rounded.to_bits() as u8);
    block.scale = if peak.is_finite() { peak / 127.0 } else { f32::NAN };
    let sum = (sums.sum() + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
    block.correction = sum.cast_signed().wrapping_mul(-offset);
}
