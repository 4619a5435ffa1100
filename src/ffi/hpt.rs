//! hpt: softmax over one axis of a strided tensor, its logarithm, and their gradients.
//!
//! The tensors of a call have one shape, each with strides of its own, and the output may be the
//! very view of an input. `axis` lies in [-ndim, ndim), or is 0 or -1 if there is no axis. A lane
//! is the elements that differ only on that axis; no lane affects another. Within one, write d for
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
use super::support::contiguous::{Alike, alike_and_contiguous};
use super::support::descriptor::Descriptor;
use super::support::with_status;
use crate::math::Exponential;
use crate::runtime::{Result, trace};
use crate::softmax::{self, Formula, LogSoftmax, LogSoftmaxGradient, Softmax, SoftmaxGradient};
use crate::tensor::{Layout, Tensor, TensorMut};

/// y = exp(d) / S, within (64 + 2 |d|) u y. A result below twice the least normal number may be 0.
///
/// Negative infinity gives exactly 0. A lane with a NaN, with positive infinity, or with nothing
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call::<Softmax, _>("hpt_softmax", [r#in], out, axis) }
}

/// y = d - ln S, within (64 + 4 |y|) u. Negative infinity stays, and the same lanes become NaN.
///
/// # Safety
/// As for `hpt_softmax`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hpt_log_softmax(
    r#in: *const LkTensor,
    out: *const LkTensor,
    axis: i64,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call::<LogSoftmax, _>("hpt_log_softmax", [r#in], out, axis) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call::<SoftmaxGradient, _>("hpt_softmax_backward", [y, dy], dx, axis) }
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
    // SAFETY: the caller vouches for the descriptors.
    unsafe { call::<LogSoftmaxGradient, _>("hpt_log_softmax_backward", [y, dy], dx, axis) }
}

/// # Safety
/// As for `hpt_softmax`.
#[inline(always)]
unsafe fn call<F: Formula, const INPUTS: usize>(
    function: &str,
    inputs: [*const LkTensor; INPUTS],
    output: *const LkTensor,
    axis: i64,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    with_status(function, || unsafe {
        if let Some(alike) = alike_and_contiguous(inputs, output)
            && let rank = alike.shape.len() as i64
            && (-rank..rank).contains(&axis)
            && let extents = alike.around(if axis < 0 { axis + rank } else { axis } as usize)
            && (try_as::<F, f32, _>(&alike, extents) || try_as::<F, f64, _>(&alike, extents))
        {
            return Ok(());
        }
        let tensors = [inputs[0], inputs[INPUTS - 1], output];
        apply(function, tensors, axis, F::FORWARD, softmax::apply::<F>)
    })
}

/// # Safety
/// As for `hpt_softmax`.
#[inline(always)]
unsafe fn try_as<F: Formula, W: Exponential, const INPUTS: usize>(
    alike: &Alike<INPUTS>,
    extents: [usize; 3],
) -> bool {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { alike.spans::<W>() }.is_some_and(|(inputs, output)| {
        softmax::try_contiguous::<F, W>([inputs[0], inputs[INPUTS - 1]], output, extents)
    })
}

/// # Safety
/// As for `hpt_softmax`.
#[inline(never)]
unsafe fn apply(
    function: &str,
    [first, second, output]: [*const LkTensor; 3],
    axis: i64,
    forward: bool,
    compute: fn([Tensor; 2], TensorMut, usize) -> Result<()>,
) -> Result<()> {
    let names = if forward { ["in", "in", "out"] } else { ["y", "dy", "dx"] };
    // SAFETY: the caller vouches for the descriptors.
    let read = |index: usize, pointer| unsafe { Descriptor::read(names[index], pointer) };
    let first = read(0, first)?;
    let (second, to) = (if forward { first } else { read(1, second)? }, read(2, output)?);
    if forward {
        to.require_type(softmax::output_types(first.dtype), || {
            format!(" for an input of {}", first.dtype)
        })?;
    } else {
        second.require_floats_like(first)?;
        to.require_floats_like(first)?;
        second.require_shape_of(first)?;
    }
    let (mut in_first, mut in_second, mut in_output) =
        (Layout::default(), Layout::default(), Layout::default());
    let input = first.input(&mut in_first)?;
    let inputs = [input, if forward { input } else { second.input(&mut in_second)? }];
    let output = to.output(&mut in_output)?;
    to.require_shape_of(first)?;
    let axis = first.axis("axis", axis)?;
    trace(function, move || format!("{first} axis={axis}"), || compute(inputs, output, axis))
}
