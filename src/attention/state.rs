//! What the keys so far have added up to, for each row of a band.

use super::LANES;
use crate::isa::{Isa, Register, Vector, dispatch, dispatch_narrow};
use crate::math::exp2_nonpositive;
use crate::view::{Chunk, Matrix, MatrixMut, SpanMut};

/// A softmax so far, with an element for each row. Both spans are padded to whole vectors.
#[derive(Clone, Copy)]
pub struct Softmax<'a> {
    /// The greatest score. It is `f32::MIN` if no key was seen, so that differences are never NaN.
    pub peaks: SpanMut<'a>,
    /// The sum of the weights, each of which is 2^(score - peak).
    pub totals: SpanMut<'a>,
}

impl<'a> Softmax<'a> {
    pub fn len(rows: usize) -> usize {
        2 * rows.next_multiple_of(LANES)
    }

    pub fn over(memory: SpanMut<'a>, rows: usize) -> Self {
        let padded = rows.next_multiple_of(LANES);
        Self { peaks: memory.slice(0..padded), totals: memory.slice(padded..2 * padded) }
    }

    /// Makes it the softmax of no keys.
    #[inline(always)]
    pub fn clear<I: Isa>(self, isa: I) {
        for chunk in Chunk::split(I::F32::LANES, self.peaks.len()).0 {
            self.peaks.store(chunk, I::F32::splat(isa, f32::MIN));
            self.totals.store(chunk, I::F32::zero(isa));
        }
    }

    /// Takes in the keys of `later`, whose memory then holds the factors for the weighted sums.
    pub fn merge<'b>(self, later: Softmax<'b>) -> Factors<'b> {
        let factors = Factors { earlier: later.peaks, later: later.totals };
        dispatch_narrow!(|isa| self.merge_on(isa, later, factors));
        factors
    }

    #[inline(always)]
    fn merge_on<I: Isa>(self, isa: I, later: Softmax, factors: Factors) {
        for chunk in Chunk::split(I::F32::LANES, self.peaks.len()).0 {
            let peaks: [I::F32; 2] = [self.peaks.load(isa, chunk), later.peaks.load(isa, chunk)];
            let peak = peaks[0].max(peaks[1]);
            let both = [exp2_nonpositive(peaks[0] - peak), exp2_nonpositive(peaks[1] - peak)];
            let totals = [self.totals.load(isa, chunk), later.totals.load(isa, chunk)];
            self.peaks.store(chunk, peak);
            self.totals.store(chunk, blend(totals, both));
            factors.earlier.store(chunk, both[0]);
            factors.later.store(chunk, both[1]);
        }
    }
}

/// For each row, what brings the earlier sums and the later ones to their common peak.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    earlier: SpanMut<'a>,
    later: SpanMut<'a>,
}

impl Factors<'_> {
    #[inline(always)]
    pub fn of_row<V: Vector>(self, isa: V::Isa, row: usize) -> [V; 2] {
        [V::splat(isa, self.earlier.get(row)), V::splat(isa, self.later.get(row))]
    }
}

/// The sum of an earlier and a later sum, each times its factor.
#[inline(always)]
pub fn blend<V: Vector>([earlier, later]: [V; 2], factors: [V; 2]) -> V {
    later.mul_add(factors[1], earlier * factors[0])
}

#[derive(Clone, Copy)]
pub struct State<'a> {
    pub softmax: Softmax<'a>,
    /// The sums of the weighted values. Each row is padded to whole vectors.
    pub sums: MatrixMut<'a>,
}

impl<'a> State<'a> {
    /// The floats that it takes.
    pub fn len(rows: usize, value_size: usize) -> usize {
        Softmax::len(rows) + rows * value_size.next_multiple_of(LANES)
    }

    pub fn over(memory: SpanMut<'a>, rows: usize, value_size: usize) -> Self {
        let sums = memory.slice(Softmax::len(rows)..memory.len());
        let sums = Matrix::dense(sums, rows, value_size.next_multiple_of(LANES));
        Self { softmax: Softmax::over(memory, rows), sums }
    }

    fn all_sums(self) -> SpanMut<'a> {
        self.sums.flatten().expect("the rows have no gaps")
    }

    /// Makes it the state of no keys.
    pub fn clear(self) {
        let sums = self.all_sums();
        dispatch_narrow!(|isa| {
            self.softmax.clear(isa);
            sums.clear(isa);
        });
    }

    pub fn is_finite(self) -> bool {
        let sums = self.all_sums();
        dispatch!(|isa| all_finite(isa, sums))
    }

    /// Takes in the keys of `later`, whose memory it overwrites.
    pub fn absorb(self, later: State) {
        let factors = self.softmax.merge(later.softmax);
        dispatch_narrow!(|isa| self.blend_with(isa, later.sums, factors));
    }

    #[inline(always)]
    fn blend_with<I: Isa>(self, isa: I, later: MatrixMut, factors: Factors) {
        for row in 0..self.sums.rows() {
            let (sums, later, factors) =
                (self.sums.row(row), later.row(row), factors.of_row(isa, row));
            for chunk in Chunk::split(I::F32::LANES, sums.len()).0 {
                let both: [I::F32; 2] = [sums.load(isa, chunk), later.load(isa, chunk)];
                sums.store(chunk, blend(both, factors));
            }
        }
    }

    /// Divides the sums by the totals, which gives the result.
    pub fn normalise(self) -> MatrixMut<'a> {
        dispatch!(|isa| self.normalise_on(isa));
        self.sums
    }

    #[inline(always)]
    fn normalise_on<I: Isa>(self, isa: I) {
        for row in 0..self.sums.rows() {
            let (sums, total) = (self.sums.row(row), self.softmax.totals.get(row));
            let factor = I::F32::splat(isa, if total == 0.0 { 0.0 } else { 1.0 / total });
            for chunk in Chunk::split(I::F32::LANES, sums.len()).0 {
                // Adding 0 turns -0 into 0. A masked key may or may not have done that already.
                let sum = sums.load::<I::F32>(isa, chunk) + factor.constant(0.0);
                sums.store(chunk, sum * factor);
            }
        }
    }
}

#[inline(always)]
fn all_finite<I: Isa>(isa: I, floats: SpanMut) -> bool {
    let mut peaks = I::F32::zero(isa);
    for chunk in Chunk::split(I::F32::LANES, floats.len()).0 {
        peaks = peaks.greater_magnitude(floats.load::<I::F32>(isa, chunk).abs());
    }
    peaks.greatest_magnitude().is_finite()
}
