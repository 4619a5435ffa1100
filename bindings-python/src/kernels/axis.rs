//! `axis=` as numpy has it.

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::shutdown::guarded;
use crate::tensor::{Axes, Tensor, Tuple};

/// An integer, a tuple of them, or `None`.
pub enum Axis {
    One(i64),
    Several(Vec<i64>),
    All,
}

impl Axis {
    pub const LAST: Self = Self::One(-1);

    /// The distinct axes of `tensor` that this names.
    pub fn of(&self, tensor: &Tensor) -> PyResult<Axes> {
        let indices = match self {
            Self::One(index) => std::slice::from_ref(index),
            Self::Several(indices) => indices,
            Self::All => return Ok((0..tensor.ndim()).collect()),
        };
        let mut axes = Axes::new();
        for &index in indices {
            let axis = resolve(index, tensor)?;
            if axes.contains(&axis) {
                let text = format!("`axis` is {}; it must name no axis twice", Tuple(indices));
                return Err(PyValueError::new_err(text));
            }
            axes.push(axis);
        }
        Ok(axes)
    }
}

impl FromPyObject<'_, '_> for Axis {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if object.is_none() {
            Ok(Self::All)
        } else if object.is_instance_of::<PyTuple>() {
            guarded(&object).map(Self::Several)
        } else {
            guarded(&object).map(Self::One)
        }
    }
}

/// The axis that `index` names, where a negative one counts from the end.
pub fn resolve(index: i64, tensor: &Tensor) -> PyResult<usize> {
    let ndim = tensor.ndim() as i64;
    if (-ndim..ndim).contains(&index) {
        return Ok(index.rem_euclid(ndim) as usize);
    }
    let (name, shape) = (tensor.name(), Tuple(tensor.shape()));
    let text = format_args!("`axis` is {index}; it must be an axis of `{name}`, of shape {shape}");
    Err(axis_error(tensor.py(), text))
}

/// numpy's `AxisError`, which is both a `ValueError` and an `IndexError`.
#[cold]
pub fn axis_error(py: Python, text: impl Display) -> PyErr {
    // numpy 1.25 moved it.
    let module = py.import("numpy.exceptions").or_else(|_| py.import("numpy"));
    let error = module.and_then(|module| module.call_method1("AxisError", (text.to_string(),)));
    error.map_or_else(|failure| failure, PyErr::from_value)
}
