//! Simd Library's names.

pub mod gemm;
pub mod inner_product;
mod system;

/// The sum of `x[k] * y[k]` in `f64`, and the error that any order of `f32` additions stays within.
fn dot(terms: impl ExactSizeIterator<Item = (f32, f32)>) -> (f64, f64) {
    let roundings = terms.len() as f64 + 3.0;
    let products = terms.map(|(x, y)| f64::from(x) * f64::from(y));
    let (sum, magnitude) =
        products.fold((0.0, 0.0), |(sum, magnitude), p| (sum + p, magnitude + p.abs()));
    (sum, roundings * crate::support::U * magnitude)
}
