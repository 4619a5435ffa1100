//! Simd Library 6.2: the FP32 inner product, the general matrix product, and the support functions.
//!
//! Matrices are row-major, and sizes count elements. Scalars such as `alpha` are passed by pointer.
//! Outputs overlap no input, and may hold anything beforehand. A refused call does nothing, or
//! returns NULL or 0. Results have the same bits at any thread count and on AVX2, AVX-512 and NEON.

mod activation;
mod gemm;
mod inner_product;
mod memory;
mod system;

pub use activation::*;
pub use gemm::*;
pub use inner_product::*;
pub use memory::*;
pub use system::*;

/// A truth value. Anything but `SimdFalse` counts as true.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdBool(pub std::ffi::c_int);

/// False.
pub const SimdFalse: SimdBool = SimdBool(0);
/// True.
pub const SimdTrue: SimdBool = SimdBool(1);
