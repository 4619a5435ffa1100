//! The routines on a sparse vector: the values `src` at the indices `idx`.

use std::ffi::c_int;

use super::indices::out_of_range;
use crate::ffi::support::arguments::{at_least, slice, span};
use crate::ffi::support::or_neutral;
use crate::runtime::Result;
use crate::vector::sparse::{self, Sparse};
use crate::view::Span;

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
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddScaleSU", (), || unsafe {
        if let Some(x) = vector(src, idx, c)? {
            sparse::add_scaled(a, x, indexed("dst", dst)?);
        }
        Ok(())
    });
}

/// `dst[idx[i]] += src[i]`.
///
/// # Safety
/// `src` and `idx` have `c` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn AddSU(src: *const f32, idx: *const c_int, dst: *mut f32, c: c_int) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("AddSU", (), || unsafe {
        if let Some(x) = vector(src, idx, c)? {
            sparse::add_scaled(1.0, x, indexed("dst", dst)?);
        }
        Ok(())
    });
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
    // SAFETY: the caller vouches for the arrays.
    or_neutral("DotSU", f32::NAN, || unsafe {
        vector(src, idx, c)?.map_or(Ok(0.0), |x| Ok(sparse::dot(x, indexed("dense", dense)?)))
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
    // SAFETY: the caller vouches for the arrays.
    or_neutral("SdcaL1UpdateSU", (), || unsafe {
        if let Some(x) = vector(src, idx, c)? {
            let (v, w) = (indexed("v", v)?, indexed("w", w)?);
            sparse::add_scaled_and_shrink(primalUpdate, x, threshold, v, w);
        }
        Ok(())
    });
}

/// `dst[idx[i]] = 0`. The length `c` is not used.
///
/// # Safety
/// `idx` has `cidx` elements, and `dst` covers every index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ZeroItemsU(dst: *mut f32, c: c_int, idx: *const c_int, cidx: c_int) {
    let _ = c;
    // SAFETY: the caller vouches for the arrays.
    or_neutral("ZeroItemsU", (), || unsafe {
        if let Some(indices) = indices(idx, "cidx", cidx)? {
            sparse::clear(indices, indexed("dst", dst)?);
        }
        Ok(())
    });
}

/// `ZeroItemsU` on a matrix whose rows of `ccol` elements start `cfltRow` apart. An index counts
/// elements, and not the padding between rows.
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
    // SAFETY: the caller vouches for the arrays.
    or_neutral("ZeroMatrixItemsCore", (), || unsafe {
        if let Some(indices) = indices(idx, "cidx", cidx)? {
            let cols = at_least(1, "ccol", ccol)?;
            let stride = at_least(cols, "cfltRow", cfltRow)?;
            sparse::clear_in_rows(indices, cols as u32, stride, indexed("dst", dst)?);
        }
        Ok(())
    });
}

/// The sparse vector, unless it is empty.
///
/// # Safety
/// Both arrays have `c` elements.
#[inline(always)]
unsafe fn vector<'a>(src: *const f32, idx: *const c_int, c: c_int) -> Result<Option<Sparse<'a>>> {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        let Some(indices) = indices(idx, "c", c)? else { return Ok(None) };
        Ok(Some(Sparse { indices, values: span("src", src, indices.len())? }))
    }
}

/// The indices, unless there are none.
///
/// # Safety
/// `idx` has `count` elements.
#[inline(always)]
unsafe fn indices<'a>(idx: *const c_int, name: &str, count: c_int) -> Result<Option<&'a [u32]>> {
    if at_least(0, name, count)? == 0 {
        return Ok(None);
    }
    // SAFETY: the caller vouches for the array.
    let indices = unsafe { slice("idx", idx.cast(), count as usize) }?;
    if sparse::union(indices) >> 31 != 0 {
        Err(out_of_range("idx", indices, 1 << 31))
    } else {
        Ok(Some(indices))
    }
}

/// An array whose length the caller does not say. It counts as so long that no index needs a check.
///
/// # Safety
/// Each element that is used exists.
#[inline(always)]
unsafe fn indexed<'a, Access: Copy>(name: &str, array: *const f32) -> Result<Span<'a, Access>> {
    // SAFETY: a span asks no more of its elements than the caller vouches for.
    unsafe { span(name, array, isize::MAX as usize / size_of::<f32>()) }
}
