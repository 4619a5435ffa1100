//! Passes over single rows.

use super::prefetch::Prefetch;
use crate::isa::{NarrowIsa, Vector};
use crate::view::{Sharing, SpanMut, for_each_chunk};

/// `to = from`.
#[inline(always)]
pub fn copy<I: NarrowIsa>(isa: I, sharing: impl Sharing, from: SpanMut, to: SpanMut) {
    let from = from.slice(0..to.len());
    for_each_chunk!(I::F32x8::LANES, to.len(), |chunk| {
        to.store(chunk, sharing.load::<I::F32x8>(isa, from, chunk));
    });
}

/// `row += factor * addend`.
#[inline(always)]
pub fn add_scaled<I: NarrowIsa, const N: usize>(
    isa: I,
    sharing: impl Sharing,
    row: SpanMut,
    factor: f32,
    addend: SpanMut,
    prefetched: [*const f32; N],
) {
    let (addend, factor) = (addend.slice(0..row.len()), I::F32x8::splat(isa, factor));
    for_each_chunk!(I::F32x8::LANES, row.len(), |chunk| {
        let sum = factor.mul_add(sharing.load(isa, addend, chunk), sharing.load(isa, row, chunk));
        sharing.store(row, chunk, sum);
        prefetched.prefetch_chunk(chunk);
    });
    prefetched.prefetch_last(row.len());
}

/// Finds the gradient that has moved an input from `before` to `after`, if it moves by `gain` times
/// its gradient. The result replaces `before`.
///
/// It returns false if that is not finite, as for an input that is frozen or holds a NaN. Such a
/// gradient must not be applied.
#[inline(always)]
pub fn recover_gradient<I: NarrowIsa>(isa: I, before: SpanMut, after: SpanMut, gain: f32) -> bool {
    let (after, factor) = (after.slice(0..before.len()), I::F32x8::splat(isa, 1.0 / gain));
    let mut sum = I::F32x8::zero(isa);
    for_each_chunk!(I::F32x8::LANES, before.len(), |chunk| {
        let gradient = (after.load::<I::F32x8>(isa, chunk) - before.load(isa, chunk)) * factor;
        before.store(chunk, gradient);
        sum = sum + gradient;
    });
    sum.sum().is_finite()
}
