//! The general matrix product.

use crate::ffi::support::arguments::{scalar, sizes, strided};
use crate::ffi::support::or_neutral;
use crate::gemm::{self, Epilogue, Input, Operand, Output};
use crate::runtime::{Result, trace};
use crate::view::Matrix;

/// `C = alpha A B + beta C`, with A of `M` x `K`, B of `K` x `N` and C of `M` x `N`.
///
/// `lda`, `ldb` and `ldc` are the distances between rows, at least the rows' lengths where there
/// are several; the gaps are not touched. With a `beta` of 0, C is not read. `K` = 0 gives
/// `beta C`, and an empty C does nothing.
///
/// # Safety
/// C overlaps neither A nor B.
/// - Reads `alpha`, `beta`: one float.
/// - Reads `A`: `M` x `K` floats, in rows `lda` apart.
/// - Reads `B`: `K` x `N` floats, in rows `ldb` apart.
/// - Updates `C`: `M` x `N` floats, in rows `ldc` apart.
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
/// C overlaps neither A nor B.
/// - Reads `alpha`, `beta`: one float.
/// - Reads `A`: `M` x `K` floats, in rows `lda` apart.
/// - Reads `B`: `N` x `K` floats, in rows `ldb` apart.
/// - Updates `C`: `M` x `N` floats, in rows `ldc` apart.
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
        sizes([("M", m), ("N", n), ("K", k)])?;
        let (alpha, beta) = (scalar("alpha", alpha)?, scalar("beta", beta)?);
        let (a, b, c) = (strided(["A", "lda"], a, m, k)?, b()?, strided(["C", "ldc"], c, m, n)?);
        let epilogue = Epilogue {
            // An empty sum stays zero even under an infinite factor.
            alpha: if k == 0 { 0.0 } else { alpha },
            ..Epilogue::plain(Output::F32(c)).adding(beta, Matrix::read_only(c))
        };
        let work = || gemm::multiply(Input::F32(a), Operand::Plain(Input::F32(b)), &epilogue);
        trace(function, || format!("M={m} N={n} K={k}"), work)
    });
}
