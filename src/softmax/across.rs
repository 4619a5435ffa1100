//! The kernel for many rows that lie side by side in memory. Each SIMD lane works on a different
//! row.
//!
//! It takes a transposed plane, as [`super::columns`] draws it. Each of the three passes goes
//! through memory in order, and keeps every row's maximum and sum in scratch. So no stride makes it
//! miss the cache.
//!
//! A row's terms are added in order: plainly within each [`BLOCK`] of positions, and with
//! compensation from block to block. Neither the row's length nor its neighbours change that order.
//! A [tall](super::tall) plane comes here in pieces.

use std::array::from_fn;
use std::iter::zip;

use super::columns::{BLOCK, for_each_vector};
use super::formula::{Formula, Spans};
use super::narrow;
use super::prefetch::Prefetcher;
use super::stage::{Buffers, Direct, Operands, STAGED};
use crate::isa::{Baseline, Isa, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{Chunk, MatrixMut, Read, Span, SpanMut, blocks, for_each_chunk};

/// The values of scratch that each row needs: one for each field of [`State`].
const SCRATCH_PER_ROW: usize = 4;

/// The positions of a transposed input that are copied together, for their run of memory to be fast.
const TRANSPOSED_RUN: usize = 64;

/// The values of scratch for up to `count` rows.
pub fn scratch_len(count: usize, fold: usize) -> usize {
    SCRATCH_PER_ROW * count * fold + if fold > 1 { narrow::GROUP * count } else { 0 }
}

/// Which passes to run over some positions of the rows, and the values that go in and come out.
#[derive(Clone, Copy)]
pub struct Passes<'a, W> {
    pub maximum: bool,
    pub terms: bool,
    pub results: bool,
    /// The rows' maxima and sums of terms. A pass that runs replaces them by those of its positions.
    pub maxima: SpanMut<'a, W>,
    pub sums: SpanMut<'a, W>,
}

/// The passes that depend on the formula. Calling them through pointers lets all formulas share the
/// code around them.
#[derive(Clone, Copy)]
pub struct Kernel<W> {
    pub forward: bool,
    add_terms: fn(&mut State<W>, &Direct<W>, [Prefetcher; 2]),
    add_folded: narrow::AddTerms<W>,
    summarise: fn(&mut State<W>, usize),
    finish: fn(&State<W>, &Direct<W>, bool),
}

impl<W: Exponential> Kernel<W> {
    pub fn of<F: Formula>() -> Self {
        Self {
            forward: F::FORWARD,
            add_terms: |state, plane, ahead| state.add_terms::<F>(plane, ahead),
            add_folded: narrow::add_terms::<F, W>,
            summarise: |state, count| state.summarise::<F>(count),
            finish: |state, plane, kept| state.finish::<F>(plane, kept),
        }
    }
}

/// Computes a transposed plane, or runs `only` one pass over it. If `fold` is more than 1, `buffers`
/// must close any gaps in the inputs; see [`narrow::fold`].
#[inline(never)]
pub fn run<W: Exponential>(
    kernel: &Kernel<W>,
    plane: &Operands,
    fold: usize,
    buffers: Buffers<W>,
    scratch: &mut [W],
    only: Option<Passes<W>>,
) {
    let (len, count) = (plane.output.rows(), plane.output.cols());
    let (state, spare) = scratch.split_at_mut(SCRATCH_PER_ROW * count * fold);
    let state = &mut State::new(state, only);
    let [maximum, terms, results] =
        only.map_or([kernel.forward, true, true], |it| [it.maximum, it.terms, it.results]);
    // A plane that does not fit the buffers is converted again for each pass, block by block.
    let at_once = plane.direct::<W>().is_some() || len * count <= Buffers::<W>::CAPACITY;
    let is_transposed = plane.inputs.iter().any(|input| input.is_transposed());
    let least = if is_transposed { TRANSPOSED_RUN } else { 1 };
    let height =
        if at_once { len } else { STAGED.div_ceil(count).max(least).next_multiple_of(BLOCK) };
    let kept = plane.output.direct::<W>().is_some() || at_once && terms;
    let mut run_passes =
        |plane: &Direct<W>, [maximum, terms, results]: [bool; 3], is_first: bool| {
            let parts: &[_] = if fold == 1 { &[*plane] } else { &plane.folded(fold) };
            if kernel.forward && maximum {
                parts.iter().for_each(|part| state.raise_maxima(part));
                merge_maxima(state.maxima, count);
            }
            if terms && fold > 1 {
                let ahead = prefetchers(kernel.forward, plane, narrow::GROUP);
                let sums =
                    [&mut *state.totals, state.excesses].map(|sums| sums[..count].as_mut().into());
                (kernel.add_folded)(plane, fold, state.maxima, sums, spare, ahead);
            } else if terms {
                (kernel.add_terms)(
                    state,
                    plane,
                    if at_once {
                        prefetchers(kernel.forward, plane, BLOCK)
                    } else {
                        [Prefetcher::NONE; 2]
                    },
                );
            }
            if results && is_first {
                (kernel.summarise)(state, count);
            }
            if results {
                parts.iter().for_each(|part| (kernel.finish)(state, part, kept));
            }
        };
    let together = [[maximum, terms, results]];
    let apart = [[maximum, false, false], [false, terms, false], [false, false, results]];
    for &passes in
        if at_once { &together[..] } else { &apart }.iter().filter(|it| it.contains(&true))
    {
        for positions in blocks(0..len, height) {
            let block = &plane.row_block(positions.clone());
            let direct = buffers.open(block);
            run_passes(&direct, passes, positions.start == 0);
            if passes[2] {
                Buffers::close(&direct, block);
            }
        }
    }
    only.inspect(|only| state.report(only));
}

