//! What a Python caller may pass for an input, a number and `out`, and what it gets back.

use half::{bf16, f16};
use numpy::PyUntypedArray;
use numpy::npyffi::{NpyTypes, get_type_object};
use pyo3::exceptions::{PyImportError, PyRuntimeWarning, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};
use pyo3::{ffi, intern};

use super::alignment::Misaligned;
use super::masks::require_unmasked;
use super::{Dtype, Extents, Tensor};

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
            Dtype::BF16 => bf16::from_f64_const(value).is_infinite(),
            Dtype::F16 => f16::from_f64_const(value).is_infinite(),
            Dtype::F32 => (value as f32).is_infinite(),
            _ => false,
        };
        if overflows && value.is_finite() {
            let text = format!("`{name}` is {value:e}, which overflows {dtype} and counts as inf");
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

/// The array that a call writes and returns.
pub struct Output<'py> {
    object: Bound<'py, PyAny>,
    pub tensor: Tensor<'py>,
    /// The caller's array, if `tensor` is an aligned copy of it.
    misaligned: Option<Misaligned<'py>>,
    /// Whether it is a PyTorch tensor of the caller's, which autograd may have saved.
    tracked: bool,
}

impl<'py> Output<'py> {
    /// The caller's array. As in numpy, it may come in a tuple of one.
    pub fn given(name: &'static str, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let mut tensor = if let Ok(array) = object.cast() {
            Tensor::from_numpy(name, array)?
        } else if let Ok(tuple) = object.cast::<PyTuple>()
            && let Ok((only,)) = tuple.extract::<(Bound<PyAny>,)>()
            && !only.is_instance_of::<PyTuple>()
        {
            return Self::given(name, &only);
        } else {
            let view = Tensor::from_dlpack(name, object)?
                .ok_or_else(|| wrong_type(name, object, "be a numpy array or offer DLPack"))?;
            Tensor { writable: view.is_mutable(object)?, ..view }
        };
        if !tensor.writable {
            return Err(PyValueError::new_err(format!(
                "`{name}` is read-only; it must be writable"
            )));
        }
        if tensor.repeats() {
            let text = format!("`{name}` has a stride of 0; its elements must be distinct");
            return Err(PyValueError::new_err(text));
        }
        let misaligned = Misaligned::of(object, &mut tensor)?;
        Ok(Self { object: object.clone(), tracked: tensor.from_pytorch, tensor, misaligned })
    }

    /// A new array whose elements are not set: PyTorch's if one of `inputs` is, and else numpy's.
    pub fn new(
        inputs: &[&Tensor<'py>],
        dtype: Dtype,
        shape: &[i64],
        strides: Extents,
    ) -> PyResult<Self> {
        let py = inputs[0].py();
        if inputs.iter().any(|input| input.from_pytorch) {
            let (torch, options) = (py.import(intern!(py, "torch"))?, PyDict::new(py));
            options.set_item(intern!(py, "dtype"), torch.getattr(dtype.to_string())?)?;
            options.set_item(intern!(py, "device"), intern!(py, "cpu"))?;
            let layout = (shape, &strides[..]);
            let object = torch.call_method(intern!(py, "empty_strided"), layout, Some(&options))?;
            return Ok(Self { tracked: false, ..Self::given("out", &object)? });
        }
        let tensor = Tensor::allocate(py, "out", dtype, shape, strides)?;
        let object = match dtype {
            Dtype::BF16 => {
                tensor.owner.call_method1(intern!(py, "view"), (numpy_bfloat16(py)?,))?
            }
            _ => tensor.owner.clone(),
        };
        Ok(Self { object, tensor, misaligned: None, tracked: false })
    }

    /// `out` if there is one, and else a new array with the shape and order of the first input.
    pub fn given_or_like(
        out: Option<&Bound<'py, PyAny>>,
        inputs: &[&Tensor<'py>],
        dtype: Dtype,
    ) -> PyResult<Self> {
        match out {
            Some(out) => Self::given("out", out),
            None => Self::new(inputs, dtype, &inputs[0].shape, inputs[0].dense_strides()),
        }
    }

    /// If both are the same misaligned view, makes them write to one copy of it.
    pub fn share_copy_with(&mut self, other: &Self) {
        if let (Some(own), Some(others)) = (&self.misaligned, &other.misaligned)
            && own.is_same_view(others)
        {
            self.tensor = Tensor { name: self.tensor.name, ..other.tensor.clone() };
        }
    }

    /// The array to return, once the call has written `tensor`.
    #[inline]
    pub fn finish(self) -> PyResult<Bound<'py, PyAny>> {
        let py = self.object.py();
        if let Some(misaligned) = &self.misaligned {
            misaligned.write_back(&self.tensor)?;
        }
        if self.tracked {
            let graph = py.import(intern!(py, "torch.autograd.graph"))?;
            graph.call_method1(intern!(py, "increment_version"), (&self.object,))?;
        }
        Ok(self.object)
    }
}

fn numpy_bfloat16(py: Python) -> PyResult<Bound<PyAny>> {
    match py.import(intern!(py, "ml_dtypes")) {
        Err(error) if error.is_instance_of::<PyImportError>(py) => Err(PyTypeError::new_err(
            "the result is bfloat16, which numpy lacks; pass `out`, or install ml_dtypes",
        )),
        module => module?.getattr(intern!(py, "bfloat16")),
    }
}

#[cold]
fn wrong_type(name: &str, object: &Bound<PyAny>, rule: &str) -> PyErr {
    match object.get_type().name() {
        Ok(class) => PyTypeError::new_err(format!("`{name}` is of type {class}; it must {rule}")),
        Err(error) => error,
    }
}
