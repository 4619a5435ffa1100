//! The functions on arrays. Their documentation becomes Python's docstrings.

pub mod arithmetic;
mod axis;
pub mod division_gradient;
mod encoding;
pub mod linear;
pub mod softmax;

type Object<'py> = pyo3::Bound<'py, pyo3::PyAny>;
