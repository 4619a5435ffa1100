//! Vectors across neighbouring lanes. The three passes go through memory row by row, with each
//! lane's maximum and sum in scratch, so no stride makes them miss the cache.

use super::formula::Formula;
use super::stage::{Buffers, Direct, Operands};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{AnyMatrixMut, Chunk, Matrix, SpanMut, blocks, for_each_chunk};

/// The scratch that each lane needs.
const SCRATCH_PER_LANE: usize = 3;
/// Fewer lanes than this leave a good part of their last vector empty.
pub const FEW: usize = 128;
/// The rows that are taken between two visits to scratch.
const BLOCK: usize = 8;
/// About how many elements pass through the buffers at once, if not all can.
const STAGED: usize = 4096;

/// How many rows of a gapless output are joined into one, so that it fills whole vectors. Each lane
/// then has that many maxima and sums, which are combined after their pass. The inputs have no say,
/// as one that overlaps the output is copied to another layout.
pub fn fold<W: Exponential>(output: AnyMatrixMut) -> usize {
    let (len, count) = (output.rows(), output.cols());
    let fold = 16 >> count.trailing_zeros().min(4);
    let fits = count < FEW && len >= 4 * fold && len * count <= Buffers::<W>::CAPACITY;
    if fits && output.as_one_row().is_some() { fold } else { 1 }
}

/// The scratch for up to `count` lanes.
pub fn scratch_len(count: usize, fold: usize) -> usize {
    SCRATCH_PER_LANE * count * fold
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
    let scratch = Matrix::dense(scratch, SCRATCH_PER_LANE, count * fold);
    let state = &State { maxima: scratch.row(0), totals: scratch.row(1), excesses: scratch.row(2) };
    state.start();
    if at_once {
        return buffers.compute::<F>(lanes, |lanes| {
            let parts: &[_] = if fold == 1 { &[*lanes] } else { &lanes.folded(fold) };
            parts.iter().for_each(|part| state.raise_maxima::<F>(part));
            combine(state.maxima, count, |a, b| if a > b { a } else { b });
            // A folded plane is small and has no gaps, so the next one most likely follows it.
            let lead = (fold > 1).then_some(len / fold);
            parts.iter().for_each(|part| state.add_terms::<F>(part, lead));
            combine(state.totals, count, |a, b| a + b);
            state.summarise::<F>();
            parts.iter().rev().for_each(|part| state.finish::<F>(part, true));
        });
    }
    // Each pass converts its blocks anew.
    let height = STAGED.div_ceil(count).next_multiple_of(BLOCK);
    let each_block = || blocks(0..len, height).map(|rows| lanes.row_block(rows));
    if F::FORWARD {
        each_block().for_each(|block| state.raise_maxima::<F>(&buffers.open::<F>(&block)));
    }
    each_block().for_each(|block| state.add_terms::<F>(&buffers.open::<F>(&block), None));
    state.summarise::<F>();
    let kept = lanes.output.direct::<W>().is_some();
    for block in each_block() {
        buffers.compute::<F>(&block, |block| state.finish::<F>(block, kept));
    }
}

/// Gives all the values of each of `count` lanes their combination.
fn combine<W: Exponential>(values: SpanMut<W>, count: usize, both: impl Fn(W, W) -> W) {
    for index in count..values.len() {
        values.set(index, both(values.get(index - count), values.get(index)));
    }
    for index in (0..values.len() - count).rev() {
        values.set(index, values.get(index + count));
    }
}

/// What is known of each lane so far.
#[derive(Clone, Copy)]
struct State<'a, W> {
    maxima: SpanMut<'a, W>,
    /// The sums, and at last their summaries.
    totals: SpanMut<'a, W>,
    excesses: SpanMut<'a, W>,
}

