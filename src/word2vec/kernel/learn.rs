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

use super::prefetch::PrefetchQueue;
use super::sigmoid::{PredictionError, Predictions};
use super::targets::{Repeat, Targets, with_len};
use crate::isa::{Isa, Register, Vector};
use crate::view::{MatrixMut, Span, SpanMut, for_each_chunk};

/// The most rows of a group: a word and the default five negatives. With eight, the update runs out
/// of both vector and address registers.
pub const GROUP: usize = 6;

/// What the steps of one call share.
pub struct StepState<'a> {
    pub alpha: f32,
    /// The loss so far, if that is wanted.
    pub loss: Option<f64>,
    /// Scratch for one row.
    pub work: SpanMut<'a>,
    pub queue: PrefetchQueue,
}

/// An input vector, and where its gradient g goes: `to = from + factor * g`. Each of `from` and
/// `to` is either the input's own row or the scratch row.
pub struct InputAndGradient<'a> {
    pub vector: Span<'a>,
    pub from: Span<'a>,
    pub factor: f32,
    pub to: SpanMut<'a>,
}

impl<'a> StepState<'a> {
    /// Updates the targets' rows in order. A step may take several lists of targets, and `last`
    /// marks its final one. The input's gradient builds up in scratch, and is applied with the last
    /// group of that list.
    #[inline(always)]
    pub fn learn<I: Isa>(
        &mut self,
        isa: I,
        input: &mut InputAndGradient<'a>,
        outputs: &MatrixMut,
        targets: Targets,
        last: bool,
    ) {
        let destination = input.to;
        targets.in_groups(
            GROUP,
            #[inline(always)]
            |rest, len| {
                // Later groups need the input unchanged, so earlier ones write to the scratch row.
                input.to = if last && len == rest.rows.len() { destination } else { self.work };
                let (state, view) = (&mut *self, &*input);
                with_len!(isa, len, [0 1 2 3 4 5 6], learn_group(isa, state, view, outputs, rest))?;
                (input.from, input.to) = (self.work.read_only(), destination);
                Ok(())
            },
        );
    }

    /// Each target's label minus its prediction. It also adds the predictions to the loss.
    #[inline(always)]
    pub fn errors<I: Isa, const N: usize>(
        &mut self,
        predictions: Predictions<I, N>,
    ) -> [PredictionError; N] {
        if let Some(loss) = &mut self.loss {
            *loss -= predictions.log_likelihood();
        }
        predictions.errors()
    }
}

/// Both passes over the first N targets, unless a row is among them twice.
#[inline(always)]
fn learn_group<I: Isa, const N: usize>(
    isa: I,
    state: &mut StepState,
    input: &InputAndGradient,
    outputs: &MatrixMut,
    targets: Targets,
) -> Result<(), Repeat> {
    let ((rows, bits), len) = (targets.group::<N>(outputs)?, outputs.cols());
    let [products] = dot_products(isa, [input.vector], rows, len, &mut state.queue, N / 2);
    let errors = state.errors(Predictions::<I, N> { products, bits });
    if errors.iter().all(|error| error.is_in_range()) {
        update(isa, state, input, len, rows, errors);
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
/// the rows. All spans have `len` elements. Meanwhile it prefetches `prefetch_count` rows.
#[inline(always)]
pub fn dot_products<I: Isa, const M: usize, const N: usize>(
    isa: I,
    mut inputs: [Span; M],
    rows: [SpanMut; N],
    len: usize,
    queue: &mut PrefetchQueue,
    prefetch_count: usize,
) -> [I::F32x16; M] {
    inputs.iter_mut().for_each(|input| *input = input.slice(0..len));
    let (mut sums, prefetched) = ([[I::F32::zero(isa); N]; M], queue.take(prefetch_count));
    for_each_chunk!(I::F32::LANES, len, |chunk| {
        let mut x = [I::F32::zero(isa); M];
        for input in 0..M {
            x[input] = inputs[input].load(isa, chunk);
        }
        for target in 0..N {
            let weights = rows[target].load(isa, chunk);
            for input in 0..M {
                sums[input][target] = x[input].mul_add(weights, sums[input][target]);
            }
        }
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);

    let mut products = [I::F32x16::zero(isa); M];
    for (products, sums) in products.iter_mut().zip(&sums) {
        let mut lanes = [0.0; 16];
        for quad in 0..N.div_ceil(4) {
            // `Register::sums` takes four registers. Repeating some to make up four costs nothing.
            let (first, len) = (4 * quad, (N - 4 * quad).min(4));
            let four =
                [sums[first], sums[first + 1 % len], sums[first + 2 % len], sums[first + 3 % len]];
            lanes[first..first + 4].copy_from_slice(&Register::sums(four));
        }
        *products = Vector::read(isa, &lanes);
    }
    products
}

/// [`update`] on the rows that are left of a group, whose number is not a constant.
#[inline(always)]
fn update_rest<I: Isa>(
    isa: I,
    state: &mut StepState,
    input: &InputAndGradient,
    rest: &[(SpanMut, PredictionError)],
) {
    #[inline(always)]
    fn exactly<I: Isa, const N: usize>(
        isa: I,
        state: &mut StepState,
        input: &InputAndGradient,
        rest: &[(SpanMut, PredictionError)],
    ) {
        let len = input.vector.len();
        let rows = from_fn(|index| rest[index].0.slice(0..len));
        update::<I, N>(isa, state, input, len, rows, from_fn(|index| rest[index].1));
    }
    with_len!(isa, rest.len(), [0 1 2 3 4 5], exactly(isa, state, input, rest));
}

/// The second pass. With s for alpha times a row's error, the input's gradient grows by s times the
/// row, and the row by s times the input.
#[inline(always)]
fn update<I: Isa, const N: usize>(
    isa: I,
    state: &mut StepState,
    input: &InputAndGradient,
    len: usize,
    rows: [SpanMut; N],
    errors: [PredictionError; N],
) {
    let (vector, from, to) =
        (input.vector.slice(0..len), input.from.slice(0..len), input.to.slice(0..len));
    let factor = I::F32::splat(isa, input.factor);
    let prefetched = state.queue.take(N.div_ceil(2));
    let mut scales = [I::F32::splat(isa, state.alpha); N];
    for (scale, error) in scales.iter_mut().zip(&errors) {
        *scale = *scale * I::F32::splat(isa, error.value());
    }
    for_each_chunk!(I::F32::LANES, len, |chunk| {
        let (x, mut gradient) = (vector.load::<I::F32>(isa, chunk), I::F32::zero(isa));
        for (&scale, row) in scales.iter().zip(&rows) {
            let old = row.load(isa, chunk);
            gradient = scale.mul_add(old, gradient);
            row.store(chunk, scale.mul_add(x, old));
        }
        to.store(chunk, factor.mul_add(gradient, from.load(isa, chunk)));
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);
}
