//! Operations on one or two vectors, shared by BLAS level 1 and the trainers.
//!
//! The functions here take contiguous spans and inline into their caller's kernel; [`strided`]
//! offers them for any stride. An output may be the very span of an input. Sums follow the element
//! index, never the address.

mod cosine;
pub mod strided;
mod sum;

pub use cosine::cosine_distance;
pub use sum::{CompensatedSum, sums};

use crate::isa::{Isa, Pair, Vector};
use crate::view::{Chunk, Span, SpanMut, for_each_chunk};

/// The sum of `x[i] * y[i]`.
#[inline(always)]
pub fn dot<I: Isa>(isa: I, x: Span, y: Span) -> f32 {
    // Enough independent sums to hide the latency of an addition.
    let mut sums = Pair::<I::F32x16>::zero(isa);
    for_each_chunk!(Pair::<I::F32x16>::LANES, x.len(), |chunk| {
        sums = Pair::mul_add(x.load(isa, chunk), y.load(isa, chunk), sums);
    });
    sums.sum()
}

/// The sum of `x[i] * y[i]` in `f64`, where no product of two floats rounds or overflows.
#[inline(always)]
pub fn dot_f64<I: Isa>(isa: I, x: Span, y: Span) -> f64 {
    // The compiler turns the fixed lanes into `f64` vectors of the back end's width.
    let mut sums = [0.0; 16];
    for_each_chunk!(16, x.len(), |chunk| {
        let (x, y) = (sixteen(isa, x, chunk), sixteen(isa, y, chunk));
        for lane in 0..16 {
            sums[lane] += f64::from(x[lane]) * f64::from(y[lane]);
        }
    });
    sums.iter().sum()
}

#[inline(always)]
fn sixteen<I: Isa>(isa: I, span: Span, chunk: Chunk) -> [f32; 16] {
    let mut lanes = [0.0; 16];
    span.load::<I::F32x16>(isa, chunk).write(&mut lanes);
    lanes
}

/// `y[i] += factor * x[i]`.
#[inline(always)]
pub fn add_scaled<I: Isa>(isa: I, factor: f32, x: Span, y: SpanMut) {
    let factor = I::F32::splat(isa, factor);
    for_each_chunk!(I::F32::LANES, y.len(), |chunk| {
        y.store(chunk, factor.mul_add(x.load(isa, chunk), y.load(isa, chunk)));
    });
}

/// `y[i] = factor * x[i]`.
#[inline(always)]
pub fn scale<I: Isa>(isa: I, factor: f32, x: Span, y: SpanMut) {
    let factor = I::F32::splat(isa, factor);
    for_each_chunk!(I::F32::LANES, y.len(), |chunk| y.store(chunk, factor * x.load(isa, chunk)));
}
