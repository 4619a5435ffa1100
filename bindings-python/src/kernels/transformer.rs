//! Attention, and the steps that a transformer takes between its dense layers.

use lanekit::{AttentionOptions, Dtype, Error, RotaryLayout};
use pyo3::prelude::*;

use super::Object;
use super::options::{activation_named, choose, params_for};
use crate::error::exception;
use crate::shutdown::{ShutdownGuard, guarded};
use crate::tensor::{Extents, Output, PRODUCTS_PER_ELEMENT, Tensor, call, row_major};

const LAYOUTS: [(&str, RotaryLayout); 2] =
    [("halves", RotaryLayout::Halves), ("interleaved", RotaryLayout::Interleaved)];

/// A sine and a cosine in float64 take about as long as this many elements of a softmax.
const ELEMENTS_PER_ANGLE: i64 = 16;

/// softmax(scale * q @ k.mT + mask) @ v, on arrays of shape (..., heads, tokens, size).
///
/// `k` and `v` may have fewer heads than `q`. With `causal`, a query sees no later key, and the last
/// query sees the last key. `scale` is 1 / sqrt(size) by default. `mask` broadcasts to
/// (..., heads, queries, keys): a bool says whether the query sees the key, and a float is added to
/// the score. A query has the same bits in any batch that is padded on the right, and gives zeros if
/// it sees no key.
///
/// Returns `out`, which may be an input, or else a new array of the type of `q`.
#[pyfunction]
#[pyo3(signature = (q, k, v, *, causal=false, scale=None, mask=None, out=None))]
pub fn attention<'py>(
    q: &Object<'py>,
    k: &Object<'py>,
    v: &Object<'py>,
    causal: bool,
    #[pyo3(from_py_with = guarded)] scale: Option<f32>,
    mask: Option<&Object<'py>>,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let (q, k, v) = (Tensor::input("q", q)?, Tensor::input("k", k)?, Tensor::input("v", v)?);
    // Integers stay as they are, to be refused: a 0 could mean "hidden" or "add nothing".
    let mask = match mask.map(|mask| Tensor::input("mask", mask)).transpose()? {
        Some(mask) if mask.dtype() == Dtype::F64 => Some(mask.to_float32()?),
        other => other,
    };
    let out = match out {
        Some(out) => Output::given("out", out)?,
        None => {
            let mut shape = Extents::from_slice(q.shape());
            if let (Some(size), Some(&value_size)) = (shape.last_mut(), v.shape().last()) {
                *size = value_size;
            }
            let inputs = [&q, &k, &v, mask.as_ref().unwrap_or(&q)];
            Output::new(&inputs, q.dtype(), &shape, q.strides_for(&shape))?
        }
    };
    let keys = k.shape().iter().rev().nth(1).map_or(0, |&keys| keys);
    let products = q.count().saturating_add(out.tensor().count()).saturating_mul(keys);
    let options = AttentionOptions { causal, scale, mask: mask.as_ref().map(Tensor::view) };
    let views = (q.view(), k.view(), v.view(), out.view());
    let attend = || lanekit::attention(views.0, views.1, views.2, views.3, &options);
    // SAFETY: the operation has only views.
    unsafe { call("attention", &q, products / PRODUCTS_PER_ELEMENT, attend) }.map_err(exception)?;
    out.finish()
}

/// x / sqrt(mean(x**2) + epsilon) * weight, with the mean along the last axis.
///
/// `weight` broadcasts to `x`. Returns `out`, which may be `x`, or else a new array of its type.
#[pyfunction]
#[pyo3(signature = (x, weight=None, *, epsilon=1e-5, out=None))]
pub fn rms_norm<'py>(
    x: &Object<'py>,
    weight: Option<&Object<'py>>,
    #[pyo3(from_py_with = guarded)] epsilon: f32,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let x = Tensor::input("x", x)?;
    let weight = weight.map(|weight| constants("weight", weight)).transpose()?;
    let out = Output::given_or_like(out, &[&x, weight.as_ref().unwrap_or(&x)], x.dtype())?;
    let views = (x.view(), weight.as_ref().map(Tensor::view), out.view());
    let normalise = || lanekit::rms_norm(views.0, views.1, epsilon, views.2);
    // SAFETY: the operation has only views.
    unsafe { call("rms_norm", &x, x.count(), normalise) }.map_err(exception)?;
    out.finish()
}

