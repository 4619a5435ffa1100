//! The cosine distance.

use super::{dot_f64, sums};
use crate::isa::{Isa, Vector, dispatch};
use crate::view::Span;

/// 1 - a·b / (‖a‖ ‖b‖), for any finite elements. NaN if either vector is zero.
pub fn cosine_distance(a: Span, b: Span) -> f32 {
    // If both squared norms lie in this range, no product has overflowed, and any that has
    // underflowed is too small to matter. Otherwise the sums are redone in `f64`.
    let is_safe = |square: &f64| (1e-20..1e37).contains(square);
    let mut products = dispatch!(|isa| products(isa, a, b));
    if !products[1..].iter().all(is_safe) {
        products = [(a, b), (a, a), (b, b)].map(|(x, y)| dispatch!(|isa| dot_f64(isa, x, y)));
    }
    let [ab, aa, bb] = products;
    (1.0 - ab / (aa * bb).sqrt()) as f32
}

/// a·b, a·a and b·b in one pass.
#[inline(always)]
fn products<I: Isa>(isa: I, a: Span, b: Span) -> [f64; 3] {
    sums(
        isa,
        a.len(),
        #[inline(always)]
        |chunk, [ab, aa, bb]: [I::F32x16; 3]| {
            let (a, b): (I::F32x16, I::F32x16) = (a.load(isa, chunk), b.load(isa, chunk));
            [a.mul_add(b, ab), a.mul_add(a, aa), b.mul_add(b, bb)]
        },
    )
}
