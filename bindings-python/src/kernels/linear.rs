//! A dense layer on arrays with any number of axes.

use std::ptr;

use lanekit::ffi::lanekit::LkTensor;
use lanekit::ffi::linear::*;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::Object;
use super::axis::resolve;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::tensor::{Axes, Dtype, Extents, Output, Tensor, Tuple, call_with, row_major};

const LAYOUTS: [(&str, LkWeightLayout); 2] =
    [("outputs_by_inputs", LK_OUTPUTS_BY_INPUTS), ("inputs_by_outputs", LK_INPUTS_BY_OUTPUTS)];

const STORAGES: [(&str, LkWeightStorage); 2] =
    [("float32", LK_STORE_F32), ("bfloat16", LK_STORE_BF16)];

/// Each with its number of parameters, or `None` for one per output.
const ACTIVATIONS: [(&str, (LkActivation, Option<i64>)); 14] = [
    ("identity", (LK_IDENTITY, Some(0))),
    ("relu", (LK_RELU, Some(0))),
    ("leaky_relu", (LK_LEAKY_RELU, Some(1))),
    ("clamp", (LK_CLAMP, Some(2))),
    ("prelu", (LK_PRELU, None)),
    ("elu", (LK_ELU, Some(1))),
    ("hard_swish", (LK_HARD_SWISH, Some(2))),
    ("mish", (LK_MISH, Some(1))),
    ("hard_sigmoid", (LK_HARD_SIGMOID, Some(2))),
    ("swish", (LK_SWISH, Some(1))),
    ("gelu", (LK_GELU, Some(0))),
    ("sigmoid", (LK_SIGMOID, Some(1))),
    ("tanh", (LK_TANH, Some(1))),
    ("softplus", (LK_SOFTPLUS, Some(2))),
];

/// About this many multiply-adds take as long as one element of a softmax.
const PRODUCTS_PER_ELEMENT: i64 = 16;

/// A dense layer: y = activation(x @ weight.T + bias) + residual.
///
/// It packs its own copy of the weights once, and then serves any number of rows, from many
/// threads at once. `params` are the activation's, if not the usual ones.
#[pyclass(frozen, module = "lanekit")]
pub struct Linear {
    layer: *mut LkLinear,
    /// The length of a row of x.
    #[pyo3(get)]
    inputs: i64,
    /// The length of a row of y.
    #[pyo3(get)]
    outputs: i64,
}

// SAFETY: a layer never changes, and serves any thread.
unsafe impl Send for Linear {}
// SAFETY: as above.
unsafe impl Sync for Linear {}

#[pymethods]
impl Linear {
    #[new]
    #[pyo3(signature = (
        weight, bias=None, *, activation=None, params=None, layout="outputs_by_inputs",
        storage="float32",
    ))]
    fn new(
        weight: &Object,
        bias: Option<&Object>,
        activation: Option<&str>,
        params: Option<&Object>,
        layout: &str,
        storage: &str,
    ) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let (layout, storage) =
            (choose("layout", layout, &LAYOUTS)?, choose("storage", storage, &STORAGES)?);
        let activation = activation.unwrap_or("identity");
        let (activation, param_count) = choose("activation", activation, &ACTIVATIONS)?;
        if param_count.is_none() && params.is_none() {
            let text = "`params` is None; 'prelu' needs a slope for each output";
            return Err(PyValueError::new_err(text));
        }
        let weight = Tensor::input("weight", weight)?;
        let (outputs, inputs) = match *weight.shape() {
            [rows, columns] if layout == LK_OUTPUTS_BY_INPUTS => (rows, columns),
            [rows, columns] => (columns, rows),
            ref shape => {
                let text = format!("`weight` has shape {}; it must have two axes", Tuple(shape));
                return Err(PyValueError::new_err(text));
            }
        };
        let weight = weight.into_dense_f32()?;
        let bias = bias.map(|bias| vector("bias", bias, outputs)).transpose()?;
        let params = params.map(|it| vector("params", it, param_count.unwrap_or(outputs)));
        let params = params.transpose()?;

        let mut linear = Self { layer: ptr::null_mut(), inputs, outputs };
        let tensors = [Some(&weight), bias.as_ref(), params.as_ref()];
        let this = &mut linear;
        // SAFETY: the arrays are dense float32, of the sizes that the library expects.
        call_with(weight.py(), weight.count(), tensors, |tensors| unsafe {
            let this = this;
            let [weight, bias, params] = tensors.map(|tensor| rows(tensor).0);
            let struct_size = size_of::<LkLinearOptions>();
            let options =
                LkLinearOptions { struct_size, layout, storage, activation, reserved: 0, params };
            lk_linear_new(
                inputs as usize,
                outputs as usize,
                weight,
                bias,
                &options,
                &mut this.layer,
            )
        })?;
        Ok(linear)
    }

    /// Applies the layer along `axis` of `x`, in float32. `residual` broadcasts to the result.
    ///
    /// Returns `out`, which may be `x` or `residual`, or else a new array.
    #[pyo3(signature = (x, *, axis=-1, residual=None, out=None))]
    fn __call__<'py>(
        &self,
        x: &Object<'py>,
        #[pyo3(from_py_with = guarded)] axis: i64,
        residual: Option<&Object<'py>>,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let _guard = ShutdownGuard::new();
        let x = Tensor::input("x", x)?;
        let axis = resolve(axis, &x)?;
        let mut shape = Extents::from_slice(x.shape());
        shape[axis] = self.inputs;
        x.require_shape(&shape)?;
        shape[axis] = self.outputs;
        let residual = residual.map(|it| Tensor::input("residual", it)?.repeated(&shape));
        let residual = residual.transpose()?;
        let out = match out {
            Some(out) => Output::given("out", out)?,
            None => {
                let inputs = [&x, residual.as_ref().unwrap_or(&x)];
                Output::new(&inputs, Dtype::F32, &shape, row_major(&shape))?
            }
        };
        out.tensor.require_shape(&shape)?;
        [&x, &out.tensor].into_iter().chain(&residual).try_for_each(require_f32)?;

        let mut others: Axes = (0..x.ndim()).filter(|&other| other != axis).collect();
        out.tensor.sort_by_memory(&mut others);
        let x = x.with_first(&others).read_as(matrix)?;
        let residual = residual.map(|it| it.with_first(&others).read_as(matrix)).transpose()?;
        let y = out.tensor.with_first(&others);
        y.write_as(matrix, |y| self.forward(&x, residual.as_ref(), y))?;
        out.finish()
    }

    /// The bytes of the packed weights, the bias and the parameters.
    #[getter]
    fn nbytes(&self) -> usize {
        // SAFETY: the layer is alive.
        unsafe { lk_linear_bytes(self.layer) }
    }

    fn __repr__(&self) -> String {
        format!("<lanekit.Linear inputs={} outputs={}>", self.inputs, self.outputs)
    }
}

