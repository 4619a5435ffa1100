//! The innermost kernel: it trains one input vector against a list of output rows, its targets.
//!
//! For each target, word2vec takes a dot product, adds to the input's gradient, and updates the
//! target's row. That would be three passes over the input for each row. But distinct rows do not
//! affect each other, so a group of them takes only two passes in all:
//!
//! 1. The dot products of the input with all rows.
//! 2. The updates of all rows, and the input's gradient.
//!
//! A row that is listed twice starts a new group, so that it sees its own first update. The two
//! passes together prefetch as many rows as they use.

// Indices keep these arrays in registers, where iterators over them often do not.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::negatives::{NegativeSampling, Negatives, TargetLists};
use super::prefetch::{Prefetch, PrefetchQueue};
use super::sigmoid::{PredictionError, Predictions, Sigmoid};
use super::targets::{Repeat, Targets, with_len};
use crate::isa::{NarrowIsa, Vector};
use crate::view::{MatrixMut, Sharing, SpanMut, for_each_chunk};

/// The most rows of a group: a word and the default five negatives. With eight, the update runs out
/// of both vector and address registers.
pub const GROUP: usize = 6;

/// [`GROUP`], or half as many if the back end does not unroll.
const fn most_rows<I: NarrowIsa>() -> usize {
    if I::UNROLLS { GROUP } else { GROUP / 2 }
}

/// `len`, which is at most [`most_rows`]. Saying so lets the compiler leave out the longer copies.
#[inline(always)]
fn bounded<I: NarrowIsa>(len: usize) -> usize {
    if I::UNROLLS { len } else { len.min(most_rows::<I>()) }
}

/// What the steps of one call share.
pub struct StepState<'a, S> {
    /// Whether other threads train the same rows.
    pub sharing: S,
    pub alpha: f32,
    pub sigmoid: Sigmoid,
    /// The loss so far, if that is wanted.
    pub loss: Option<f64>,
    /// Scratch for one row.
    pub work: SpanMut<'a>,
    pub queue: PrefetchQueue,
}

/// An input vector, and where its gradient g goes: `to = from + factor * g`. Each of `from` and
/// `to` is either the input's own row or the scratch row.
pub struct InputAndGradient<'a> {
    pub vector: SpanMut<'a>,
    pub from: SpanMut<'a>,
    pub factor: f32,
    pub to: SpanMut<'a>,
}

impl<'a> InputAndGradient<'a> {
    /// A row as an input, whose gradient goes straight into that row, times its lock factor. A
    /// frozen row must keep its bits, so its update is written to `scratch`.
    #[inline(always)]
    pub fn of_row(row: SpanMut<'a>, factor: f32, scratch: SpanMut<'a>) -> Self {
        let to = if factor == 0.0 { scratch.slice(0..row.len()) } else { row };
        Self { vector: row, from: row, factor, to }
    }
}

impl<'a, S: Sharing> StepState<'a, S> {
    /// `loss` is where the running loss starts, and `work` is scratch for one row.
    #[inline(always)]
    pub fn new(sharing: S, alpha: f32, loss: Option<f64>, work: SpanMut<'a>) -> Self {
        let queue = PrefetchQueue::new(work.address());
        Self { sharing, alpha, sigmoid: Sigmoid::WORD2VEC, loss, work, queue }
    }

    /// Updates the targets' rows in order. A step may take several lists of targets, and `last`
    /// marks its final one. The input's gradient builds up in scratch, and is applied with the last
    /// group of that list.
    #[inline(always)]
    pub fn learn<I: NarrowIsa>(
        &mut self,
        isa: I,
        input: &mut InputAndGradient<'a>,
        outputs: &MatrixMut,
        targets: Targets,
        last: bool,
    ) {
        let destination = input.to;
        targets.in_groups(
            most_rows::<I>(),
            #[inline(always)]
            |rest, len| {
                // Later groups need the input unchanged, so earlier ones write to the scratch row.
                input.to = if last && len == rest.rows.len() { destination } else { self.work };
                let (state, view) = (&mut *self, &*input);
                with_len!(isa, bounded::<I>(len), [0 1 2 3 4 5 6], learn_group(isa, state, view, outputs, rest))?;
                (input.from, input.to) = (self.work, destination);
                Ok(())
            },
        );
    }

    /// [`Self::learn`] on a word and its negatives.
    #[inline(always)]
    pub fn learn_with_negatives<I: NarrowIsa>(
        &mut self,
        isa: I,
        input: &mut InputAndGradient<'a>,
        sampling: &NegativeSampling,
        word: u32,
        negatives: &mut impl Negatives,
    ) {
        let mut lists = TargetLists::new(word, sampling.draws);
        while let Some((list, last)) = lists.next(isa, negatives, &mut self.queue) {
            self.learn(isa, input, &sampling.outputs, list, last);
        }
    }

    /// Each target's label minus its prediction. It also adds the predictions to the loss.
    #[inline(always)]
    pub fn errors<I: NarrowIsa, const N: usize>(
        &mut self,
        predictions: Predictions<I, N>,
    ) -> [PredictionError; N] {
        if let Some(loss) = &mut self.loss {
            *loss -= self.sigmoid.log_likelihood(predictions);
        }
        self.sigmoid.errors(predictions)
    }

    /// Alpha times each error.
    #[inline(always)]
    pub fn scales<const N: usize>(&self, errors: [PredictionError; N]) -> [f32; N] {
        let mut scales = [self.alpha; N];
        for index in 0..N {
            scales[index] *= self.sigmoid.value(errors[index]);
        }
        scales
    }
}

