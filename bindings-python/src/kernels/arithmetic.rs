//! Element-wise arithmetic with numpy's broadcasting.

use lanekit::ffi::niutensor::{nts_Div, nts_Multiply, nts_Sub, nts_Sum};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Object;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::tensor::{Dtype, Operand, Output, Tensor, broadcast, call};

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
    Operation::Divide.apply(a, b, out, out_scale)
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
    Operation::Multiply.apply(a, b, out, out_scale)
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
    Operation::Add.apply(a, b, out, b_scale)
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
    Operation::Subtract.apply(a, b, out, b_scale)
}

#[derive(Clone, Copy)]
pub enum Operation {
    Divide,
    Multiply,
    Add,
    Subtract,
}

impl Operation {
    /// Whether the scalar scales the old output, and not the second input.
    fn scales_output(self) -> bool {
        matches!(self, Self::Divide | Self::Multiply)
    }

    fn apply<'py>(
        self,
        a: &Object<'py>,
        b: &Object<'py>,
        out: Option<&Object<'py>>,
        scale: f64,
    ) -> PyResult<Object<'py>> {
        let _guard = ShutdownGuard::new();
        let (py, a, b) = (a.py(), Operand::new("a", a)?, Operand::new("b", b)?);
        let given = out.map(|out| Output::given("out", out)).transpose()?;
        let dtype = a.dtype().or(b.dtype()).or(given.as_ref().map(|out| out.tensor.dtype()));
        let dtype = dtype.unwrap_or(Dtype::F64);
        let (mut a, mut b) = (a.into_tensor(py, dtype)?, b.into_tensor(py, dtype)?);
        let out = match given {
            Some(out) => out,
            None if self.scales_output() && scale != 0.0 => {
                let text = format!("`out_scale` is {scale}; it must be 0 if there is no `out`");
                return Err(PyValueError::new_err(text));
            }
            None => {
                let shape = broadcast(&a, &b)?;
                a.broadcast_to(&shape)?;
                b.broadcast_to(&shape)?;
                Output::given_or_like(None, &if a.repeats() { [&b, &a] } else { [&a, &b] }, dtype)?
            }
        };
        a.broadcast_to(out.tensor.shape())?;
        b.broadcast_to(out.tensor.shape())?;

        let all_f64 = [&a, &b, &out.tensor].iter().all(|tensor| tensor.dtype() == Dtype::F64);
        if all_f64 && f64::from(scale as f32) != scale {
            self.run_with_f64_scale([&a, &b, &out.tensor], scale)?;
        } else {
            self.run([&a, &b, &out.tensor], scale as f32)?;
        }
        out.finish()
    }

    /// Writes the last of three tensors of one shape.
    pub fn run(self, tensors: [&Tensor; 3], scale: f32) -> PyResult<()> {
        // SAFETY: `call` gives valid descriptors.
        call(tensors, |[a, b, c]| unsafe {
            match self {
                Self::Divide => nts_Div(a, b, c, scale, 0),
                Self::Multiply => nts_Multiply(a, b, c, scale, 0),
                Self::Add => nts_Sum(a, b, c, scale),
                Self::Subtract => nts_Sub(a, b, c, scale),
            }
        })
    }

    /// The library's scalar is a float32, in which 0.1 would spoil a float64 result.
    #[cold]
    fn run_with_f64_scale(self, [a, b, out]: [&Tensor; 3], scale: f64) -> PyResult<()> {
        let (scaled, scale) = (out.scratch_like()?, out.constant(scale)?);
        if self.scales_output() {
            Self::Multiply.run([out, &scale, &scaled], 0.0)?;
            self.run([a, b, &scaled], 1.0)?;
            Self::Add.run([&scaled, &scaled, out], 0.0)
        } else {
            Self::Multiply.run([b, &scale, &scaled], 0.0)?;
            self.run([a, &scaled, out], 1.0)
        }
    }
}
