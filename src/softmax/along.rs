//! The kernel for contiguous rows. Its vectors run along a row, in three passes: the maximum, the
//! sum of the terms, and the results.
//!
//! The maximum may skip a NaN. The NaN still reaches every result of its row, through the sum.

use super::formula::{Formula, Spans};
use super::prefetch::Prefetcher;
use super::stage::Direct;
use crate::isa::{Isa, Pair, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{Chunk, Read, Span, Working, blocks, for_each_chunk};

/// The elements whose terms are added without compensation: 16 terms in each of 16 SIMD lanes.
pub const BLOCK: usize = 256;
/// The most rows that go through a pass together.
pub const GROUP: usize = 8;
/// The elements that a group may hold and still stay in L1.
const GROUP_ELEMENTS: usize = 2048;

/// Which passes to run over a piece of one row, and the values that go in and come out.
#[derive(Clone, Copy)]
pub struct Passes<W> {
    pub maximum: bool,
    pub terms: bool,
    pub results: bool,
    /// The row's maximum. If that pass runs, it is replaced by the piece's maximum.
    pub max: W,
    /// The row's sum of terms. If that pass runs, it is replaced by the piece's sum.
    pub sum: W,
}

/// How many rows of `len` elements go through a pass together.
#[inline(always)]
pub fn group_of(len: usize) -> usize {
    if len <= GROUP_ELEMENTS / GROUP { GROUP } else { (GROUP_ELEMENTS / len).max(1) }
}

/// Computes each row of the plane.
#[inline]
pub fn run<F: Formula, W: Exponential>(plane: &Direct<W>) {
    let group = group_of(plane.output.cols());
    let ahead = &plane.prefetchers_below(if F::FORWARD { group } else { 1 });
    let (max, sum) = (W::zeroed(), W::zeroed());
    let all = Passes { maximum: true, terms: true, results: true, max, sum };
    run_passes::<F, W>(plane, group, ahead, &mut { all });
}

/// Runs the chosen passes, on `group` rows at a time. If the plane has more than one row, all
/// passes must be chosen.
#[inline(never)]
pub fn run_passes<F: Formula, W: Exponential>(
    plane: &Direct<W>,
    group: usize,
    ahead: &[Prefetcher; 2],
    passes: &mut Passes<W>,
) {
    dispatch!(|isa| if F::FORWARD {
        in_groups::<F, W, _>(isa, plane.checked::<F>(), group, ahead[0], passes)
    } else {
        staggered::<F, W, _>(isa, plane.checked::<F>(), *ahead, passes)
    });
}

/// The forward formulas. Each pass ends in a long chain of dependent steps. Running it on several
/// rows in a row lets the CPU overlap those chains.
#[inline(always)]
fn in_groups<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    plane: Direct<W>,
    group: usize,
    ahead: Prefetcher,
    passes: &mut Passes<W>,
) {
    for rows in blocks(0..plane.output.rows(), group) {
        let (mut maxima, mut summaries) = ([passes.max; GROUP], [W::from(1.0); 16]);
        for (row, max) in rows.clone().zip(&mut maxima).filter(|_| passes.maximum) {
            *max = maximum(isa, plane.inputs[0].row(row));
        }
        summaries[0] = passes.sum;
        for ((row, max), sum) in
            rows.clone().zip(maxima).zip(&mut summaries).filter(|_| passes.terms)
        {
            let prefetch = |chunk: Chunk| ahead.down(row).prefetch::<1>(chunk.start());
            *sum = add_terms::<F, W, I>(isa, plane.spans(row), max, prefetch);
        }
        if !passes.results {
            (passes.max, passes.sum) = (maxima[0], summaries[0]);
            return;
        }
        summarise::<F, W, I>(isa, &mut summaries);
        for ((row, max), summary) in rows.zip(maxima).zip(summaries) {
            finish::<F, W, I>(isa, plane.spans(row), [max, summary], [ahead; 2]);
        }
    }
}

