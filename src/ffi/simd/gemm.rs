//! The general matrix product.

use crate::ffi::support::arguments::{floats, reference, span};
use crate::ffi::support::or_neutral;
use crate::gemm::{self, Operand, Scale};
use crate::runtime::{Result, require, trace};
use crate::view::Matrix;

/// `C = alpha A B + beta C`, with A of `M` x `K`, B of `K` x `N` and C of `M` x `N`.
///
/// `lda`, `ldb` and `ldc` are the distances between rows, at least the rows' lengths where there
/// are several; the gaps are not touched. With a `beta` of 0, C is not read. `K` = 0 gives
/// `beta C`, and an empty C does nothing.
///
/// # Safety
/// The matrices have the sizes stated, and C overlaps neither A nor B.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdGemm32fNN(
    M: usize,
    N: usize,
    K: usize,
    alpha: *const f32,
    A: *const f32,
    lda: usize,
    B: *const f32,
    ldb: usize,
    beta: *const f32,
    C: *mut f32,
    ldc: usize,
) {
    // SAFETY: the caller vouches for the scalars and the matrices.
    unsafe {
        product(
            "SimdGemm32fNN",
            [M, N, K],
            alpha,
            (A, lda),
            || strided(["B", "ldb"], (B, ldb), K, N),
            beta,
            (C, ldc),
        )
    }
}

/// `SimdGemm32fNN` with B stored transposed, as `N` x `K`.
///
/// # Safety
/// As for `SimdGemm32fNN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdGemm32fNT(
    M: usize,
    N: usize,
    K: usize,
    alpha: *const f32,
    A: *const f32,
    lda: usize,
    B: *const f32,
    ldb: usize,
    beta: *const f32,
    C: *mut f32,
    ldc: usize,
) {
    // SAFETY: the caller vouches for the scalars and the matrices.
    unsafe {
        let b = || strided(["B", "ldb"], (B, ldb), N, K).map(Matrix::transposed);
        product("SimdGemm32fNT", [M, N, K], alpha, (A, lda), b, beta, (C, ldc));
    }
}

/// # Safety
/// As for `SimdGemm32fNN`.
unsafe fn product<'a>(
    function: &str,
    [m, n, k]: [usize; 3],
    alpha: *const f32,
    a: (*const f32, usize),
    b: impl FnOnce() -> Result<Matrix<'a>>,
    beta: *const f32,
    c: (*const f32, usize),
) {
    // SAFETY: the caller vouches for the scalars and the matrices.
    or_neutral(function, (), || unsafe {
        if m == 0 || n == 0 {
            return Ok(());
        }
        let (alpha, beta) = (*reference("alpha", alpha)?, *reference("beta", beta)?);
        let (a, b, c) = (strided(["A", "lda"], a, m, k)?, b()?, strided(["C", "ldc"], c, m, n)?);
        // An empty sum stays zero even under an infinite factor.
        let scale = Scale { alpha: if k == 0 { 0.0 } else { alpha }, beta };
        let work = || gemm::multiply(a, Operand::used_once(b, m), c, &scale);
        trace(function, || format!("M={m} N={n} K={k}"), work)
    });
}

/// # Safety
/// The matrix has the size stated.
unsafe fn strided<'a, Access: Copy>(
    [name, stride_name]: [&str; 2],
    (pointer, stride): (*const f32, usize),
    rows: usize,
    cols: usize,
) -> Result<Matrix<'a, Access>> {
    let stride = if rows <= 1 || cols == 0 { cols } else { stride };
    require!(stride >= cols, stride_name, stride, "be at least the length of a row, {cols}");
    let len = floats(name, [rows, stride])?.saturating_sub(stride - cols);
    // SAFETY: the caller vouches for the rows, and a matrix touches no gap.
    Ok(Matrix::with_stride(unsafe { span(name, pointer, len) }?, rows, cols, stride))
}
