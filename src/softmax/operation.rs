//! The four operations: their checks, and the choice between the fast path and a plan.

use super::contiguous::{try_contiguous, try_widened};
use super::formula::{Formula, LogSoftmax, LogSoftmaxGradient, Softmax, SoftmaxGradient};
use super::planned;
use crate::math::Exponential;
use crate::runtime::{Error, Result};
use crate::tensor::{
    Contiguous, Layout, Operand, Order, Reshaped, Tensor, TensorMut, TensorView, TensorViewMut,
};
use crate::view::Dtype;

/// `out` = exp(x) / Σ exp(x), where the sum runs over `axes`. A negative axis counts from the end.
///
/// Both tensors have one shape, and `out` has one of the [`softmax_types`] of `x`. Negative infinity
/// gives exactly 0. A row with a NaN, with positive infinity, or with nothing but negative infinity
/// becomes all NaN. `hpt.h` has the error bounds.
///
/// ```
/// use lanekit::{TensorViewMut, softmax};
///
/// let mut logits = [0.0f32, 0.0, 7.0, f32::NEG_INFINITY];
/// let rows = TensorViewMut::new(&mut logits, &[2, 2])?;
/// softmax(rows.as_input(), rows, &[-1])?;
/// assert_eq!(logits, [0.5, 0.5, 1.0, 0.0]);
/// # Ok::<(), lanekit::Error>(())
/// ```
pub fn softmax(x: TensorView, out: TensorViewMut, axes: &[i64]) -> Result<()> {
    apply::<Softmax, _>([x], out, axes)
}

/// `out` = x - ln Σ exp(x), by the rules of [`softmax`].
pub fn log_softmax(x: TensorView, out: TensorViewMut, axes: &[i64]) -> Result<()> {
    apply::<LogSoftmax, _>([x], out, axes)
}

/// `out` = y (dy - Σ y dy): the gradient of x, from the result `y` of [`softmax`] and its gradient.
/// The three have one shape and one type of float.
pub fn softmax_backward(
    y: TensorView,
    dy: TensorView,
    out: TensorViewMut,
    axes: &[i64],
) -> Result<()> {
    apply::<SoftmaxGradient, _>([y, dy], out, axes)
}

/// `out` = dy - exp(y) Σ dy: likewise for the result `y` of [`log_softmax`].
pub fn log_softmax_backward(
    y: TensorView,
    dy: TensorView,
    out: TensorViewMut,
    axes: &[i64],
) -> Result<()> {
    apply::<LogSoftmaxGradient, _>([y, dy], out, axes)
}

/// The types that [`softmax`] and [`log_softmax`] can write for an input's type, the usual one
/// first.
pub fn softmax_types(input: Dtype) -> &'static [Dtype] {
    use Dtype::*;
    match input {
        Bool | I8 | U8 | I16 | U16 | F16 => &[F16, F32],
        Bf16 => &[Bf16, F32],
        I32 | U32 | F32 => &[F32],
        I64 | U64 | F64 => &[F64],
    }
}

/// Any of the four. It is inlined, so that a small call's views never leave the registers.
#[inline(always)]
pub fn apply<F: Formula, const INPUTS: usize>(
    inputs: [TensorView; INPUTS],
    out: TensorViewMut,
    axes: &[i64],
) -> Result<()> {
    if let Some(tensors) = Contiguous::of(inputs, out)
        && let Some(extents) = around(&tensors, axes)
        && (try_as::<F, f32, _>(&tensors, extents)
            || try_as::<F, f64, _>(&tensors, extents)
            || try_halves::<F, _>(&tensors, extents))
    {
        return Ok(());
    }
    check_and_run([inputs[0], inputs[INPUTS - 1]], out, axes, F::FORWARD, planned::run::<F>)
}

/// The extents before the axes, on them and after them, if they are valid and next to each other.
#[inline(always)]
fn around<const INPUTS: usize>(tensors: &Contiguous<INPUTS>, axes: &[i64]) -> Option<[usize; 3]> {
    let &[axis] = axes else { return tensors.around_all(axes) };
    Some(tensors.around(tensors.axis(axis)?))
}

#[inline(always)]
fn try_as<F: Formula, W: Exponential, const INPUTS: usize>(
    tensors: &Contiguous<INPUTS>,
    extents: [usize; 3],
) -> bool {
    let Some((inputs, output)) = tensors.spans::<W>() else { return false };
    try_contiguous::<F, W>(inputs[0], inputs[INPUTS - 1], output, extents)
}

#[inline(always)]
fn try_halves<F: Formula, const INPUTS: usize>(
    tensors: &Contiguous<INPUTS>,
    extents: [usize; 3],
) -> bool {
    matches!(tensors.dtype(), Dtype::F16 | Dtype::Bf16) && {
        let (inputs, output) = tensors.rows();
        try_widened::<F>([inputs[0], inputs[INPUTS - 1]], output, extents)
    }
}

/// [`planned::run`] for one formula. The code around it is then the same for all four.
type Run = fn([Tensor; 2], TensorMut, usize) -> Result<()>;

/// A `forward` formula has its one input twice.
#[inline(never)]
fn check_and_run(
    [first, second]: [TensorView; 2],
    out: TensorViewMut,
    axes: &[i64],
    forward: bool,
    run: Run,
) -> Result<()> {
    let first = Operand::input(if forward { "x" } else { "y" }, first)?;
    let second = if forward { first } else { Operand::input("dy", second)? };
    let out = Operand::output("out", out)?;
    if forward {
        out.require_type(softmax_types(first.dtype()), Some(first))?;
    } else {
        second.require_floats_like(first)?;
        out.require_floats_like(first)?;
        second.require_shape_of(first)?;
    }
    out.require_shape_of(first)?;

    let (mut in_first, mut in_second, mut in_out) =
        (Layout::default(), Layout::default(), Layout::default());
    let input = first.tensor(&mut in_first)?;
    let inputs = [input, if forward { input } else { second.tensor(&mut in_second)? }];
    let output = out.tensor(&mut in_out)?;
    match *axes {
        [axis] => run(inputs, output, first.axis(axis)?),
        _ => run_merged(inputs, output, distinct_axes(first, axes)?, forward, run),
    }
}

fn distinct_axes(tensor: Operand, indices: &[i64]) -> Result<Order> {
    let mut axes = Order::new();
    for &index in indices {
        let axis = tensor.axis(index)?;
        if axes.contains(&axis) {
            return Err(Error::invalid_extents(&"axis", indices, &"name no axis twice"));
        }
        axes.push(axis);
    }
    Ok(axes)
}

/// The kernels run over one axis, so several are first merged into one.
#[inline(never)]
fn run_merged(
    inputs: [Tensor; 2],
    output: TensorMut,
    axes: Order,
    forward: bool,
    run: Run,
) -> Result<()> {
    if output.layout.count() == 0 {
        return Ok(());
    }
    let (merged, order) = (axes.len(), output.layout.order_with_first(axes));
    let merge = &|layout: &Layout| layout.merge_first(merged);
    let first = Reshaped::input(inputs[0], &order, merge)?;
    let second = if forward { &first } else { &Reshaped::input(inputs[1], &order, merge)? };
    Reshaped::write(output, &order, merge, |output| {
        run([first.tensor(), second.tensor()], output, 0)
    })
}
