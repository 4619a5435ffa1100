//! Simd Library 7: include this in place of `simd.h`, and recompile.
//!
//! Simd 7 gives four functions new signatures under their old names. The library exports those with
//! the suffix V7, and the macros here map the plain names onto them. A binary that was built with
//! the original's header would bind the 6.2 signatures without any warning.

use std::ffi::c_int;

/// A `SimdCpuInfoType` that reads 0. These four follow `SimdCpuInfoCurrentFrequency`, which
/// keeps its number of 6.2.
pub const SimdCpuInfoSve: c_int = 14;
/// Likewise.
pub const SimdCpuInfoSveSize: c_int = 15;
/// Likewise.
pub const SimdCpuInfoSve2: c_int = 16;
/// Likewise.
pub const SimdCpuInfoHvx: c_int = 17;
