//! The functions on arrays. Their documentation becomes Python's docstrings.

pub mod arithmetic;
mod axis;
pub mod division_gradient;
pub mod linear;
mod options;
pub mod softmax;
mod storage;
pub mod transformer;

type Object<'py> = pyo3::Bound<'py, pyo3::PyAny>;
