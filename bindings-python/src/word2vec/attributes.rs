//! Reading the attributes of gensim's objects, with errors that name them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Follows a dotted name.
pub fn attribute<'py>(model: &Bound<'py, PyAny>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    name.split('.')
        .try_fold(model.clone(), |owner, part| owner.getattr(part))
        .map_err(|_| PyValueError::new_err(format!("`{name}` is missing")))
}

/// Whether an attribute is true.
pub fn flag(model: &Bound<PyAny>, name: &str) -> PyResult<bool> {
    attribute(model, name)?.is_truthy()
}

/// An attribute that is a number from `least` on. As in gensim, a fraction is dropped.
pub fn integer(model: &Bound<PyAny>, name: &str, least: i32) -> PyResult<i32> {
    let value = attribute(model, name)?;
    let whole = value.extract::<f64>().ok().filter(|&value| value <= f64::from(i32::MAX));
    whole.map(|value| value as i32).filter(|&value| value >= least).ok_or_else(|| {
        let rule = format!("be an integer from {least} to {}", i32::MAX);
        PyValueError::new_err(format!("`{name}` is {value:?}; it must {rule}"))
    })
}