/// Replaces each total of a [`CompensatedSum`] by its value.
#[inline(never)]
pub fn settle<W: Exponential>(totals: SpanMut<W>, excesses: SpanMut<W>) {
    for chunk in Chunk::at(0, totals.len()).pieces(W::Widest::<Baseline>::LANES) {
        let total: W::Widest<Baseline> = totals.load(Baseline, chunk);
        totals
            .store(chunk, CompensatedSum { total, excess: excesses.load(Baseline, chunk) }.value());
    }
}

/// What to prefetch while the terms are added. That is nothing unless the plane is small and has no
/// gaps.
///
/// A gradient prefetches its inputs `distance` positions ahead. A forward formula has read its
/// input already. It prefetches the output that far ahead, and the memory after the input, which is
/// most likely the next plane.
fn prefetchers<W: Exponential>(
    forward: bool,
    plane: &Direct<W>,
    distance: usize,
) -> [Prefetcher; 2] {
    let small = plane.output.rows() * plane.output.cols() <= Buffers::<W>::CAPACITY;
    if !small || plane.unbuffered().output.as_one_row().is_none() {
        [Prefetcher::NONE; 2]
    } else if forward {
        let output = Prefetcher::at(plane.output.read_only().into(), distance, 0);
        [plane.prefetchers_below(plane.output.rows())[0], output]
    } else {
        plane.prefetchers_below(distance)
    }
}

/// In a folded plane, each of the `count` rows has several partial maxima. This replaces each of
/// them by the row's maximum.
#[inline(never)]
fn merge_maxima<W: Exponential>(maxima: &mut [W], count: usize) {
    let (first, others) = maxima.split_at_mut(count);
    for other in others.chunks_exact(count) {
        zip(&mut *first, other)
            .for_each(|(max, &other)| *max = if *max > other { *max } else { other });
    }
    repeat_first(maxima, count);
}

/// Repeats the first `count` values over all the others.
#[inline(never)]
fn repeat_first<W: Copy>(values: &mut [W], count: usize) {
    let (first, others) = values.split_at_mut(count);
    others.chunks_exact_mut(count).for_each(|other| other.copy_from_slice(first));
}

/// The running values of each row.
struct State<'a, W> {
    maxima: &'a mut [W],
    /// The sums of the terms. [`Self::summarise`] replaces them by their summaries.
    totals: &'a mut [W],
    /// The rounding errors of the totals, as in [`CompensatedSum`].
    excesses: &'a mut [W],
    /// The sums of the block that is under way.
    subtotals: &'a mut [W],
}

impl<'a, W: Exponential> State<'a, W> {
    #[inline(never)]
    fn new(scratch: &'a mut [W], known: Option<Passes<W>>) -> Self {
        let mut parts = scratch.chunks_exact_mut(scratch.len() / SCRATCH_PER_ROW);
        let [maxima, totals, excesses, subtotals] = from_fn(|_| parts.next().unwrap_or_default());
        maxima.fill(f32::NEG_INFINITY.into());
        totals.fill(W::zeroed());
        excesses.fill(W::zeroed());
        subtotals.fill(W::zeroed());
        if let Some(known) = known.filter(|known| !known.maximum) {
            let count = known.maxima.len();
            SpanMut::from(&mut maxima[..count]).copy_from(known.maxima.read_only());
            repeat_first(maxima, count);
            if known.results {
                SpanMut::from(&mut totals[..count]).copy_from(known.sums.read_only());
            }
        }
        Self { maxima, totals, excesses, subtotals }
    }

    /// Hands out what one pass has found.
    #[inline(never)]
    fn report(&mut self, passes: &Passes<W>) {
        let count = passes.maxima.len();
        if passes.maximum {
            passes.maxima.copy_from(self.maxima[..count].as_ref().into());
        } else if passes.terms {
            passes.sums.copy_from(self.totals[..count].as_ref().into());
            settle(passes.sums, self.excesses[..count].as_mut().into());
        }
    }

    #[inline(never)]
    fn raise_maxima(&mut self, plane: &Direct<W>) {
        dispatch!(|isa| raise_maxima(isa, self.maxima.into(), *plane));
    }

    #[inline(never)]
    fn add_terms<F: Formula>(&mut self, plane: &Direct<W>, ahead: [Prefetcher; 2]) {
        dispatch!(|isa| add_terms::<F, W, _>(isa, self, *plane, ahead));
    }

