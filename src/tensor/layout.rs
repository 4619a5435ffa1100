//! Where a tensor's elements lie.

use arrayvec::ArrayVec;

use crate::view::Axis;

/// The most axes that a caller's tensor has.
pub const MAX_RANK: usize = 32;

/// Some of the axes of a tensor, by their numbers.
pub type Order = ArrayVec<usize, MAX_RANK>;

/// The extents of a tensor, as a caller gives them.
pub type Shape = ArrayVec<i64, MAX_RANK>;

/// The offset of the first element, and the axes from the outermost in.
#[derive(Clone, Default)]
pub struct Layout {
    pub origin: usize,
    /// Broadcasting and gathering add up to two axes to a caller's.
    pub axes: ArrayVec<Axis, { MAX_RANK + 2 }>,
}

impl Layout {
    pub const EMPTY: Self = Self { origin: 0, axes: ArrayVec::new_const() };

    /// Row-major order without gaps, for extents whose product fits in memory.
    #[inline]
    pub fn dense(extents: impl IntoIterator<Item = usize>) -> Self {
        let axes = extents.into_iter().map(|extent| Axis { extent, stride: 1 }).collect();
        Self { origin: 0, axes }.compacted()
    }

    /// The number of elements.
    #[inline]
    pub fn count(&self) -> usize {
        // The other extents of an empty tensor may multiply to anything.
        self.extents().fold(1, usize::wrapping_mul)
    }

    #[inline]
    pub fn extents(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().map(|axis| axis.extent)
    }

    /// The axes from the innermost out, without those of extent 1, and with neighbours merged where
    /// one continues the other. They visit the same offsets in the same order.
    #[inline(always)]
    pub fn runs(&self) -> Runs<'_> {
        Runs(&self.axes)
    }

    /// Whether both layouts visit the same offsets in the same order.
    pub fn visits_like(&self, other: &Self) -> bool {
        self.origin == other.origin && self.runs().eq(other.runs())
    }

    /// The offset of the element at `position` in row-major order.
    pub fn offset_of(&self, mut position: usize) -> usize {
        self.axes.iter().rev().fold(self.origin, |offset, axis| {
            let index = position % axis.extent;
            position /= axis.extent;
            axis.advance(offset, index)
        })
    }

    /// How often the layout visits each of its elements.
    pub fn repeats(&self) -> usize {
        self.axes.iter().filter(|axis| axis.stride == 0).map(|axis| axis.extent).product()
    }

    /// The axis along which the elements lie closest, if there are several.
    pub fn innermost(&self) -> Option<usize> {
        let moves = |&index: &usize| self.axes[index].extent > 1 && self.axes[index].stride != 0;
        (0..self.axes.len())
            .filter(moves)
            .min_by_key(|&index| self.axes[index].stride.unsigned_abs())
    }

    /// The layout of the elements whose index on `axis` is 0.
    #[inline]
    pub fn without_axis(&self, axis: usize) -> Self {
        let others = self.axes[..axis].iter().chain(&self.axes[axis + 1..]);
        Self { origin: self.origin, axes: others.copied().collect() }
    }

    /// This layout, repeated by strides of 0 to the extents of `target`, as numpy broadcasts it.
    pub fn broadcast_like(&self, target: &Self) -> Self {
        let new_axes = target.axes.len() - self.axes.len();
        let axes = target.extents().enumerate().map(|(index, extent)| {
            let own = index.checked_sub(new_axes).map(|index| self.axes[index]);
            own.filter(|own| own.extent == extent).unwrap_or(Axis { extent, stride: 0 })
        });
        Self { origin: self.origin, axes: axes.collect() }
    }

    /// The layout with the axes in `order`, which may leave some out. Their index is then 0.
    #[inline(never)]
    pub fn select(&self, order: &[usize]) -> Self {
        Self { origin: self.origin, axes: order.iter().map(|&axis| self.axes[axis]).collect() }
    }

    /// The layout with one axis in place of the first `count`, if one stride steps through those.
    pub fn merge_first(&self, count: usize) -> Option<Self> {
        let merged = Runs(&self.axes[..count]).only()?;
        let axes = [merged].into_iter().chain(self.axes[count..].iter().copied());
        Some(Self { origin: self.origin, axes: axes.collect() })
    }

    /// The first `count` axes as one and the others as one, if a stride steps through each group.
    pub fn as_plane(&self, count: usize) -> Option<[Axis; 2]> {
        let (first, others) = self.axes.split_at(count);
        Some([Runs(first).only()?, Runs(others).only()?])
    }

    /// This layout with every axis of stride 0 cut to one element.
    pub fn without_repeats(&self) -> Self {
        let mut layout = self.clone();
        layout.axes.iter_mut().filter(|axis| axis.stride == 0).for_each(|axis| axis.extent = 1);
        layout
    }

    /// The row-major layout of the same shape, in which axes of stride 0 still take no room.
    pub fn compacted(&self) -> Self {
        let mut layout = Self { origin: 0, axes: self.axes.clone() };
        let mut stride = 1;
        for axis in layout.axes.iter_mut().rev().filter(|axis| axis.stride != 0) {
            axis.stride = stride;
            stride *= axis.extent as isize;
        }
        layout
    }
}

/// See [`Layout::runs`].
pub struct Runs<'a>(&'a [Axis]);

impl Runs<'_> {
    /// The one run, unless there are several.
    fn only(mut self) -> Option<Axis> {
        let run = self.next().unwrap_or(Axis { extent: 1, stride: 1 });
        self.next().is_none().then_some(run)
    }
}

impl Iterator for Runs<'_> {
    type Item = Axis;

    #[inline(always)]
    fn next(&mut self) -> Option<Axis> {
        let mut run = Axis::UNIT;
        while let [outer @ .., axis] = self.0 {
            if run.extent == 1 {
                run = *axis;
            } else if axis.extent == 1 || run.continues_as(*axis) {
                run.extent *= axis.extent;
            } else {
                break;
            }
            self.0 = outer;
        }
        (run.extent != 1).then_some(run)
    }
}
