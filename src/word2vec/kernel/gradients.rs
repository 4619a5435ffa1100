//! The gradients that CBOW's first phase leaves for its second.
//!
//! They pass from one core to the others. Where the cores share no L3 cache, that traffic takes a
//! good part of the time, so they are rounded to bfloat16. The rounding error is far below the noise
//! of stochastic gradients. Two numbers share each 32 bits, in a way that needs no shuffle:
//!
//! ```text
//! gradient    |  0  1 ..  7 |  8  9 .. 15 | 16 ..
//! packed      |  0  1 ..  7 | 16 ..                upper halves
//!             |  8  9 .. 15 | 24 ..                lower halves
//! ```

use std::ops::Range;

use super::targets::with_len;
use crate::isa::{NarrowIsa, Pair, Vector};
use crate::view::{Chunk, Exclusive, MatrixMut, Sharing, SpanMut, for_each_chunk};

const UPPER_HALF: u32 = 0xFFFF_0000;
/// The most rows of one pass: a whole window of the default size.
const ROWS: usize = 10;

/// [`ROWS`], or fewer if the back end does not unroll.
const fn most_rows<I: NarrowIsa>() -> usize {
    if I::UNROLLS { ROWS } else { 4 }
}

/// The gradients of the contexts of some consecutive positions.
#[derive(Clone, Copy)]
pub struct Gradients<'a> {
    /// The first position.
    pub first: usize,
    /// A row for each position, with [`Self::packed_len`] floats for each slot of its input.
    pub rows: MatrixMut<'a>,
    /// The same for a second term of each gradient, if different tasks find two.
    pub second_terms: Option<MatrixMut<'a>>,
}

impl<'a> Gradients<'a> {
    /// The floats that a gradient of `size` numbers takes.
    pub fn packed_len(size: usize) -> usize {
        size.div_ceil(16) * 8
    }

    #[inline(always)]
    pub fn positions(&self) -> Range<usize> {
        self.first..self.first + self.rows.rows()
    }

    #[inline(always)]
    pub(super) fn row(&self, position: usize) -> SpanMut<'a> {
        self.rows.row(position - self.first)
    }

    /// One term of the gradients, from 0.
    #[inline(always)]
    pub(super) fn term(&self, term: u8) -> Self {
        let rows = self.second_terms.filter(|_| term == 1).unwrap_or(self.rows);
        Self { first: self.first, rows, second_terms: None }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, position: usize) {
        self.row(position).prefetch_all();
        if let Some(rows) = self.second_terms {
            rows.row(position - self.first).prefetch_all();
        }
    }

    /// The gradients of one of the rows of `size` numbers that lie end to end in each input.
    #[inline(always)]
    pub(super) fn slot(&self, slot: usize, size: usize) -> Self {
        let len = Self::packed_len(size);
        let own = |rows: MatrixMut<'a>| rows.col_block(slot * len..(slot + 1) * len);
        Self { first: self.first, rows: own(self.rows), second_terms: self.second_terms.map(own) }
    }

    /// Stores the gradient of a position.
    #[inline(always)]
    pub(super) fn set<I: NarrowIsa>(&self, isa: I, position: usize, gradient: SpanMut) {
        let row = self.row(position);
        for_each_chunk!(16, gradient.len(), |chunk| {
            let [upper, lower] = gradient.load::<Pair<I::F32x8>>(isa, chunk).halves();
            let half_a_unit = upper.constant_bits(0x8000);
            let upper = upper.bits_add(half_a_unit).bits_and(UPPER_HALF);
            row.store(packed(chunk), upper.bits_add(lower.bits_add(half_a_unit).bits_shr(16)));
        });
    }

    /// Adds `factor` times the gradients of some positions to `output`.
    #[inline(always)]
    pub(super) fn add_to<I: NarrowIsa>(
        &self,
        isa: I,
        positions: &[u32],
        factor: f32,
        output: SpanMut,
    ) {
        for term in 0..1 + u8::from(self.second_terms.is_some()) {
            let terms = &self.term(term);
            for some in positions.chunks(most_rows::<I>()) {
                // The bound lets the compiler leave out the copies for more rows.
                with_len!(isa, if I::UNROLLS { some.len() } else { some.len().min(most_rows::<I>()) }, [1 2 3 4 5 6 7 8 9 10], add((isa, Exclusive), terms, some, factor, output));
            }
        }
    }
}

#[inline(always)]
fn add<I: NarrowIsa, S: Sharing, const N: usize>(
    (isa, sharing): (I, S),
    gradients: &Gradients,
    positions: &[u32],
    factor: f32,
    output: SpanMut,
) {
    let (mut rows, factor) = ([output; N], Vector::splat(isa, factor));
    for (row, &position) in rows.iter_mut().zip(&positions[..N]) {
        *row = gradients.row(position as usize);
    }
    for_each_chunk!(16, output.len(), |chunk| {
        let unpack = |row: SpanMut| {
            let both: I::F32x8 = sharing.load(isa, row, packed(chunk));
            Pair::new(both.bits_and(UPPER_HALF), both.bits_shl(16))
        };
        let mut sum = unpack(rows[0]);
        for &row in &rows[1..] {
            sum = sum + unpack(row);
        }
        sharing.store(output, chunk, sum.mul_add(factor, sharing.load(isa, output, chunk)));
    });
}

/// Where a chunk of up to 16 numbers lies in a packed row.
#[inline(always)]
fn packed(chunk: Chunk) -> Chunk {
    Chunk::at(chunk.start() / 2, 8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Baseline, dispatch_narrow};
    use crate::view::Matrix;

    fn check<I: NarrowIsa>(isa: I, size: usize, count: usize) {
        let value = |position: usize, at: usize| ((position * 31 + at * 7) as f32).sin() / 3.0;
        let mut packed = vec![f32::NAN; count * Gradients::packed_len(size)];
        let rows = Matrix::dense(&mut packed[..], count, Gradients::packed_len(size));
        let gradients = Gradients { first: 5, rows, second_terms: None };
        for position in gradients.positions() {
            let mut gradient = Vec::from_iter((0..size).map(|at| value(position, at)));
            gradients.set(isa, position, gradient[..].as_mut().into());
        }
        let (mut output, all) = (vec![1.0; size], Vec::from_iter(5..5 + count as u32));
        gradients.add_to(isa, &all, 0.5, output[..].as_mut().into());
        for (at, got) in output.into_iter().enumerate() {
            let rounded = |position| half::bf16::from_f32(value(position, at)).to_f32();
            let want = 1.0 + 0.5 * gradients.positions().map(rounded).sum::<f32>();
            assert!((got - want).abs() < 1e-6, "{count} of size {size}: {got} for {want}");
        }
    }

    #[test]
    fn sums_are_those_of_the_rounded_gradients() {
        for (size, count) in (1..=35).chain([100]).zip((1..=23).cycle()) {
            check(Baseline, size, count);
            dispatch_narrow!(|isa| check(isa, size, count));
        }
    }
}
