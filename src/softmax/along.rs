//! Softmax with vectors along contiguous lanes, in three passes: maximum, exponentials, scale.
//!
//! The maximum may skip a NaN, which still spoils its lane through the sum.

use crate::isa::{Isa, Pair, Vector, outline};
use crate::math::exp_nonpositive;
use crate::vector::{self, CompensatedSum};
use crate::view::{Matrix, MatrixMut, Span, SpanMut, blocks, for_each_chunk};

/// The elements whose exponentials are added plainly: 16 for each of the 16 vector lanes.
pub const BLOCK: usize = 256;
/// The most lanes that go through a pass together.
const GROUP: usize = 8;
/// The elements that a group may hold and still stay in L1.
const GROUP_ELEMENTS: usize = 2048;

/// Each row is a lane. `output` may be the very view of `input`.
#[inline(always)]
pub fn softmax<I: Isa>(isa: I, input: Matrix, output: MatrixMut) {
    outline!(isa, {
        // Each pass ends in a long chain of dependent steps, which the group's next lane hides.
        let group = (GROUP_ELEMENTS / input.cols()).clamp(1, GROUP);
        let next_group = input.row_stride().wrapping_mul(group as isize) as usize;
        let mut totals = [I::F32x16::zero(isa); GROUP];
        for rows in blocks(0..input.rows(), group) {
            let mut maxima = [0.0; GROUP];
            for (row, max) in rows.clone().zip(&mut maxima) {
                *max = maximum(isa, input.row(row));
            }
            for ((row, max), total) in rows.clone().zip(maxima).zip(&mut totals) {
                *total = exponentiate::<I>(
                    input.row(row),
                    max,
                    output.row(row),
                    CompensatedSum::zero(isa),
                    next_group,
                )
                .total;
            }
            let mut factors = [0.0; GROUP];
            for (factor, total) in factors.iter_mut().zip(&totals[..rows.len()]) {
                *factor = 1.0 / total.sum();
            }
            for (row, factor) in rows.zip(factors) {
                vector::scale(isa, factor, output.row(row).read_only(), output.row(row));
            }
        }
    });
}

/// The greatest element.
#[inline(always)]
pub fn maximum<I: Isa>(isa: I, input: Span) -> f32 {
    let mut max = Pair::<I::F32x16>::splat(isa, f32::NEG_INFINITY);
    for_each_chunk!(Pair::<I::F32x16>::LANES, input.len(), |chunk| {
        max = max.max(input.load_or(isa, chunk, f32::NEG_INFINITY));
    });
    max.greatest()
}

/// Writes e^(x - `max`) for each x and adds them to `sum`. Meanwhile it prefetches the input that
/// lies `ahead` elements on, wrapping, as the pass for the maximum has no work to hide a miss
/// behind.
#[inline(always)]
pub fn exponentiate<I: Isa>(
    input: Span,
    max: f32,
    output: SpanMut,
    mut sum: CompensatedSum<I::F32x16>,
    ahead: usize,
) -> CompensatedSum<I::F32x16> {
    let (isa, max) = (sum.total.isa(), sum.total.constant(max));
    for block in blocks(0..input.len(), BLOCK) {
        let (input, output) = (input.slice(block.clone()), output.slice(block));
        let mut block_sum = I::F32x16::zero(isa);
        for_each_chunk!(I::F32x16::LANES, input.len(), |chunk| {
            input.prefetch(chunk.start().wrapping_add(ahead));
            let x: I::F32x16 = input.load_or(isa, chunk, f32::NEG_INFINITY);
            let e = exp_nonpositive(x - max);
            output.store(chunk, e);
            block_sum = block_sum + e;
        });
        sum = sum.plus(block_sum);
    }
    sum
}
