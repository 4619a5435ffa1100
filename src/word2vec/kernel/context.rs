//! CBOW's two passes over the rows of a context. One adds them up before a step, and the other
//! applies the gradient to them afterwards.

use arrayvec::ArrayVec;

use super::prefetch::PrefetchQueue;
use super::targets::with_len;
use crate::isa::{Isa, Vector};
use crate::view::{MatrixMut, Span, SpanMut, for_each_chunk};

/// The most rows of one pass: a whole window of the default size.
const ROWS: usize = 10;
/// The rows that each pass prefetches.
const PREFETCHED_ROWS: usize = 2;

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

    /// From left to right.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = u32> {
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

    /// Writes the sum or the mean of the words' rows to `hidden`.
    #[inline(always)]
    pub fn combine<I: Isa>(
        self,
        isa: I,
        inputs: MatrixMut,
        hidden: SpanMut,
        queue: &mut PrefetchQueue,
    ) {
        let mut rows = ArrayVec::<SpanMut, ROWS>::new();
        for word in self.words() {
            if rows.is_full() {
                // The sum so far becomes the first row of the next pass.
                sum(isa, &rows, 1.0, hidden, queue);
                rows.clear();
                rows.push(hidden);
            }
            rows.push(inputs.row(word as usize));
        }
        sum(isa, &rows, if self.mean { self.reciprocal() } else { 1.0 }, hidden, queue);
    }

    /// Adds `gradient` times `factor(word)` to each word's row. A row whose factor is 0 is not
    /// written.
    #[inline(always)]
    pub fn update<I: Isa>(
        self,
        isa: I,
        inputs: MatrixMut,
        gradient: Span,
        factor: impl Fn(u32) -> f32,
        queue: &mut PrefetchQueue,
    ) {
        let mut rows = ArrayVec::<(SpanMut, f32), ROWS>::new();
        for word in self.words() {
            if rows.is_full() {
                add_to_each(isa, gradient, &rows, queue);
                rows.clear();
            }
            let factor = factor(word);
            if factor != 0.0 {
                rows.push((inputs.row(word as usize), factor));
            }
        }
        add_to_each(isa, gradient, &rows, queue);
    }
}

#[inline(always)]
fn sum<I: Isa>(isa: I, rows: &[SpanMut], factor: f32, output: SpanMut, queue: &mut PrefetchQueue) {
    #[inline(always)]
    fn pass<I: Isa, const N: usize>(
        isa: I,
        rows: &[SpanMut],
        factor: f32,
        output: SpanMut,
        queue: &mut PrefetchQueue,
    ) {
        let (len, factor, prefetched) =
            (output.len(), I::F32::splat(isa, factor), queue.take(PREFETCHED_ROWS));
        let rows: [SpanMut; N] = std::array::from_fn(|index| rows[index].slice(0..len));
        for_each_chunk!(I::F32::LANES, len, |chunk| {
            let mut sum = I::F32::zero(isa);
            for row in &rows {
                sum = sum + row.load(isa, chunk);
            }
            output.store(chunk, sum * factor);
            prefetched.prefetch_chunk(chunk);
        });
        prefetched.prefetch_last(len);
    }
    with_len!(isa, rows.len(), [0 1 2 3 4 5 6 7 8 9 10], pass(isa, rows, factor, output, queue));
}

/// Adds `addend`, times a row's factor, to each row. A row that is listed twice gets it twice.
#[inline(always)]
fn add_to_each<I: Isa>(isa: I, addend: Span, rows: &[(SpanMut, f32)], queue: &mut PrefetchQueue) {
    #[inline(always)]
    fn pass<I: Isa, const N: usize>(
        isa: I,
        addend: Span,
        rows: &[(SpanMut, f32)],
        queue: &mut PrefetchQueue,
    ) {
        let (len, prefetched) = (addend.len(), queue.take(PREFETCHED_ROWS));
        let rows: [_; N] =
            std::array::from_fn(|index| (rows[index].0.slice(0..len), rows[index].1));
        for_each_chunk!(I::F32::LANES, len, |chunk| {
            let x: I::F32 = addend.load(isa, chunk);
            for &(row, factor) in &rows {
                row.store(chunk, x.constant(factor).mul_add(x, row.load(isa, chunk)));
            }
            prefetched.prefetch_chunk(chunk);
        });
        prefetched.prefetch_last(len);
    }
    with_len!(isa, rows.len(), [0 1 2 3 4 5 6 7 8 9 10], pass(isa, addend, rows, queue));
}
