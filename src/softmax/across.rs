//! Softmax with vectors across neighbouring lanes. The three passes go through memory row by row,
//! with each lane's maximum and sum in scratch, so no stride makes them miss the cache.

use std::ops::Range;

use crate::isa::{Isa, Vector, outline};
use crate::math::exp_nonpositive;
use crate::vector::CompensatedSum;
use crate::view::{Matrix, MatrixMut, SpanMut, blocks, for_each_chunk};

/// The floats of scratch that each lane needs.
pub const SCRATCH_PER_LANE: usize = 3;
/// The rows that are taken between two visits to scratch.
const BLOCK: usize = 8;

/// Each column is a lane, and rows are contiguous. `output` may be the very view of `input`.
#[inline(always)]
pub fn softmax<I: Isa>(isa: I, input: Matrix, output: MatrixMut, scratch: &mut [f32]) {
    outline!(isa, {
        let scratch = Matrix::dense(scratch, SCRATCH_PER_LANE, input.cols());
        let lanes = Lanes::<I::F32x16> {
            isa,
            maxima: scratch.row(0),
            totals: scratch.row(1),
            excesses: scratch.row(2),
        };
        let row_blocks = || blocks(0..input.rows(), BLOCK);
        lanes.maxima.fill(I::F32::splat(isa, f32::NEG_INFINITY));
        for rows in row_blocks() {
            lanes.raise_maxima(input, rows);
        }
        lanes.totals.fill(I::F32::zero(isa));
        lanes.excesses.fill(I::F32::zero(isa));
        for rows in row_blocks() {
            lanes.exponentiate(input, output, rows);
        }
        lanes.normalise(output);
    });
}

/// What is known of each lane so far.
struct Lanes<'a, V: Vector> {
    isa: V::Isa,
    maxima: SpanMut<'a>,
    totals: SpanMut<'a>,
    excesses: SpanMut<'a>,
}

impl<V: Vector> Lanes<'_, V> {
    #[inline(always)]
    fn raise_maxima(&self, input: Matrix, rows: Range<usize>) {
        let input = input.row_block(rows);
        for_each_chunk!(V::LANES, input.cols(), |chunk| {
            let mut max: V = self.maxima.load(self.isa, chunk);
            for row in 0..input.rows() {
                max = max.max(input.row(row).load(self.isa, chunk));
            }
            self.maxima.store(chunk, max);
        });
    }

    #[inline(always)]
    fn exponentiate(&self, input: Matrix, output: MatrixMut, rows: Range<usize>) {
        let (isa, input, output) =
            (self.isa, input.row_block(rows.clone()), output.row_block(rows));
        for_each_chunk!(V::LANES, input.cols(), |chunk| {
            let max: V = self.maxima.load(isa, chunk);
            let mut block_sum = V::zero(isa);
            for row in 0..input.rows() {
                let e = exp_nonpositive(input.row(row).load::<V>(isa, chunk) - max);
                output.row(row).store(chunk, e);
                block_sum = block_sum + e;
            }
            CompensatedSum::add_to(self.totals, self.excesses, chunk, block_sum);
        });
    }

    #[inline(always)]
    fn normalise(&self, output: MatrixMut) {
        let (isa, factors) = (self.isa, self.totals);
        for_each_chunk!(V::LANES, output.cols(), |chunk| {
            factors.store(chunk, V::splat(isa, 1.0) / self.totals.load_or(isa, chunk, 1.0));
        });
        // From the last row back, as that is the one most likely to be in the cache.
        for row in (0..output.rows()).rev().map(|row| output.row(row)) {
            for_each_chunk!(V::LANES, row.len(), |chunk| {
                row.store(chunk, row.load::<V>(isa, chunk) * factors.load(isa, chunk));
            });
        }
    }
}
