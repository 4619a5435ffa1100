//! Skip-gram with one set of negatives for several pairs (Ji et al., 2016).
//!
//! With the inputs' rows as X and the negatives' rows as O, a step is three small matrix products,
//! all from the old values: G = -alpha sigmoid(X O'), X += G O and O += G' X. Each row of O is
//! fetched and written once, rather than once for each pair. A pair's own target is one more column
//! of G, whose row differs from pair to pair.
//!
//! Every update is added to what its row holds by then, so a row that comes twice gets both.

// Indices keep these arrays in registers, where iterators over them often do not.
#![allow(clippy::needless_range_loop)]

use std::f32::consts::LOG2_E;

use arrayvec::ArrayVec;

use super::input_rows::{InputRows, WordPair};
use super::learn::{GROUP, InputAndGradient, StepState, dot_products};
use super::listed::ignoring;
use super::prefetch::Prefetch;
use super::targets::{padded_len, unpadded_len, with_len};
use crate::isa::{NarrowIsa, Vector};
use crate::math::{Exponential, one_plus_exp2};
use crate::view::{MatrixMut, Sharing, SpanTable, for_each_chunk};

/// The most pairs of one step: a whole window of the default size.
pub const PAIRS: usize = 10;
/// The most negatives of one step.
pub const NEGATIVES: usize = GROUP - 1;

/// Products are clamped to this. gensim ignores one beyond it even if the prediction is wrong, so a
/// model that repeated words have pushed there would never recover. It also keeps the product of
/// the probabilities of [`PAIRS`] labels within the range of a float.
const EDGE: f32 = 6.0;
/// The sign of each column's label.
const SIGNS: [f32; 8] = [1.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0];

/// The most pairs of one step at this learning rate. The updates within a step do not see each
/// other, so more would overshoot.
#[inline(always)]
pub fn most_pairs(alpha: f32) -> usize {
    ((0.25 / alpha) as usize).clamp(1, PAIRS)
}

/// The pairs of one step, and what they share.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// At most [`PAIRS`].
    pub pairs: &'a [WordPair],
    /// At most [`NEGATIVES`], and at least one. Each pair leaves out one that is its own target.
    pub negatives: &'a [u32],
    /// Whether the inputs are trained towards their targets too.
    pub with_targets: bool,
    /// The pairs of a later step, whose rows are prefetched.
    pub later: &'a [WordPair],
}

/// Takes a step.
#[inline(always)]
pub fn learn<I: NarrowIsa, S: Sharing>(
    isa: I,
    state: &mut StepState<S>,
    inputs: &InputRows,
    outputs: &MatrixMut,
    group: &Group,
) {
    with_len!(isa, padded_len::<I>(1 + group.negatives.len(), GROUP), [2 3 4 5 6], step(isa, state, inputs, outputs, group));
}

