//! The dot product in double precision.

use crate::isa::{Isa, Vector};
use crate::view::{Chunk, Span, for_each_chunk};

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
