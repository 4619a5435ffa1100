//! BLAS level 1.

use std::ffi::c_int;

use crate::ffi::support::arguments::{MatrixAt, Pointer, reference, span};
use crate::ffi::support::or_neutral;
use crate::runtime::Result;
use crate::vector::blas;
use crate::view::Matrix;

/// `Y = X`, for vectors of `*N` elements. These rules hold for all the BLAS functions:
///
/// Element t is at `t * inc`, or for a negative increment at `(N - 1 - t) * -inc`, and elements act
/// in order of t. With `*N` <= 0 nothing is written and a result is 0. A refused result is NaN.
///
/// # Safety
/// The vectors have those elements, and are the same vector or disjoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_scopy(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *mut f32,
    incY: *const c_int,
) {
    or_neutral("w2v_scopy", (), || {
        let (x, y) = vectors(N, X, incX, Y, incY)?;
        blas::copy(x, y);
        Ok(())
    });
}

/// `Y += alpha X`. With an `alpha` of 0 it does nothing, even if X holds NaN.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_saxpy(
    N: *const c_int,
    alpha: *const f32,
    X: *const f32,
    incX: *const c_int,
    Y: *mut f32,
    incY: *const c_int,
) {
    axpy("w2v_saxpy", N, alpha, X, incX, Y, incY)
}

/// The dot product of X and Y.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_sdot(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    dot("w2v_sdot", N, X, incX, Y, incY)
}

/// The dot product of X and Y, with products and sum in double precision.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_dsdot(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f64 {
    dot_f64("w2v_dsdot", N, X, incX, Y, incY)
}

/// The Euclidean norm of X, in double precision. No floats make it overflow or underflow.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_snrm2(N: *const c_int, X: *const f32, incX: *const c_int) -> f64 {
    or_neutral("w2v_snrm2", f64::NAN, || vector(["X", "incX"], length(N)?, X, incX).map(blas::norm))
}

/// `X *= alpha`. X is written despite its `const`. With `*incX` <= 0 it does nothing.
///
/// # Safety
/// As for `w2v_scopy`, and X is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_sscal(
    N: *const c_int,
    alpha: *const f32,
    X: *const f32,
    incX: *const c_int,
) {
    or_neutral("w2v_sscal", (), || {
        let len = length(N)?;
        if len > 0 && blas::scales(*reference("incX", incX)? as isize) {
            blas::scale(
                *reference("alpha", alpha)?,
                vector(["X", "incX"], len, X.cast_mut(), incX)?,
            );
        }
        Ok(())
    });
}

/// The same as `w2v_sdot`.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_dot(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    dot("our_dot", N, X, incX, Y, incY)
}

/// The same as `w2v_sdot`.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_dot_float(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    dot("our_dot_float", N, X, incX, Y, incY)
}

/// `w2v_dsdot`, rounded to a float.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_dot_double(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    dot_f64("our_dot_double", N, X, incX, Y, incY) as f32
}

/// `w2v_sdot` with both increments taken as 1, whatever they are.
///
/// # Safety
/// X and Y have `*N` consecutive elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_dot_noblas(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    let _ = (incX, incY);
    dot("our_dot_noblas", N, X, &1, Y, &1)
}

/// The same as `w2v_saxpy`.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_saxpy(
    N: *const c_int,
    alpha: *const f32,
    X: *const f32,
    incX: *const c_int,
    Y: *mut f32,
    incY: *const c_int,
) {
    axpy("our_saxpy", N, alpha, X, incX, Y, incY)
}

/// The same as `w2v_saxpy`. gensim calls it with positive increments only.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn our_saxpy_noblas(
    N: *const c_int,
    alpha: *const f32,
    X: *const f32,
    incX: *const c_int,
    Y: *mut f32,
    incY: *const c_int,
) {
    axpy("our_saxpy_noblas", N, alpha, X, incX, Y, incY)
}

/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn dot(
    function: &str,
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f32 {
    or_neutral(function, f32::NAN, || vectors(N, X, incX, Y, incY).map(|(x, y)| blas::dot(x, y)))
}

/// # Safety
/// As for `w2v_scopy`.
unsafe fn dot_f64(
    function: &str,
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> f64 {
    or_neutral(function, f64::NAN, || {
        vectors(N, X, incX, Y, incY).map(|(x, y)| blas::dot_f64(x, y))
    })
}

/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn axpy(
    function: &str,
    N: *const c_int,
    alpha: *const f32,
    X: *const f32,
    incX: *const c_int,
    Y: *mut f32,
    incY: *const c_int,
) {
    or_neutral(function, (), || {
        let (x, y) = vectors(N, X, incX, Y, incY)?;
        if y.cols() > 0 {
            blas::axpy(*reference("alpha", alpha)?, x, y);
        }
        Ok(())
    });
}

/// # Safety
/// `N` is readable.
#[inline(always)]
unsafe fn length(N: *const c_int) -> Result<usize> {
    Ok((*reference("N", N)?).max(0) as usize)
}

/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn vectors<'a, P: Pointer<Element = f32>>(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: P,
    incY: *const c_int,
) -> Result<(Matrix<'a>, MatrixAt<'a, P>)> {
    let len = length(N)?;
    Ok((vector(["X", "incX"], len, X, incX)?, vector(["Y", "incY"], len, Y, incY)?))
}

/// A BLAS vector as a matrix of one row.
///
/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn vector<'a, P: Pointer<Element = f32>>(
    [name, increment_name]: [&str; 2],
    len: usize,
    start: P,
    increment: *const c_int,
) -> Result<MatrixAt<'a, P>> {
    let increment = if len == 0 { 1 } else { *reference(increment_name, increment)? as isize };
    // SAFETY: the span includes the gaps between the elements, but the matrix never touches those.
    let memory = span(name, start, blas::extent(len, increment))?;
    Ok(blas::vector(memory, len, increment))
}
