//! Skip-gram with one set of targets for a whole window (Ji et al., 2016).
//!
//! With the context's rows as X and the targets' rows as O, a step is three small matrix products,
//! all from the old values: G = alpha (labels - sigmoid(X O')), X += G O and O += G' X. Each row of
//! O is read and written once for the window, rather than once for each of its words.

use super::learn::{Target, for_each_group, with_group_len};
use super::sigmoid::{log_likelihood, sigmoid};
use crate::isa::{Isa, Vector, outline};
use crate::view::{MatrixMut, SpanMut, for_each_chunk};

/// The most targets of one product. Their old and new values fit 16 registers.
const TARGETS: usize = 6;
/// The most context words of one product: a whole window of the default size. Far more would add up
/// to a step that overshoots.
pub const INPUTS: usize = 10;

/// The learning of some words of one context.
pub struct Window<'a> {
    /// At most [`INPUTS`] rows.
    pub inputs: &'a [SpanMut<'a>],
    pub outputs: MatrixMut<'a>,
    pub alpha: f32,
    /// Grows by the loss, if that is wanted.
    pub loss: Option<&'a mut f64>,
}

impl Window<'_> {
    /// Takes a step for each group of distinct targets.
    #[inline(always)]
    pub fn learn<I: Isa>(mut self, isa: I, targets: impl Iterator<Item = Target>) {
        let window = &mut self;
        for_each_group!(TARGETS, targets, |group| {
            let window = &mut *window;
            outline!(isa, with_group_len!(group.len(), [1 2 3 4 5 6], step(isa, window, group)))
        });
    }
}

#[inline(always)]
fn step<I: Isa, const N: usize>(isa: I, window: &mut Window, targets: &[Target]) {
    let &mut Window { inputs, outputs, alpha, .. } = window;
    let rows: [SpanMut; N] = std::array::from_fn(|index| outputs.row(targets[index].row as usize));
    let mut gradients = [[0.0; N]; INPUTS];
    let (pairs, odd) = inputs.as_chunks::<2>();
    for (products, &pair) in gradients.as_chunks_mut().0.iter_mut().zip(pairs) {
        *products = dot_products(isa, pair, rows);
    }
    if let &[last] = odd {
        [gradients[inputs.len() - 1]] = dot_products(isa, [last], rows);
    }
    for products in &mut gradients[..inputs.len()] {
        for (product, target) in products.iter_mut().zip(targets) {
            if let Some(loss) = &mut window.loss {
                **loss -= log_likelihood(*product, target.label);
            }
            *product = sigmoid(*product).map_or(0.0, |p| (f32::from(target.label) - p) * alpha);
        }
    }
    for_each_chunk!(I::F32::LANES, outputs.cols(), |chunk| {
        let mut old = [I::F32::zero(isa); N];
        for (old, row) in old.iter_mut().zip(rows) {
            *old = row.load(isa, chunk);
        }
        let mut new = old;
        for (input, gradients) in inputs.iter().zip(&gradients) {
            let x: I::F32 = input.load(isa, chunk);
            let mut moved = x;
            for target in 0..N {
                let gradient = I::F32::splat(isa, gradients[target]);
                moved = gradient.mul_add(old[target], moved);
                new[target] = gradient.mul_add(x, new[target]);
            }
            input.store(chunk, moved);
        }
        for (new, row) in new.into_iter().zip(rows) {
            row.store(chunk, new);
        }
    });
}

#[inline(always)]
fn dot_products<I: Isa, const M: usize, const N: usize>(
    isa: I,
    inputs: [SpanMut; M],
    rows: [SpanMut; N],
) -> [[f32; N]; M] {
    let mut sums = [[I::F32::zero(isa); N]; M];
    for_each_chunk!(I::F32::LANES, inputs[0].len(), |chunk| {
        for (target, row) in rows.into_iter().enumerate() {
            let o = row.load(isa, chunk);
            for (sums, input) in sums.iter_mut().zip(inputs) {
                sums[target] = input.load::<I::F32>(isa, chunk).mul_add(o, sums[target]);
            }
        }
    });
    let mut products = [[0.0; N]; M];
    for (product, sum) in products.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *product = sum.sum();
    }
    products
}
