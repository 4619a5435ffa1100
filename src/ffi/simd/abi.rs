//! What depends on the release of Simd whose ABI the plain names have. That is 6.2.159, or with the
//! feature `simd7-abi` 7.1.162: each function that ends in V7 is then exported in place of its
//! namesake.

use std::ffi::c_int;

use super::{
    SimdCpuInfoCurrentFrequency, SimdCpuInfoHvx, SimdCpuInfoSve, SimdCpuInfoSveSize,
    SimdCpuInfoType,
};
use crate::runtime::{Result, require};

const IS_SIMD_7: bool = cfg!(feature = "simd7-abi");

/// What `SimdVersion` returns, with its NUL.
pub(super) const VERSION: &str = if IS_SIMD_7 {
    concat!("7.1.162.lanekit-", env!("CARGO_PKG_VERSION"), "\0")
} else {
    concat!("6.2.159.lanekit-", env!("CARGO_PKG_VERSION"), "\0")
};

/// The name under which this build exports a function that ends in V7.
pub(super) const fn exported_name(name: &str) -> &str {
    if IS_SIMD_7 { name.split_at(name.len() - "V7".len()).0 } else { name }
}

/// The item of `simd.h` that the caller of `SimdCpuInfo` means by a number.
pub(super) fn cpu_info_item(number: SimdCpuInfoType) -> Result<SimdCpuInfoType> {
    const LAST: c_int = if IS_SIMD_7 { 16 } else { SimdCpuInfoHvx.0 };
    require!((0..=LAST).contains(&number.0), "type", number.0, "lie in 0 to {LAST}");
    Ok(match number.0 {
        13 if IS_SIMD_7 => SimdCpuInfoSve,
        14 if IS_SIMD_7 => SimdCpuInfoSveSize,
        15 if IS_SIMD_7 => SimdCpuInfoHvx,
        16 if IS_SIMD_7 => SimdCpuInfoCurrentFrequency,
        _ => number,
    })
}
