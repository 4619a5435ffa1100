//! BLAS level 1, the generator and the search.

use std::ffi::{c_int, c_ulonglong};

use crate::ffi::support::arguments::{reference, reference_mut, slice, span};
use crate::ffi::support::or_neutral;
use crate::runtime::Result;
use crate::vector::strided;
use crate::view::{Axis, Matrix};
use crate::word2vec::{Random, SIGMOID};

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
    // SAFETY: the caller vouches for the vectors.
    or_neutral("w2v_scopy", (), || unsafe {
        let (x, y) = vectors(N, X, incX, Y, incY)?;
        strided::copy(x, y);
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { axpy("w2v_saxpy", N, alpha, X, incX, Y, incY) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot("w2v_sdot", N, X, incX, Y, incY) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot_f64("w2v_dsdot", N, X, incX, Y, incY) }
}

/// The Euclidean norm of X, in double precision. No floats make it overflow or underflow.
///
/// # Safety
/// As for `w2v_scopy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_snrm2(N: *const c_int, X: *const f32, incX: *const c_int) -> f64 {
    // SAFETY: the caller vouches for the vector.
    unsafe { dot_f64("w2v_snrm2", N, X, incX, X, incX) }.sqrt()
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
    // SAFETY: the caller vouches for the vector.
    or_neutral("w2v_sscal", (), || unsafe {
        let len = length(N)?;
        if len > 0 && *reference("incX", incX)? > 0 {
            strided::scale(*reference("alpha", alpha)?, vector(["X", "incX"], len, X, incX)?);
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot("our_dot", N, X, incX, Y, incY) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot("our_dot_float", N, X, incX, Y, incY) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot_f64("our_dot_double", N, X, incX, Y, incY) as f32 }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { dot("our_dot_noblas", N, X, &1, Y, &1) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { axpy("our_saxpy", N, alpha, X, incX, Y, incY) }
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
    // SAFETY: the caller vouches for the vectors.
    unsafe { axpy("our_saxpy_noblas", N, alpha, X, incX, Y, incY) }
}

/// The static table S of 1000 floats, where `S[p]` is the sigmoid of `12 p / 1000 - 6`.
#[unsafe(no_mangle)]
pub extern "C" fn w2v_exp_table() -> *const f32 {
    SIGMOID.as_ptr()
}

/// One draw. It returns the state s shifted right by 16 bits, and then sets the state to
/// `(25214903917 s + 11) mod 2^48`. 0 if refused.
///
/// # Safety
/// `next_random` is readable and writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn random_int32(next_random: *mut c_ulonglong) -> c_ulonglong {
    or_neutral("random_int32", 0, || {
        // SAFETY: the caller vouches for the state, which is all that a `Random` is.
        Ok(unsafe { reference_mut("next_random", next_random.cast::<Random>()) }?.draw())
    })
}

/// The least p from `lo` up to `hi` with `a[p] >= x`, or `hi` if there is none; `lo` if `hi <= lo`.
/// 0 if refused.
///
/// # Safety
/// `a` has at least `hi` elements, which never fall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bisect_left(
    a: *mut u32,
    x: c_ulonglong,
    lo: c_ulonglong,
    hi: c_ulonglong,
) -> c_ulonglong {
    or_neutral("bisect_left", 0, || {
        if hi <= lo {
            return Ok(lo);
        }
        // SAFETY: the caller vouches for the array.
        let candidates = &unsafe { slice("a", a, hi as usize) }?[lo as usize..];
        Ok(lo + candidates.partition_point(|&entry| u64::from(entry) < x) as u64)
    })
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
    // SAFETY: the caller vouches for the vectors.
    or_neutral(function, f32::NAN, || unsafe {
        vectors(N, X, incX, Y, incY).map(|(x, y)| strided::dot(x, y))
    })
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
    // SAFETY: the caller vouches for the vectors.
    or_neutral(function, f64::NAN, || unsafe {
        vectors(N, X, incX, Y, incY).map(|(x, y)| strided::dot_f64(x, y))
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
    // SAFETY: the caller vouches for the vectors.
    or_neutral(function, (), || unsafe {
        let (x, y) = vectors(N, X, incX, Y, incY)?;
        if y.cols() > 0 && *reference("alpha", alpha)? != 0.0 {
            strided::add_scaled(*alpha, x, y);
        }
        Ok(())
    });
}

/// # Safety
/// `N` is readable.
#[inline(always)]
unsafe fn length(N: *const c_int) -> Result<usize> {
    // SAFETY: the caller vouches for it.
    Ok((*unsafe { reference("N", N) }?).max(0) as usize)
}

/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn vectors<'a, Access: Copy>(
    N: *const c_int,
    X: *const f32,
    incX: *const c_int,
    Y: *const f32,
    incY: *const c_int,
) -> Result<(Matrix<'a>, Matrix<'a, Access>)> {
    // SAFETY: the caller vouches for the vectors.
    unsafe {
        let len = length(N)?;
        Ok((vector(["X", "incX"], len, X, incX)?, vector(["Y", "incY"], len, Y, incY)?))
    }
}

/// A BLAS vector as a matrix of one row.
///
/// # Safety
/// As for `w2v_scopy`.
#[inline(always)]
unsafe fn vector<'a, Access: Copy>(
    [name, increment_name]: [&str; 2],
    len: usize,
    start: *const f32,
    increment: *const c_int,
) -> Result<Matrix<'a, Access>> {
    // SAFETY: the caller vouches for the elements, and a matrix touches no gap.
    unsafe {
        let stride = if len == 0 { 1 } else { *reference(increment_name, increment)? as isize };
        let last = len.saturating_sub(1).saturating_mul(stride.unsigned_abs());
        let memory = span(name, start, last.saturating_add(len.min(1)))?;
        let origin = if stride < 0 { last } else { 0 };
        Ok(Matrix::within(memory, origin, Axis::UNIT, Axis { extent: len, stride }))
    }
}