/// Both passes over the first N targets, unless a row is among them twice.
#[inline(always)]
fn learn_group<I: NarrowIsa, S: Sharing, const N: usize>(
    isa: I,
    state: &mut StepState<S>,
    input: &InputAndGradient,
    outputs: &MatrixMut,
    targets: Targets,
) -> Result<(), Repeat> {
    let ((rows, bits), len) = (targets.group::<N>(outputs)?, outputs.cols());
    let prefetched = state.queue.take(N / 2);
    let [products] = dot_products(isa, state.sharing, [input.vector], [rows], len, prefetched);
    let errors = state.errors(Predictions::<I, N> { products, bits });
    if errors.iter().all(|error| error.is_in_range()) {
        update_by_errors(isa, state, input, len, rows, errors);
        return Ok(());
    }
    // Skip each row whose product lies outside the sigmoid's table. It keeps its bits, and a NaN in
    // it does not spread to the input.
    let mut rest = ArrayVec::<_, GROUP>::new();
    for (&row, error) in targets.rows.iter().zip(&errors) {
        if error.is_in_range() {
            rest.push((outputs.row(row as usize), *error));
        }
    }
    update_rest(isa, state, input, &rest);
    Ok(())
}

/// The first pass. For each input it returns a vector whose first N lanes are the dot products with
/// that input's rows. All spans have `len` elements.
///
/// Each product is summed over eight lanes with one fixed tree, so it has the same bits on any CPU.
#[inline(always)]
pub fn dot_products<I: NarrowIsa, S: Sharing, const M: usize, const N: usize>(
    isa: I,
    sharing: S,
    mut inputs: [SpanMut; M],
    rows: [[SpanMut; N]; M],
    len: usize,
    prefetched: impl Prefetch,
) -> [I::F32x8; M] {
    inputs.iter_mut().for_each(|input| *input = input.slice(0..len));
    let mut sums = [[I::F32x8::zero(isa); N]; M];
    for_each_chunk!(I::F32x8::LANES, len, |chunk| {
        let mut x = [I::F32x8::zero(isa); M];
        for input in 0..M {
            x[input] = sharing.load(isa, inputs[input], chunk);
        }
        for target in 0..N {
            for input in 0..M {
                let weights = sharing.load(isa, rows[input][target], chunk);
                sums[input][target] = x[input].mul_add(weights, sums[input][target]);
            }
        }
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);

    let mut products = [I::F32x8::zero(isa); M];
    for (products, sums) in products.iter_mut().zip(&sums) {
        let mut lanes = [0.0; 8];
        for quad in 0..N.div_ceil(4) {
            // `sums` takes four vectors. Repeating some to make up four costs nothing.
            let (first, len) = (4 * quad, (N - 4 * quad).min(4));
            let four =
                [sums[first], sums[first + 1 % len], sums[first + 2 % len], sums[first + 3 % len]];
            lanes[first..first + 4].copy_from_slice(&I::sums(four));
        }
        *products = Vector::read(isa, &lanes);
    }
    products
}

/// [`update`] on the rows that are left of a group, whose number is not a constant.
#[inline(always)]
fn update_rest<I: NarrowIsa, S: Sharing>(
    isa: I,
    state: &mut StepState<S>,
    input: &InputAndGradient,
    rest: &[(SpanMut, PredictionError)],
) {
    #[inline(always)]
    fn exactly<I: NarrowIsa, S: Sharing, const N: usize>(
        isa: I,
        state: &mut StepState<S>,
        input: &InputAndGradient,
        rest: &[(SpanMut, PredictionError)],
    ) {
        let len = input.vector.len();
        let rows = from_fn(|index| rest[index].0.slice(0..len));
        update_by_errors::<I, S, N>(isa, state, input, len, rows, from_fn(|index| rest[index].1));
    }
    with_len!(isa, bounded::<I>(rest.len()), [0 1 2 3 4 5], exactly(isa, state, input, rest));
}

/// [`update`] with the state's rate and prefetch queue.
#[inline(always)]
fn update_by_errors<I: NarrowIsa, S: Sharing, const N: usize>(
    isa: I,
    state: &mut StepState<S>,
    input: &InputAndGradient,
    len: usize,
    rows: [SpanMut; N],
    errors: [PredictionError; N],
) {
    let (scales, prefetched) = (state.scales(errors), state.queue.take(N.div_ceil(2)));
    update(isa, state.sharing, input, len, rows, scales, prefetched);
}

/// The second pass. With s for a row's scale, which is alpha times its error, the input's gradient
/// grows by s times the row, and the row by s times the input.
#[inline(always)]
pub fn update<I: NarrowIsa, S: Sharing, const N: usize>(
    isa: I,
    sharing: S,
    input: &InputAndGradient,
    len: usize,
    rows: [SpanMut; N],
    scales: [f32; N],
    prefetched: impl Prefetch,
) {
    let (vector, from, to) =
        (input.vector.slice(0..len), input.from.slice(0..len), input.to.slice(0..len));
    let factor = I::F32x8::splat(isa, input.factor);
    for_each_chunk!(I::F32x8::LANES, len, |chunk| {
        let (x, mut gradient) = (sharing.load(isa, vector, chunk), I::F32x8::zero(isa));
        for index in 0..N {
            let (scale, old) =
                (I::F32x8::splat(isa, scales[index]), sharing.load(isa, rows[index], chunk));
            gradient = scale.mul_add(old, gradient);
            if !S::IS_READ_ONLY {
                sharing.store(rows[index], chunk, scale.mul_add(x, old));
            }
        }
        sharing.store(to, chunk, factor.mul_add(gradient, sharing.load(isa, from, chunk)));
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);
}
