//! The routines on a sparse vector: the values `src` at the indices `idx`.

use std::ffi::c_int;

use super::indices::{ANY, out_of_range};
use super::routine::{SHORT, routine};
use crate::ffi::support::arguments::{at_least, elements, slice, span};
use crate::ffi::support::or_neutral;
use crate::vector::sparse;

/// [`SHORT`] for the routines that only store zeros. Wide registers merely check their indices.
const SHORT_CLEAR: c_int = 48;

/// The padding after a row from which `ZeroMatrixItemsCore` checks how far its indices reach.
const LONG_GAP: usize = 1 << 15;

/// `dst[idx[i]] += a src[i]`.
///
/// # Safety
/// `src` and `idx` have `c` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddScaleSU(
    a: f32,
    src: *const f32,
    idx: *const c_int,
    dst: *mut f32,
    c: c_int,
) {
    routine!("AddScaleSU", [a: f32], c in place below SHORT, [src: const], idx => [dst: mut], |isa| {
        sparse::add_scaled(a, src, idx, dst)
    })
}

/// `dst[idx[i]] += src[i]`.
///
/// # Safety
/// `src` and `idx` have `c` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddSU(src: *const f32, idx: *const c_int, dst: *mut f32, c: c_int) {
    routine!("AddSU", [], c in place below SHORT, [src: const], idx => [dst: mut], |isa| {
        sparse::add_scaled(1.0, src, idx, dst)
    })
}

/// The sum of `dense[idx[i]] src[i]`.
///
/// # Safety
/// `src` and `idx` have `c` elements, and `dense` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn DotSU(
    dense: *const f32,
    src: *const f32,
    idx: *const c_int,
    c: c_int,
) -> f32 {
    routine!("DotSU", [], c in place below SHORT, [src: const], idx => [dense: const], |isa| -> f32 {
        sparse::dot(src, idx, dense)
    })
}

/// `SdcaL1UpdateU` on `v[idx[i]]` and `w[idx[i]]`.
///
/// # Safety
/// `src` and `idx` have `c` elements, and `v` and `w` cover every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SdcaL1UpdateSU(
    primalUpdate: f32,
    src: *const f32,
    idx: *const c_int,
    threshold: f32,
    v: *mut f32,
    w: *mut f32,
    c: c_int,
) {
    routine!(
        "SdcaL1UpdateSU", [primalUpdate: f32, threshold: f32], c, [src: const],
        idx => [v: mut, w: mut],
        |isa| { sparse::add_scaled_and_shrink(primalUpdate, src, idx, threshold, v, w) }
    )
}

/// `dst[idx[i]] = 0`. The length `c` is not used.
///
/// # Safety
/// `idx` has `cidx` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ZeroItemsU(dst: *mut f32, c: c_int, idx: *const c_int, cidx: c_int) {
    let _ = c;
    routine!("ZeroItemsU", [], cidx in place below SHORT_CLEAR, [], idx => [dst: mut], |isa| {
        sparse::clear(idx, dst)
    })
}

/// `ZeroItemsU` on a matrix whose rows of `ccol` elements start `cfltRow` apart. An index counts
/// elements, and not the padding between rows. `ccol` is at least 1, and at most `cfltRow`.
///
/// # Safety
/// `idx` has `cidx` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ZeroMatrixItemsCore(
    dst: *mut f32,
    c: c_int,
    ccol: c_int,
    cfltRow: c_int,
    idx: *const c_int,
    cidx: c_int,
) {
    let _ = c;
    // Only a longer gap could take an index past the longest array.
    let gap = (i64::from(cfltRow) - i64::from(ccol)) as usize;
    if ccol < 1 || gap >= LONG_GAP {
        return clear_in_unusual_rows(dst, ccol, cfltRow, idx, cidx);
    }
    let cols = ccol as usize;
    routine!(
        "ZeroMatrixItemsCore", [cols: usize, gap: usize], cidx in place below SHORT_CLEAR, [],
        idx => [dst: mut],
        |isa| { sparse::clear_in_rows(idx, cols, gap % LONG_GAP, dst) }
    )
}

/// # Safety
/// As for `ZeroMatrixItemsCore`.
#[cold]
#[inline(never)]
unsafe extern "C" fn clear_in_unusual_rows(
    dst: *mut f32,
    cols: c_int,
    stride: c_int,
    idx: *const c_int,
    count: c_int,
) {
    or_neutral("ZeroMatrixItemsCore", (), || {
        let count = at_least(0, "cidx", count)?;
        if count == 0 {
            return Ok(());
        }
        let cols = at_least(1, "ccol", cols)?;
        let stride = at_least(cols, "cfltRow", stride)?;
        let indices = slice("idx", idx.cast(), count)?;
        out_of_range("idx", indices, ANY).map_or(Ok(()), Err)?;
        let rows = indices.iter().max().map_or(0, |&last| last as usize / cols + 1);
        let dst = span("dst", dst, elements("dst", [rows, stride])?)?;
        sparse::clear_in_rows(indices, cols, stride - cols, dst);
        Ok(())
    });
}
