//! A sparse vector meets a dense one.
//!
//! Entries take effect one after another, as an index may repeat. Each needs loads and stores of
//! its own, which bound the speed, so wider registers gain nothing and there is no dispatch.

use super::update::shrunk;
use crate::isa::{Baseline, Isa, Vector};
use crate::view::{Chunk, Span, SpanMut};

type Quad = <Baseline as Isa>::F32;

/// Values at indices, which are equally many.
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    pub indices: &'a [u32],
    pub values: Span<'a>,
}

impl Sparse<'_> {
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize, f32)) {
        for (entry, &index) in self.indices.iter().enumerate() {
            visit(index as usize, self.values.get(entry));
        }
    }
}

/// The bits that any index has.
#[inline(always)]
pub fn union(indices: &[u32]) -> u32 {
    indices.iter().fold(0, |bits, index| bits | index)
}

/// The sum of `x[i] * y[i]`.
#[inline(always)]
pub fn dot(x: Sparse, y: Span) -> f32 {
    let mut sum = 0.0;
    x.for_each(|index, x| sum += x * y.get(index));
    sum
}

/// `y[i] += factor * x[i]`.
#[inline(always)]
pub fn add_scaled(factor: f32, x: Sparse, y: SpanMut) {
    x.for_each(|index, x| y.set(index, factor * x + y.get(index)));
}

/// [`super::add_scaled_and_shrink`] at the indices of `x`.
#[inline(always)]
pub fn add_scaled_and_shrink(factor: f32, x: Sparse, threshold: f32, y: SpanMut, z: SpanMut) {
    x.for_each(|index, x| {
        let sum = factor * x + y.get(index);
        y.set(index, sum);
        let [sum, threshold] = [sum, threshold].map(|x| <Quad as Vector>::splat(Baseline, x));
        z.store(Chunk::at(index, 1), shrunk(sum, threshold));
    });
}

/// `y[i] = 0` at the indices.
#[inline(always)]
pub fn clear(indices: &[u32], y: SpanMut) {
    indices.iter().for_each(|&index| y.set(index as usize, 0.0));
}

/// [`clear`] on rows of `cols` elements that start `stride` apart. Indices skip the gaps.
#[inline(always)]
pub fn clear_in_rows(indices: &[u32], cols: u32, stride: usize, y: SpanMut) {
    for &index in indices {
        y.set((index / cols) as usize * stride + (index % cols) as usize, 0.0);
    }
}
