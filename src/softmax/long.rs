//! The kernel for one long row. It cuts the row into pieces, which threads can share and a buffer
//! can hold.
//!
//! The pieces have a fixed length and their sums are added in order, so neither the number of
//! threads nor padding at the row's end changes a bit.

use super::along::{self, Passes};
use super::formula::Formula;
use super::prefetch::Prefetcher;
use super::stage::{Buffers, Direct, Operands};
use crate::isa::{Baseline, Real, Vector};
use crate::math::Exponential;
use crate::runtime::pool::{self, Threads};
use crate::runtime::{Result, scratch};
use crate::vector::CompensatedSum;
use crate::view::{AnyMatrix, Matrix, Shared, SpanMut, blocks};

/// The elements of a piece, which fits in L2. A row of more elements is *long*.
pub const PIECE: usize = 128 * along::BLOCK;
/// The longest row of another type or layout that is copied whole, as the logits of a vocabulary can be.
/// Piece by piece, each pass would convert it again, and the last would compute its terms again.
const HELD: usize = 5 * PIECE;
/// The pieces that threads share at a time.
const ROUND: usize = 256;
/// How many elements ahead the input is prefetched.
const PREFETCH_DISTANCE: usize = 512;

/// Computes a plane of one row.
pub fn run<F: Formula, W: Exponential>(row: &Operands, threads: Threads) -> Result<()> {
    in_passes(row, threads, [F::FORWARD, F::KEEPS_TERMS], along::run_passes::<F, W>)
}

/// [`run`] for any formula, of which it gets two constants and the `kernel`.
#[inline(never)]
fn in_passes<W: Exponential>(
    row: &Operands,
    threads: Threads,
    [forward, keeps_terms]: [bool; 2],
    kernel: fn(&Direct<W>, usize, &[Prefetcher; 2], &mut Passes<W>),
) -> Result<()> {
    // Runs `passes` on a piece, and returns them with the values that they found.
    let run_on = |piece: &Direct<W>, mut passes: Passes<W>| {
        kernel(piece, 1, &piece.prefetchers_along(PREFETCH_DISTANCE), &mut passes);
        passes
    };
    let (len, is_direct) = (row.output.cols(), row.direct::<W>().is_some());
    if forward && !is_direct && len <= HELD && threads.most() == 1 {
        return scratch::with(len, |scratch: &mut [W]| {
            let copy = AnyMatrix::from(Matrix::dense(scratch, 1, len));
            row.inputs[0].copy_to(copy);
            in_passes(&Operands::in_place(copy), threads, [forward, keeps_terms], kernel)?;
            copy.read_only().copy_to(row.output);
            Ok(())
        })?;
    }
    let buffer_len = if is_direct { 0 } else { Buffers::<W>::len(PIECE, forward) };

    // One pass over the row. `piece` computes a number for each piece, and `fold` combines those in
    // order.
    let pass = |piece: Piece<W>, start: W, fold: fn(Running<W>, W) -> Running<W>| -> Result<W> {
        let (mut results, mut running) = ([W::zeroed(); ROUND], CompensatedSum::zero(Baseline));
        running.total = single(start);
        for round in blocks(0..len, ROUND * PIECE) {
            let results = &mut results[..round.len().div_ceil(PIECE)];
            let slots = SpanMut::from(&mut *results);
            #[allow(unsafe_code)]
            // SAFETY: the threads take different pieces of the row, each with its own slot.
            let shared = unsafe { Shared::new((row, slots)) };
            pool::share(threads, slots.len(), 1, &|pieces| {
                let (row, slots) = shared.get();
                scratch::with(buffer_len, |scratch| {
                    let buffers = Buffers::new(scratch, forward, false);
                    for index in pieces {
                        let first = round.start + index * PIECE;
                        slots.set(
                            index,
                            piece(buffers, row.block(0..1, first..len.min(first + PIECE))),
                        );
                    }
                })
            })?;
            running = results.iter().copied().fold(running, fold);
        }
        Ok(running.value().greatest())
    };

    let (max, sum) = (W::zeroed(), W::zeroed());
    let mut known = Passes { maximum: false, terms: false, results: false, max, sum };
    if forward {
        let maximum = Passes { maximum: true, ..known };
        known.max = pass(
            &|buffers, it| run_on(&buffers.open(&it), maximum).max,
            f32::NEG_INFINITY.into(),
            greater,
        )?;
    }
    let terms = Passes { terms: true, ..known };
    known.sum = pass(&|buffers, it| run_on(&buffers.open(&it), terms).sum, sum, plus)?;
    // If the output goes through a buffer, the terms that were kept there are gone, and must be
    // computed again.
    let lost = keeps_terms && row.output.direct::<W>().is_none();
    let write: Piece<W> = &|buffers, piece| {
        buffers.compute(&piece, |piece| {
            if lost {
                run_on(piece, terms);
            }
            run_on(piece, Passes { results: true, ..known });
        });
        known.sum
    };
    pass(write, sum, |ignored, _| ignored).map(drop)
}

/// One pass over one piece, which gives that piece's maximum or sum.
type Piece<'p, W> = &'p (dyn for<'a> Fn(Buffers<'a, W>, Operands<'a>) -> W + Sync);

/// A number in every lane of the smallest vector, as [`CompensatedSum`] works only on vectors.
fn single<W: Exponential>(value: W) -> W::Widest<Baseline> {
    Vector::splat(Baseline, value)
}

/// The maximum or the sum of the pieces so far.
type Running<W> = CompensatedSum<<W as Real>::Widest<Baseline>>;

fn greater<W: Exponential>(running: Running<W>, value: W) -> Running<W> {
    CompensatedSum { total: running.total.max(single(value)), ..running }
}

fn plus<W: Exponential>(running: Running<W>, value: W) -> Running<W> {
    running.plus(single(value))
}
