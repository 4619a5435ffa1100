//! Element-wise updates.

use std::ops::Range;

use crate::isa::{Isa, Vector, out_of_line};
use crate::view::{Chunk, Span, SpanMut, for_few_chunks};

/// Stores `value(chunk)` to each chunk of `y`. An element's result must not depend on where the
/// chunks are cut.
#[inline(always)]
fn assign<I: Isa>(_: I, y: SpanMut, value: impl Fn(Chunk) -> I::F32) {
    let (lanes, len) = (I::F32::LANES, y.len());
    if len < 32 {
        return assign_few::<I, 8>(y, 0..len, &value);
    }
    out_of_line();
    // Stores that straddle cache lines take twice as long, so the main loop starts at an aligned
    // element.
    let head = y.before_aligned(lanes);
    assign_few::<I, 4>(y, 0..head, &value);
    for block in Chunk::split_range(4 * lanes, head..len) {
        for chunk in block.pieces(lanes) {
            y.store(chunk, value(chunk));
        }
    }
    let [rest, tail] = [len - (len - head) % (4 * lanes), len - (len - head) % lanes];
    for_few_chunks::<4>(
        lanes,
        rest..tail,
        #[inline(always)]
        |chunk| y.store(chunk, value(chunk)),
    );
    assign_few::<I, 4>(y, tail..len, &value);
}

/// [`assign`] for fewer than `QUADS` groups of four elements. It uses whole groups and then single
/// elements, because a masked load would wait until an earlier store to its elements has reached
/// the cache.
#[inline(always)]
fn assign_few<I: Isa, const QUADS: usize>(
    y: SpanMut,
    range: Range<usize>,
    value: &impl Fn(Chunk) -> I::F32,
) {
    for_few_chunks::<QUADS>(
        4,
        range,
        #[inline(always)]
        |chunk| match chunk.len() {
            4 => y.store(chunk, value(chunk)),
            len => for_few_chunks::<4>(
                1,
                chunk.start()..chunk.start() + len,
                #[inline(always)]
                |one| y.store(one, value(one)),
            ),
        },
    );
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
    assign(
        isa,
        z,
        #[inline(always)]
        |chunk| I::F32::splat(isa, factor).mul_add(x.load(isa, chunk), y.load(isa, chunk)),
    );
}

/// `y[i] = factor * x[i]`.
#[inline(always)]
pub fn scale<I: Isa>(isa: I, factor: f32, x: Span, y: SpanMut) {
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| I::F32::splat(isa, factor) * x.load(isa, chunk),
    );
}

/// `y[i] += offset`.
#[inline(always)]
pub fn shift<I: Isa>(isa: I, offset: f32, y: SpanMut) {
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| I::F32::splat(isa, offset) + y.load(isa, chunk),
    );
}

/// `y[i] = (y[i] + offset) * factor`.
#[inline(always)]
pub fn shift_and_scale<I: Isa>(isa: I, offset: f32, factor: f32, y: SpanMut) {
    assign(
        isa,
        y,
        #[inline(always)]
        |chunk| (I::F32::splat(isa, offset) + y.load(isa, chunk)) * I::F32::splat(isa, factor),
    );
}

/// `y[i] += factor * x[i]`, and then `z[i] = shrunk(y[i], threshold)`. See [`shrunk`].
#[inline(always)]
pub fn add_scaled_and_shrink<I: Isa>(
    isa: I,
    factor: f32,
    x: Span,
    threshold: f32,
    y: SpanMut,
    z: SpanMut,
) {
    assign(
        isa,
        z,
        #[inline(always)]
        |chunk| {
            let sum = I::F32::splat(isa, factor).mul_add(x.load(isa, chunk), y.load(isa, chunk));
            y.store(chunk, sum);
            shrunk(sum, sum.constant(threshold))
        },
    );
}

/// Soft thresholding: `x` moved towards 0 by `threshold`, and 0 where it would pass 0 or is NaN.
#[inline(always)]
pub(super) fn shrunk<V: Vector>(x: V, threshold: V) -> V {
    (x - threshold).max((x + threshold).min(x.constant(0.0)))
}
