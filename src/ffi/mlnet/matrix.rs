//! The products of a matrix and a vector. Each overwrites `dst`, and an empty sum is 0.

use std::ffi::c_int;

use super::routine::are_usual;
use crate::dense::product::{self, Columns};
use crate::ffi::support::arguments::{Pointer, at_least, elements, slice, span};
use crate::ffi::support::{catching, or_neutral};
use crate::runtime::Result;
use crate::view::{ELEMENT_BITS, Span, SpanMut};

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
    let Some((matrix, x, y)) = usual(mat, src, dst, crow, ccol) else {
        return unusual(mat, src, dst, crow, ccol, false);
    };
    let _ = catching("MatMul", move || product::matrix_vector(matrix, x, y));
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
    let Some((matrix, x, y)) = usual(mat, src, dst, crow, ccol) else {
        return unusual(mat, src, dst, crow, ccol, true);
    };
    let _ = catching("MatMulTran", move || product::vector_matrix(x, matrix, y));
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
    if let Some((matrix, x, y)) = usual(mat, src, dst, crow, ccol)
        && are_usual([pos.cast()], iposLim)
        && (0..iposLim).contains(&iposMin)
    {
        let positions = std::slice::from_raw_parts(pos, iposLim as usize);
        let columns = Columns { positions, first: iposMin as usize, offset: posMin };
        if catching("MatMulP", move || columns.matrix_vector(matrix, x, y)) != Ok(None) {
            return;
        }
    }
    unusual_listed(mat, pos, src, posMin, iposMin, iposLim, dst, crow, ccol);
}

/// The matrix and both vectors, if a few comparisons show that nothing is wrong with them. A call can
/// last 3 ns, so it takes the checks that name a fault only otherwise.
#[inline(always)]
unsafe fn usual<'a>(
    mat: *const f32,
    src: *const f32,
    dst: *mut f32,
    crow: c_int,
    ccol: c_int,
) -> Option<(Span<'a>, Span<'a>, SpanMut<'a>)> {
    let (rows, cols) = (crow as u32 as usize, ccol as u32 as usize);
    let is_usual = (rows | cols) >> (ELEMENT_BITS / 2) == 0
        && are_usual([mat.cast(), src.cast(), dst.cast_const().cast()], 1);
    is_usual.then(|| (mat.span(rows * cols), src.span(cols), dst.span(rows)))
}

/// [`usual`] with all checks.
unsafe fn checked<'a>(
    mat: *const f32,
    src: *const f32,
    dst: *mut f32,
    [rows, cols]: [usize; 2],
    is_transposed: bool,
) -> Result<(Span<'a>, Span<'a>, SpanMut<'a>)> {
    let cols = if rows == 0 { 0 } else { cols };
    let len = elements("mat", if is_transposed { [cols, rows] } else { [rows, cols] })?;
    Ok((span("mat", mat, len)?, span("src", src, cols)?, span("dst", dst, rows)?))
}

#[cold]
#[inline(never)]
unsafe extern "C" fn unusual(
    mat: *const f32,
    src: *const f32,
    dst: *mut f32,
    crow: c_int,
    ccol: c_int,
    is_transposed: bool,
) {
    or_neutral(if is_transposed { "MatMulTran" } else { "MatMul" }, (), || {
        let extents = [at_least(0, "crow", crow)?, at_least(0, "ccol", ccol)?];
        let (matrix, x, y) = checked(mat, src, dst, extents, is_transposed)?;
        match is_transposed {
            true => product::vector_matrix(x, matrix, y),
            false => product::matrix_vector(matrix, x, y),
        }
        Ok(())
    });
}

#[cold]
#[inline(never)]
#[allow(clippy::too_many_arguments, reason = "they are those of `MatMulP`")]
unsafe extern "C" fn unusual_listed(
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
        let positions = slice("pos", pos, listed.end)?;
        let columns = Columns { positions, first: listed.start, offset: posMin };
        columns.check(cols).map_err(|error| error.renamed(&[("positions", "pos")]))?;
        // Without a column, nothing is read.
        let cols = if listed.is_empty() { 0 } else { cols };
        let (matrix, x, y) = checked(mat, src, dst, [rows, cols], false)?;
        columns.matrix_vector(matrix, x, y).expect("the columns were checked");
        Ok(())
    });
}
