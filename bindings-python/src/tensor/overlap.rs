//! Whether outputs share memory, so that one result would overwrite another. The strides settle
//! this for ordinary views, and numpy's exact test does for the others.

use std::ops::Range;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};

use super::Tensor;

impl Tensor<'_> {
    /// Whether both have the same elements in the same order. Axes of extent 1 do not count.
    pub(super) fn is_same_view(&self, other: &Self) -> bool {
        let [own, others] = [self, other]
            .map(|view| view.shape.iter().zip(&view.strides).filter(|axis| *axis.0 != 1));
        self.data == other.data && own.eq(others)
    }

    /// Whether the address ranges intersect.
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        let (own, others) = (self.addresses(), other.addresses());
        own.start.max(others.start) < own.end.min(others.end)
    }

    fn addresses(&self) -> Range<i128> {
        let (first, size) = (self.data as i128, self.dtype.size() as i128);
        if self.count() == 0 {
            return first..first;
        }
        let mut range = first..first + size;
        for (&extent, &stride) in self.shape.iter().zip(&self.strides) {
            let reach = (i128::from(extent - 1) * i128::from(stride)).saturating_mul(size);
            let end = if reach < 0 { &mut range.start } else { &mut range.end };
            *end = end.saturating_add(reach);
        }
        range
    }
}

pub(super) fn share_memory(a: &Bound<PyAny>, b: &Bound<PyAny>) -> PyResult<bool> {
    a.py().import("numpy")?.call_method1("shares_memory", (a, b))?.is_truthy()
}

/// Whether two elements of the array share memory.
///
/// Take the first axis on which their indices differ. Shifting both by the same steps keeps them
/// together, so assume that both have index 0 on the earlier axes, and one of them on this axis too.
/// It is thus enough to compare, for each axis, its first slice with its other slices.
#[cold]
pub(super) fn overlaps_itself(array: &Bound<PyUntypedArray>) -> PyResult<bool> {
    let py = array.py();
    let (first, rest) = (PySlice::new(py, 0, 1, 1), PySlice::new(py, 1, isize::MAX, 1));
    for axis in 0..array.ndim() {
        let part = |last| {
            let mut index = vec![&first; axis];
            index.push(last);
            array.get_item(PyTuple::new(py, index)?)
        };
        if share_memory(&part(&first)?, &part(&rest)?)? {
            return Ok(true);
        }
    }
    Ok(false)
}
