//! Vectors across neighbouring lanes. The three passes go through memory row by row, with each
//! lane's maximum and sum in scratch, so no stride makes them miss the cache.
//!
//! A lane's terms are added in order, plainly within each [`BLOCK`] of rows and with compensation
//! across the blocks. So neither its length nor its neighbours change the order.

use std::array::from_fn;
use std::iter::zip;

use super::columns::{BLOCK, for_each_vector};
use super::formula::Formula;
use super::narrow;
use super::stage::{Buffers, Direct, Operands, Row, STAGED};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{Chunk, MatrixMut, Read, Span, SpanMut, blocks, for_each_chunk};

/// The scratch that each lane needs.
const SCRATCH_PER_LANE: usize = 4;

/// The scratch for up to `count` lanes.
pub fn scratch_len(count: usize, fold: usize) -> usize {
    SCRATCH_PER_LANE * count * fold + if fold > 1 { narrow::GROUP * count } else { 0 }
}

/// Each column is a lane. With a `fold`, the buffers leave no gaps.
pub fn run<F: Formula, W: Exponential>(
    lanes: &Operands,
    fold: usize,
    buffers: Buffers<W>,
    scratch: &mut [W],
) {
    let (len, count) = (lanes.output.rows(), lanes.output.cols());
    let at_once = lanes.direct::<W>().is_some() || len * count <= Buffers::<W>::CAPACITY;
    let (state, spare) = scratch.split_at_mut(SCRATCH_PER_LANE * count * fold);
    let state = &mut State::new(state);
    if at_once {
        return buffers.compute(lanes, |lanes| {
            let parts: &[_] = if fold == 1 { &[*lanes] } else { &lanes.folded(fold) };
            if F::FORWARD {
                parts.iter().for_each(|part| state.raise_maxima(part));
                share_maxima(state.maxima, count);
            }
            if fold > 1 {
                let upcoming = upcoming::<F, W>(lanes, narrow::GROUP);
                let sums =
                    [&mut *state.totals, state.excesses].map(|sums| sums[..count].as_mut().into());
                narrow::add_terms::<F, W>(lanes, fold, state.maxima, sums, spare, upcoming);
            } else {
                state.add_terms::<F>(lanes, upcoming::<F, W>(lanes, BLOCK));
            }
            state.summarise::<F>(count);
            parts.iter().for_each(|part| state.finish::<F>(part, true));
        });
    }
    // Each pass converts its blocks anew.
    let height = STAGED.div_ceil(count).next_multiple_of(BLOCK);
    let each_block = || blocks(0..len, height).map(|rows| lanes.row_block(rows));
    if F::FORWARD {
        each_block().for_each(|block| state.raise_maxima(&buffers.open(&block)));
    }
    each_block().for_each(|block| state.add_terms::<F>(&buffers.open(&block), [Upcoming::IDLE; 2]));
    state.summarise::<F>(count);
    let kept = lanes.output.direct::<W>().is_some();
    for block in each_block() {
        buffers.compute(&block, |block| state.finish::<F>(block, kept));
    }
}

/// What to prefetch while adding the terms of a plane, if that is small and has no gaps. A gradient
/// asks for what lies `lead` rows ahead. A forward formula asks for that of the output, and for the
/// next plane, which most likely follows this one.
fn upcoming<F: Formula, W: Exponential>(plane: &Direct<W>, lead: usize) -> [Upcoming; 2] {
    let small = plane.output.rows() * plane.output.cols() <= Buffers::<W>::CAPACITY;
    if !small || plane.unbuffered().output.as_one_row().is_none() {
        [Upcoming::IDLE; 2]
    } else if F::FORWARD {
        let output = Upcoming::at(plane.output.read_only().into(), lead, 0);
        [plane.further_down(plane.output.rows())[0], output]
    } else {
        plane.further_down(lead)
    }
}

/// Joined rows have several maxima for each of `count` lanes. Gives all of them the greatest.
fn share_maxima<W: Exponential>(maxima: &mut [W], count: usize) {
    let (first, others) = maxima.split_at_mut(count);
    for other in others.chunks_exact(count) {
        zip(&mut *first, other)
            .for_each(|(max, &other)| *max = if *max > other { *max } else { other });
    }
    repeat_first(maxima, count);
}

/// Repeats the first `count` values over all the others.
fn repeat_first<W: Copy>(values: &mut [W], count: usize) {
    let (first, others) = values.split_at_mut(count);
    others.chunks_exact_mut(count).for_each(|other| other.copy_from_slice(first));
}

/// What is known of each lane so far.
struct State<'a, W> {
    maxima: &'a mut [W],
    /// The sums, and at last their summaries.
    totals: &'a mut [W],
    excesses: &'a mut [W],
    /// The sums of a block that is under way.
    subtotals: &'a mut [W],
}

impl<'a, W: Exponential> State<'a, W> {
    fn new(scratch: &'a mut [W]) -> Self {
        let mut rows = scratch.chunks_exact_mut(scratch.len() / SCRATCH_PER_LANE);
        let [maxima, totals, excesses, subtotals] = from_fn(|_| rows.next().unwrap_or_default());
        maxima.fill(f32::NEG_INFINITY.into());
        totals.fill(W::zeroed());
        excesses.fill(W::zeroed());
        subtotals.fill(W::zeroed());
        Self { maxima, totals, excesses, subtotals }
    }

    #[inline(never)]
    fn raise_maxima(&mut self, lanes: &Direct<W>) {
        dispatch!(|isa| raise_maxima(isa, self.maxima.into(), *lanes));
    }

