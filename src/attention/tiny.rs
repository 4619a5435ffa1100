//! Attention with a few keys and short heads, where vectors along either would be nearly empty.
//!
//! Each SIMD lane works on a different row, so the buffers hold a band transposed. The steps are
//! those of a [band](super::band) with one block, and give the same bits.

use std::iter::zip;

use super::LANES;
use super::problem::{Problem, Rows};
use super::weights::{FEW_KEYS, Mask, weigh_across};
use crate::isa::{Isa, Vector, dispatch_narrow};
use crate::view::{Chunk, Matrix, MatrixMut};

/// The longest heads for which this is faster.
const MAX_SIZE: usize = 12;

pub fn suits(problem: &Problem) -> bool {
    (1..=FEW_KEYS).contains(&problem.keys) && problem.size.max(problem.value_size) <= MAX_SIZE
}

/// The floats of scratch memory that [`attend`] needs for up to that many rows.
pub fn scratch_len(problem: &Problem, rows: usize) -> usize {
    shapes(problem, rows).iter().map(|[rows, cols]| rows * cols).sum()
}

/// Those of the buffers in [`Buffers`].
fn shapes(problem: &Problem, rows: usize) -> [[usize; 2]; 6] {
    let (Problem { keys, size, value_size, .. }, rows) = (*problem, rows.next_multiple_of(LANES));
    [[size, rows], [keys, rows], [1, rows], [value_size, rows], [keys, size], [keys, value_size]]
}

struct Buffers<'a> {
    queries: MatrixMut<'a>,
    mask: Option<Mask<'a>>,
    /// How many keys each row could see without a mask.
    horizons: MatrixMut<'a>,
    results: MatrixMut<'a>,
    keys: MatrixMut<'a>,
    values: MatrixMut<'a>,
}

/// Computes these rows of the output.
pub fn attend(problem: &Problem, rows: &Rows, mut scratch: &mut [f32]) {
    let height = rows.range.len();
    let [queries, mask, horizons, results, keys, values] =
        shapes(problem, height).map(|[rows, cols]| {
            Matrix::dense(scratch.split_off_mut(..rows * cols).expect("there is room"), rows, cols)
        });
    problem.read_queries(rows, queries.col_block(0..height).transposed());
    problem.read_mask(rows, 0..problem.keys, mask.col_block(0..height).transposed());
    for (given, buffer) in zip(problem.keys_and_values(rows.group), [keys, values]) {
        given.copy_to(buffer.into());
    }
    // The rows that see all keys come last.
    let hidden =
        problem.horizons(rows.range.start).take(height).take_while(|&it| it < problem.keys);
    dispatch_narrow!(|isa| fill(isa, horizons, problem.keys as f32));
    hidden.enumerate().for_each(|(row, horizon)| horizons.set(0, row, horizon as f32));

    let mask = problem.mask_type().map(|dtype| Mask::new(mask, dtype));
    let (buffers, scale) =
        (&Buffers { queries, mask, horizons, results, keys, values }, problem.scale);
    dispatch_narrow!(|isa| buffers.compute(isa, height, scale));
    problem.write_output(rows, results.col_block(0..height).transposed());
}

#[inline(always)]
fn fill<I: Isa>(isa: I, row: MatrixMut, value: f32) {
    row.row(0).fill(I::F32::splat(isa, value));
}

impl Buffers<'_> {
    #[inline(always)]
    fn compute<I: Isa>(&self, isa: I, height: usize, scale: f32) {
        let Self { queries, mask, horizons, results, keys, values } = *self;
        let zero = I::F32::zero(isa);
        for rows in Chunk::at(0, height).pieces(I::F32::LANES) {
            let (mut scores, mut is_hidden) = ([zero; FEW_KEYS], [zero.lt(zero); FEW_KEYS]);
            for col in 0..keys.cols() {
                let query = zero.constant(scale) * queries.row(col).load(isa, rows);
                for (key, score) in scores.iter_mut().enumerate().take(keys.rows()) {
                    *score = query.mul_add(zero.constant(keys.get(key, col)), *score);
                }
            }
            let horizons: I::F32 = horizons.row(0).load(isa, rows);
            for (key, (score, is_hidden)) in
                zip(&mut scores, &mut is_hidden).enumerate().take(keys.rows())
            {
                // This is what the mask makes of a score of 0.
                let mut probe = zero;
                if let Some(mask) = mask {
                    let own = mask.buffer.row(key).load(isa, rows);
                    (*score, probe) = (mask.applied(*score, own), mask.applied(zero, own));
                }
                let (is_near, never) =
                    (zero.constant(key as f32).lt(horizons), zero.constant(f32::NEG_INFINITY));
                *score = Vector::select(is_near, *score, never);
                *is_hidden = I::F32::select(is_near, probe, never).lt(zero.constant(f32::MIN));
            }
            let [_, total] = weigh_across(&mut scores, keys.rows());
            // A total is 0, or at least 1, or NaN.
            let factor =
                I::F32::select(total.lt(zero.constant(1.0)), zero, zero.constant(1.0) / total);
            for col in 0..values.cols() {
                let mut sum = zero;
                for (key, (weight, is_hidden)) in
                    zip(scores, is_hidden).enumerate().take(keys.rows())
                {
                    // A hidden value may be anything.
                    sum = Vector::select(
                        is_hidden,
                        sum,
                        weight.mul_add(zero.constant(values.get(key, col)), sum),
                    );
                }
                results.row(col).store(rows, (sum + zero) * factor);
            }
        }
    }
}
