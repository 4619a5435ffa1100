//! Python's arrays as strided views that the library can take.

mod alignment;
mod arguments;
mod call;
mod dlpack;
mod dtype;
mod layout;
mod masks;
mod mutability;
mod ndarray;
mod output;
mod overlap;
mod staging;

use std::ffi::c_void;

pub use arguments::Operand;
pub use call::{PRODUCTS_PER_ELEMENT, call};
use lanekit::Dtype;
pub use layout::{Extents, broadcast, count, row_major};
pub use output::Output;
use pyo3::prelude::*;
pub use staging::Floats;

/// A view of memory on the CPU, which it keeps alive.
#[derive(Clone)]
pub struct Tensor<'py> {
    /// The argument's name, for messages.
    name: &'static str,
    /// A numpy array or a DLPack capsule.
    owner: Bound<'py, PyAny>,
    /// The element whose indices are all 0.
    data: *mut c_void,
    dtype: Dtype,
    shape: Extents,
    /// In elements.
    strides: Extents,
    writable: bool,
    from_pytorch: bool,
}

impl<'py> Tensor<'py> {
    pub fn py(&self) -> Python<'py> {
        self.owner.py()
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    pub fn ndim(&self) -> usize {
        self.shape.len()
    }

    pub fn count(&self) -> i64 {
        count(&self.shape)
    }
}