impl<W: Exponential> State<'_, W> {
    fn start(&self) {
        for lane in 0..self.maxima.len() {
            self.maxima.set(lane, f32::NEG_INFINITY.into());
            self.totals.set(lane, W::zeroed());
            self.excesses.set(lane, W::zeroed());
        }
    }

    #[inline(never)]
    fn raise_maxima<F: Formula>(&self, lanes: &Direct<W>) {
        if F::FORWARD {
            dispatch!(|isa| raise_maxima(isa, self.maxima, *lanes));
        }
    }

    /// Meanwhile it prefetches the input `lead` rows further down.
    #[inline(never)]
    fn add_terms<F: Formula>(&self, lanes: &Direct<W>, lead: Option<usize>) {
        let [ahead, _] = lanes.further_down(lead.unwrap_or(0));
        let upcoming = if lead.is_some() { ahead } else { ahead.idle() };
        dispatch!(|isa| add_terms::<F, W, _>(isa, *self, *lanes, upcoming));
    }

    #[inline(never)]
    fn summarise<F: Formula>(&self) {
        dispatch!(|isa| summarise::<F, W, _>(isa, self.totals));
    }

    /// `kept` says whether the output still holds what [`Self::add_terms`] left there.
    #[inline(never)]
    fn finish<F: Formula>(&self, lanes: &Direct<W>, kept: bool) {
        dispatch!(|isa| finish::<F, W, _>(isa, *self, *lanes, kept));
    }
}

/// `for_each_vector!(isa, len, |zero, chunk| body)` is `for_each_chunk!` with sixteen lanes, and
/// with single registers after those. `zero` has the type of vector. No lane meets another, so that
/// type changes no bit.
macro_rules! for_each_vector {
    ($isa:ident, $len:expr, |$zero:ident, $chunk:ident| $body:expr) => {{
        let (whole, rest) = Chunk::split(16, $len);
        for $chunk in whole {
            let $zero = W::X16::<I>::zero($isa);
            $body
        }
        for $chunk in rest.into_iter().flat_map(|rest| rest.pieces(W::Widest::<I>::LANES)) {
            let $zero = W::Widest::<I>::zero($isa);
            $body
        }
    }};
}

#[inline(always)]
fn raise_maxima<W: Exponential, I: Isa>(isa: I, maxima: SpanMut<W>, lanes: Direct<W>) {
    for rows in blocks(0..lanes.output.rows(), BLOCK) {
        let input = lanes.inputs[0].row_block(rows);
        for_each_vector!(isa, input.cols(), |zero, chunk| {
            let mut max = load_like(zero, maxima, chunk);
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
    state: State<W>,
    lanes: Direct<W>,
    upcoming: Upcoming,
) {
    for rows in blocks(0..lanes.output.rows(), BLOCK) {
        let (upcoming, lanes) = (upcoming.down(rows.start), lanes.row_block(rows));
        for_each_vector!(isa, lanes.output.cols(), |zero, chunk| {
            let (max, mut block_sum) = (load_like(zero, state.maxima, chunk), zero);
            for row in 0..lanes.output.rows() {
                let (inputs, output) = lanes.row(row);
                if F::FORWARD {
                    upcoming.down(row).prefetch(chunk.start());
                }
                let term = F::term(F::operands(inputs, max, chunk, 0.0));
                if F::KEEPS_TERMS {
                    output.store(chunk, term);
                }
                block_sum = block_sum + term;
            }
            CompensatedSum::add_to(state.totals, state.excesses, chunk, block_sum);
        });
    }
}

#[inline(always)]
fn summarise<F: Formula, W: Exponential, I: Isa>(isa: I, totals: SpanMut<W>) {
    for_each_chunk!(W::Widest::<I>::LANES, totals.len(), |chunk| {
        totals.store(chunk, F::summary(totals.load_or::<W::Widest<I>>(isa, chunk, 1.0)));
    });
}

#[inline(always)]
fn finish<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    state: State<W>,
    lanes: Direct<W>,
    kept: bool,
) {
    // From the last row back, as that is the one most likely to be in the cache.
    for block in (0..lanes.output.rows().div_ceil(BLOCK)).rev() {
        let lanes = lanes.row_block(block * BLOCK..lanes.output.rows().min((block + 1) * BLOCK));
        for_each_vector!(isa, lanes.output.cols(), |zero, chunk| {
            let [max, summary] =
                [load_like(zero, state.maxima, chunk), load_like(zero, state.totals, chunk)];
            for row in 0..lanes.output.rows() {
                let (inputs, output) = lanes.row(row);
                let result = if kept {
                    F::result_at((inputs, output), max, summary, chunk)
                } else {
                    F::result(F::operands(inputs, max, chunk, 0.0), summary)
                };
                output.store(chunk, result);
            }
        });
    }
}

#[inline(always)]
fn load_like<W: Exponential, V: Vector<W>>(model: V, span: SpanMut<W>, chunk: Chunk) -> V {
    span.load(model.isa(), chunk)
}
