//! A dense layer on arrays with any number of axes.

use lanekit::bindings::ActivationKind;
use lanekit::{Dtype, LinearOptions, WeightLayout, WeightStorage};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::Object;
use super::encoding::Encoding;
use crate::error::exception;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::spelling::Tuple;
use crate::tensor::{Extents, Floats, Output, Tensor, call, row_major};

const LAYOUTS: [(&str, WeightLayout); 2] = [
    ("outputs_by_inputs", WeightLayout::OutputsByInputs),
    ("inputs_by_outputs", WeightLayout::InputsByOutputs),
];

/// A format of the packed weights, and how a pickle holds weights of that format.
#[derive(Clone, Copy)]
struct Storage {
    name: &'static str,
    format: WeightStorage,
    encoding: Encoding,
}

const STORAGES: [Storage; 2] = [
    Storage { name: "float32", format: WeightStorage::F32, encoding: Encoding::F32 },
    Storage { name: "bfloat16", format: WeightStorage::BF16, encoding: Encoding::BF16 },
];

/// About this many multiply-adds take as long as one element of a softmax.
const PRODUCTS_PER_ELEMENT: i64 = 16;

/// A dense layer: y = activation(x @ weight.T + bias) + residual.
///
/// It packs its own copy of the weights once, and then serves any number of rows, from many
/// threads at once. `params` are the activation's, if not the usual ones. It can be pickled
/// without loss.
#[pyclass(frozen, module = "lanekit")]
pub struct Linear {
    layer: lanekit::Linear,
    storage: Storage,
    /// The activation's name.
    activation: &'static str,
    /// Its parameters, but for a PReLU's slopes, which `layer` gives.
    params: Vec<f32>,
}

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
        let layout = choose("layout", layout, &LAYOUTS)?;
        let (storage, kind) = look_up(storage, activation.unwrap_or("identity"))?;
        let weight = Tensor::input("weight", weight)?;
        let (outputs, inputs, names) = match *weight.shape() {
            [rows, columns] if layout == WeightLayout::OutputsByInputs => {
                (rows, columns, [("outputs", "weight.shape[0]"), ("inputs", "weight.shape[1]")])
            }
            [rows, columns] => {
                (columns, rows, [("inputs", "weight.shape[0]"), ("outputs", "weight.shape[1]")])
            }
            ref shape => {
                let text = format!("`weight.shape` is {}; it must have two axes", Tuple(shape));
                return Err(PyValueError::new_err(text));
            }
        };
        let (inputs, outputs) = (inputs as usize, outputs as usize);
        let bias = bias.map(|bias| vector("bias", bias, outputs)).transpose()?;
        let params =
            params.map(|it| vector("params", it, kind.param_count(outputs))).transpose()?;
        let Some(params) = params.as_ref().map(Floats::as_slice).or(kind.defaults) else {
            let text = format!("`params` is None; '{}' needs one for each output", kind.name);
            return Err(PyValueError::new_err(text));
        };
        let activation = kind.with_params(params);
        let options = LinearOptions { layout, storage: storage.format, activation };

        let floats = weight.clone().into_floats()?;
        let (weights, bias) = (floats.as_slice(), bias.as_ref().map(Floats::as_slice));
        let new = || lanekit::Linear::new(inputs, outputs, weights, bias, &options);
        // SAFETY: the operation has only slices.
        let layer = unsafe { call("Linear", &weight, weight.count(), new) };
        let layer = layer.map_err(|error| exception(error.renamed(&names)))?;
        Ok(Self::wrap(layer, storage, kind, params))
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
        let residual = residual.map(|it| Tensor::input("residual", it)).transpose()?;
        let out = match out {
            Some(out) => Output::given("out", out)?,
            None => {
                let (inputs, shape) =
                    ([&x, residual.as_ref().unwrap_or(&x)], self.shape_for(&x, axis));
                Output::new(&inputs, Dtype::F32, &shape, row_major(&shape))?
            }
        };
        let work = x.count().saturating_mul(self.outputs() as i64) / PRODUCTS_PER_ELEMENT;
        let (layer, views) =
            (&self.layer, (x.view(), residual.as_ref().map(Tensor::view), out.view()));
        // SAFETY: the operation has only views.
        unsafe {
            call("Linear.__call__", &x, work, || {
                layer.forward_along(views.0, axis, views.1, views.2)
            })
        }
        .map_err(exception)?;
        out.finish()
    }

    /// The length of a row of x.
    #[getter]
    fn inputs(&self) -> usize {
        self.layer.inputs()
    }

    /// The length of a row of y.
    #[getter]
    fn outputs(&self) -> usize {
        self.layer.outputs()
    }

    /// The bytes of the packed weights, the bias and the parameters.
    #[getter]
    fn nbytes(&self) -> usize {
        self.layer.bytes()
    }

    fn __repr__(&self) -> String {
        format!("<lanekit.Linear inputs={} outputs={}>", self.inputs(), self.outputs())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyTuple>)> {
        let _guard = ShutdownGuard::new();
        let Self { layer, storage, activation, params } = self;
        let (inputs, outputs) = (layer.inputs(), layer.outputs());
        let unpack = |input, row: &mut [f32]| layer.unpack_row(input, row);
        let weight = storage.encoding.encode_rows(py, [inputs, outputs], unpack)?;
        let bias = layer.bias().map(|bias| Encoding::F32.encode(py, bias)).transpose()?;
        let params = Encoding::F32.encode(py, layer.slopes().unwrap_or(params))?;
        let arguments = (inputs, outputs, storage.name, weight, bias, activation, params);
        Ok((py.get_type::<Self>().getattr("_unpickle")?, arguments.into_pyobject(py)?))
    }

    /// Makes the layer that a pickle describes. Stored pickles call this, so its name and its
    /// arguments never change.
    ///
    /// The arrays are little-endian. `weight` has a row for each input, in the type that `storage`
    /// names, and `bias` and `params` are float32.
    #[classmethod]
    #[allow(clippy::too_many_arguments, reason = "they are the stored form")]
    fn _unpickle(
        class: &Bound<PyType>,
        #[pyo3(from_py_with = guarded)] inputs: usize,
        #[pyo3(from_py_with = guarded)] outputs: usize,
        storage: &str,
        weight: &[u8],
        bias: Option<&[u8]>,
        activation: &str,
        params: &[u8],
    ) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let (storage, kind) = look_up(storage, activation)?;
        class.py().detach(|| {
            let weights =
                storage.encoding.decode("weight", weight, inputs.saturating_mul(outputs))?;
            let bias = bias.map(|bias| Encoding::F32.decode("bias", bias, outputs)).transpose()?;
            let params = Encoding::F32.decode("params", params, kind.param_count(outputs))?;
            let options = LinearOptions {
                layout: WeightLayout::InputsByOutputs,
                storage: storage.format,
                activation: kind.with_params(&params),
            };
            let layer = lanekit::Linear::new(inputs, outputs, &weights, bias.as_deref(), &options);
            Ok(Self::wrap(layer.map_err(exception)?, storage, kind, &params))
        })
    }
}