/// Of the N columns of G, the first is for the target and the others for the negatives.
#[inline(always)]
fn step<I: NarrowIsa, S: Sharing, const N: usize>(
    isa: I,
    state: &mut StepState<S>,
    &inputs: &InputRows,
    &outputs: &MatrixMut,
    &Group { pairs, negatives, with_targets, later }: &Group,
) {
    let count = unpadded_len::<I, N>(1 + negatives.len());
    let (len, sharing, negatives) = (outputs.cols(), state.sharing, &negatives[..count - 1]);
    assert!(inputs.rows.cols() == len && outputs.has_contiguous_rows());
    let mut shared = [outputs.row(negatives[0] as usize); N];
    for column in 2..N {
        shared[column] = outputs.row(negatives[column.min(count - 1) - 1] as usize);
    }
    let input_of = |pair: WordPair| inputs.rows.row(pair.input as usize);
    let rows_of = |pair: WordPair| {
        let mut rows = shared;
        rows[0] = outputs.row(pair.target as usize);
        rows
    };
    let later = |index: usize| later.get(index).copied().unwrap_or_default();
    let later_input = |index| inputs.rows.address(later(index).input as usize, 0).cast_const();

    // X O', two rows of X at a time.
    let mut products = ArrayVec::<I::F32x8, PAIRS>::new();
    let (twos, odd) = pairs.as_chunks();
    for &[first, second] in twos {
        let (vectors, rows) =
            ([input_of(first), input_of(second)], [rows_of(first), rows_of(second)]);
        let prefetched = [later_input(products.len()), later_input(products.len() + 1)];
        let [first, second] = dot_products(isa, sharing, vectors, rows, len, prefetched);
        products.push(first);
        products.push(second);
    }
    if let &[last] = odd {
        let prefetched = [later_input(products.len())];
        let [last] = dot_products(isa, sharing, [input_of(last)], [rows_of(last)], len, prefetched);
        products.push(last);
    }

    // Skip a step with a product that is not finite, so that a NaN does not spread to other rows.
    let mut all = I::F32x8::zero(isa);
    for &products in &products {
        all = all + products;
    }
    if !all.sum().is_finite() {
        return;
    }

    // G. Let m be a product times the sign of its label. The loss is then ln(1 + e^-m), and the
    // error is that sign times 1 - 1 / (1 + e^-m). An entry that is ignored gets an infinite m.
    let (signs, one) = (I::F32x8::read(isa, &SIGNS), I::F32x8::splat(isa, 1.0));
    let (rates, mut inverse_likelihood) = (signs * one.constant(state.alpha), one);
    let mut updates = SpanTable::<Update, 3, PAIRS>::new(len);
    for (index, (&WordPair { input, target }, &products)) in pairs.iter().zip(&products).enumerate()
    {
        let mut ignored = u16::from(!with_targets) | u16::MAX << count;
        for column in 1..count {
            ignored |= u16::from(negatives[column - 1] == target) << column;
        }
        let margins = products.clamp(-EDGE, EDGE).mul_add(signs, ignoring(isa, ignored));
        let inverse = one_plus_exp2(margins * one.constant(-LOG2_E));
        inverse_likelihood = inverse_likelihood * inverse;
        let mut gradients = [0.0; 8];
        (rates - rates / inverse).write(&mut gradients);
        let InputAndGradient { vector: input, to, factor, .. } = inputs.of(input, state.work);
        let later = outputs.address(later(index).target as usize, 0);
        let rows = [input, to, outputs.row(target as usize)];
        updates.push(rows, Update { factor, gradients, later });
    }
    if let Some(loss) = &mut state.loss {
        *loss += f64::from(<f32 as Exponential>::log(inverse_likelihood).sum());
    }

    // Both updates, in one pass.
    let prefetched = state.queue.take(N);
    for_each_chunk!(I::F32x8::LANES, len, |chunk| {
        let (mut old, mut change) = ([I::F32x8::zero(isa); N], [I::F32x8::zero(isa); N]);
        for column in 1..N {
            old[column] = sharing.load(isa, shared[column], chunk);
        }
        updates.for_each(
            len,
            #[inline(always)]
            |[input, to, target], Update { factor, gradients, later }| {
                [*later].prefetch_chunk(chunk);
                let x: I::F32x8 = sharing.load(isa, input, chunk);
                let (own, gradient) = (sharing.load(isa, target, chunk), x.constant(gradients[0]));
                sharing.store(target, chunk, gradient.mul_add(x, own));
                let mut moved = gradient * own;
                for column in 1..N {
                    let gradient = x.constant(gradients[column]);
                    moved = gradient.mul_add(old[column], moved);
                    change[column] = gradient.mul_add(x, change[column]);
                }
                sharing.store(to, chunk, x.constant(*factor).mul_add(moved, x));
            },
        );
        for column in 1..N {
            let now: I::F32x8 = sharing.load(isa, shared[column], chunk);
            sharing.store(shared[column], chunk, now + change[column]);
        }
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);
}

/// One pair's row of G.
struct Update {
    /// The input's lock factor.
    factor: f32,
    gradients: [f32; 8],
    /// The target's row of a later pair.
    later: *const f32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Baseline, dispatch_narrow};
    use crate::view::{Exclusive, LockFree, Matrix, SpanMut};

    const WORDS: usize = 12;
    const ALPHA: f32 = 0.025;
    const FACTOR: f32 = 0.5;

    #[derive(Clone, Copy, Debug)]
    struct Case<'a> {
        size: usize,
        pairs: &'a [(u32, u32)],
        negatives: &'a [u32],
        with_targets: bool,
    }

    /// The three products in doubles, and the loss. Values are eighths, so the dots are exact.
    fn model(x: &[f32], o: &[f32], case: Case) -> ([Vec<f64>; 2], f64) {
        let row = |word: u32| word as usize * case.size..(word as usize + 1) * case.size;
        let sigmoid = |f: f64| 1.0 / (1.0 + (-f).exp());
        let [old_x, old_o] = [x, o].map(|m| Vec::from_iter(m.iter().map(|&v| f64::from(v))));
        let (mut x, mut o, mut loss) = (old_x.clone(), old_o.clone(), 0.0);
        for &(input, target) in case.pairs {
            let negatives = case.negatives.iter().copied().filter(|&word| word != target);
            for word in case.with_targets.then_some(target).into_iter().chain(negatives) {
                let places = row(input).zip(row(word));
                let f: f64 = places.clone().map(|(i, j)| old_x[i] * old_o[j]).sum();
                let f = f.clamp(-6.0, 6.0);
                let g = (f64::from(word == target) - sigmoid(f)) * f64::from(ALPHA);
                loss -= sigmoid(if word == target { f } else { -f }).ln();
                for (i, j) in places {
                    x[i] += f64::from(FACTOR) * g * old_o[j];
                    o[j] += g * old_x[i];
                }
            }
        }
        ([x, o], loss)
    }

    fn check<I: NarrowIsa>(isa: I, sharing: impl Sharing, case: Case) {
        let Case { size, pairs, negatives, with_targets } = case;
        let mut random = fastrand::Rng::with_seed(size as u64);
        let mut matrix =
            || Vec::from_iter((0..WORDS * size).map(|_| f32::from(random.i8(-8..=8)) / 8.0));
        let (mut x, mut o) = (matrix(), matrix());
        let (want, want_loss) = model(&x, &o, case);

        let [inputs, outputs] = [&mut x, &mut o].map(|m| Matrix::dense(&mut m[..], WORDS, size));
        let pairs =
            &Vec::from_iter(pairs.iter().map(|&(input, target)| WordPair { input, target }));
        let inputs = InputRows { rows: inputs, locks: &[FACTOR] };
        let mut state = StepState::new(sharing, ALPHA, Some(0.0), SpanMut::from(&mut [][..]));
        let group = Group { pairs, negatives, with_targets, later: pairs };
        learn(isa, &mut state, &inputs, &outputs, &group);

        // Each probability is rounded to a float, however small its logarithm.
        let terms = (pairs.len() * (1 + negatives.len())) as f64;
        let error = (state.loss.unwrap() - want_loss).abs();
        assert!(error <= 1e-6 * want_loss + 2e-7 * terms, "{case:?}: {error}");
        for (got, want) in x.iter().chain(&o).zip(want.concat()) {
            assert!((f64::from(*got) - want).abs() < 2e-6, "{case:?}: {got} for {want}");
        }
    }

    #[test]
    fn a_step_is_three_products_of_the_old_values() {
        // A negative comes twice, and some are targets too.
        let pairs = Vec::from_iter([3, 0, 11, 5, 7, 1, 9, 2, 8, 4].into_iter().zip(1..));
        let negatives = [11, 2, 11, 0, 9];
        for size in (1..=35).chain([100, 300]) {
            for (m, n) in (0..=PAIRS).flat_map(|m| (1..=NEGATIVES).map(move |n| (m, n))) {
                let (pairs, negatives) = (&pairs[..m], &negatives[..n]);
                let case = Case { size, pairs, negatives, with_targets: (size + m) % 3 > 0 };
                check(Baseline, Exclusive, case);
                check(Baseline, LockFree, case);
                dispatch_narrow!(|isa| check(isa, Exclusive, case));
                dispatch_narrow!(|isa| check(isa, LockFree, case));
            }
        }
    }
}
