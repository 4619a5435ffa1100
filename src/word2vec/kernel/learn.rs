//! The kernel: one input vector against a list of output rows.
//!
//! Distinct rows do not affect each other, so a group of them takes two passes over the input
//! instead of three for each row: all dot products, then all updates, the input's too. A row that
//! comes twice starts a new group, and so sees its first update. The two passes prefetch as many
//! rows as they use.

// Indices keep these arrays in registers, where iterators over them often do not.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::prefetch::PrefetchQueue;
use super::sigmoid::{PredictionError, Predictions};
use super::targets::{Repeat, Targets, with_len};
use crate::isa::{Isa, Register, Vector};
use crate::view::{MatrixMut, Span, SpanMut, for_each_chunk};

/// The most rows of a group: a word and the default five negatives. With more, the update runs out
/// of registers, of both kinds.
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

/// An input, and where its error e goes: `to = from + factor * e`. Each of those two may be the
/// input itself, or the scratch.
pub struct InputAndGradient<'a> {
    pub vector: Span<'a>,
    pub from: Span<'a>,
    pub factor: f32,
    pub to: SpanMut<'a>,
}

impl<'a> StepState<'a> {
    /// Updates the targets' rows in order. The error reaches its place with a step's `last` list.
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
                // Later groups need the input as it was, so the sum so far waits in the scratch.
                input.to = if last && len == rest.rows.len() { destination } else { self.work };
                let (state, current) = (&mut *self, &*input);
                with_len!(isa, len, [0 1 2 3 4 5 6], learn_group(isa, state, current, outputs, rest))?;
                (input.from, input.to) = (self.work.read_only(), destination);
                Ok(())
            },
        );
    }

    /// How far each prediction is from its label. It also counts towards the loss.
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
    // A row whose product is out of range drops out: it keeps its bits, and a NaN in it spreads no
    // further.
    let mut rest = ArrayVec::<_, GROUP>::new();
    for (&row, error) in targets.rows.iter().zip(&errors) {
        if error.is_in_range() {
            rest.push((outputs.row(row as usize), *error));
        }
    }
    update_rest(isa, state, input, &rest);
    Ok(())
}

/// For each input, its products with the rows, in the first lanes. All have `len` elements.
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
            // Repeating registers fills a short quad at no cost.
            let (first, len) = (4 * quad, (N - 4 * quad).min(4));
            let four =
                [sums[first], sums[first + 1 % len], sums[first + 2 % len], sums[first + 3 % len]];
            lanes[first..first + 4].copy_from_slice(&Register::sums(four));
        }
        *products = Vector::read(isa, &lanes);
    }
    products
}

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
