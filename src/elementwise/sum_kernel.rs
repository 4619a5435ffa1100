//! The kernel that adds the terms of a division's gradient to their sums, on contiguous rows.

use std::ops::Range;

use super::operation::quotient_gradients;
use super::row::{LANES, PREFETCH_BYTES};
use crate::isa::{Isa, Vector, dispatch};
use crate::vector::CompensatedSum;
use crate::view::{Chunk, Matrix, MatrixMut, Read, SpanMut, Working, blocks, for_each_chunk};

/// The most terms that a SIMD lane adds in a row. Along a sum, as many such groups are then added, and
/// all further additions are compensated.
pub const GROUP: usize = 16;

/// An input of c = a / b.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Dividend,
    Divisor,
}

/// A tile as the kernel takes it, with contiguous rows.
#[derive(Clone, Copy)]
pub struct Block<'a, W> {
    /// dc, and the other input.
    pub terms: [Matrix<'a, Read, W>; 2],
    /// The divisor's sums store dc / b plus the `addends` here. That hides behind the divisions, so
    /// quotients that are not wanted go to one row of scratch.
    pub quotients: MatrixMut<'a, W>,
    pub addends: Matrix<'a, Read, W>,
}

impl<W: Working> Block<'_, W> {
    #[inline(always)]
    fn part(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let Self { terms: [dc, other], quotients, addends } = *self;
        Self {
            terms: [dc.block(rows.clone(), cols.clone()), other.block(rows.clone(), cols.clone())],
            quotients: quotients.block(rows.clone(), cols.clone()),
            addends: addends.block(rows, cols),
        }
    }

    /// The terms of a chunk of a row, which has the divisors `b`. The divisor's gradient is minus the
    /// sum of its terms.
    #[inline(always)]
    fn terms<V: Vector<W>>(self, of: Input, row: usize, chunk: Chunk, b: V) -> V {
        let (isa, [dc, other]) = (b.isa(), self.terms);
        let (dc, other): (V, V) = (dc.row(row).load(isa, chunk), other.row(row).load(isa, chunk));
        if of == Input::Dividend {
            return dc / other;
        }
        let [by_a, minus_by_b] = quotient_gradients([dc, other, b]);
        self.quotients.row(row).prefetch(chunk.start() + PREFETCH_BYTES / size_of::<W>());
        self.quotients.row(row).store(chunk, by_a + self.addends.row(row).load(isa, chunk));
        minus_by_b
    }
}

/// The divisors and the compensated sums of a strip. The sums are padded to whole vectors.
#[derive(Clone, Copy)]
pub struct Sums<'a, W> {
    pub divisors: SpanMut<'a, W>,
    pub totals: SpanMut<'a, W>,
    pub excesses: SpanMut<'a, W>,
    /// The sums of the latest block.
    pub partial: SpanMut<'a, W>,
}

impl<W: Working> Sums<'_, W> {
    /// Adds the terms of a tile. If `across`, each of its columns belongs to one sum, and otherwise each
    /// row does.
    pub fn add(&self, of: Input, tile: &Block<W>, across: bool) {
        let (rows, cols) = (0..tile.terms[0].rows(), 0..tile.terms[0].cols());
        let (all, size) = if across { (&rows, GROUP) } else { (&cols, GROUP * GROUP * LANES) };
        for terms in blocks(all.clone(), size) {
            let block = &if across {
                tile.part(terms, cols.clone())
            } else {
                tile.part(rows.clone(), terms)
            };
            match of {
                Input::Divisor => dispatch!(|isa| self.add_on(isa, Input::Divisor, *block, across)),
                Input::Dividend => {
                    dispatch!(|isa| self.add_on(isa, Input::Dividend, *block, across))
                }
            }
        }
    }

    /// [`Self::add`] with one compensated addition to each sum.
    #[inline(always)]
    fn add_on<I: Isa>(self, isa: I, of: Input, block: Block<W>, across: bool) {
        let (rows, cols) = (block.terms[0].rows(), block.terms[0].cols());
        let (block, lanes) = (block.part(0..rows, 0..cols), W::Widest::<I>::LANES);
        let zero = W::Widest::<I>::zero(isa);
        if across {
            // Go row by row, because the cache lines of a column may all fall into one set.
            self.partial.clear(isa);
            for row in 0..rows {
                for_each_chunk!(lanes, cols, |chunk| {
                    let b: W::Widest<I> = self.divisors.load_or(isa, chunk, 1.0);
                    let terms = block.terms(of, row, chunk, b);
                    // Whole registers pass from a store to the next load sooner than masked ones.
                    let whole = Chunk::at(chunk.start(), lanes);
                    self.partial.store(whole, terms + self.partial.load(isa, whole));
                });
            }
        } else {
            for row in 0..rows {
                let (b, mut sum) = (zero.constant(self.divisors.get(row)), W::X16::<I>::zero(isa));
                for cols in blocks(0..cols, GROUP * LANES) {
                    let mut group = [W::zeroed(); LANES];
                    for_each_chunk!(lanes, cols.len(), |chunk| {
                        let terms = block.terms(of, row, chunk.moved_by(cols.start), b);
                        // Mask the lanes past the end. With a divisor of 0, their terms would be NaN.
                        let terms =
                            Vector::select(W::Widest::<I>::first(isa, chunk.len()), terms, zero);
                        let sums =
                            &mut group[if lanes < LANES { chunk.start() % LANES } else { 0 }..];
                        (terms + Vector::read(isa, sums)).write(sums);
                    });
                    sum = sum + Vector::read(isa, &group);
                }
                self.partial.set(row, sum.sum());
            }
        }
        for chunk in Chunk::split(lanes, self.partial.len()).0 {
            let term: W::Widest<I> = self.partial.load(isa, chunk);
            CompensatedSum::add_to(self.totals, self.excesses, chunk, term);
        }
    }

    /// Turns the old `gradient` into the new one.
    pub fn apply_to(self, of: Input, gradient: SpanMut<W>) {
        for index in 0..gradient.len() {
            let (old, total) = (gradient.get(index), self.totals.get(index));
            gradient.set(index, if of == Input::Divisor { old - total } else { old + total });
        }
    }
}
