//! Whether outputs share memory, so that one result would overwrite another. The strides settle
//! this for ordinary views, and numpy's exact test does for the others.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};

use super::{Axes, Tensor};

impl Tensor<'_> {
    /// Whether each axis steps over all that the inner axes span. No two elements then meet.
    #[inline]
    pub(super) fn is_nested(&self) -> bool {
        self.nests_in(0..self.ndim()) || {
            let mut order: Axes = (0..self.ndim()).collect();
            self.sort_by_memory(&mut order);
            self.nests_in(order.into_iter())
        }
    }

    /// `order` has the outermost axis first.
    #[inline]
    fn nests_in(&self, order: impl DoubleEndedIterator<Item = usize>) -> bool {
        let (shape, strides, mut span) = (self.shape(), self.strides(), 0u64);
        order.rev().filter(|&axis| shape[axis] > 1).all(|axis| {
            let (inner, step) = (span, strides[axis].unsigned_abs());
            span = span.saturating_add(step.saturating_mul(shape[axis] as u64 - 1));
            step > inner
        })
    }

    /// Whether both have the same elements in the same order. Axes of extent 1 do not count.
    pub(super) fn is_same_view(&self, other: &Self) -> bool {
        let [own, others] = [self, other]
            .map(|view| view.shape.iter().zip(&view.strides).filter(|axis| *axis.0 != 1));
        self.data == other.data && own.eq(others)
    }
}

pub(super) fn share_memory(a: &Bound<PyAny>, b: &Bound<PyAny>) -> PyResult<bool> {
    a.py().import("numpy")?.call_method1("shares_memory", (a, b))?.is_truthy()
}

/// Whether two elements of the array share memory.
///
/// Two such elements first differ on some axis. Moved alike, one lies at index 0 of that axis, the
/// other beyond it, and both at index 0 of the axes before it.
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
