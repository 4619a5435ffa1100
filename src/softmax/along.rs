//! Vectors along contiguous lanes, in three passes: maximum, sum of terms, results.
//!
//! The maximum may skip a NaN, which still spoils its lane through the sum.

use super::formula::Formula;
use super::stage::{Direct, Row};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Pair, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{Read, Span, Working, blocks, for_each_chunk};

/// The elements whose terms are added plainly: 16 for each of the 16 vector lanes.
pub const BLOCK: usize = 256;
/// The most lanes that go through a pass together.
const GROUP: usize = 8;
/// The elements that a group may hold and still stay in L1.
const GROUP_ELEMENTS: usize = 2048;

/// Each row is a lane.
#[inline(never)]
pub fn run<F: Formula, W: Exponential>(lanes: &Direct<W>) {
    // Each pass ends in a long chain of dependent steps, which the group's next lane hides.
    let len = lanes.output.cols();
    let group = if len <= GROUP_ELEMENTS / GROUP { GROUP } else { (GROUP_ELEMENTS / len).max(1) };
    let upcoming = &lanes.further_down(group);
    dispatch!(|isa| in_groups::<F, W, _>(isa, lanes.checked::<F>(), group, *upcoming));
}

#[inline(always)]
fn in_groups<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    lanes: Direct<W>,
    group: usize,
    upcoming: [Upcoming; 2],
) {
    for rows in blocks(0..lanes.output.rows(), group) {
        let (mut maxima, mut summaries) = ([W::zeroed(); GROUP], [W::from(1.0); 16]);
        if F::FORWARD {
            for (row, max) in rows.clone().zip(&mut maxima) {
                *max = maximum(isa, lanes.inputs[0].row(row));
            }
        }
        for ((row, max), sum) in rows.clone().zip(maxima).zip(&mut summaries) {
            *sum = add_terms::<F, W, I>(isa, lanes.row(row), max, upcoming[0].down(row));
        }
        for start in (0..GROUP).step_by(W::Widest::<I>::LANES) {
            F::summary(W::Widest::<I>::read(isa, &summaries[start..]))
                .write(&mut summaries[start..]);
        }
        for ((row, max), summary) in rows.zip(maxima).zip(summaries) {
            finish::<F, W, I>(
                isa,
                lanes.row(row),
                max,
                summary,
                [upcoming[0].down(row), upcoming[1].down(row)],
            );
        }
    }
}

/// The greatest element.
#[inline(always)]
pub fn maximum<W: Working, I: Isa>(isa: I, input: Span<Read, W>) -> W {
    let mut max = Pair::<Pair<W::Widest<I>>>::splat(isa, f32::NEG_INFINITY.into());
    for_each_chunk!(4 * W::Widest::<I>::LANES, input.len(), |chunk| {
        max = max.max(input.load_or(isa, chunk, f32::NEG_INFINITY));
    });
    max.greatest()
}

/// The sum of the terms, which it also stores if the formula keeps them.
#[inline(always)]
pub fn add_terms<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    ([first, second], output): Row<W>,
    max: W,
    upcoming: Upcoming,
) -> W {
    let (max, mut sum) = (W::X16::<I>::splat(isa, max), CompensatedSum::zero(isa));
    // Either fill has a term of 0.
    let fill = if F::FORWARD { f32::NEG_INFINITY } else { 0.0 };
    for block in blocks(0..output.len(), BLOCK) {
        let (inputs, start) =
            ([first.slice(block.clone()), second.slice(block.clone())], block.start);
        let (output, mut block_sum) = (output.slice(block), W::X16::<I>::zero(isa));
        for_each_chunk!(16, output.len(), |chunk| {
            if F::FORWARD {
                upcoming.prefetch(start + chunk.start());
            }
            let term = F::term(F::operands(inputs, max, chunk, fill));
            if F::KEEPS_TERMS {
                output.store(chunk, term);
            } else if F::FORWARD {
                output.prefetch(chunk.start());
            }
            block_sum = block_sum + term;
        });
        if start == 0 {
            sum.total = block_sum;
        } else {
            sum = sum.plus(block_sum);
        }
    }
    sum.total.sum()
}

/// Writes the results, after [`add_terms`] on the same row.
#[inline(always)]
pub fn finish<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    ([first, second], output): Row<W>,
    max: W,
    summary: W,
    upcoming: [Upcoming; 2],
) {
    let (max, summary) = (W::X16::<I>::splat(isa, max), W::X16::<I>::splat(isa, summary));
    let inputs = [first.slice(0..output.len()), second.slice(0..output.len())];
    for_each_chunk!(16, output.len(), |chunk| {
        if F::SLOW_RESULTS {
            upcoming[0].prefetch(chunk.start());
            upcoming[1].prefetch(chunk.start());
        }
        output.store(chunk, F::result_at((inputs, output), max, summary, chunk));
    });
}

/// The summary of one lane's sum.
#[inline(always)]
pub fn summary_of<F: Formula, W: Exponential, I: Isa>(isa: I, sum: W) -> W {
    F::summary(W::Widest::<I>::splat(isa, sum)).greatest()
}
