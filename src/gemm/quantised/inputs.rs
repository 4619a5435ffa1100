//! Quantises the rows of A to signed bytes. Each block of a row has a scale of its own, so no row
//! affects another.

use bytemuck::{Pod, Zeroable, bytes_of_mut};

use super::BLOCK;
use crate::isa::{Isa, Register, Vector, dispatch_narrow};
use crate::math::ROUNDER;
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
#[inline(never)]
pub fn quantise(a: Matrix, offset: i32, blocks: &mut [InputBlock]) {
    dispatch_narrow!(|isa| {
        for (row, blocks) in blocks.chunks_exact_mut(a.cols().div_ceil(BLOCK)).enumerate() {
            let (row, (whole, last)) = (a.row(row), blocks.split_at_mut(a.cols() / BLOCK));
            quantise_blocks(isa, row, offset, whole);
            if !last.is_empty() {
                let (mut padded, tail) = ([0.0; BLOCK], row.slice(BLOCK * whole.len()..row.len()));
                Span::from(&mut padded[..tail.len()]).copy_from(tail);
                quantise_blocks(isa, Span::from(&padded[..]), offset, last);
            }
        }
    });
}

/// A block's steps all wait for each other. In two short passes, the CPU overlaps several blocks.
#[inline(always)]
fn quantise_blocks<I: Isa>(isa: I, inputs: Span, offset: i32, blocks: &mut [InputBlock]) {
    let chunks = || Chunk::split(I::F32::LANES, BLOCK).0;
    let of_block = |index: usize| inputs.slice(index * BLOCK..(index + 1) * BLOCK);
    for (index, block) in blocks.iter_mut().enumerate() {
        // A NaN counts as the greatest magnitude.
        let (inputs, mut peaks) = (of_block(index), I::F32::splat(isa, LEAST_PEAK));
        for chunk in chunks() {
            peaks = peaks.greater_magnitude(inputs.load::<I::F32>(isa, chunk).abs());
        }
        block.scale = peaks.greatest_magnitude();
    }
    for (index, block) in blocks.iter_mut().enumerate() {
        let (inputs, peak, mut sums) = (of_block(index), block.scale, I::F32::zero(isa));
        let (factor, rounder) = (sums.constant(127.0 / peak), sums.constant(ROUNDER));
        for chunk in chunks() {
            // A caller's mode of rounding can take the peak past 127, where its byte would wrap.
            let codes = (inputs.load::<I::F32>(isa, chunk) * factor).clamp(-127.0, 127.0) + rounder;
            codes.write_low_bytes(&mut bytes_of_mut(&mut block.codes)[chunk.start()..]);
            sums = sums + (codes - rounder);
        }
        block.scale = if peak.is_finite() { peak / 127.0 } else { f32::NAN };
        let sum = (sums.sum() + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
        block.correction = sum.cast_signed().wrapping_mul(-offset);
    }
}
