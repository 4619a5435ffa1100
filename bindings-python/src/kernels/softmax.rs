//! Softmax, its logarithm and their gradients, over one axis or several.

use lanekit::{Result, TensorView, TensorViewMut, softmax_types};
use pyo3::prelude::*;

use super::Object;
use super::axis::Axis;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;
use crate::tensor::{Output, Tensor, call};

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
    forward("softmax", lanekit::softmax, x, axis, out)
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
    forward("log_softmax", lanekit::log_softmax, x, axis, out)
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
    backward("softmax_backward", lanekit::softmax_backward, [y, dy], axis, out)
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
    backward("log_softmax_backward", lanekit::log_softmax_backward, [y, dy], axis, out)
}

fn forward<'py>(
    function: &str,
    operation: fn(TensorView, TensorViewMut, &[i64]) -> Result<()>,
    x: &Object<'py>,
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let x = Tensor::input("x", x)?;
    let out = Output::given_or_like(out, &[&x], softmax_types(x.dtype())[0])?;
    let (views, axes) = ((x.view(), out.view()), axis.of(&x));
    // SAFETY: the operation has only views.
    unsafe { call(function, &x, x.count(), || operation(views.0, views.1, &axes)) }
        .map_err(exception)?;
    out.finish()
}

fn backward<'py>(
    function: &str,
    operation: fn(TensorView, TensorView, TensorViewMut, &[i64]) -> Result<()>,
    [y, dy]: [&Object<'py>; 2],
    axis: Axis,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let (y, dy) = (Tensor::input("y", y)?, Tensor::input("dy", dy)?);
    let out = Output::given_or_like(out, &[&y, &dy], y.dtype())?;
    let (views, axes) = ((y.view(), dy.view(), out.view()), axis.of(&y));
    // SAFETY: the operation has only views.
    unsafe { call(function, &y, y.count(), || operation(views.0, views.1, views.2, &axes)) }
        .map_err(exception)?;
    out.finish()
}
