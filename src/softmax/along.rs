//! Vectors along contiguous lanes, in three passes: maximum, sum of terms, results.
//!
//! The maximum may skip a NaN, which still spoils its lane through the sum.

use super::formula::Formula;
use super::stage::{Direct, Row};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Pair, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{Chunk, Read, Span, Working, blocks, for_each_chunk};

/// The elements whose terms are added plainly: 16 for each of the 16 vector lanes.
pub const BLOCK: usize = 256;
/// The most lanes that go through a pass together.
const GROUP: usize = 8;
/// The elements that a group may hold and still stay in L1.
const GROUP_ELEMENTS: usize = 2048;

/// Some of the passes over a piece of one lane, and what they need or find.
#[derive(Clone, Copy)]
pub struct Passes<W> {
    pub maximum: bool,
    pub terms: bool,
    pub results: bool,
    /// The lane's maximum, unless that pass runs, which gives the piece's.
    pub max: W,
    /// Likewise its sum of terms.
    pub sum: W,
}

/// Each row is a lane.
#[inline]
pub fn run<F: Formula, W: Exponential>(lanes: &Direct<W>) {
    let len = lanes.output.cols();
    let group = if len <= GROUP_ELEMENTS / GROUP { GROUP } else { (GROUP_ELEMENTS / len).max(1) };
    let upcoming = &lanes.further_down(if F::FORWARD { group } else { 1 });
    let (max, sum) = (W::zeroed(), W::zeroed());
    let all = Passes { maximum: true, terms: true, results: true, max, sum };
    run_passes::<F, W>(lanes, group, upcoming, &mut { all });
}

/// With more than one row, all passes run. `group` rows go through each together.
#[inline(never)]
pub fn run_passes<F: Formula, W: Exponential>(
    lanes: &Direct<W>,
    group: usize,
    upcoming: &[Upcoming; 2],
    passes: &mut Passes<W>,
) {
    dispatch!(|isa| if F::FORWARD {
        in_groups::<F, W, _>(isa, lanes.checked::<F>(), group, upcoming[0], passes)
    } else {
        staggered::<F, W, _>(isa, lanes.checked::<F>(), *upcoming, passes)
    });
}

/// Each pass ends in a long chain of dependent steps, which the group's next lane hides.
#[inline(always)]
fn in_groups<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    lanes: Direct<W>,
    group: usize,
    upcoming: Upcoming,
    passes: &mut Passes<W>,
) {
    for rows in blocks(0..lanes.output.rows(), group) {
        let (mut maxima, mut summaries) = ([passes.max; GROUP], [W::from(1.0); 16]);
        for (row, max) in rows.clone().zip(&mut maxima).filter(|_| passes.maximum) {
            *max = maximum(isa, lanes.inputs[0].row(row));
        }
        summaries[0] = passes.sum;
        for ((row, max), sum) in
            rows.clone().zip(maxima).zip(&mut summaries).filter(|_| passes.terms)
        {
            let prefetch = |chunk: Chunk| upcoming.down(row).prefetch::<1>(chunk.start());
            *sum = add_terms::<F, W, I>(isa, lanes.row(row), max, prefetch);
        }
        if !passes.results {
            (passes.max, passes.sum) = (maxima[0], summaries[0]);
            return;
        }
        for start in (0..GROUP).step_by(W::Widest::<I>::LANES) {
            F::summary(W::Widest::<I>::read(isa, &summaries[start..]))
                .write(&mut summaries[start..]);
        }
        for ((row, max), summary) in rows.zip(maxima).zip(summaries) {
            let [max, summary] = [W::X16::<I>::splat(isa, max), W::X16::<I>::splat(isa, summary)];
            finish::<F, W, I>(lanes.row(row), max, summary, [upcoming; 2]);
        }
    }
}

/// A gradient sums each lane while it finishes the one before. Its passes have little arithmetic,
/// and this way memory is read and written at once, as by a copy.
#[inline(always)]
fn staggered<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    lanes: Direct<W>,
    upcoming: [Upcoming; 2],
    passes: &mut Passes<W>,
) {
    let (zero, last, mut sum) = (W::X16::<I>::zero(isa), lanes.output.rows() - 1, passes.sum);
    if passes.terms {
        sum = add_terms::<F, W, I>(isa, lanes.row(0), W::zeroed(), |_| {});
    }
    if !passes.results {
        passes.sum = sum;
        return;
    }
    for row in 0..last {
        let (before, summary) = (lanes.row(row), F::summary(zero.constant(sum)));
        let upcoming = upcoming.map(|input| input.down(row));
        sum = add_terms::<F, W, I>(
            isa,
            lanes.row(row + 1),
            W::zeroed(),
            #[inline(always)]
            |chunk| finish_chunk::<F, W, I>(before, zero, summary, upcoming, chunk),
        );
    }
    let upcoming = upcoming.map(|input| input.down(last));
    finish::<F, W, I>(lanes.row(last), zero, F::summary(zero.constant(sum)), upcoming);
}

/// The greatest element.
#[inline(always)]
fn maximum<W: Working, I: Isa>(isa: I, input: Span<Read, W>) -> W {
    let mut max = Pair::<Pair<W::Widest<I>>>::splat(isa, f32::NEG_INFINITY.into());
    for_each_chunk!(4 * W::Widest::<I>::LANES, input.len(), |chunk| {
        max = max.max(input.load_or(isa, chunk, f32::NEG_INFINITY));
    });
    max.greatest()
}

/// The sum of the terms, which it also stores if the formula keeps them. Each chunk of them goes
/// with a call of `meanwhile`.
#[inline(always)]
fn add_terms<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    ([first, second], output): Row<W>,
    max: W,
    meanwhile: impl Fn(Chunk),
) -> W {
    let (max, mut sum) = (W::X16::<I>::splat(isa, max), CompensatedSum::zero(isa));
    for block in blocks(0..output.len(), BLOCK) {
        let (inputs, start) =
            ([first.slice(block.clone()), second.slice(block.clone())], block.start);
        let (output, mut block_sum) = (output.slice(block), W::X16::<I>::zero(isa));
        for_each_chunk!(16, output.len(), |chunk| {
            meanwhile(chunk.moved_by(start));
            let term = F::term(F::operands(inputs, max, chunk, F::FILL));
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
    sum.value().sum()
}

/// Writes the results, after [`add_terms`] on the same row.
#[inline(always)]
fn finish<F: Formula, W: Exponential, I: Isa>(
    ([first, second], output): Row<W>,
    max: W::X16<I>,
    summary: W::X16<I>,
    upcoming: [Upcoming; 2],
) {
    let inputs = [first.slice(0..output.len()), second.slice(0..output.len())];
    for_each_chunk!(16, output.len(), |chunk| {
        finish_chunk::<F, W, I>((inputs, output), max, summary, upcoming, chunk);
    });
}

#[inline(always)]
fn finish_chunk<F: Formula, W: Exponential, I: Isa>(
    row @ (_, output): Row<W>,
    max: W::X16<I>,
    summary: W::X16<I>,
    upcoming: [Upcoming; 2],
    chunk: Chunk,
) {
    if F::SLOW_RESULTS {
        upcoming[0].prefetch::<1>(chunk.start());
        upcoming[1].prefetch::<1>(chunk.start());
    }
    output.store(chunk, F::result_at(row, max, summary, chunk));
}
