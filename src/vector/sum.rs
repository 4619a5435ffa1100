//! Sums whose error does not grow with their length.

use crate::isa::Vector;
use crate::view::{Chunk, SpanMut, Working, blocks, for_each_chunk};

/// Computes `N` sums over `0..len`. `add` adds the terms of one chunk to a vector for each sum.
/// After at most sixteen terms in each lane, the vectors are added to totals in `f64`.
#[inline(always)]
pub fn sums<V: Vector, const N: usize>(
    isa: V::Isa,
    len: usize,
    add: impl Fn(Chunk, [V; N]) -> [V; N],
) -> [f64; N] {
    let mut totals = [0.0; N];
    for block in blocks(0..len, 16 * V::LANES) {
        let mut lanes = [V::zero(isa); N];
        for_each_chunk!(V::LANES, block.len(), |chunk| {
            lanes = add(chunk.moved_by(block.start), lanes);
        });
        for (total, lanes) in totals.iter_mut().zip(lanes) {
            *total += f64::from(lanes.sum());
        }
    }
    totals
}

/// Kahan's compensated sum, in each lane. The kernels add short blocks without compensation and
/// pass only the blocks' sums here, so its extra additions cost next to nothing.
#[derive(Clone, Copy)]
pub struct CompensatedSum<V> {
    pub total: V,
    /// What rounding has added to the total so far.
    pub excess: V,
}

impl<V> CompensatedSum<V> {
    #[inline(always)]
    pub fn zero<W: Working>(isa: V::Isa) -> Self
    where
        V: Vector<W>,
    {
        Self { total: V::zero(isa), excess: V::zero(isa) }
    }

    #[inline(always)]
    pub fn plus<W: Working>(self, term: V) -> Self
    where
        V: Vector<W>,
    {
        let term = term - self.excess;
        let total = self.total + term;
        // An infinite total gets an excess of 0. The formula would give NaN, and spoil the total.
        let finite = total.abs().lt(total.constant(f32::INFINITY.into()));
        Self { total, excess: V::select(finite, (total - self.total) - term, V::zero(term.isa())) }
    }

    /// The sum so far. Adding further zeros changes no bit of this value, although it may change
    /// `total`.
    #[inline(always)]
    pub fn value<W: Working>(self) -> V
    where
        V: Vector<W>,
    {
        self.total - self.excess
    }

    /// Adds `term` to the sums that the two spans hold at `chunk`.
    #[inline(always)]
    pub fn add_to<W: Working>(totals: SpanMut<W>, excesses: SpanMut<W>, chunk: Chunk, term: V)
    where
        V: Vector<W>,
    {
        let isa = term.isa();
        let sum =
            Self { total: totals.load(isa, chunk), excess: excesses.load(isa, chunk) }.plus(term);
        totals.store(chunk, sum.total);
        excesses.store(chunk, sum.excess);
    }
}
