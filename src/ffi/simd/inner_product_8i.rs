//! The int8 inner product.

use std::ffi::c_int;

use crate::ffi::support::arguments::{elements, matrix, sizes, slice};
use crate::ffi::support::or_neutral;
use crate::gemm::int8::{self, Summation};
use crate::runtime::trace;

/// A set of flags, of which only the 8i ones have an effect.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdSynetCompatibilityType(pub c_int);

/// No flag.
pub const SimdSynetCompatibilityDefault: SimdSynetCompatibilityType = SimdSynetCompatibilityType(0);
/// Ignored.
pub const SimdSynetCompatibilityFmaUse: SimdSynetCompatibilityType = SimdSynetCompatibilityType(0);
/// Ignored.
pub const SimdSynetCompatibilityFmaNoTail: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(1);
/// Ignored.
pub const SimdSynetCompatibilityFmaAvoid: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(2);
/// Ignored.
pub const SimdSynetCompatibilityFmaMask: SimdSynetCompatibilityType = SimdSynetCompatibilityType(3);
/// Exact sums.
pub const SimdSynetCompatibility8iPrecise: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(0);
/// Pairs of products saturate.
pub const SimdSynetCompatibility8iOverflow: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(4);
/// The caller promises inputs up to 180 and weights from -90 to 90, so no pair saturates.
pub const SimdSynetCompatibility8iNarrowed: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(8);
/// The bits that choose among those three.
pub const SimdSynetCompatibility8iMask: SimdSynetCompatibilityType = SimdSynetCompatibilityType(12);
/// Ignored.
pub const SimdSynetCompatibility16bfAvoid: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(0);
/// Ignored.
pub const SimdSynetCompatibility16bfHard: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(16);
/// Ignored.
pub const SimdSynetCompatibility16bfSoft: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(32);
/// Ignored.
pub const SimdSynetCompatibility16bfMask: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(48);
/// Ignored.
pub const SimdSynetCompatibility16fpAvoid: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(0);
/// Ignored.
pub const SimdSynetCompatibility16fpHard: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(64);
/// Ignored.
pub const SimdSynetCompatibility16fpSoft: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(128);
/// Ignored.
pub const SimdSynetCompatibility16fpMask: SimdSynetCompatibilityType =
    SimdSynetCompatibilityType(192);

/// `dst[i * N + j] = sum over k of src[i * K + k] * weight[j * K + k]`, for i below `M` and j below
/// `N`. A sum wraps beyond 32 bits, which takes a `K` above 65,793.
///
/// With `8iOverflow` or `8iNarrowed`, which is faster on x86 without VNNI, the products are first
/// added in pairs (k = 0 and 1, 2 and 3, and so on), and each pair's sum is limited to the range of
/// an `int16_t`.
///
/// # Safety
/// The arrays have the sizes that the formula uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdSynetInnerProduct8i(
    M: usize,
    N: usize,
    K: usize,
    src: *const u8,
    weight: *const i8,
    dst: *mut i32,
    compatibility: SimdSynetCompatibilityType,
) {
    const NAME: &str = "SimdSynetInnerProduct8i";
    or_neutral(NAME, (), || {
        if M == 0 || N == 0 {
            return Ok(());
        }
        sizes([("M", M), ("N", N), ("K", K)])?;
        let src = slice("src", src, elements("src", [M, K])?)?;
        let weight = slice("weight", weight, elements("weight", [N, K])?)?;
        let dst = matrix("dst", dst, M, N)?;
        let how = match compatibility.0 & SimdSynetCompatibility8iMask.0 {
            0 => Summation::Exact,
            _ => Summation::SaturatedPairs,
        };
        trace(
            NAME,
            move |f| write!(f, "M={M} N={N} K={K}"),
            || int8::multiply(src, weight, K, dst, how),
        )
    });
}
