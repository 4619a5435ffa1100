//! The products of a matrix and a vector. Each overwrites `dst`, and an empty sum is 0.

use std::ffi::c_int;

use crate::ffi::support::arguments::{at_least, matrix, slice, span};
use crate::ffi::support::or_neutral;
use crate::gemm::matvec;
use crate::isa::dispatch;
use crate::runtime::require;
use crate::view::SpanMut;

/// `dst[r]` is the sum over k of `mat[r ccol + k] src[k]`.
///
/// # Safety
/// - Reads `mat`: `crow` x `ccol` floats.
/// - Reads `src`: `ccol` floats.
/// - Writes `dst`: `crow` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MatMul(
    mat: *const f32,
    src: *const f32,
    dst: *mut f32,
    crow: c_int,
    ccol: c_int,
) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MatMul", (), || unsafe {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let cols = if rows == 0 { 0 } else { cols };
        let (mat, src) = (matrix("mat", mat, rows, cols)?, span("src", src, cols)?);
        let dst: SpanMut = span("dst", dst, rows)?;
        dispatch!(|isa| {
            dst.clear(isa);
            matvec::add_row_dots(isa, mat, src, dst)
        });
        Ok(())
    });
}

/// `dst[r]` is the sum over k of `mat[k crow + r] src[k]`.
///
/// # Safety
/// - Reads `mat`: `ccol` x `crow` floats.
/// - Reads `src`: `ccol` floats.
/// - Writes `dst`: `crow` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MatMulTran(
    mat: *const f32,
    src: *const f32,
    dst: *mut f32,
    crow: c_int,
    ccol: c_int,
) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MatMulTran", (), || unsafe {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let cols = if rows == 0 { 0 } else { cols };
        let (mat, src) = (matrix("mat", mat, cols, rows)?, span("src", src, cols)?);
        let dst: SpanMut = span("dst", dst, rows)?;
        dispatch!(|isa| {
            dst.clear(isa);
            matvec::add_scaled_rows(isa, mat, src, dst)
        });
        Ok(())
    });
}

/// `MatMul` over the columns k = `pos[t] - posMin`, for t from `iposMin` up to `iposLim`. The other
/// elements of `src` are not read. A k outside the row is refused.
///
/// # Safety
/// As for `MatMul`, and `pos` has `iposLim` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MatMulP(
    mat: *const f32,
    pos: *const c_int,
    src: *const f32,
    posMin: c_int,
    iposMin: c_int,
    iposLim: c_int,
    dst: *mut f32,
    crow: c_int,
    ccol: c_int,
) {
    // SAFETY: the caller vouches for the arrays.
    or_neutral("MatMulP", (), || unsafe {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let first = at_least(0, "iposMin", iposMin)?;
        let listed = if rows > 0 && iposLim > iposMin {
            &slice("pos", pos, iposLim as usize)?[first..]
        } else {
            &[]
        };
        for (t, &position) in (first..).zip(listed) {
            let inside = (0..i64::from(ccol)).contains(&(i64::from(position) - i64::from(posMin)));
            require!(
                inside,
                format!("pos[{t}]"),
                position,
                "name one of {cols} columns from {posMin} on"
            );
        }
        let cols = if listed.is_empty() { 0 } else { cols };
        let columns =
            listed.iter().map(move |position| position.wrapping_sub(posMin) as u32 as usize);
        let (mat, src) = (matrix("mat", mat, rows, cols)?, span("src", src, cols)?);
        let dst = span("dst", dst, rows)?;
        dispatch!(|isa| matvec::listed_row_dots(isa, mat, columns, src, dst));
        Ok(())
    });
}
