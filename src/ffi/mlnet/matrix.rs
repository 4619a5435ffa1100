//! The products of a matrix and a vector. Each overwrites `dst`, and an empty sum is 0.

use std::ffi::c_int;

use crate::dense::product::{self, Columns};
use crate::ffi::support::arguments::{at_least, matrix, slice, span};
use crate::ffi::support::or_neutral;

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
    or_neutral("MatMul", (), || {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let cols = if rows == 0 { 0 } else { cols };
        let (mat, src) = (matrix("mat", mat, rows, cols)?, span("src", src, cols)?);
        product::matrix_vector(mat, src, span("dst", dst, rows)?);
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
    or_neutral("MatMulTran", (), || {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let cols = if rows == 0 { 0 } else { cols };
        let (mat, src) = (matrix("mat", mat, cols, rows)?, span("src", src, cols)?);
        product::vector_matrix(src, mat, span("dst", dst, rows)?);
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
    or_neutral("MatMulP", (), || {
        let (rows, cols) = (at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?);
        let first = at_least(0, "iposMin", iposMin)?;
        let listed = if rows > 0 && iposLim > iposMin { first..iposLim as usize } else { 0..0 };
        let columns = Columns::new(slice("pos", pos, listed.end)?, listed.clone(), posMin, cols)
            .map_err(|error| error.renamed(&[("positions", "pos")]))?;
        // Without a column, nothing is read.
        let cols = if listed.is_empty() { 0 } else { cols };
        let (mat, src) = (matrix("mat", mat, rows, cols)?, span("src", src, cols)?);
        columns.matrix_vector(mat, src, span("dst", dst, rows)?);
        Ok(())
    });
}
