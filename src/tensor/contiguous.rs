//! The commonest operands of a tensor call, recognised in one pass. That takes a fraction of the
//! time of checking and planning in full, which shows up to a few thousand elements.

use super::layout::MAX_RANK;
use super::view::{TensorView, TensorViewMut};
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, Dtype, Read, Span, SpanMut, Typed, fits};

/// Valid tensors of one type and one shape, with at least one element, that lie in row-major order
/// without gaps.
pub struct Contiguous<'a, const INPUTS: usize> {
    inputs: [TensorView<'a>; INPUTS],
    output: TensorViewMut<'a>,
    len: usize,
}

type Spans<'a, T, const INPUTS: usize> = ([Span<'a, Read, T>; INPUTS], SpanMut<'a, T>);

impl<'a, const INPUTS: usize> Contiguous<'a, INPUTS> {
    /// `None` for any other tensors, faulty ones included.
    #[inline(always)]
    pub fn of(inputs: [TensorView<'a>; INPUTS], output: TensorViewMut<'a>) -> Option<Self> {
        Some(Self { inputs, output, len: common_len(inputs, output.as_input())? })
    }

    #[inline(always)]
    pub fn dtype(&self) -> Dtype {
        self.output.as_input().dtype()
    }

    #[inline(always)]
    pub fn shape(&self) -> &'a [i64] {
        self.output.as_input().shape()
    }

    /// The number of elements in each.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.len
    }

    /// The axis that `index` names, if there is one. A negative index counts from the end.
    #[inline(always)]
    pub fn axis(&self, index: i64) -> Option<usize> {
        let rank = self.shape().len();
        let axis = if index < 0 { index + rank as i64 } else { index } as usize;
        (axis < rank).then_some(axis)
    }

    /// The product of the extents before `axis`, its own, and the product of those after it.
    #[inline(always)]
    pub fn around(&self, axis: usize) -> [usize; 3] {
        let (mut before, mut after) = (1, 1);
        for (index, &extent) in self.shape().iter().enumerate() {
            if index < axis {
                before *= extent;
            } else if index > axis {
                after *= extent;
            }
        }
        [before as usize, self.shape()[axis] as usize, after as usize]
    }

    /// [`Self::around`] for several axes, if they are neighbours, which makes them one. A negative
    /// axis counts from the end.
    pub fn around_all(&self, axes: &[i64]) -> Option<[usize; 3]> {
        let (shape, mut named) = (self.shape(), 0u64);
        for &index in axes {
            named |= 1 << self.axis(index)?;
        }
        let first = named.trailing_zeros() as usize;
        if named.count_ones() as usize != axes.len()
            || !(named.checked_shr(first as u32)? + 1).is_power_of_two()
        {
            return None;
        }
        let (before, rest) = shape.split_at(first);
        let (own, after) = rest.split_at(axes.len());
        Some([before, own, after].map(|extents| extents.iter().product::<i64>() as usize))
    }

    /// The inputs and the output, each as one row of any type.
    #[inline(always)]
    pub fn rows(&self) -> ([AnyMatrix<'a>; INPUTS], AnyMatrixMut<'a>) {
        let (dtype, row) = (self.dtype(), [Axis::UNIT, Axis { extent: self.len, stride: 1 }]);
        let bytes = self.len * dtype.size();
        // SAFETY: the elements of each view are these bytes, and the output's can be written.
        let (inputs, output) = unsafe {
            let inputs = self.inputs.map(|input| Span::from_raw(input.first, bytes));
            (inputs, SpanMut::from_raw_mut(self.output.as_input().first.cast_mut(), bytes))
        };
        (
            inputs.map(|it| AnyMatrix::within(it, dtype, 0, row)),
            AnyMatrix::within(output, dtype, 0, row),
        )
    }

    /// The inputs and the output, if their type is `T`.
    #[inline(always)]
    pub fn spans<T: Typed>(&self) -> Option<Spans<'a, T, INPUTS>> {
        // SAFETY: the elements of each view are these `len`, and the output's can be written.
        (self.dtype() == T::DTYPE).then(|| unsafe {
            let inputs = self.inputs.map(|input| Span::from_raw(input.first.cast(), self.len));
            (
                inputs,
                SpanMut::from_raw_mut(self.output.as_input().first.cast_mut().cast(), self.len),
            )
        })
    }
}

impl<'a> TensorView<'a> {
    /// The elements, if they are of type `T` and contiguous, and there is at least one.
    #[inline(always)]
    pub(crate) fn as_span<T: Typed>(self) -> Option<Span<'a, Read, T>> {
        let len = common_len([], self).filter(|_| self.dtype() == T::DTYPE)?;
        // SAFETY: the elements of the view are these `len`.
        Some(unsafe { Span::from_raw(self.first.cast(), len) })
    }
}

impl<'a> TensorViewMut<'a> {
    /// See [`TensorView::as_span`].
    #[inline(always)]
    pub(crate) fn as_span<T: Typed>(self) -> Option<SpanMut<'a, T>> {
        Contiguous::of([], self)?.spans().map(|([], span)| span)
    }
}

/// The number of elements, if the tensors are as [`Contiguous`] describes.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn common_len<const N: usize>(others: [TensorView; N], model: TensorView) -> Option<usize> {
    let rank = model.shape().len();
    // Iterators over `others` would keep the views in memory.
    for index in 0..N {
        if others[index].shape().len() != rank || others[index].dtype() != model.dtype() {
            return None;
        }
    }
    let mut count = (rank <= MAX_RANK).then_some(1i64)?;
    for axis in (0..rank).rev() {
        let extent = model.shape()[axis];
        if extent < 1 || has_gap(model, axis, count) {
            return None;
        }
        for index in 0..N {
            if others[index].shape().get(axis) != Some(&extent)
                || has_gap(others[index], axis, count)
            {
                return None;
            }
        }
        count = count.checked_mul(extent)?;
    }
    usize::try_from(count).ok().filter(|&len| fits(len))
}

/// Whether a step along `axis` lands elsewhere than just after the `inner` elements within it.
#[inline(always)]
fn has_gap(view: TensorView, axis: usize, inner: i64) -> bool {
    view.strides().is_some_and(|strides| strides[axis] != inner && view.shape()[axis] != 1)
}
