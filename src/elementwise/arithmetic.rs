//! The operations on two inputs: their checks, and the choice between a fast path and a plan.

use super::broadcast::Broadcast;
use super::contiguous::{try_along_axis, try_flat};
use super::operation::{Add, Divide, Multiply, Operation};
use super::pairing::Pairing;
use super::planned;
use crate::runtime::Result;
use crate::tensor::{Contiguous, Layout, Operand, Tensor, TensorMut, TensorView, TensorViewMut};
use crate::view::{Dtype, with_float};

/// Element-wise arithmetic, with a scale for one of its terms.
///
/// A scale is rounded to the type that the call computes in: f64 for f64, and else f32. A scale of
/// 0 drops its term, even a NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's formula names its field")]
pub enum Arithmetic {
    /// out = a / b + `out_scale` out
    Divide { out_scale: f64 },
    /// out = a b + `out_scale` out
    Multiply { out_scale: f64 },
    /// out = a + `b_scale` b
    Add { b_scale: f64 },
}

impl Arithmetic {
    /// Computes `out`. The three tensors have one type of float, and each input broadcasts to `out`
    /// as in numpy. `niutensor.h` has the error bounds.
    pub fn apply(self, a: TensorView, b: TensorView, out: TensorViewMut) -> Result<()> {
        let round =
            |scale: f64| if a.dtype() == Dtype::F64 { scale } else { (scale as f32).into() };
        let pairing = Pairing::Broadcast;
        match self {
            Self::Divide { out_scale } => {
                apply(Divide { alpha: round(out_scale) }, a, b, out, pairing)
            }
            Self::Multiply { out_scale } => {
                apply(Multiply { alpha: round(out_scale) }, a, b, out, pairing)
            }
            Self::Add { b_scale } => apply(Add::new(round(b_scale)), a, b, out, pairing),
        }
    }
}

/// `out` = a / b, correctly rounded, by the rules of [`Arithmetic::apply`].
///
/// ```
/// use lanekit::{TensorView, TensorViewMut, divide};
///
/// let mut matrix = [2.0f32, 4.0, 6.0, 8.0];
/// let rows = TensorViewMut::new(&mut matrix, &[2, 2])?;
/// divide(rows.as_input(), TensorView::new(&[1.0f32, 2.0], &[2])?, rows)?;
/// assert_eq!(matrix, [2.0, 2.0, 6.0, 4.0]);
/// # Ok::<(), lanekit::Error>(())
/// ```
pub fn divide(a: TensorView, b: TensorView, out: TensorViewMut) -> Result<()> {
    Arithmetic::Divide { out_scale: 0.0 }.apply(a, b, out)
}

/// `out` = a b, likewise.
pub fn multiply(a: TensorView, b: TensorView, out: TensorViewMut) -> Result<()> {
    Arithmetic::Multiply { out_scale: 0.0 }.apply(a, b, out)
}

/// `out` = a + b, likewise.
pub fn add(a: TensorView, b: TensorView, out: TensorViewMut) -> Result<()> {
    Arithmetic::Add { b_scale: 1.0 }.apply(a, b, out)
}

/// `out` = a - b, likewise.
pub fn subtract(a: TensorView, b: TensorView, out: TensorViewMut) -> Result<()> {
    Arithmetic::Add { b_scale: -1.0 }.apply(a, b, out)
}

/// Any operation under any rule for shapes. It is inlined, so that a small call's views never leave
/// the registers.
#[inline(always)]
pub fn apply(
    operation: impl Operation,
    a: TensorView,
    b: TensorView,
    out: TensorViewMut,
    pairing: Pairing,
) -> Result<()> {
    // The fast path for equal shapes.
    if pairing.suits_equal_shapes(a.shape().len())
        && let Some(tensors) = Contiguous::of([a, b], out)
        && tensors.dtype().is_float()
        && with_float!(tensors.dtype(), |T| match tensors.spans::<T>() {
            Some((inputs, out)) => try_flat(operation, inputs, out),
            None => false,
        })
    {
        return Ok(());
    }
    // The fast path for a `b` that is a vector or a scalar.
    if let Some(tensors) = Contiguous::of([a], out)
        && tensors.dtype().is_float()
        && let Some([outer, len, inner]) = around_vector(&tensors, b, pairing)
        && with_float!(tensors.dtype(), |T| match (tensors.spans::<T>(), b.as_span()) {
            (Some(([a], out)), Some(b)) if b.len() == len => {
                try_along_axis(operation, [a, b], out, [outer, inner])
            }
            _ => false,
        })
    {
        return Ok(());
    }
    check_and_run([a, b], out, pairing, &move |a, b, out, broadcast| {
        planned::run(operation, a, b, out, broadcast)
    })
}

/// The extents of `a` before the axis along which `b` would lie, on it, and after it.
#[inline(always)]
fn around_vector(a: &Contiguous<1>, b: TensorView, pairing: Pairing) -> Option<[usize; 3]> {
    match pairing.axis_of_vector(a.shape(), b.shape()) {
        Some(axis) => Some(a.around(axis)),
        None => pairing.takes_as_scalar(a.shape(), b.shape()).then(|| [a.count(), 1, 1]),
    }
}

/// [`planned::run`] for one operation. The code around it is then the same for all.
type Run<'a> = &'a dyn Fn(Tensor, Tensor, TensorMut, Broadcast) -> Result<()>;

#[inline(never)]
fn check_and_run(
    [a, b]: [TensorView; 2],
    out: TensorViewMut,
    pairing: Pairing,
    run: Run,
) -> Result<()> {
    let (a, b, out) =
        (Operand::input("a", a)?, Operand::input("b", b)?, Operand::output("out", out)?);
    b.require_floats_like(a)?;
    out.require_floats_like(a)?;
    let (mut in_a, mut in_b, mut in_out) =
        (Layout::default(), Layout::default(), Layout::default());
    let (first, second, output) =
        (a.tensor(&mut in_a)?, b.tensor(&mut in_b)?, out.tensor(&mut in_out)?);
    run(first, second, output, pairing.check(a, b, out.read_only())?)
}
