//! The general matrix product.

use crate::dense::product;
use crate::ffi::support::arguments::{scalar, sizes, strided};
use crate::ffi::support::or_neutral;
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
    multiply(
        "SimdGemm32fNN",
        [M, N, K],
        alpha,
        (A, lda),
        || strided(["B", "ldb"], (B, ldb), K, N),
        beta,
        (C, ldc),
    )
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
    let b = || strided(["B", "ldb"], (B, ldb), N, K).map(Matrix::transposed);
    multiply("SimdGemm32fNT", [M, N, K], alpha, (A, lda), b, beta, (C, ldc));
}

/// # Safety
/// As for `SimdGemm32fNN`.
unsafe fn multiply<'a>(
    function: &str,
    [m, n, k]: [usize; 3],
    alpha: *const f32,
    a: (*const f32, usize),
    b: impl FnOnce() -> Result<Matrix<'a>>,
    beta: *const f32,
    c: (*mut f32, usize),
) {
    or_neutral(function, (), || {
        if m == 0 || n == 0 {
            return Ok(());
        }
        sizes([("M", m), ("N", n), ("K", k)])?;
        let (alpha, beta) = (scalar("alpha", alpha)?, scalar("beta", beta)?);
        let (a, b) = (strided(["A", "lda"], a, m, k)?, b()?);
        let c = strided(["C", "ldc"], c, m, n)?;
        let work = || product::general(alpha, a, b, beta, c);
        trace(function, move |f| write!(f, "M={m} N={n} K={k}"), work)
    });
}
