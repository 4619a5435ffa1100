//! Skip-gram with one set of negatives for a whole window (Ji et al., 2016).
//!
//! With the context's rows as X and the targets' rows as O, a step is three small matrix products,
//! all from the old values: G = alpha (labels - sigmoid(X O')), X += G O and O += G' X. Each row of
//! O is fetched and written once for the window, rather than once for each of its words.
//!
//! A long context, many targets or a repeated target take several such steps in turn. A repeated
//! context word gets the update of each occurrence, and O sees the earlier ones.

use arrayvec::ArrayVec;

use super::context::Context;
use super::learn::{GROUP, StepState, dot_products};
use super::sigmoid::Predictions;
use super::targets::{Repeat, Targets, with_len};
use crate::isa::{Isa, Vector};
use crate::view::{MatrixMut, SpanMut, for_each_chunk};

/// The most context words of one product: a whole window of the default size.
const INPUTS: usize = 10;
/// The limit on alpha times the context words of one product. The updates within a product do not
/// see each other, so more would overshoot.
const TOTAL_ALPHA: f32 = 0.25;

/// Products are clamped to this, which is just inside the sigmoid's table. gensim ignores a product
/// beyond the table even if the prediction is wrong, so a model that repeated words have pushed
/// there would never recover.
const EDGE: f32 = 5.99;

/// Trains each word of the context against the targets. It takes no lock factors.
#[inline(always)]
pub fn learn<I: Isa>(
    isa: I,
    state: &mut StepState,
    inputs: &MatrixMut,
    context: Context,
    outputs: &MatrixMut,
    targets: Targets,
) {
    let mut rows = ArrayVec::<SpanMut, INPUTS>::new();
    let most = ((TOTAL_ALPHA / state.alpha) as usize).clamp(1, INPUTS);
    for (index, word) in (1..).zip(context.words()) {
        rows.push(inputs.row(word as usize));
        if rows.len() == most || index == context.len() {
            targets.in_groups(GROUP, |rest, len| {
                let (state, rows) = (&mut *state, &rows[..]);
                with_len!(isa, len, [0 1 2 3 4 5 6], product(isa, state, rows, outputs, rest))
            });
            rows.clear();
        }
    }
}

