//! Softmax, its logarithm and their gradients, over one axis or several.

use lanekit::ffi::hpt::*;
use lanekit::ffi::lanekit::{LkStatus, LkTensor};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Object;
use super::axis::{Axis, axis_error};
use crate::shutdown::ShutdownGuard;
use crate::tensor::{Output, Tensor, call};

type Raw = *const LkTensor;

/// exp(x) / sum(exp(x)) along `axis`, which may be a tuple, or None for all axes.
///
/// Returns `out`, which may be `x`, or else a new array. An element of -inf gives exactly 0.
#[pyfunction]
#[pyo3(signature = (x, axis=Axis::LAST, *, out=None), text_signature = "(x, axis=-1, *, out=None)")]
pub fn softmax<'py>(
    x: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    forward(hpt_softmax, x, axis, out)
}

/// x - log(sum(exp(x))) along `axis`, which may be a tuple, or None for all axes.
///
/// Returns `out`, which may be `x`, or else a new array.
#[pyfunction]
#[pyo3(signature = (x, axis=Axis::LAST, *, out=None), text_signature = "(x, axis=-1, *, out=None)")]
pub fn log_softmax<'py>(
    x: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    forward(hpt_log_softmax, x, axis, out)
}

/// The gradient of x, y * (dy - sum(y * dy)), from y = softmax(x, axis) and its gradient dy.
///
/// Returns `out`, which may be `y` or `dy`, or else a new array.
#[pyfunction]
#[pyo3(signature = (y, dy, axis=Axis::LAST, *, out=None))]
#[pyo3(text_signature = "(y, dy, axis=-1, *, out=None)")]
pub fn softmax_backward<'py>(
    y: &Object<'py>,
    dy: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    backward(hpt_softmax_backward, [y, dy], axis, out)
}

/// The gradient of x, dy - exp(y) * sum(dy), from y = log_softmax(x, axis) and its gradient dy.
///
/// Returns `out`, which may be `y` or `dy`, or else a new array.
#[pyfunction]
#[pyo3(signature = (y, dy, axis=Axis::LAST, *, out=None))]
#[pyo3(text_signature = "(y, dy, axis=-1, *, out=None)")]
pub fn log_softmax_backward<'py>(
    y: &Object<'py>,
    dy: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    backward(hpt_log_softmax_backward, [y, dy], axis, out)
}

fn forward<'py>(
    kernel: unsafe extern "C" fn(Raw, Raw, i64) -> LkStatus,
    x: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let x = Tensor::input("x", x)?;
    let out = Output::given_or_like(out, &[&x], x.dtype().promoted())?;
    along(axis, [&x], &out.tensor, |[x], out, axis| {
        // SAFETY: `call` gives valid descriptors.
        call([x, out], |[x, out]| unsafe { kernel(x, out, axis) })
    })?;
    out.finish()
}

fn backward<'py>(
    kernel: unsafe extern "C" fn(Raw, Raw, Raw, i64) -> LkStatus,
    [y, dy]: [&Object<'py>; 2],
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let (y, dy) = (Tensor::input("y", y)?, Tensor::input("dy", dy)?);
    let out = Output::given_or_like(out, &[&y, &dy], y.dtype())?;
    along(axis, [&y, &dy], &out.tensor, |[y, dy], dx, axis| {
        // SAFETY: `call` gives valid descriptors.
        call([y, dy, dx], |[y, dy, dx]| unsafe { kernel(y, dy, dx, axis) })
    })?;
    out.finish()
}

/// Runs `kernel` along the one axis that it takes. Several are fused into one first.
fn along<'py, const N: usize>(
    axis: Axis,
    inputs: [&Tensor<'py>; N],
    out: &Tensor<'py>,
    kernel: impl FnOnce([&Tensor<'py>; N], &Tensor<'py>, i64) -> PyResult<()>,
) -> PyResult<()> {
    let (py, first) = (out.py(), inputs[0]);
    if let Axis::One(index) = axis {
        let ndim = first.ndim().max(1) as i64;
        return kernel(inputs, out, index).map_err(|error| {
            let blames_axis =
                error.is_instance_of::<PyValueError>(py) && out.shape() == first.shape();
            if blames_axis && !(-ndim..ndim).contains(&index) {
                axis_error(py, error.value(py))
            } else {
                error
            }
        });
    }
    let mut axes = axis.of(first)?;
    first.sort_by_memory(&mut axes);
    let fuse = |tensor: &Tensor<'py>| tensor.fused(axes.len());
    let lanes = |tensor: &Tensor<'py>| {
        tensor.require_shape(first.shape()).map(|()| tensor.with_first(&axes))
    };
    let fused = inputs.iter().map(|input| lanes(input)?.read_as(fuse));
    let fused: Vec<_> = fused.collect::<PyResult<_>>()?;
    lanes(out)?.write_as(fuse, |out| kernel(std::array::from_fn(|index| &fused[index]), out, 0))
}
