//! Simd Library's names. What all matrix products have in common is tested in [`crate::products`].

pub mod activation;
pub mod channels;
pub mod context;
mod context_refusals;
pub mod convert;
pub mod cosine;
pub mod eltwise;
pub mod gemm;
mod inner_product;
pub mod int8;
pub mod normalize;
mod quantize;
pub mod quantized_product;
mod recorded;
pub mod softmax;
mod system;
