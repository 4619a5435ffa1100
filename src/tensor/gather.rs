//! Copies between a range of a tensor's elements and a dense buffer.
//!
//! This serves the layouts in which no two axes span enough elements for a kernel: many short axes,
//! or shapes that do not fit together. Any range of row-major positions is a few *boxes*, each of
//! which is a tensor of its own. In a shape of 3 x 4, the positions 2 to 10 are three:
//!
//! ```text
//! . . a a
//! b b b b
//! c c c .
//! ```

use std::ops::Range;

use super::{Layout, Tensor, TensorMut};
use crate::view::{Axis, Read, Span, SpanMut};

/// Cuts the positions of a shape into ranges that are one box each.
#[derive(Clone, Copy)]
pub struct Boxes {
    /// The positions within one step along the axis that is cut, and that axis's extent.
    inner: usize,
    extent: usize,
    /// The most steps along it in a box, and the number of boxes that it is cut into.
    steps: usize,
    cuts: usize,
    count: usize,
}

impl Boxes {
    /// Boxes of up to `most` positions, which is at least 1.
    pub fn new(shape: &Layout, most: usize) -> Self {
        let (mut inner, mut extent) = (1, 1);
        for axis in shape.axes.iter().rev() {
            if inner * extent > most {
                break;
            }
            (inner, extent) = (inner * extent, axis.extent);
        }
        let cuts = extent.div_ceil(most / inner);
        let steps = extent.div_ceil(cuts);
        let cuts = extent.div_ceil(steps);
        Self { inner, extent, steps, cuts, count: shape.count() / (inner * extent) * cuts }
    }

    pub fn count(self) -> usize {
        self.count
    }

    pub fn positions(self, index: usize) -> Range<usize> {
        let (base, first) = (index / self.cuts * self.extent, index % self.cuts * self.steps);
        (base + first) * self.inner..(base + self.extent.min(first + self.steps)) * self.inner
    }
}

/// Some elements of a tensor, and their place in a buffer.
#[derive(Clone)]
pub struct Selection<'a> {
    /// What the positions count. The tensor's axes have these extents, but that one of them may be
    /// shorter, and then repeats.
    pub shape: &'a Layout,
    pub positions: Range<usize>,
    /// One more axis of the tensor, which is taken whole at each position.
    pub row: Axis,
    /// The distances in the buffer from one position to the next, and along a row.
    pub strides: [usize; 2],
}

impl<'a> Selection<'a> {
    /// Single elements, one after another.
    pub fn flat(shape: &'a Layout, positions: Range<usize>) -> Self {
        Self { shape, positions, row: Axis::UNIT, strides: [1, 1] }
    }

    /// The offset of the first element in a tensor with this `layout`, if all lie there just as they
    /// would in the buffer.
    pub fn offset_if_dense(&self, layout: &Layout) -> Option<usize> {
        let (mut first, mut is_dense) = (None, true);
        self.for_each_box(layout, &mut |own, dense| {
            let offset = own.origin.wrapping_sub(dense.origin);
            is_dense &= *first.get_or_insert(offset) == offset && own.runs().eq(dense.runs());
        });
        first.filter(|_| is_dense)
    }

    /// Copies the elements to `buffer`, in their own type.
    pub fn gather(&self, tensor: Tensor, buffer: SpanMut<u8>) {
        self.for_each_box(tensor.layout, &mut |own, layout| {
            Tensor { memory: buffer, dtype: tensor.dtype, layout }.assign(tensor.viewed_as(own));
        });
    }

    /// The reverse of [`Self::gather`].
    pub fn scatter(&self, buffer: Span<Read, u8>, tensor: TensorMut) {
        self.for_each_box(tensor.layout, &mut |own, layout| {
            tensor.viewed_as(own).assign(Tensor { memory: buffer, dtype: tensor.dtype, layout });
        });
    }

    /// Calls `visit` with each box's layout in the tensor, and in the buffer.
    fn for_each_box(&self, layout: &Layout, visit: &mut dyn FnMut(&Layout, &Layout)) {
        let (extents, Range { mut start, end }) = (&self.shape.axes, self.positions.clone());
        let (own, dense) = (&mut Layout::default(), &mut Layout::default());
        while start < end {
            // The box takes whole axes from the innermost out, and then a part of one.
            let (mut cut, mut inner) = (extents.len() - 1, 1);
            while let whole = inner * extents[cut].extent
                && cut > 0
                && whole <= end - start
                && start.is_multiple_of(whole)
            {
                (cut, inner) = (cut - 1, whole);
            }
            own.axes.clear();
            dense.axes.clear();
            (own.origin, dense.origin) =
                (layout.origin, (start - self.positions.start) * self.strides[0]);
            let (mut rest, mut step, mut cycle) = (start, self.strides[0], None);
            for index in (0..extents.len()).rev() {
                let (axis, whole) = (layout.axes[index], extents[index].extent);
                let first = rest % whole % axis.extent;
                let extent = if index == cut {
                    (whole - rest % whole).min((end - start) / inner)
                } else {
                    whole
                };
                own.origin = axis.advance(own.origin, first);
                rest /= whole;
                if index >= cut {
                    if first + extent > axis.extent {
                        cycle = Some((index - cut, first, axis.extent));
                    }
                    own.axes.push(Axis { extent, ..axis });
                    dense.axes.push(Axis { extent, stride: step as isize });
                    step *= extent;
                }
            }
            own.axes.reverse();
            dense.axes.reverse();
            start += own.count();
            own.axes.push(self.row);
            dense.axes.push(Axis { stride: self.strides[1] as isize, ..self.row });
            match cycle {
                Some(cycle) => in_periods(own, dense, cycle, visit),
                None => visit(own, dense),
            }
        }
    }
}

/// Cuts a box whose `axis` starts at index `first` of a `period` and runs past its end: into the rest
/// of that period, whole ones, and the start of another.
#[inline(never)]
fn in_periods(
    own: &Layout,
    dense: &Layout,
    (axis, first, period): (usize, usize, usize),
    visit: &mut dyn FnMut(&Layout, &Layout),
) {
    let (along, in_buffer) = (own.axes[axis], dense.axes[axis]);
    let head = (period - first) % period;
    let (rounds, tail) = ((along.extent - head) / period, (along.extent - head) % period);
    let restart = Axis { stride: -along.stride, ..along }.advance(own.origin, first);
    let parts = [
        (own.origin, 0, 1, head),
        (restart, head, rounds, period),
        (restart, along.extent - tail, 1, tail),
    ];
    for (origin, done, rounds, extent) in parts.into_iter().filter(|part| part.2 * part.3 > 0) {
        let (mut own, mut dense) = (own.clone(), dense.clone());
        (own.origin, dense.origin) = (origin, in_buffer.advance(dense.origin, done));
        (own.axes[axis].extent, dense.axes[axis].extent) = (extent, extent);
        own.axes.insert(axis, Axis { extent: rounds, stride: 0 });
        dense
            .axes
            .insert(axis, Axis { extent: rounds, stride: in_buffer.stride * period as isize });
        visit(&own, &dense);
    }
}