/// The gradients. This sums each row while it writes the results of the row before. The passes have
/// little arithmetic, and this way they read and write memory at the same time, as a copy does.
#[inline(always)]
fn staggered<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    plane: Direct<W>,
    ahead: [Prefetcher; 2],
    passes: &mut Passes<W>,
) {
    let (last, mut sum) = (plane.output.rows() - 1, passes.sum);
    if passes.terms {
        sum = add_terms::<F, W, I>(isa, plane.spans(0), W::zeroed(), |_| {});
    }
    if !passes.results {
        passes.sum = sum;
        return;
    }
    for row in 0..last {
        // A gradient has no maximum, and its summary is the sum.
        let (before, known) = (plane.spans(row), [W::zeroed(), sum]);
        let ahead = ahead.map(|input| input.down(row));
        sum = add_terms::<F, W, I>(
            isa,
            plane.spans(row + 1),
            W::zeroed(),
            #[inline(always)]
            |chunk| finish_chunk::<F, W, I>(isa, before, known, ahead, chunk),
        );
    }
    let ahead = ahead.map(|input| input.down(last));
    finish::<F, W, I>(isa, plane.spans(last), [W::zeroed(), sum], ahead);
}

/// Replaces the sums of a group by their summaries. The others are 1.
#[inline(always)]
pub fn summarise<F: Formula, W: Exponential, I: Isa>(isa: I, sums: &mut [W; 16]) {
    for start in (0..GROUP).step_by(W::Widest::<I>::LANES) {
        F::summary(W::Widest::<I>::read(isa, &sums[start..])).write(&mut sums[start..]);
    }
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

/// Returns the sum of the terms, and stores them in the output if the formula keeps them. It calls
/// `meanwhile` once for each chunk.
#[inline(always)]
pub fn add_terms<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    ([first, second], output): Spans<W>,
    max: W,
    meanwhile: impl Fn(Chunk),
) -> W {
    let mut sum = CompensatedSum::zero(isa);
    for block in blocks(0..output.len(), BLOCK) {
        let (inputs, start) =
            ([first.slice(block.clone()), second.slice(block.clone())], block.start);
        let (output, mut block_sum) = (output.slice(block), W::X16::<I>::zero(isa));
        if I::UNROLLS {
            for_each_chunk!(16, output.len(), |chunk| {
                meanwhile(chunk.moved_by(start));
                block_sum =
                    block_sum + terms::<F, W, _>((inputs, output), Vector::splat(isa, max), chunk);
            });
        } else {
            // Compact code takes one register at a time, and keeps the sixteen sums in memory.
            let (max, mut lanes) = (W::Widest::<I>::splat(isa, max), [W::zeroed(); 16]);
            for_each_chunk!(W::Widest::<I>::LANES, output.len(), |chunk| {
                meanwhile(chunk.moved_by(start));
                let sums = &mut lanes[chunk.start() % 16..];
                (terms::<F, W, _>((inputs, output), max, chunk) + Vector::read(isa, sums))
                    .write(sums);
            });
            block_sum = Vector::read(isa, &lanes);
        }
        if start == 0 {
            sum.total = block_sum;
        } else {
            sum = sum.plus(block_sum);
        }
    }
    sum.value().sum()
}

/// The terms of a chunk, which are also stored if the formula keeps them.
#[inline(always)]
fn terms<F: Formula, W: Exponential, V: Vector<W>>(
    (inputs, output): Spans<W>,
    max: V,
    chunk: Chunk,
) -> V {
    let terms = F::term(F::operands(inputs, max, chunk, F::FILL));
    if F::KEEPS_TERMS {
        output.store(chunk, terms);
    } else if F::FORWARD {
        output.prefetch(chunk.start());
    }
    terms
}

/// Writes the results, after [`add_terms`] on the same row. Its maximum and summary are `known`.
#[inline(always)]
fn finish<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    ([first, second], output): Spans<W>,
    known: [W; 2],
    ahead: [Prefetcher; 2],
) {
    let inputs = [first.slice(0..output.len()), second.slice(0..output.len())];
    for_each_chunk!(if I::UNROLLS { 16 } else { W::Widest::<I>::LANES }, output.len(), |chunk| {
        finish_chunk::<F, W, I>(isa, (inputs, output), known, ahead, chunk);
    });
}

#[inline(always)]
fn finish_chunk<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    row @ (_, output): Spans<W>,
    [max, summary]: [W; 2],
    ahead: [Prefetcher; 2],
    chunk: Chunk,
) {
    if F::SLOW_RESULTS {
        ahead[0].prefetch::<1>(chunk.start());
        ahead[1].prefetch::<1>(chunk.start());
    }
    if I::UNROLLS {
        let max = W::X16::<I>::splat(isa, max);
        output.store(chunk, F::result_at(row, max, max.constant(summary), chunk));
    } else {
        let max = W::Widest::<I>::splat(isa, max);
        output.store(chunk, F::result_at(row, max, max.constant(summary), chunk));
    }
}