/// Turns each pair (a, b) along the last axis of `x` into (a * cos - b * sin, b * cos + a * sin).
///
/// `cos` and `sin` have shape (..., pairs), and their other axes broadcast to those of `x`. Pair i is
/// the elements i and i + pairs with the layout "halves", or 2i and 2i + 1 with "interleaved". Any
/// further elements are copied.
///
/// Returns `out`, which may be `x`, or else a new array of its type.
#[pyfunction]
#[pyo3(signature = (x, cos, sin, *, layout="halves", out=None))]
pub fn rotary<'py>(
    x: &Object<'py>,
    cos: &Object<'py>,
    sin: &Object<'py>,
    layout: &str,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    let layout = choose("layout", layout, LAYOUTS)?;
    let (x, cos, sin) = (Tensor::input("x", x)?, constants("cos", cos)?, constants("sin", sin)?);
    let out = Output::given_or_like(out, &[&x, &cos, &sin], x.dtype())?;
    let views = (x.view(), cos.view(), sin.view(), out.view());
    let turn = || lanekit::rotary(views.0, views.1, views.2, layout, views.3);
    // SAFETY: the operation has only views.
    unsafe { call("rotary", &x, x.count(), turn) }.map_err(exception)?;
    out.finish()
}

/// The usual (cos, sin) for `rotary`, as float32 numpy arrays of shape (positions, pairs).
///
/// The angle at [p, i] is (start + p) * base ** (-i / pairs). It is computed in float64.
#[pyfunction]
#[pyo3(signature = (positions, pairs, *, base=10000.0, start=0))]
pub fn rotary_tables<'py>(
    py: Python<'py>,
    #[pyo3(from_py_with = guarded)] positions: i64,
    #[pyo3(from_py_with = guarded)] pairs: i64,
    #[pyo3(from_py_with = guarded)] base: f64,
    #[pyo3(from_py_with = guarded)] start: i64,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let _guard = ShutdownGuard::new();
    for (name, extent) in [("positions", positions), ("pairs", pairs)] {
        if extent < 0 {
            return Err(exception(Error::invalid(name, extent, "be at least 0")));
        }
    }
    let shape = [positions, pairs];
    let table = || Output::new_numpy(py, Dtype::F32, &shape, row_major(&shape));
    let (cos, sin) = (table()?, table()?);
    let work = cos.tensor().count().saturating_mul(ELEMENTS_PER_ANGLE);
    let views = (cos.view(), sin.view());
    let fill = || lanekit::rotary_tables(base, start, views.0, views.1);
    // SAFETY: the operation has only views.
    unsafe { call("rotary_tables", cos.tensor(), work, fill) }.map_err(exception)?;
    Ok((cos.finish()?, sin.finish()?))
}

/// activation(gate) * up, element by element. That is SwiGLU by default, and GEGLU with "gelu".
///
/// `activation` and `params` are as in `Linear`, but for "prelu". Returns `out`, which may be either
/// input, or else a new array of the type of `gate`.
#[pyfunction]
#[pyo3(signature = (gate, up, *, activation=Some("swish"), params=None, out=None))]
#[pyo3(text_signature = "(gate, up, *, activation='swish', params=None, out=None)")]
pub fn gated_activation<'py>(
    gate: &Object<'py>,
    up: &Object<'py>,
    activation: Option<&str>,
    params: Option<&Object<'py>>,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let _guard = ShutdownGuard::new();
    // Only a PReLU, with its slope for each output, has no usual parameters.
    let kind = activation_named(activation, |kind| kind.defaults.is_some())?;
    let params = params_for(kind, params, 0)?;
    let (gate, up) = (Tensor::input("gate", gate)?, Tensor::input("up", up)?);
    let out = Output::given_or_like(out, &[&gate, &up], gate.dtype())?;
    let views = (gate.view(), up.view(), out.view());
    let apply = || lanekit::gated_activation(views.0, views.1, kind.with_params(&params), views.2);
    // SAFETY: the operation has only views.
    unsafe { call("gated_activation", &gate, gate.count(), apply) }.map_err(exception)?;
    out.finish()
}

/// A model's constants, which may have any type, as a layer's weights may.
fn constants<'py>(name: &'static str, object: &Object<'py>) -> PyResult<Tensor<'py>> {
    let tensor = Tensor::input(name, object)?;
    match tensor.dtype() {
        Dtype::F32 | Dtype::F16 | Dtype::Bf16 => Ok(tensor),
        _ => tensor.to_float32(),
    }
}
