//! Other views of the same elements: broadcast, permuted, and with axes fused.

use std::cmp::Reverse;
use std::ops::Range;
use std::{array, fmt};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::Tensor;

/// The most axes that need no allocation.
const INLINE_AXES: usize = 5;

/// An extent or a stride for each axis.
pub type Extents = SmallVec<[i64; INLINE_AXES]>;
/// Numbers of axes.
pub type Axes = SmallVec<[usize; INLINE_AXES]>;

/// The converted values. Unlike `collect`, it checks the capacity only once.
#[inline(always)]
pub(super) fn extents<T: Copy>(values: &[T], convert: impl Fn(T) -> i64) -> Extents {
    if values.len() > INLINE_AXES {
        return Extents::from_vec(values.iter().map(|&value| convert(value)).collect());
    }
    let inline = array::from_fn(|axis| values.get(axis).map_or(0, |&value| convert(value)));
    Extents::from_buf_and_len(inline, values.len())
}

/// Prints as a Python tuple does.
pub struct Tuple<'a>(pub &'a [i64]);

impl fmt::Display for Tuple<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(i64::to_string).collect();
        write!(formatter, "({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }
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
            let [a, b] = [a, b].map(|x| format!("`{}` has shape {}", x.name, Tuple(&x.shape)));
            return Err(PyValueError::new_err(format!(
                "{a} and {b}; they must broadcast together"
            )));
        }
    }
    Ok(shape)
}

impl Tensor<'_> {
    pub fn require_shape(&self, shape: &[i64]) -> PyResult<()> {
        if self.shape() == shape { Ok(()) } else { Err(self.wrong_shape("have", shape)) }
    }

    #[cold]
    fn wrong_shape(&self, verb: &str, shape: &[i64]) -> PyErr {
        let (name, found, wanted) = (self.name, Tuple(&self.shape), Tuple(shape));
        PyValueError::new_err(format!("`{name}` has shape {found}; it must {verb} {wanted}"))
    }

    /// Repeats the elements to fill `shape`, by zero strides.
    pub fn broadcast_to(&mut self, shape: &[i64]) -> PyResult<()> {
        if self.shape.iter().eq(shape) {
            return Ok(());
        }
        let refuse = || self.wrong_shape("broadcast to", shape);
        let new_axes = shape.len().checked_sub(self.ndim()).ok_or_else(refuse)?;
        let mut strides: Extents = smallvec![0; shape.len()];
        for (axis, (&extent, &stride)) in (new_axes..).zip(self.shape.iter().zip(&self.strides)) {
            if extent == shape[axis] {
                strides[axis] = stride;
            } else if extent != 1 {
                return Err(refuse());
            }
        }
        (self.shape, self.strides) = (Extents::from_slice(shape), strides);
        Ok(())
    }

    /// A view that [`Self::broadcast_to`] has made of this one.
    pub fn repeated(&self, shape: &[i64]) -> PyResult<Self> {
        let mut view = self.clone();
        view.broadcast_to(shape).map(|()| view)
    }

    /// Whether a zero stride makes two elements one.
    pub fn repeats(&self) -> bool {
        let repeats = |(&extent, &stride)| extent > 1 && stride == 0;
        self.shape.iter().zip(&self.strides).any(repeats) && self.count() > 0
    }

    /// Sorts `axes` as they lie in memory, the outermost first.
    pub fn sort_by_memory(&self, axes: &mut [usize]) {
        axes.sort_by_key(|&axis| Reverse(self.strides[axis].unsigned_abs()));
    }

    /// Strides without gaps that keep the axes in their order in memory, as numpy's order "K".
    pub fn dense_strides(&self) -> Extents {
        if self.strides.is_sorted_by(|outer, inner| outer >= inner && *inner >= 0) || self.repeats()
        {
            return row_major(&self.shape);
        }
        let mut order: Axes = (0..self.ndim()).collect();
        self.sort_by_memory(&mut order);
        dense(&self.shape, order.into_iter())
    }

    /// The view with these distinct axes first, and the others after them in their order.
    pub fn with_first(&self, axes: &[usize]) -> Self {
        let order = axes.iter().copied().chain((0..self.ndim()).filter(|a| !axes.contains(a)));
        let (shape, strides) = order.map(|axis| (self.shape[axis], self.strides[axis])).unzip();
        Self { shape, strides, owner: self.owner.clone(), ..*self }
    }

    /// The view with one axis for the first `axes`, if one stride steps through them all.
    pub fn fused(&self, axes: usize) -> Option<Self> {
        let (mut extent, mut stride) = (1i64, 1i64);
        for axis in (0..axes).rev().filter(|&axis| self.shape[axis] != 1) {
            if extent == 1 {
                stride = self.strides[axis];
            } else if stride.checked_mul(extent) != Some(self.strides[axis]) && self.count() > 0 {
                return None;
            }
            extent = extent.saturating_mul(self.shape[axis]);
        }
        let join = |first, all: &[i64]| [first].iter().chain(&all[axes..]).copied().collect();
        let (shape, strides) = (join(extent, &self.shape), join(stride, &self.strides));
        Some(Self { shape, strides, owner: self.owner.clone(), ..*self })
    }

    /// A view of the same type without elements.
    pub fn emptied(&self) -> Self {
        Self { shape: smallvec![0], strides: smallvec![1], owner: self.owner.clone(), ..*self }
    }

    /// Whether the address ranges intersect.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let (own, others) = (self.addresses(), other.addresses());
        own.start.max(others.start) < own.end.min(others.end)
    }

    fn addresses(&self) -> Range<i128> {
        let (first, size) = (self.data as i128, i128::from(self.dtype.size()));
        let mut range = first..first + if self.count() == 0 { 0 } else { size };
        for (&extent, &stride) in self.shape.iter().zip(&self.strides).filter(|_| self.count() > 0)
        {
            let reach = (i128::from(extent - 1) * i128::from(stride)).saturating_mul(size);
            let end = if reach < 0 { &mut range.start } else { &mut range.end };
            *end = end.saturating_add(reach);
        }
        range
    }
}
