//! Element-wise arithmetic with numpy's broadcasting.

use lanekit::{Arithmetic, Dtype};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Object;
use crate::error::exception;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::tensor::{Operand, Output, broadcast, call};

/// a / b + out_scale * out, with numpy's broadcasting. Either input may be a number.
///
/// Returns `out`, which may be an input, or else a new array. With an `out_scale` of 0, what `out`
/// held has no effect.
#[pyfunction]
#[pyo3(signature = (a, b, out=None, *, out_scale=0.0))]
pub fn divide<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    out: Option<&Object<'py>>,
    #[pyo3(from_py_with = guarded)] out_scale: f64,
) -> PyResult<Object<'py>> {
    apply("divide", Arithmetic::Divide { out_scale }, a, b, out)
}

/// a * b + out_scale * out, with numpy's broadcasting. Either input may be a number.
///
/// Returns `out`, which may be an input, or else a new array. With an `out_scale` of 0, what `out`
/// held has no effect.
#[pyfunction]
#[pyo3(signature = (a, b, out=None, *, out_scale=0.0))]
pub fn multiply<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    out: Option<&Object<'py>>,
    #[pyo3(from_py_with = guarded)] out_scale: f64,
) -> PyResult<Object<'py>> {
    apply("multiply", Arithmetic::Multiply { out_scale }, a, b, out)
}

/// a + b_scale * b, with numpy's broadcasting. Either input may be a number.
///
/// Returns `out`, which may be an input, or else a new array.
#[pyfunction]
#[pyo3(signature = (a, b, out=None, *, b_scale=1.0))]
pub fn add<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    out: Option<&Object<'py>>,
    #[pyo3(from_py_with = guarded)] b_scale: f64,
) -> PyResult<Object<'py>> {
    apply("add", Arithmetic::Add { b_scale }, a, b, out)
}

/// a - b_scale * b, with numpy's broadcasting. Either input may be a number.
///
/// Returns `out`, which may be an input, or else a new array.
#[pyfunction]
#[pyo3(signature = (a, b, out=None, *, b_scale=1.0))]
pub fn subtract<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    out: Option<&Object<'py>>,
    #[pyo3(from_py_with = guarded)] b_scale: f64,
) -> PyResult<Object<'py>> {
    apply("subtract", Arithmetic::Add { b_scale: -b_scale }, a, b, out)
}

fn apply<'py>(
    function: &str,
    arithmetic: Arithmetic,
    a: &Object<'py>,
    b: &Object<'py>,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let (py, a, b) = (a.py(), Operand::new("a", a)?, Operand::new("b", b)?);
    let given = out.map(|out| Output::given("out", out)).transpose()?;
    let dtype = a.dtype().or(b.dtype()).or(given.as_ref().map(|out| out.tensor().dtype()));
    let dtype = dtype.unwrap_or(Dtype::F64);
    let (a, b) = (a.into_tensor(py, dtype)?, b.into_tensor(py, dtype)?);
    let out = match (given, arithmetic) {
        (Some(out), _) => out,
        (None, Arithmetic::Divide { out_scale } | Arithmetic::Multiply { out_scale })
            if out_scale != 0.0 =>
        {
            let text = format!("`out_scale` is {out_scale}; it must be 0 if there is no `out`");
            return Err(PyValueError::new_err(text));
        }
        (None, _) => {
            let shape = broadcast(&a, &b)?;
            let strides = if a.fills(&shape) { &a } else { &b }.strides_for(&shape);
            Output::new(&[&a, &b], dtype, &shape, strides)?
        }
    };
    let (result, views) = (out.tensor(), (a.view(), b.view(), out.view()));
    // SAFETY: the operation has only views.
    unsafe {
        call(function, result, result.count(), || arithmetic.apply(views.0, views.1, views.2))
    }
    .map_err(exception)?;
    out.finish()
}