impl Linear {
    /// `layer`, with the settings that it was made from.
    fn wrap(
        layer: lanekit::Linear,
        storage: Storage,
        kind: ActivationKind,
        params: &[f32],
    ) -> Self {
        let params = if layer.slopes().is_some() { Vec::new() } else { params.to_vec() };
        Self { layer, storage, activation: kind.name, params }
    }

    /// The shape of the result. If `x` or `axis` does not suit the layer, which will say so, it is
    /// one without elements.
    fn shape_for(&self, x: &Tensor, axis: i64) -> Extents {
        let mut shape = Extents::from_slice(x.shape());
        let index = if axis < 0 { axis + x.ndim() as i64 } else { axis };
        match shape.get_mut(index as usize) {
            Some(extent) if *extent == self.inputs() as i64 => *extent = self.outputs() as i64,
            _ => shape = Extents::from_slice(&[0]),
        }
        shape
    }
}

/// The storage and the activation with these names.
fn look_up(storage: &str, activation: &str) -> PyResult<(Storage, ActivationKind)> {
    let storages = STORAGES.map(|storage| (storage.name, storage));
    let kinds = ActivationKind::ALL.map(|kind| (kind.name, kind));
    Ok((choose("storage", storage, &storages)?, choose("activation", activation, &kinds)?))
}

fn choose<T: Copy>(name: &str, choice: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|(known, _)| *known == choice).map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(known, _)| format!("'{known}'")).collect();
        let known = known.join(", ");
        PyValueError::new_err(format!("`{name}` is '{choice}'; it must be one of {known}"))
    })
}

/// `len` floats. A number is a vector of one.
fn vector<'py>(name: &'static str, object: &Object<'py>, len: usize) -> PyResult<Floats<'py>> {
    let tensor = Tensor::input(name, object)?;
    if tensor.shape() == [len as i64] || (tensor.ndim() == 0 && len == 1) {
        return tensor.into_floats();
    }
    let shape = Tuple(tensor.shape());
    Err(PyValueError::new_err(format!("`{name}.shape` is {shape}; it must be ({len},)")))
}