#[inline(always)]
fn product<I: Isa, const N: usize>(
    isa: I,
    state: &mut StepState,
    inputs: &[SpanMut],
    outputs: &MatrixMut,
    targets: Targets,
) -> Result<(), Repeat> {
    let ((rows, bits), len) = (targets.group::<N>(outputs)?, outputs.cols());
    // X O', two rows of X at a time.
    let mut products = ArrayVec::<I::F32x16, INPUTS>::new();
    let (pairs, odd) = inputs.as_chunks();
    for &[first, second] in pairs {
        let pair = [first.read_only(), second.read_only()];
        let [first, second] = dot_products(isa, pair, rows, len, &mut state.queue, 1);
        products.push(first);
        products.push(second);
    }
    if let &[last] = odd {
        let [last] = dot_products(isa, [last.read_only()], rows, len, &mut state.queue, 1);
        products.push(last);
    }

    // G.
    let mut gradients = [[0.0; N]; INPUTS];
    for (gradients, &products) in gradients.iter_mut().zip(&products) {
        let products = products.clamp(-EDGE, EDGE);
        let errors = state.errors(Predictions::<I, N> { products, bits });
        for (gradient, error) in gradients.iter_mut().zip(&errors) {
            *gradient = error.value() * state.alpha;
        }
    }

    // Both updates, in one pass.
    let prefetched = state.queue.take(N);
    for_each_chunk!(I::F32::LANES, len, |chunk| {
        let mut old = [I::F32::zero(isa); N];
        for (old, row) in old.iter_mut().zip(&rows) {
            *old = row.load(isa, chunk);
        }
        let mut new = old;
        for (input, gradients) in inputs.iter().zip(&gradients) {
            let x: I::F32 = input.load(isa, chunk);
            let mut moved = x;
            for target in 0..N {
                let gradient = x.constant(gradients[target]);
                moved = gradient.mul_add(old[target], moved);
                new[target] = gradient.mul_add(x, new[target]);
            }
            input.store(chunk, moved);
        }
        for (&new, row) in new.iter().zip(&rows) {
            row.store(chunk, new);
        }
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(len);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Baseline, dispatch_narrow};
    use crate::view::Matrix;
    use crate::word2vec::kernel::prefetch::PrefetchQueue;
    use crate::word2vec::kernel::sigmoid::SIGMOID;

    const WORDS: usize = 12;
    const ALPHA: f32 = 0.025;

    /// The three products in doubles, and the loss. Values are eighths, so the dots are exact.
    fn model(x: &[f32], o: &[f32], context: &[u32], targets: &[u32]) -> ([Vec<f64>; 2], f64) {
        let size = x.len() / WORDS;
        let row = |word: &u32| *word as usize * size..(*word as usize + 1) * size;
        let sigmoid = |f: f64| f64::from(SIGMOID[(83.0 * (f + 6.0)) as usize]);
        let [old_x, old_o] = [x, o].map(|m| Vec::from_iter(m.iter().map(|&v| f64::from(v))));
        let (mut x, mut o, mut loss) = (old_x.clone(), old_o.clone(), 0.0);
        for word in context {
            for (index, target) in targets.iter().enumerate() {
                let pairs = row(word).zip(row(target));
                let f: f64 = pairs.clone().map(|(i, j)| old_x[i] * old_o[j]).sum();
                let f = f.clamp(-5.99, 5.99);
                let g = (f64::from(index == 0) - sigmoid(f)) * f64::from(ALPHA);
                loss -= sigmoid(if index == 0 { f } else { -f }).ln();
                for (i, j) in pairs {
                    (x[i], o[j]) = (x[i] + g * old_o[j], o[j] + g * old_x[i]);
                }
            }
        }
        ([x, o], loss)
    }

    fn check<I: Isa>(isa: I, size: usize, words: &[u32], rows: &[u32]) {
        let mut random = fastrand::Rng::with_seed(size as u64);
        let mut matrix =
            || Vec::from_iter((0..WORDS * size).map(|_| f32::from(random.i8(-8..=8)) / 8.0));
        let (mut x, mut o) = (matrix(), matrix());
        let (want, want_loss) = model(&x, &o, words, rows);

        let [inputs, outputs] = [&mut x, &mut o].map(|m| Matrix::dense(&mut m[..], WORDS, size));
        let (before, after) = words.split_at(words.len() / 2);
        let (work, queue) = (SpanMut::from(&mut [][..]), PrefetchQueue::new(&0.0));
        let mut state = StepState { alpha: ALPHA, loss: Some(0.0), work, queue };
        let targets = Targets { rows, bits: &[0, 1, 1, 1, 1, 1][..rows.len()] };
        learn(isa, &mut state, &inputs, Context { before, after, mean: false }, &outputs, targets);

        let case = format!("size {size}, {words:?} against {rows:?}");
        assert!((state.loss.unwrap() - want_loss).abs() <= 1e-6 * want_loss, "{case}");
        for (got, want) in x.iter().chain(&o).zip(want.concat()) {
            assert!((f64::from(*got) - want).abs() < 2e-6, "{case}: {got} for {want}");
        }
    }

    #[test]
    fn a_step_is_three_products_of_the_old_values() {
        let (words, rows) = ([3, 0, 11, 5, 7, 1, 9, 2, 8, 4], [6, 2, 11, 0, 9, 4]);
        for size in (1..=35).chain([100, 300]) {
            for (words, rows) in (0..=INPUTS)
                .flat_map(|m| (1..=GROUP).map(move |n| (m, n)))
                .map(|(m, n)| (&words[..m], &rows[..n]))
            {
                check(Baseline, size, words, rows);
                dispatch_narrow!(|isa| check(isa, size, words, rows));
            }
        }
    }
}
