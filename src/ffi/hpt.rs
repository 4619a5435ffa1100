//! hpt: softmax over one axis of a strided tensor, its logarithm, and their gradients.
//!
//! The tensors of a call have one shape, each with strides of its own, and the output may be the
//! very view of an input. `axis` lies in [-ndim, ndim), or is 0 or -1 if there is no axis. A row
//! is the elements that differ only on that axis; no row affects another. Within one, write d for
//! x - max x, and S for the sum of exp(d).
//!
//! | `in`                   | `out`       | Computed in |
//! |------------------------|-------------|-------------|
//! | f32, i32, u32          | f32         | f32         |
//! | f64, i64, u64          | f64         | f64         |
//! | f16                    | f16 or f32  | f32         |
//! | bf16                   | bf16 or f32 | f32         |
//! | bool, i8, u8, i16, u16 | f16 or f32  | f32         |
//!
//! Among integers d is exact before it is converted. The gradients take one type of float for all
//! three tensors. A result of 16 bits is rounded once. The bounds below hold before that, at any
//! length and layout, with u = 2^-24 in f32 and 2^-53 in f64. A large call takes up to
//! `lk_get_num_threads` threads, which changes no bit.

use super::lanekit::{LkStatus, LkTensor};
use super::support::descriptor::{refuse, view};
use super::support::with_status;
use crate::runtime::{Result, trace};
use crate::softmax::{self, Formula, LogSoftmax, LogSoftmaxGradient, Softmax, SoftmaxGradient};
use crate::tensor::{TensorView, TensorViewMut};

/// y = exp(d) / S, within (64 + 2 |d|) u y. A result below twice the least normal number may be 0.
///
/// Negative infinity gives exactly 0. A row with a NaN, with positive infinity, or with nothing
/// but negative infinity becomes all NaN.
///
/// # Safety
/// The descriptors are true to `LkTensor`, and no other thread writes their elements meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_softmax(
    r#in: *const LkTensor,
    out: *const LkTensor,
    axis: i64,
) -> LkStatus {
    forward::<Softmax>("hpt_softmax", r#in, out, axis)
}

/// y = d - ln S, within (64 + 4 |y|) u. Negative infinity stays, and the same rows become NaN.
///
/// # Safety
/// As for `hpt_softmax`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_log_softmax(
    r#in: *const LkTensor,
    out: *const LkTensor,
    axis: i64,
) -> LkStatus {
    forward::<LogSoftmax>("hpt_log_softmax", r#in, out, axis)
}

/// dx = y (dy - sum of y dy), within 64 u y (|dy| + sum of |y dy|), for the output y of
/// `hpt_softmax`. It overwrites `dx`, and takes y as it is.
///
/// # Safety
/// As for `hpt_softmax`.
/// - Reads `y`, `dy`: tensors.
/// - Writes `dx`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_softmax_backward(
    y: *const LkTensor,
    dy: *const LkTensor,
    dx: *const LkTensor,
    axis: i64,
) -> LkStatus {
    backward::<SoftmaxGradient>("hpt_softmax_backward", [y, dy, dx], axis)
}

/// dx = dy - exp(y) (sum of dy), within 64 u (|dy| + exp(y) sum of |dy|), for the output y of
/// `hpt_log_softmax`. That bound needs a finite sum, and an exp(y) that is 0 or normal. It
/// overwrites `dx`, and takes y as it is.
///
/// # Safety
/// As for `hpt_softmax`.
/// - Reads `y`, `dy`: tensors.
/// - Writes `dx`: a tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_log_softmax_backward(
    y: *const LkTensor,
    dy: *const LkTensor,
    dx: *const LkTensor,
    axis: i64,
) -> LkStatus {
    backward::<LogSoftmaxGradient>("hpt_log_softmax_backward", [y, dy, dx], axis)
}

/// # Safety
/// As for `hpt_softmax`.
#[inline(always)]
unsafe fn forward<F: Formula>(
    function: &str,
    x: *const LkTensor,
    out: *const LkTensor,
    axis: i64,
) -> LkStatus {
    with_status(
        function,
        #[inline(always)]
        || {
            let (Some(input), Some(output)) = (view(x), view(out)) else {
                return refuse(&["in", "out"], [x, out]);
            };
            run::<F, 1>(function, [input], output, axis)
                .map_err(|error| error.renamed(&[("x", "in")]))
        },
    )
}

/// # Safety
/// As for `hpt_softmax`.
#[inline(always)]
unsafe fn backward<F: Formula>(
    function: &str,
    tensors @ [y, dy, dx]: [*const LkTensor; 3],
    axis: i64,
) -> LkStatus {
    with_status(
        function,
        #[inline(always)]
        || {
            let (Some(y), Some(dy), Some(dx)) = (view(y), view(dy), view(dx)) else {
                return refuse(&["y", "dy", "dx"], tensors);
            };
            run::<F, 2>(function, [y, dy], dx, axis)
                .map_err(|error| error.renamed(&[("out", "dx")]))
        },
    )
}

/// # Safety
/// The elements of `out` can be written.
#[inline(always)]
unsafe fn run<F: Formula, const INPUTS: usize>(
    function: &str,
    inputs: [TensorView; INPUTS],
    out: TensorView,
    axis: i64,
) -> Result<()> {
    let (shape, out) = (out.shape(), TensorViewMut::from_view(out));
    trace(
        function,
        move |f| write!(f, "{shape:?} axis={axis}"),
        #[inline(always)]
        || softmax::apply::<F, INPUTS>(inputs, out, &[axis]),
    )
}