impl Linear {
    /// Takes results of [`matrix`] with the layer's numbers of columns.
    fn forward(&self, x: &Tensor, residual: Option<&Tensor>, y: &Tensor) -> PyResult<()> {
        let work = x.count().saturating_mul(self.outputs) / PRODUCTS_PER_ELEMENT;
        let count = x.shape()[0] as usize;
        // SAFETY: the layer is alive, and each matrix has `count` rows at its stride.
        call_with(x.py(), work, [Some(x), residual, Some(y)], |tensors| unsafe {
            let (this, [x, residual, y]) = (self, tensors.map(|tensor| rows(tensor)));
            let (y, y_stride) = (y.0.cast_mut(), y.1);
            lk_linear_forward(this.layer, count, x.0, x.1, residual.0, residual.1, y, y_stride)
        })
    }
}

impl Drop for Linear {
    fn drop(&mut self) {
        // SAFETY: the layer is NULL or this object's own.
        unsafe { lk_linear_free(self.layer) }
    }
}

fn choose<T: Copy>(name: &str, choice: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|(known, _)| *known == choice).map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| format!("'{known}'")).collect();
        let known = known.join(", ");
        PyValueError::new_err(format!("`{name}` is '{choice}'; it must be one of {known}"))
    })
}

/// `len` dense floats. A number is a vector of one.
fn vector<'py>(name: &'static str, object: &Object<'py>, len: i64) -> PyResult<Tensor<'py>> {
    let mut tensor = Tensor::input(name, object)?;
    if tensor.ndim() == 0 && len == 1 {
        tensor.broadcast_to(&[1])?;
    }
    tensor.require_shape(&[len])?;
    tensor.into_dense_f32()
}

fn require_f32(tensor: &Tensor) -> PyResult<()> {
    let (name, dtype) = (tensor.name(), tensor.dtype());
    if dtype == Dtype::F32 {
        return Ok(());
    }
    Err(PyTypeError::new_err(format!("`{name}` has dtype {dtype}; it must have float32")))
}

/// The view with one axis for all but the last, if its rows are dense and lie in rising order.
fn matrix<'py>(tensor: &Tensor<'py>) -> Option<Tensor<'py>> {
    tensor.fused(tensor.ndim() - 1).filter(|matrix| {
        let (shape, strides) = (matrix.shape(), matrix.strides());
        let dense = shape[0] == 0 || shape[1] == 1 || strides[1] == 1;
        dense && (shape[0] <= 1 || strides[0] >= shape[1])
    })
}

/// The first float and the outermost stride, or NULL and 0.
///
/// # Safety
/// `tensor` is NULL or a valid descriptor with strides and at least one axis.
unsafe fn rows(tensor: *const LkTensor) -> (*const f32, usize) {
    // SAFETY: the caller vouches for the descriptor.
    unsafe { tensor.as_ref().map_or((ptr::null(), 0), |it| (it.data.cast(), *it.strides as usize)) }
}
