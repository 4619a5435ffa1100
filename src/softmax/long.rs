//! One long lane, in parts that threads can share and in pieces that a buffer can hold. Its length
//! alone sets both, so the number of threads changes no bit.

use super::along::{self, Passes};
use super::formula::Formula;
use super::stage::{Buffers, Direct, Operands};
use crate::isa::{Baseline, Vector};
use crate::math::Exponential;
use crate::runtime::{Result, pool, scratch};
use crate::vector::CompensatedSum;
use crate::view::{SpanMut, blocks};

/// The elements of a piece, which stays in L2. A longer lane is *long*.
pub const PIECE: usize = 128 * along::BLOCK;
/// The most parts of a lane.
const PARTS: usize = 256;
/// How many elements ahead the input is prefetched.
const AHEAD: usize = 512;

/// One row is the lane.
pub fn run<F: Formula, W: Exponential>(lane: &Operands, threads: usize) -> Result<()> {
    let len = lane.output.cols();
    let part_len = len.div_ceil(PARTS).next_multiple_of(PIECE);
    let mut results = [W::zeroed(); PARTS];
    let results = &mut results[..len.div_ceil(part_len)];
    let buffer_len =
        if lane.direct::<W>().is_some() { 0 } else { Buffers::<W>::len(PIECE, F::FORWARD) };

    // `piece` gives a number for each piece, and `fold` one for those of a part or of the lane.
    let mut pass = |piece: Piece<W>, fold: fn(&mut dyn Iterator<Item = W>) -> W| -> Result<W> {
        let slots = SpanMut::from(&mut *results);
        pool::share(threads, slots.len(), 1, &|parts| {
            scratch::with(buffer_len, |scratch| {
                let buffers = Buffers::new(scratch, F::FORWARD, false);
                for part in parts {
                    let pieces = blocks(part * part_len..len.min((part + 1) * part_len), PIECE);
                    slots.set(
                        part,
                        fold(&mut pieces.map(|cols| piece(buffers, lane.block(0..1, cols)))),
                    );
                }
            })
        })?;
        Ok(fold(&mut results.iter().copied()))
    };

    let (max, sum) = (W::zeroed(), W::zeroed());
    let mut known = Passes { maximum: false, terms: false, results: false, max, sum };
    if F::FORWARD {
        let maximum = Passes { maximum: true, ..known };
        known.max = pass(&|buffers, it| on::<F, W>(&buffers.open(&it), maximum).max, greatest)?;
    }
    let terms = Passes { terms: true, ..known };
    known.sum = pass(&|buffers, it| on::<F, W>(&buffers.open(&it), terms).sum, total)?;
    let lost = F::KEEPS_TERMS && lane.output.direct::<W>().is_none();
    let write: Piece<W> = &|buffers, piece| {
        buffers.compute(&piece, |piece| {
            if lost {
                on::<F, W>(piece, terms);
            }
            on::<F, W>(piece, Passes { results: true, ..known });
        });
        known.sum
    };
    pass(write, greatest).map(drop)
}

type Piece<'p, W> = &'p (dyn for<'a> Fn(Buffers<'a, W>, Operands<'a>) -> W + Sync);

#[inline(never)]
fn on<F: Formula, W: Exponential>(piece: &Direct<W>, mut passes: Passes<W>) -> Passes<W> {
    along::run_passes::<F, W>(piece, 1, &piece.further_on(AHEAD), &mut passes);
    passes
}

/// Single numbers take the smallest vector, in all its lanes.
fn single<W: Exponential>(value: W) -> W::Widest<Baseline> {
    Vector::splat(Baseline, value)
}

fn greatest<W: Exponential>(values: &mut dyn Iterator<Item = W>) -> W {
    values.map(single).fold(single::<W>(f32::NEG_INFINITY.into()), Vector::max).greatest()
}

fn total<W: Exponential>(values: &mut dyn Iterator<Item = W>) -> W {
    values.map(single).fold(CompensatedSum::zero(Baseline), CompensatedSum::plus).total.greatest()
}
