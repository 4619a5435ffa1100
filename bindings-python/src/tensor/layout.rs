//! The shapes and strides of new arrays.

use std::array;
use std::cmp::Reverse;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::Tensor;
use crate::spelling::Tuple;

/// The most axes that need no allocation.
const INLINE_AXES: usize = 5;

/// An extent or a stride for each axis.
pub type Extents = SmallVec<[i64; INLINE_AXES]>;

/// The converted values. Unlike `collect`, it checks the capacity only once.
#[inline(always)]
pub(super) fn extents<T: Copy>(values: &[T], convert: impl Fn(T) -> i64) -> Extents {
    if values.len() > INLINE_AXES {
        return Extents::from_vec(values.iter().map(|&value| convert(value)).collect());
    }
    let inline = array::from_fn(|axis| values.get(axis).map_or(0, |&value| convert(value)));
    Extents::from_buf_and_len(inline, values.len())
}

/// The number of elements. Zero strides let it pass 64 bits, which the library then refuses.
pub fn count(shape: &[i64]) -> i64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

/// Strides without gaps, for axes that lie in memory in this order, the outermost first.
fn dense(shape: &[i64], order: impl DoubleEndedIterator<Item = usize>) -> Extents {
    let (mut strides, mut stride) = (Extents::from_slice(shape), 1i64);
    for axis in order.rev() {
        strides[axis] = stride;
        stride = stride.saturating_mul(shape[axis].max(1));
    }
    strides
}

pub fn row_major(shape: &[i64]) -> Extents {
    dense(shape, 0..shape.len())
}

/// The shape to which numpy broadcasts both.
pub fn broadcast(a: &Tensor, b: &Tensor) -> PyResult<Extents> {
    let (long, short) = if a.ndim() >= b.ndim() { (a, b) } else { (b, a) };
    let mut shape = Extents::from_slice(&long.shape);
    for (extent, &other) in shape.iter_mut().rev().zip(short.shape.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            let [a, b] = [a, b].map(|x| format!("`{}.shape` is {}", x.name, Tuple(&x.shape)));
            return Err(PyValueError::new_err(format!(
                "{a} and {b}; they must broadcast together"
            )));
        }
    }
    Ok(shape)
}

impl Tensor<'_> {
    /// Repeats the elements to fill `shape`, by zero strides.
    pub fn broadcast_to(mut self, shape: &[i64]) -> PyResult<Self> {
        if self.shape.iter().eq(shape) {
            return Ok(self);
        }
        let refuse = || {
            let (name, found, wanted) = (self.name, Tuple(&self.shape), Tuple(shape));
            PyValueError::new_err(format!(
                "`{name}.shape` is {found}; it must broadcast to {wanted}"
            ))
        };
        let new_axes = shape.len().checked_sub(self.ndim()).ok_or_else(refuse)?;
        let mut strides = Extents::from_elem(0, shape.len());
        for (axis, (&extent, &stride)) in (new_axes..).zip(self.shape.iter().zip(&self.strides)) {
            if extent == shape[axis] {
                strides[axis] = stride;
            } else if extent != 1 {
                return Err(refuse());
            }
        }
        (self.shape, self.strides) = (Extents::from_slice(shape), strides);
        Ok(self)
    }

    /// Whether a zero stride makes two elements one.
    pub fn repeats(&self) -> bool {
        let repeats = |(&extent, &stride)| extent > 1 && stride == 0;
        self.shape.iter().zip(&self.strides).any(repeats) && self.count() > 0
    }

    /// Strides without gaps for a new array of `shape`. They keep this tensor's axes in their order
    /// in memory, as numpy's order "K", if it has that shape and repeats no element.
    pub fn strides_for(&self, shape: &[i64]) -> Extents {
        let falling = self.strides.is_sorted_by(|outer, inner| outer >= inner && *inner >= 0);
        if falling || !self.fills(shape) {
            return row_major(shape);
        }
        // Broadcasting may have put axes of one element in front.
        let new_axes = shape.len() - self.ndim();
        let mut order: SmallVec<[usize; INLINE_AXES]> = (new_axes..shape.len()).collect();
        order.sort_by_key(|&axis| Reverse(self.strides[axis - new_axes].unsigned_abs()));
        dense(shape, (0..new_axes).chain(order))
    }

    /// Whether it has an element of its own for each place of a `shape` that it broadcasts to.
    pub fn fills(&self, shape: &[i64]) -> bool {
        self.count() == count(shape) && !self.repeats()
    }
}
