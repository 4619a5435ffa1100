//! Layer normalisation: (x - mean) / √(variance + epsilon) · scale + shift, across channels.
//!
//! The first pass finds the mean. The second sums the deviations from it as well as their squares,
//! which makes up for the mean's rounding, so the result stays accurate far from zero.

use crate::isa::{Isa, LINE, Pair, Register, Vector, dispatch, outline};
use crate::runtime::{Result, scratch};
use crate::vector::{self, CompensatedSum};
use crate::view::{Element, Matrix, MatrixMut, Read, Span, SpanMut, blocks, for_each_chunk};

/// Where the channels of one position lie in a matrix without gaps.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    Row,
    Column,
}

/// The parameters, with an element of each span per channel.
#[derive(Clone, Copy)]
pub struct Normalisation<'a> {
    pub scale: Span<'a>,
    pub shift: Span<'a>,
    pub epsilon: f32,
}

/// The columns that one sweep takes. Their statistics stay in L1.
const STRIP: usize = 512;
/// The rows that are added plainly, between two visits to those statistics.
const BLOCK: usize = 8;

impl Normalisation<'_> {
    /// `output` may be the very view of `input`, which is not empty. If the channels lie in columns,
    /// it may hold several tensors, one below another.
    pub fn apply<T: Element>(
        self,
        input: Matrix<Read, T>,
        output: MatrixMut<T>,
        channels: Placement,
    ) -> Result<()> {
        let (input, output) = match channels {
            Placement::Row => (input, output),
            Placement::Column if input.cols() == 1 => {
                // Each tensor has one position, so its column is a row in memory.
                let (len, count) = (self.scale.len(), input.rows() / self.scale.len());
                let (Some(input), Some(output)) = (input.flatten(), output.flatten()) else {
                    unreachable!("a single column has no gaps")
                };
                (Matrix::dense(input, count, len), Matrix::dense(output, count, len))
            }
            Placement::Column => {
                return scratch::with(5 * STRIP, |scratch| {
                    for rows in blocks(0..input.rows(), self.scale.len()) {
                        for cols in blocks(0..input.cols(), STRIP) {
                            let statistics = Matrix::dense(&mut *scratch, 5, cols.len());
                            let input = input.block(rows.clone(), cols.clone());
                            let output = output.block(rows.clone(), cols);
                            dispatch!(|isa| self.columns(isa, input, output, statistics));
                        }
                    }
                });
            }
        };
        dispatch!(|isa| for row in 0..input.rows() {
            self.row(isa, input.row(row), output.row(row), input.row_stride() as usize);
        });
        Ok(())
    }

    /// Meanwhile it prefetches the row that starts `next` elements on.
    #[inline(always)]
    fn row<I: Isa, T: Element>(self, isa: I, x: Span<Read, T>, y: SpanMut<T>, next: usize) {
        let share = 1.0 / x.len() as f64;
        let [total] = vector::sums(
            isa,
            x.len(),
            #[inline(always)]
            |chunk, [sum]: [Pair<I::F32x16>; 1]| [sum + x.load(isa, chunk)],
        );
        let mean = (total * share) as f32;
        let [deviations, squares] = vector::sums(
            isa,
            x.len(),
            #[inline(always)]
            |chunk, [deviations, squares]: [Pair<I::F32x16>; 2]| {
                y.prefetch(chunk.start());
                y.prefetch(chunk.start() + LINE);
                let d = x.load_or::<Pair<I::F32x16>>(isa, chunk, mean) - squares.constant(mean);
                [deviations + d, d.mul_add(d, squares)]
            },
        );
        let correction = deviations * share;
        let variance = squares * share - correction * correction;
        let factor = 1.0 / (variance.clamp(0.0, f64::INFINITY) + f64::from(self.epsilon)).sqrt();

        let mean = I::F32x16::splat(isa, mean);
        let (correction, factor) = (mean.constant(correction as f32), mean.constant(factor as f32));
        for_each_chunk!(I::F32x16::LANES, x.len(), |chunk| {
            x.prefetch(chunk.start().wrapping_add(next));
            let standard = (x.load::<I::F32x16>(isa, chunk) - mean - correction) * factor;
            y.store(
                chunk,
                standard.mul_add(self.scale.load(isa, chunk), self.shift.load(isa, chunk)),
            );
        });
    }

    /// The same passes with a column in each lane. They go through memory row by row.
    #[inline(always)]
    fn columns<I: Isa, T: Element>(
        self,
        isa: I,
        input: Matrix<Read, T>,
        output: MatrixMut<T>,
        statistics: MatrixMut,
    ) {
        let (means, sums) = (statistics.row(0), statistics.row_block(1..5));
        let (deviations, squares) = (sums.row(0), sums.row(2));
        let count = I::F32::splat(isa, input.rows() as f32);

        // Deviations from zero give the mean, and those from the mean its correction.
        means.clear(isa);
        sum_deviations::<I::F32, T>(isa, input, means, sums);
        vector::scale(isa, 1.0 / input.rows() as f32, deviations.read_only(), means);
        sum_deviations::<I::F32, T>(isa, input, means, sums);

        let (corrections, factors) = (deviations, squares);
        for_each_chunk!(I::F32::LANES, input.cols(), |chunk| {
            let (zero, correction) =
                (count.constant(0.0), deviations.load::<I::F32>(isa, chunk) / count);
            let variance =
                squares.load_or::<I::F32>(isa, chunk, 1.0) / count - correction * correction;
            let factor =
                zero.constant(1.0) / (zero.max(variance) + zero.constant(self.epsilon)).sqrt();
            factors.store(chunk, factor);
            corrections.store(chunk, correction);
        });
        for channel in 0..input.rows() {
            let (x, y) = (input.row(channel), output.row(channel));
            let scale = I::F32::splat(isa, self.scale.get(channel));
            let shift = I::F32::splat(isa, self.shift.get(channel));
            for_each_chunk!(I::F32::LANES, x.len(), |chunk| {
                let d = x.load::<I::F32>(isa, chunk) - means.load(isa, chunk);
                let standard = (d - corrections.load(isa, chunk)) * factors.load(isa, chunk);
                y.store(chunk, standard.mul_add(scale, shift));
            });
        }
    }
}

/// For each column, the compensated sums of its deviations from its centre and of their squares,
/// each as two rows of `sums`.
#[inline(always)]
fn sum_deviations<V: Register, T: Element>(
    isa: V::Isa,
    input: Matrix<Read, T>,
    centres: SpanMut,
    sums: MatrixMut,
) {
    outline!(isa, {
        for row in 0..sums.rows() {
            sums.row(row).fill(V::zero(isa));
        }
        for rows in blocks(0..input.rows(), BLOCK) {
            let input = input.row_block(rows);
            for_each_chunk!(V::LANES, input.cols(), |chunk| {
                let (mut deviations, mut squares) = (V::zero(isa), V::zero(isa));
                let centre: V = centres.load(isa, chunk);
                for row in 0..input.rows() {
                    let d = input.row(row).load::<V>(isa, chunk) - centre;
                    (deviations, squares) = (deviations + d, d.mul_add(d, squares));
                }
                CompensatedSum::add_to(sums.row(0), sums.row(1), chunk, deviations);
                CompensatedSum::add_to(sums.row(2), sums.row(3), chunk, squares);
            });
        }
    });
}
