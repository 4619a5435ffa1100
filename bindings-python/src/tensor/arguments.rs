//! What a Python caller may pass for an input or a number.

use half::{bf16, f16};
use numpy::PyUntypedArray;
use numpy::npyffi::{NpyTypes, get_type_object};
use pyo3::exceptions::{PyRuntimeWarning, PyTypeError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};

use super::masks::require_unmasked;
use super::{Dtype, Tensor};
use crate::spelling::dtype_name;

impl<'py> Tensor<'py> {
    /// A view of an array, or of what `numpy.asarray` makes of anything else.
    pub fn input(name: &'static str, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(array) = object.cast() {
            return Self::from_numpy(name, array);
        }
        match Self::from_dlpack(name, object)? {
            Some(tensor) => tensor.aligned(),
            None => {
                let array = object.py().import("numpy")?.call_method1("asanyarray", (object,))?;
                if array.getattr("dtype")?.eq("object")? {
                    return Err(wrong_type(name, object, "be an array of numbers"));
                }
                require_unmasked(name, object)?;
                Self::from_numpy(name, array.cast()?)
            }
        }
    }
}

/// An input of arithmetic. A number has no type of its own, and takes that of the arrays.
pub enum Operand<'py> {
    Array(Tensor<'py>),
    Number(&'static str, f64),
}

impl<'py> Operand<'py> {
    pub fn new(name: &'static str, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        if !object.is_instance_of::<PyUntypedArray>() && is_number(object) {
            Ok(Self::Number(name, object.extract()?))
        } else {
            Tensor::input(name, object).map(Self::Array)
        }
    }

    pub fn dtype(&self) -> Option<Dtype> {
        match self {
            Self::Array(tensor) => Some(tensor.dtype),
            Self::Number(..) => None,
        }
    }

    /// The array, or the number in `dtype`. Like numpy, it warns of a number that overflows.
    pub fn into_tensor(self, py: Python<'py>, dtype: Dtype) -> PyResult<Tensor<'py>> {
        let (name, value) = match self {
            Self::Array(tensor) => return Ok(tensor),
            Self::Number(name, value) => (name, value),
        };
        let overflows = match dtype {
            Dtype::Bf16 => bf16::from_f64_const(value).is_infinite(),
            Dtype::F16 => f16::from_f64_const(value).is_infinite(),
            Dtype::F32 => (value as f32).is_infinite(),
            _ => false,
        };
        if overflows && value.is_finite() {
            let text = format!(
                "`{name}` is {value:e}, which overflows {} and counts as inf",
                dtype_name(dtype)
            );
            py.import("warnings")?
                .call_method1("warn", (text, py.get_type::<PyRuntimeWarning>()))?;
        }
        Tensor::number(py, name, dtype, value)
    }
}

/// Whether it is a real number of Python's or of numpy's.
fn is_number(object: &Bound<PyAny>) -> bool {
    let is_numpy = |class| {
        // SAFETY: both pointers are to live objects.
        unsafe {
            ffi::PyObject_TypeCheck(object.as_ptr(), get_type_object(object.py(), class)) != 0
        }
    };
    object.is_instance_of::<PyFloat>()
        || object.is_instance_of::<PyInt>()
        || is_numpy(NpyTypes::PyFloatingArrType_Type)
        || is_numpy(NpyTypes::PyIntegerArrType_Type)
}

#[cold]
pub(super) fn wrong_type(name: &str, object: &Bound<PyAny>, rule: &str) -> PyErr {
    match object.get_type().name() {
        Ok(class) => PyTypeError::new_err(format!("`{name}` is of type {class}; it must {rule}")),
        Err(error) => error,
    }
}
