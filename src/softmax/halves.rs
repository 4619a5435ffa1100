//! The forward formulas on contiguous rows of 16-bit floats, with the bits of [`super::along`].
//!
//! The first pass widens a row as it finds the maximum, and the last one rounds as it writes. Two
//! more passes, to and from a buffer, would add half to the time.

use super::along::{self, GROUP};
use super::formula::Formula;
use super::prefetch::Prefetcher;
use super::stage::Operands;
use crate::isa::{Isa, Pair, Vector, dispatch, with_isa};
use crate::runtime::{Result, scratch};
use crate::view::{
    Bf16, Chunk, Dtype, Element, F16, Matrix, MatrixMut, Read, Span, SpanMut, blocks,
    for_each_chunk,
};

pub fn suits(&Operands { inputs: [input, _], output }: &Operands) -> bool {
    matches!(input.dtype(), Dtype::F16 | Dtype::Bf16)
        && input.dtype() == output.dtype()
        && input.has_contiguous_rows()
        && output.has_contiguous_rows()
        && with_isa!(|isa| isa.unrolls())
}

/// Computes a plane that [`suits`].
pub fn run<F: Formula>(plane: &Operands) -> Result<()> {
    let (len, group) = (plane.output.cols(), along::group_of(plane.output.cols()));
    let stride = len.next_multiple_of(4 * 16);
    scratch::with(group * stride, |scratch| {
        let buffer = Matrix::dense(scratch, group, stride);
        dispatch!(|isa| if isa.unrolls() {
            in_groups::<F, _>(isa, plane, buffer);
        });
    })
}

/// Each row of `buffer` has room for whole vectors.
#[inline(always)]
fn in_groups<F: Formula, I: Isa>(isa: I, plane: &Operands, buffer: MatrixMut) {
    let (input, output) = (plane.inputs[0], plane.output);
    let (len, is_f16) = (output.cols(), output.dtype() == Dtype::F16);
    let ahead = [Prefetcher::at(input, buffer.rows(), 0), Prefetcher::at(output.read_only(), 0, 0)];
    for rows in blocks(0..output.rows(), buffer.rows()) {
        let (mut maxima, mut summaries) = ([0.0; GROUP], [1.0; 16]);
        for (index, (row, max)) in rows.clone().zip(&mut maxima).enumerate() {
            *max = match is_f16 {
                true => widen(isa, input.typed::<F16>().row(row), buffer.row(index)),
                false => widen(isa, input.typed::<Bf16>().row(row), buffer.row(index)),
            };
        }
        let spans = |index: usize| {
            let floats = buffer.row(index).slice(0..len.next_multiple_of(16));
            ([floats.read_only(); 2], floats)
        };
        for (index, ((row, max), sum)) in rows.clone().zip(maxima).zip(&mut summaries).enumerate() {
            let prefetch = |chunk: Chunk| {
                ahead.iter().for_each(|it| it.down(row).prefetch::<1>(chunk.start()))
            };
            *sum = along::add_terms::<F, f32, I>(isa, spans(index), max, prefetch);
        }
        along::summarise::<F, f32, I>(isa, &mut summaries);
        for (index, ((row, max), summary)) in rows.zip(maxima).zip(summaries).enumerate() {
            let known = [I::F32x16::splat(isa, max), I::F32x16::splat(isa, summary)];
            match is_f16 {
                true => finish::<F, _, F16>(spans(index).1, known, output.typed().row(row)),
                false => finish::<F, _, Bf16>(spans(index).1, known, output.typed().row(row)),
            }
        }
    }
}

/// Copies a row to `floats` and returns its maximum. The rest of the last vector gets negative
/// infinity, whose term is 0.
#[inline(always)]
fn widen<I: Isa, T: Element>(isa: I, row: Span<Read, T>, floats: SpanMut) -> f32 {
    let mut max = Pair::<I::F32x16>::splat(isa, f32::NEG_INFINITY);
    for_each_chunk!(32, row.len(), |chunk| {
        let values: Pair<I::F32x16> = row.load_or(isa, chunk, f32::NEG_INFINITY);
        floats.store(Chunk::at(chunk.start(), 32), values);
        max = max.max(values);
    });
    max.greatest()
}

/// `floats` holds the row's terms if the formula keeps them, and else its inputs.
#[inline(always)]
fn finish<F: Formula, V: Vector, T: Element>(
    floats: SpanMut,
    [max, summary]: [V; 2],
    row: SpanMut<T>,
) {
    let floats = floats.slice(0..row.len());
    for_each_chunk!(16, row.len(), |chunk| {
        row.store(chunk, F::result_at(([floats.read_only(); 2], floats), max, summary, chunk));
    });
}