    /// Turns the totals of `count` rows into their summaries, and repeats those for a folded plane.
    #[inline(never)]
    fn summarise<F: Formula>(&mut self, count: usize) {
        let [totals, excesses] = [&mut self.totals[..count], &mut self.excesses[..count]];
        dispatch!(|isa| summarise::<F, W, _>(isa, totals.into(), excesses.into()));
        repeat_first(self.totals, count);
    }

    /// Writes the results. `kept` says whether the output still holds the terms that
    /// [`Self::add_terms`] stored there.
    #[inline(never)]
    fn finish<F: Formula>(&self, plane: &Direct<W>, kept: bool) {
        dispatch!(|isa| finish::<F, W, _>(isa, self, *plane, kept));
    }
}

#[inline(always)]
fn raise_maxima<W: Exponential, I: Isa>(isa: I, maxima: SpanMut<W>, plane: Direct<W>) {
    for positions in blocks(0..plane.output.rows(), BLOCK) {
        let input = plane.inputs[0].row_block(positions);
        for_each_vector!(isa, input.cols(), |zero, chunk| {
            let mut max = load_like(zero, maxima.read_only(), chunk);
            for position in 0..input.rows() {
                max = max.max(input.row(position).load(isa, chunk));
            }
            maxima.store(chunk, max);
        });
    }
}

#[inline(always)]
fn add_terms<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    state: &mut State<W>,
    plane: Direct<W>,
    ahead: [Prefetcher; 2],
) {
    let count = plane.output.cols();
    let maxima = Span::from(&state.maxima[..count]);
    let [totals, excesses, subtotals] = [&mut *state.totals, state.excesses, state.subtotals]
        .map(|values| SpanMut::from(&mut values[..count]));
    // Usually each vector goes down a whole block, which saves accesses to scratch. But if its
    // stores would all fall into the same few sets of L1, it is twice as fast to finish one
    // position at a time.
    let conflicts = F::KEEPS_TERMS && count.is_multiple_of(16) && has_set_conflicts(plane.output);
    for (index, positions) in blocks(0..plane.output.rows(), BLOCK).enumerate() {
        let block = plane.row_block(positions);
        if conflicts {
            for position in 0..block.output.rows() {
                for chunk in Chunk::split_range(16, 0..count) {
                    let term = term::<F, W, W::X16<I>>(
                        block.spans(position),
                        maxima.load(isa, chunk),
                        chunk,
                    );
                    subtotals.store(chunk, term + subtotals.load(isa, chunk));
                }
            }
            for chunk in Chunk::split_range(W::Widest::<I>::LANES, 0..count) {
                let block_sum: W::Widest<I> = subtotals.load(isa, chunk);
                CompensatedSum::add_to(totals, excesses, chunk, block_sum);
                subtotals.store(chunk, W::Widest::<I>::zero(isa));
            }
            continue;
        }
        for_each_vector!(isa, count, |zero, chunk| {
            let (max, mut block_sum) = (load_like(zero, maxima, chunk), zero);
            for position in 0..block.output.rows() {
                // Prefetch in the order of memory, by the number of elements that are done.
                let done = (index * count + chunk.start()) * BLOCK + position * chunk.len();
                ahead.iter().for_each(|stream| stream.prefetch::<2>(done));
                block_sum = block_sum + term::<F, W, _>(block.spans(position), max, chunk);
            }
            CompensatedSum::add_to(totals, excesses, chunk, block_sum);
        });
    }
}

/// Whether consecutive positions lie a multiple of 2 KiB apart. That is half a way of L1, so they
/// share at most two of its sets.
#[inline(always)]
fn has_set_conflicts<W: Exponential>(matrix: MatrixMut<W>) -> bool {
    (matrix.row_stride().unsigned_abs() * size_of::<W>()).is_multiple_of(2048)
}

/// Returns the terms of a chunk, and stores them in the output if the formula keeps them.
#[inline(always)]
fn term<F: Formula, W: Exponential, V: Vector<W>>(spans: Spans<W>, max: V, chunk: Chunk) -> V {
    let term = F::term(F::operands(spans.0, max, chunk, 0.0));
    if F::KEEPS_TERMS {
        spans.1.store(chunk, term);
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
    plane: Direct<W>,
    kept: bool,
) {
    let count = plane.output.cols();
    let [maxima, summaries] = [&state.maxima[..count], &state.totals[..count]].map(Span::from);
    let plane = plane.checked::<F>();
    for spans @ (inputs, output) in (0..plane.output.rows()).map(|position| plane.spans(position)) {
        for_each_vector!(isa, count, |zero, chunk| {
            let (max, summary) =
                (load_like(zero, maxima, chunk), load_like(zero, summaries, chunk));
            let result = if kept || !F::KEEPS_TERMS {
                F::result_at(spans, max, summary, chunk)
            } else {
                F::result(F::operands(inputs, max, chunk, 0.0), summary)
            };
            output.store(chunk, result);
        });
    }
}

/// Loads a vector of the same type as `model`.
#[inline(always)]
fn load_like<W: Exponential, V: Vector<W>>(model: V, span: Span<Read, W>, chunk: Chunk) -> V {
    span.load(model.isa(), chunk)
}
