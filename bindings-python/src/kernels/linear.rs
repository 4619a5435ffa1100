//! A dense layer on arrays with any number of axes.

use std::borrow::Cow;

use lanekit::bindings::ActivationKind;
use lanekit::{Dtype, LinearOptions, WeightLayout};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyTuple, PyType};

use super::Object;
use super::options::{activation_named, choose, params_for, vector};
use super::storage::Storage;
use crate::error::exception;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::spelling::Tuple;
use crate::tensor::{Extents, Floats, Output, PRODUCTS_PER_ELEMENT, Tensor, call, row_major};

const LAYOUTS: [(&str, WeightLayout); 2] = [
    ("outputs_by_inputs", WeightLayout::OutputsByInputs),
    ("inputs_by_outputs", WeightLayout::InputsByOutputs),
];

/// A dense layer: y = activation(x @ weight.T + bias) + residual.
///
/// It packs its own copy of the weights once, in the format that `storage` names, and then serves
/// any number of rows, from many threads at once. `params` are the activation's, if not the usual
/// ones. It can be pickled without loss.
#[pyclass(frozen, module = "lanekit")]
pub struct Linear {
    layer: lanekit::Linear,
    settings: Settings,
}

/// What a layer is made from, besides its weights and its bias.
struct Settings {
    storage: Storage,
    activation: ActivationKind,
    params: Cow<'static, [f32]>,
}

impl Settings {
    fn new(
        storage: Storage,
        activation: Option<&str>,
        params: Option<&Object>,
        outputs: usize,
    ) -> PyResult<Self> {
        let activation = activation_named(activation, |_| true)?;
        Ok(Self { storage, activation, params: params_for(activation, params, outputs)? })
    }

    fn options(&self) -> LinearOptions<'_> {
        let activation = self.activation.with_params(&self.params);
        LinearOptions { storage: self.storage.format, activation, ..Default::default() }
    }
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
        let layout = choose("layout", layout, LAYOUTS)?;
        let storage = Storage::named(storage)?;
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
        let settings = Settings::new(storage, activation, params, outputs)?;
        let options = LinearOptions { layout, ..settings.options() };

        let floats = weight.clone().into_floats()?;
        let (weights, bias) = (floats.as_slice(), bias.as_ref().map(Floats::as_slice));
        let new = || lanekit::Linear::new(inputs, outputs, weights, bias, &options);
        // SAFETY: the operation has only slices.
        let layer = unsafe { call("Linear", &weight, weight.count(), new) };
        let names = [names[0], names[1], ("weights", "weight")];
        Ok(Self { layer: layer.map_err(|error| exception(error.renamed(&names)))?, settings })
    }

    /// A layer from weights that are already in the format `storage`, such as a GGUF file's.
    ///
    /// `blocks` has a row for each output. It holds uint8, or floats of the type that `storage`
    /// names. `inputs` is needed only if the last block of a row is part-filled.
    #[staticmethod]
    #[pyo3(signature = (blocks, bias=None, *, storage, inputs=None, activation=None, params=None))]
    fn from_blocks(
        blocks: &Object,
        bias: Option<&Object>,
        storage: &str,
        #[pyo3(from_py_with = guarded)] inputs: Option<i64>,
        activation: Option<&str>,
        params: Option<&Object>,
    ) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let (storage, blocks) = (Storage::named(storage)?, Tensor::input("blocks", blocks)?);
        let [inputs, outputs] = storage.extents_of(&blocks, inputs)?;
        let bias = bias.map(|bias| vector("bias", bias, outputs)).transpose()?;
        let settings = Settings::new(storage, activation, params, outputs)?;

        let (bytes, options) = (blocks.clone().into_bytes()?, settings.options());
        let (bytes, bias) = (bytes.as_slice(), bias.as_ref().map(Floats::as_slice));
        let new = || lanekit::Linear::from_blocks(inputs, outputs, bytes, bias, &options);
        // SAFETY: the operation has only slices.
        let layer = unsafe { call("Linear.from_blocks", &blocks, blocks.count(), new) };
        Ok(Self { layer: layer.map_err(exception)?, settings })
    }

    /// The weights as a GGUF file holds them: a new numpy array of uint8, with a row for each output.
    fn to_blocks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _guard = ShutdownGuard::new();
        let size = self.layer.blocks_size();
        let blocks = PyByteArray::new_with(py, size, |bytes| self.write_blocks(py, bytes))?;
        let shape = (self.outputs(), size / self.outputs());
        py.import("numpy")?.call_method1("ndarray", (shape, "uint8", blocks))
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

    /// The format of the weights, such as "q8_0".
    #[getter]
    fn storage(&self) -> &'static str {
        self.settings.storage.name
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
        let Self { layer, settings: Settings { storage, activation, params } } = self;
        let blocks = PyBytes::new_with(py, layer.blocks_size(), |it| self.write_blocks(py, it))?;
        let (inputs, outputs) = (layer.inputs(), layer.outputs());
        let (bias, params) = (layer.bias().map(to_bytes), to_bytes(params));
        let arguments = (inputs, outputs, storage.name, blocks, bias, activation.name, params);
        Ok((py.get_type::<Self>().getattr("_unpickle")?, arguments.into_pyobject(py)?))
    }

    /// Makes the layer that a pickle describes. Stored pickles call this, so its name and its
    /// arguments never change.
    ///
    /// `blocks` are the bytes of `to_blocks()`, and `bias` and `params` are little-endian float32.
    #[classmethod]
    #[allow(clippy::too_many_arguments, reason = "they are the stored form")]
    fn _unpickle(
        class: &Bound<PyType>,
        #[pyo3(from_py_with = guarded)] inputs: usize,
        #[pyo3(from_py_with = guarded)] outputs: usize,
        storage: &str,
        blocks: &[u8],
        bias: Option<&[u8]>,
        activation: &str,
        params: &[u8],
    ) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let (storage, activation) =
            (Storage::named(storage)?, activation_named(Some(activation), |_| true)?);
        let bias = bias.map(|bias| from_bytes("bias", bias, outputs)).transpose()?;
        let params = from_bytes("params", params, activation.param_count(outputs))?.into();
        let settings = Settings { storage, activation, params };
        let layer = class.py().detach(|| {
            let options = settings.options();
            lanekit::Linear::from_blocks(inputs, outputs, blocks, bias.as_deref(), &options)
        });
        Ok(Self { layer: layer.map_err(exception)?, settings })
    }
}

impl Linear {
    fn write_blocks(&self, py: Python, blocks: &mut [u8]) -> PyResult<()> {
        py.detach(|| self.layer.write_blocks(blocks)).map_err(exception)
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

/// Floats as a pickle holds them.
fn to_bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_le_bytes()).collect()
}

/// The `count` floats of a pickle's array. `name` is for the message.
fn from_bytes(name: &str, bytes: &[u8], count: usize) -> PyResult<Vec<f32>> {
    let (found, wanted) = (bytes.len(), count.saturating_mul(size_of::<f32>()));
    if found != wanted {
        let text = format!("the pickle's `{name}` has {found} bytes; it must have {wanted}");
        return Err(PyValueError::new_err(text));
    }
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
