//! `axis=` as numpy has it.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::shutdown::guarded;
use crate::tensor::{Extents, Tensor};

/// An integer, a tuple of them, or `None`.
pub enum Axis {
    One(i64),
    Several(Vec<i64>),
    All,
}

impl Axis {
    pub const LAST: Self = Self::One(-1);

    /// The axes of `tensor` that this names.
    #[inline]
    pub fn of(self, tensor: &Tensor) -> Extents {
        match self {
            Self::One(index) => Extents::from_buf_and_len([index; _], 1),
            Self::Several(indices) => indices.into(),
            Self::All => (0..tensor.ndim() as i64).collect(),
        }
    }
}

impl FromPyObject<'_, '_> for Axis {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if object.is_none() {
            Ok(Self::All)
        } else if object.is_instance_of::<PyTuple>() {
            guarded(&object).map(Self::Several)
        } else {
            guarded(&object).map(Self::One)
        }
    }
}
