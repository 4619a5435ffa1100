//! What a Python caller may pass for `out`, and what it gets back.

use lanekit::TensorViewMut;
use numpy::PyUntypedArray;
use pyo3::exceptions::{PyImportError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::alignment::Misaligned;
use super::arguments::wrong_type;
use super::overlap::{overlaps_itself, share_memory};
use super::{Dtype, Extents, Tensor};
use crate::spelling::dtype_name;

/// The array that a call writes and returns.
pub struct Output<'py> {
    object: Bound<'py, PyAny>,
    tensor: Tensor<'py>,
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
        let misaligned = Misaligned::of(object, &mut tensor)?;
        if misaligned.is_some() || !tensor.view().is_nested() {
            require_distinct(&tensor, misaligned.as_ref())?;
        }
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
            options.set_item(intern!(py, "dtype"), torch.getattr(dtype_name(dtype))?)?;
            options.set_item(intern!(py, "device"), intern!(py, "cpu"))?;
            let layout = (shape, &strides[..]);
            let object = torch.call_method(intern!(py, "empty_strided"), layout, Some(&options))?;
            return Ok(Self { tracked: false, ..Self::given("out", &object)? });
        }
        Self::new_numpy(py, dtype, shape, strides)
    }

    /// A new numpy array whose elements are not set.
    #[inline]
    pub fn new_numpy(
        py: Python<'py>,
        dtype: Dtype,
        shape: &[i64],
        strides: Extents,
    ) -> PyResult<Self> {
        let tensor = Tensor::allocate(py, "out", dtype, shape, strides)?;
        let object = match dtype {
            Dtype::Bf16 => {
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
            None => {
                Self::new(inputs, dtype, &inputs[0].shape, inputs[0].strides_for(&inputs[0].shape))
            }
        }
    }

    /// Refuses a second output that shares memory with `other`, unless they are the same view. If
    /// that view is misaligned, both then write to one copy of it.
    pub fn reconcile_with(&mut self, other: &Self) -> PyResult<()> {
        match (&self.misaligned, &other.misaligned) {
            (Some(own), Some(others)) if own.is_same_view(others) => {
                self.tensor = Tensor { name: self.tensor.name, ..other.tensor.clone() };
                return Ok(());
            }
            (None, None)
                if !self.tensor.may_overlap(&other.tensor)
                    || self.tensor.is_same_view(&other.tensor) =>
            {
                return Ok(());
            }
            _ => {}
        }
        let [own, others] =
            [&*self, other].map(|out| callers_array(&out.tensor, out.misaligned.as_ref()));
        if share_memory(own?.as_any(), others?.as_any())? {
            let (first, second) = (other.tensor.name, self.tensor.name);
            return Err(PyValueError::new_err(format!(
                "`{first}` and `{second}` overlap; they must be the same view or share no element"
            )));
        }
        Ok(())
    }

    pub fn tensor(&self) -> &Tensor<'py> {
        &self.tensor
    }

    /// The elements, for the library to write.
    #[inline]
    pub fn view(&self) -> TensorViewMut<'_> {
        // SAFETY: the array is new, or `given` has found it writable and its elements distinct. A
        // call with two outputs has reconciled them.
        unsafe { TensorViewMut::from_view(self.tensor.view()) }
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

/// The memory that an output's results end up in.
fn callers_array<'py>(
    tensor: &Tensor<'py>,
    misaligned: Option<&Misaligned<'py>>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    misaligned.map_or_else(|| tensor.as_numpy(), |original| Ok(original.array.clone()))
}

/// Refuses an output in which two elements share memory.
#[cold]
fn require_distinct<'py>(
    tensor: &Tensor<'py>,
    misaligned: Option<&Misaligned<'py>>,
) -> PyResult<()> {
    let fault = if tensor.repeats() {
        "has a stride of 0"
    } else if overlaps_itself(&callers_array(tensor, misaligned)?)? {
        "overlaps itself"
    } else {
        return Ok(());
    };
    Err(PyValueError::new_err(format!("`{}` {fault}; its elements must be distinct", tensor.name)))
}

fn numpy_bfloat16(py: Python) -> PyResult<Bound<PyAny>> {
    match py.import(intern!(py, "ml_dtypes")) {
        Err(error) if error.is_instance_of::<PyImportError>(py) => Err(PyTypeError::new_err(
            "the result is bfloat16, which numpy lacks; pass `out`, or install ml_dtypes",
        )),
        module => module?.getattr(intern!(py, "bfloat16")),
    }
}