    #[inline(never)]
    fn add_terms<F: Formula>(&mut self, lanes: &Direct<W>, upcoming: [Upcoming; 2]) {
        dispatch!(|isa| add_terms::<F, W, _>(isa, self, *lanes, upcoming));
    }

    /// Turns the totals of `count` lanes into their summaries, for each of the joined rows.
    #[inline(never)]
    fn summarise<F: Formula>(&mut self, count: usize) {
        let [totals, excesses] = [&mut self.totals[..count], &mut self.excesses[..count]];
        dispatch!(|isa| summarise::<F, W, _>(isa, totals.into(), excesses.into()));
        repeat_first(self.totals, count);
    }

    /// `kept` says whether the output still holds what [`Self::add_terms`] left there.
    #[inline(never)]
    fn finish<F: Formula>(&self, lanes: &Direct<W>, kept: bool) {
        dispatch!(|isa| finish::<F, W, _>(isa, self, *lanes, kept));
    }
}

#[inline(always)]
fn raise_maxima<W: Exponential, I: Isa>(isa: I, maxima: SpanMut<W>, lanes: Direct<W>) {
    for rows in blocks(0..lanes.output.rows(), BLOCK) {
        let input = lanes.inputs[0].row_block(rows);
        for_each_vector!(isa, input.cols(), |zero, chunk| {
            let mut max = load_like(zero, maxima.read_only(), chunk);
            for row in 0..input.rows() {
                max = max.max(input.row(row).load(isa, chunk));
            }
            maxima.store(chunk, max);
        });
    }
}

#[inline(always)]
fn add_terms<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    state: &mut State<W>,
    lanes: Direct<W>,
    upcoming: [Upcoming; 2],
) {
    let cols = lanes.output.cols();
    let maxima = Span::from(&state.maxima[..cols]);
    let [totals, excesses, subtotals] = [&mut *state.totals, state.excesses, state.subtotals]
        .map(|row| SpanMut::from(&mut row[..cols]));
    // Going down a block saves visits to scratch. But where its stores crowd into few sets of L1,
    // that takes twice as long as going row by row.
    let crowded = F::KEEPS_TERMS && cols.is_multiple_of(16) && is_crowded(lanes.output);
    for (index, rows) in blocks(0..lanes.output.rows(), BLOCK).enumerate() {
        let lanes = lanes.row_block(rows);
        if crowded {
            for row in 0..lanes.output.rows() {
                for chunk in Chunk::split_range(16, 0..cols) {
                    let term =
                        term::<F, W, W::X16<I>>(lanes.row(row), maxima.load(isa, chunk), chunk);
                    subtotals.store(chunk, term + subtotals.load(isa, chunk));
                }
            }
            for chunk in Chunk::split_range(W::Widest::<I>::LANES, 0..cols) {
                let block_sum: W::Widest<I> = subtotals.load(isa, chunk);
                CompensatedSum::add_to(totals, excesses, chunk, block_sum);
                subtotals.store(chunk, W::Widest::<I>::zero(isa));
            }
            continue;
        }
        for_each_vector!(isa, cols, |zero, chunk| {
            let (max, mut block_sum) = (load_like(zero, maxima, chunk), zero);
            for row in 0..lanes.output.rows() {
                // The prefetches go in the order of memory.
                let done = (index * cols + chunk.start()) * BLOCK + row * chunk.len();
                upcoming.iter().for_each(|stream| stream.prefetch::<2>(done));
                block_sum = block_sum + term::<F, W, _>(lanes.row(row), max, chunk);
            }
            CompensatedSum::add_to(totals, excesses, chunk, block_sum);
        });
    }
}

/// Whether the rows lie a multiple of half a way of L1 apart.
#[inline(always)]
fn is_crowded<W: Exponential>(matrix: MatrixMut<W>) -> bool {
    (matrix.row_stride().unsigned_abs() * size_of::<W>()).is_multiple_of(2048)
}

/// The terms at a chunk, which it also stores if the formula keeps them.
#[inline(always)]
fn term<F: Formula, W: Exponential, V: Vector<W>>(row: Row<W>, max: V, chunk: Chunk) -> V {
    let term = F::term(F::operands(row.0, max, chunk, 0.0));
    if F::KEEPS_TERMS {
        row.1.store(chunk, term);
    }
    term
}

#[inline(always)]
fn summarise<F: Formula, W: Exponential, I: Isa>(isa: I, totals: SpanMut<W>, excesses: SpanMut<W>) {
    for_each_chunk!(W::Widest::<I>::LANES, totals.len(), |chunk| {
        let total: W::Widest<I> = totals.load_or(isa, chunk, 1.0);
        let sum = CompensatedSum { total, excess: excesses.load(isa, chunk) };
        totals.store(chunk, F::summary(sum.value()));
    });
}

#[inline(always)]
fn finish<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    state: &State<W>,
    lanes: Direct<W>,
    kept: bool,
) {
    let cols = lanes.output.cols();
    let [maxima, summaries] = [&state.maxima[..cols], &state.totals[..cols]].map(Span::from);
    let lanes = lanes.checked::<F>();
    for row @ (inputs, output) in (0..lanes.output.rows()).map(|row| lanes.row(row)) {
        for_each_vector!(isa, cols, |zero, chunk| {
            let (max, summary) =
                (load_like(zero, maxima, chunk), load_like(zero, summaries, chunk));
            let result = if kept || !F::KEEPS_TERMS {
                F::result_at(row, max, summary, chunk)
            } else {
                F::result(F::operands(inputs, max, chunk, 0.0), summary)
            };
            output.store(chunk, result);
        });
    }
}

#[inline(always)]
fn load_like<W: Exponential, V: Vector<W>>(model: V, span: Span<Read, W>, chunk: Chunk) -> V {
    span.load(model.isa(), chunk)
}
