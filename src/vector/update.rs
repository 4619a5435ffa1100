//! Element-wise updates.

use crate::isa::{Isa, Vector};
use crate::view::{Chunk, Span, SpanMut, for_each_chunk};

/// Stores `value` of each chunk of `y`.
#[inline(always)]
fn assign<I: Isa>(_: I, y: SpanMut, value: impl Fn(Chunk) -> I::F32) {
    for_each_chunk!(I::F32::LANES, y.len(), |chunk| y.store(chunk, value(chunk)));
}

/// `y[i] += x[i]`.
#[inline(always)]
pub fn add<I: Isa>(isa: I, x: Span, y: SpanMut) {
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| y.load::<I::F32>(isa, chunk) + x.load(isa, chunk),
    );
}

/// `z[i] = x[i] * y[i]`.
#[inline(always)]
pub fn multiply<I: Isa>(isa: I, x: Span, y: Span, z: SpanMut) {
    assign(
        isa,
        z,
        #[inline(always)]
        |chunk| x.load::<I::F32>(isa, chunk) * y.load(isa, chunk),
    );
}

/// `y[i] += factor * x[i]`.
#[inline(always)]
pub fn add_scaled<I: Isa>(isa: I, factor: f32, x: Span, y: SpanMut) {
    scaled_sum(isa, factor, x, y.read_only(), y);
}

/// `z[i] = factor * x[i] + y[i]`.
#[inline(always)]
pub fn scaled_sum<I: Isa>(isa: I, factor: f32, x: Span, y: Span, z: SpanMut) {
    let factor = I::F32::splat(isa, factor);
    assign(
        isa,
        z,
        #[inline(always)]
        |chunk| factor.mul_add(x.load(isa, chunk), y.load(isa, chunk)),
    );
}

/// `y[i] = factor * x[i]`.
#[inline(always)]
pub fn scale<I: Isa>(isa: I, factor: f32, x: Span, y: SpanMut) {
    let factor = I::F32::splat(isa, factor);
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| factor * x.load(isa, chunk),
    );
}

/// `y[i] += offset`.
#[inline(always)]
pub fn shift<I: Isa>(isa: I, offset: f32, y: SpanMut) {
    let offset = I::F32::splat(isa, offset);
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| offset + y.load(isa, chunk),
    );
}

/// `y[i] = (y[i] + offset) * factor`.
#[inline(always)]
pub fn shift_and_scale<I: Isa>(isa: I, offset: f32, factor: f32, y: SpanMut) {
    let [offset, factor] = [I::F32::splat(isa, offset), I::F32::splat(isa, factor)];
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| (offset + y.load(isa, chunk)) * factor,
    );
}

/// `y[i] += factor * x[i]`, and then `z[i]` is `y[i]` [`shrunk`].
#[inline(always)]
pub fn add_scaled_and_shrink<I: Isa>(
    isa: I,
    factor: f32,
    x: Span,
    threshold: f32,
    y: SpanMut,
    z: SpanMut,
) {
    let [factor, threshold] = [I::F32::splat(isa, factor), I::F32::splat(isa, threshold)];
    assign(
        isa,
        z,
        #[inline(always)]
        |chunk| {
            let sum = factor.mul_add(x.load(isa, chunk), y.load(isa, chunk));
            y.store(chunk, sum);
            shrunk(sum, threshold)
        },
    );
}

/// Soft thresholding: `x` moved towards 0 by `threshold`, and 0 where it would pass 0 or is NaN.
#[inline(always)]
pub(super) fn shrunk<V: Vector>(x: V, threshold: V) -> V {
    let zero = x.constant(0.0);
    (x - threshold).max(zero) + (x + threshold).min(zero)
}
