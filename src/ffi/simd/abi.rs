//! What depends on the release of Simd whose ABI the plain names have. That is 6.2.159, or with the
//! feature `simd7-abi` 7.1.162: each function that ends in V7 is then exported in place of its
//! namesake.

pub(super) const IS_SIMD_7: bool = cfg!(feature = "simd7-abi");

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
