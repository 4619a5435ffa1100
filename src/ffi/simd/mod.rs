//! Simd Library 6.2: inner products in f32, bfloat16, int8 and quantized bytes, the general matrix
//! product, the layers around them, and the support functions. It also declares what Simd 7 adds; a
//! function whose signature changed there ends in V7, and `simd7.h` gives it its plain name.
//!
//! Matrices are row-major, and sizes count elements. Scalars such as `alpha` are passed by pointer.
//! Outputs may hold anything beforehand. They overlap no input, except that the activations, PReLU,
//! softmax and normalisation work in place, with equal pointers. A refused call does nothing, or
//! returns NULL or 0. Results have the same bits at any thread count and on AVX2, AVX-512 and NEON.
//!
//! Each activation turns NaN into NaN. It is within 2e-6 + 4e-6 |y| of the exact y, for finite x
//! and a slope or beta from 1e-6 to 1e30 in magnitude. `lanekit.h` has tighter bounds.

// With Simd 7's ABI, 6.2's forms are left out, and `export_name` overrides the `no_mangle` by which
// cbindgen finds a function.
#![cfg_attr(feature = "simd7-abi", allow(dead_code, unused_attributes, unused_imports))]

mod abi;
mod activation;
mod context;
mod convert;
mod distance;
mod functions;
mod gemm;
mod inner_product_16b;
mod inner_product_32f;
mod inner_product_8i;
mod inner_product_quantized;
mod layers;
mod memory;
mod mismatch;
mod normalize;
mod quantize;
mod quantized_context;
mod softmax;
mod system;
mod tensor;

pub use activation::*;
pub use context::*;
pub use convert::*;
pub use distance::*;
pub use functions::*;
pub use gemm::*;
pub use inner_product_8i::*;
pub use inner_product_16b::*;
pub use inner_product_32f::*;
pub use inner_product_quantized::*;
pub use layers::*;
pub use memory::*;
pub use normalize::*;
pub use quantize::*;
pub use softmax::*;
pub use system::*;
pub use tensor::*;

/// A truth value. Anything but `SimdFalse` counts as true.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdBool(pub std::ffi::c_int);

/// False.
pub const SimdFalse: SimdBool = SimdBool(0);
/// True.
pub const SimdTrue: SimdBool = SimdBool(1);
