//! The kernel: one input vector against a list of output rows.
//!
//! Distinct rows do not affect each other, so a group of them takes two passes over the input
//! instead of three for each row: all dot products, then all updates. A row that comes twice starts
//! a new group, and so sees its first update.

use arrayvec::ArrayVec;

use super::sigmoid::{log_likelihood, sigmoid};
use crate::isa::{Isa, Vector, outline};
use crate::view::{MatrixMut, Span, SpanMut, for_each_chunk};

/// The most rows of a group. Their pointers and gradients fit the registers.
const GROUP: usize = 8;

/// An output row, and whether its logistic unit should fire.
#[derive(Clone, Copy)]
pub struct Target {
    pub row: u32,
    pub label: bool,
}

/// The learning of one input vector.
pub struct Lesson<'a> {
    pub input: Span<'a>,
    pub outputs: MatrixMut<'a>,
    /// Receives the input's update.
    pub error: SpanMut<'a>,
    pub alpha: f32,
    /// Grows by the loss, if that is wanted.
    pub loss: Option<&'a mut f64>,
}

/// `with_group_len!(len, [1 2 ...], kernel(arguments))` calls `kernel::<I, N>` with `len` as a
/// constant, unless it is 0.
macro_rules! with_group_len {
    ($len:expr, [$($n:literal)*], $kernel:ident $arguments:tt) => {
        match $len {
            $($n => $kernel::<I, $n> $arguments,)*
            len => debug_assert_eq!(len, 0),
        }
    };
}

/// `for_each_group!(MOST, targets, |group| body)` cuts the targets into runs of distinct rows.
macro_rules! for_each_group {
    ($most:expr, $targets:expr, |$group:ident| $body:expr) => {{
        let (mut targets, mut members) = ($targets, arrayvec::ArrayVec::<Target, $most>::new());
        let mut next = targets.next();
        while next.is_some() {
            let fits = |members: &[Target], next: &Target| {
                members.len() < $most && members.iter().all(|member| member.row != next.row)
            };
            while let Some(target) = next.filter(|next| fits(&members, next)) {
                members.push(target);
                next = targets.next();
            }
            let $group = &members[..];
            $body;
            members.clear();
        }
    }};
}

pub(super) use {for_each_group, with_group_len};

impl Lesson<'_> {
    /// Updates the targets' rows in order, and overwrites `error`.
    #[inline(always)]
    pub fn learn<I: Isa>(mut self, isa: I, targets: impl Iterator<Item = Target>) {
        self.error.fill(I::F32::zero(isa));
        for_each_group!(GROUP, targets, |group| self.learn_group(isa, group));
    }

    #[inline(always)]
    fn learn_group<I: Isa>(&mut self, isa: I, group: &[Target]) {
        outline!(isa, {
            let mut products = [0.0; GROUP];
            with_group_len!(group.len(), [1 2 3 4 5 6 7 8], dot_products(isa, self, group, &mut products));

            // A row whose product is out of range drops out: it keeps its bits, and a NaN in it
            // spreads no further.
            let mut updates = ArrayVec::<(u32, f32), GROUP>::new();
            for (target, product) in group.iter().zip(products) {
                if let Some(prediction) = sigmoid(product) {
                    updates.push((target.row, (f32::from(target.label) - prediction) * self.alpha));
                    if let Some(loss) = &mut self.loss {
                        **loss -= log_likelihood(product, target.label);
                    }
                }
            }
            with_group_len!(updates.len(), [1 2 3 4 5 6 7 8], update_rows(isa, self, &updates));
        });
    }
}

#[inline(always)]
fn dot_products<I: Isa, const N: usize>(
    isa: I,
    lesson: &Lesson,
    group: &[Target],
    products: &mut [f32],
) {
    let &Lesson { input, outputs, .. } = lesson;
    let rows: [SpanMut; N] = std::array::from_fn(|index| outputs.row(group[index].row as usize));
    let mut sums = [I::F32::zero(isa); N];
    for_each_chunk!(I::F32::LANES, outputs.cols(), |chunk| {
        let x: I::F32 = input.load(isa, chunk);
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum = x.mul_add(row.load(isa, chunk), *sum);
        }
    });
    for (product, sum) in products.iter_mut().zip(sums) {
        *product = sum.sum();
    }
}

#[inline(always)]
fn update_rows<I: Isa, const N: usize>(isa: I, lesson: &Lesson, updates: &[(u32, f32)]) {
    let &Lesson { input, outputs, error, .. } = lesson;
    let rows: [SpanMut; N] = std::array::from_fn(|index| outputs.row(updates[index].0 as usize));
    let mut gradients = [I::F32::zero(isa); N];
    for (gradient, &(_, value)) in gradients.iter_mut().zip(updates) {
        *gradient = I::F32::splat(isa, value);
    }
    for_each_chunk!(I::F32::LANES, outputs.cols(), |chunk| {
        let (x, mut sum) = (input.load(isa, chunk), error.load(isa, chunk));
        for (gradient, row) in gradients.into_iter().zip(rows) {
            let old = row.load(isa, chunk);
            sum = gradient.mul_add(old, sum);
            row.store(chunk, gradient.mul_add(x, old));
        }
        error.store(chunk, sum);
    });
}
