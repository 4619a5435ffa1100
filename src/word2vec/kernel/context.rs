//! CBOW's two passes over the rows of a context. One adds them up before a step, and the other
//! applies the gradient to them afterwards.

use std::hint::select_unpredictable;

use arrayvec::ArrayVec;

use super::input_rows::InputRows;
use super::learn::StepState;
use super::prefetch::Prefetch;
use super::targets::with_len;
use crate::isa::{NarrowIsa, Vector};
use crate::view::{MatrixMut, Sharing, SpanMut, for_each_chunk};

/// The most rows of one pass: a whole window of the default size.
const ROWS: usize = 10;
/// The rows that each pass prefetches.
const PREFETCHED_ROWS: usize = 2;

/// [`ROWS`], or half as many if the back end does not unroll. That changes no bit.
const fn most_rows<I: NarrowIsa>() -> usize {
    if I::UNROLLS { ROWS } else { ROWS / 2 }
}

/// The words around another one.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub before: &'a [u32],
    pub after: &'a [u32],
    /// Whether CBOW takes their mean, rather than their sum.
    pub mean: bool,
}

impl<'a> Context<'a> {
    /// The words from `start` on, without the one at `centre`. Either may lie past the end.
    #[inline(always)]
    pub fn around(words: &'a [u32], start: usize, centre: usize, mean: bool) -> Self {
        let before = words.get(start..centre.min(words.len())).unwrap_or_default();
        let after = words.get(start.max(centre + 1)..).unwrap_or_default();
        Self { before, after, mean }
    }

    /// Any rows, as a sum.
    #[inline(always)]
    pub fn list(rows: &'a [u32]) -> Self {
        Self { before: rows, after: &[], mean: false }
    }

    /// From left to right.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = u32> + Clone {
        self.before.iter().chain(self.after).copied()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.before.len() + self.after.len()
    }

    /// One over the number of words, or 1 if there is none.
    #[inline(always)]
    pub fn reciprocal(self) -> f32 {
        1.0 / self.len().max(1) as f32
    }

    /// What the input's gradient is multiplied by. The true gradient would be divided for the mean.
    /// gensim divides it for the sum.
    #[inline(always)]
    pub fn gradient_factor(self) -> f32 {
        if self.mean { 1.0 } else { self.reciprocal() }
    }

    /// Writes the sum or the mean of the words' rows to `hidden`.
    #[inline(always)]
    pub fn combine<I: NarrowIsa, S: Sharing>(
        self,
        isa: I,
        inputs: MatrixMut,
        hidden: SpanMut,
        state: &mut StepState<S>,
    ) {
        let factor = if self.mean { self.reciprocal() } else { 1.0 };
        self.sum(isa, &inputs, Sum { factor, adds: false, output: hidden }, state);
    }

    /// Adds up the words' rows.
    #[inline(always)]
    pub fn sum<I: NarrowIsa, S: Sharing>(
        self,
        isa: I,
        inputs: &MatrixMut,
        total: Sum,
        state: &mut StepState<S>,
    ) {
        sum(isa, self, inputs, total, state);
    }

    /// One of the words, counted from the left.
    #[inline(always)]
    pub fn word(self, index: usize) -> u32 {
        let after = (self.after, index.wrapping_sub(self.before.len()));
        let (side, index) =
            select_unpredictable(index < self.before.len(), (self.before, index), after);
        side[index]
    }

    /// Adds `gradient` times its lock factor to each word's row. A row whose factor is 0 is not
    /// written.
    #[inline(always)]
    pub fn update<I: NarrowIsa, S: Sharing>(
        self,
        isa: I,
        inputs: &InputRows,
        gradient: SpanMut,
        state: &mut StepState<S>,
    ) {
        let mut rows = ArrayVec::<(SpanMut, f32), ROWS>::new();
        for word in self.words() {
            if rows.len() == most_rows::<I>() {
                add_to_each(isa, gradient, &rows, state);
                rows.clear();
            }
            let factor = inputs.lock_factor(word);
            if factor != 0.0 {
                rows.push((inputs.rows.row(word as usize), factor));
            }
        }
        add_to_each(isa, gradient, &rows, state);
    }
}

/// `output` becomes `factor` times a sum of rows, of which it is the first if `adds` is set.
#[derive(Clone, Copy)]
pub struct Sum<'a> {
    pub factor: f32,
    pub adds: bool,
    pub output: SpanMut<'a>,
}

#[inline(always)]
fn sum<I: NarrowIsa, S: Sharing>(
    isa: I,
    context: Context,
    matrix: &MatrixMut,
    mut total: Sum,
    state: &mut StepState<S>,
) {
    #[inline(always)]
    fn pass<I: NarrowIsa, S: Sharing, const N: usize>(
        isa: I,
        (context, first): (Context, usize),
        matrix: &MatrixMut,
        Sum { factor, adds, output }: Sum,
        state: &mut StepState<S>,
    ) {
        let (len, sharing, factor) = (matrix.cols(), state.sharing, I::F32x8::splat(isa, factor));
        let (output, prefetched) = (output.slice(0..len), state.queue.take(PREFETCHED_ROWS));
        let mut rows = [output; N];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = matrix.row(context.word(first + index) as usize);
        }
        for_each_chunk!(I::F32x8::LANES, len, |chunk| {
            let mut sum = if adds { sharing.load(isa, output, chunk) } else { I::F32x8::zero(isa) };
            for &row in &rows {
                sum = sum + sharing.load(isa, row, chunk);
            }
            sharing.store(output, chunk, sum * factor);
            prefetched.prefetch_chunk(chunk);
        });
        prefetched.prefetch_last(len);
    }
    for first in (0..context.len().max(1)).step_by(most_rows::<I>()) {
        let (left, words, state) = (context.len() - first, (context, first), &mut *state);
        let part =
            Sum { factor: if left > most_rows::<I>() { 1.0 } else { total.factor }, ..total };
        with_len!(isa, left.min(most_rows::<I>()), [0 1 2 3 4 5 6 7 8 9 10], pass(isa, words, matrix, part, state));
        total.adds = true;
    }
}

/// Adds `addend`, times a row's factor, to each row. A row that is listed twice gets it twice.
#[inline(always)]
fn add_to_each<I: NarrowIsa, S: Sharing>(
    isa: I,
    addend: SpanMut,
    rows: &[(SpanMut, f32)],
    state: &mut StepState<S>,
) {
    #[inline(always)]
    fn pass<I: NarrowIsa, S: Sharing, const N: usize>(
        isa: I,
        addend: SpanMut,
        rows: &[(SpanMut, f32)],
        state: &mut StepState<S>,
    ) {
        let (len, prefetched) = (addend.len(), state.queue.take(PREFETCHED_ROWS));
        let rows: [_; N] =
            std::array::from_fn(|index| (rows[index].0.slice(0..len), rows[index].1));
        let sharing = state.sharing;
        for_each_chunk!(I::F32x8::LANES, len, |chunk| {
            let x: I::F32x8 = sharing.load(isa, addend, chunk);
            for &(row, factor) in &rows {
                sharing.store(
                    row,
                    chunk,
                    x.constant(factor).mul_add(x, sharing.load(isa, row, chunk)),
                );
            }
            prefetched.prefetch_chunk(chunk);
        });
        prefetched.prefetch_last(len);
    }
    // The bound lets the compiler leave out the copies for more rows.
    with_len!(isa, if I::UNROLLS { rows.len() } else { rows.len().min(most_rows::<I>()) }, [0 1 2 3 4 5 6 7 8 9 10], pass(isa, addend, rows, state));
}
