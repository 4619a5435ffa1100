//! Arguments that several functions share: a choice by name, and an activation's parameters.

use std::borrow::Cow;

use lanekit::bindings::ActivationKind;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Object;
use crate::spelling::Tuple;
use crate::tensor::{Floats, Tensor};

/// The value that `choice` names. `name` is the argument's.
pub fn choose<'a, T>(
    name: &str,
    choice: &str,
    choices: impl IntoIterator<Item = (&'a str, T), IntoIter: Clone>,
) -> PyResult<T> {
    let choices = choices.into_iter();
    choices.clone().find(|(known, _)| *known == choice).map(|(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.map(|(known, _)| format!("'{known}'")).collect();
        let known = known.join(", ");
        PyValueError::new_err(format!("`{name}` is '{choice}'; it must be one of {known}"))
    })
}

/// The activation with this name, among those that are `allowed`. `None` is the identity.
pub fn activation_named(
    name: Option<&str>,
    allowed: fn(&ActivationKind) -> bool,
) -> PyResult<ActivationKind> {
    let kinds = ActivationKind::ALL.iter().filter(|kind| allowed(kind));
    choose("activation", name.unwrap_or("identity"), kinds.map(|kind| (kind.name, *kind)))
}

/// The caller's parameters for an activation of that many `outputs`, or else the usual ones.
pub fn params_for(
    kind: ActivationKind,
    params: Option<&Object>,
    outputs: usize,
) -> PyResult<Cow<'static, [f32]>> {
    match (params, kind.defaults) {
        (Some(params), _) => {
            Ok(vector("params", params, kind.param_count(outputs))?.as_slice().to_vec().into())
        }
        (None, Some(defaults)) => Ok(defaults.into()),
        (None, None) => {
            let text = format!("`params` is None; '{}' needs one for each output", kind.name);
            Err(PyValueError::new_err(text))
        }
    }
}

/// `len` floats. A number is a vector of one.
pub fn vector<'py>(name: &'static str, object: &Object<'py>, len: usize) -> PyResult<Floats<'py>> {
    let tensor = Tensor::input(name, object)?;
    if tensor.shape() == [len as i64] || (tensor.ndim() == 0 && len == 1) {
        return tensor.into_floats();
    }
    let shape = Tuple(tensor.shape());
    Err(PyValueError::new_err(format!("`{name}.shape` is {shape}; it must be ({len},)")))
}
