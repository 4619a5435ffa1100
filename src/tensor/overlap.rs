//! Inputs that share memory with an output.

use arrayvec::ArrayVec;

use super::{Layout, MAX_RANK, Tensor, TensorMut, gcd};
use crate::runtime::{Result, try_zeroed};
use crate::view::SpanMut;

/// Room for the copy that [`Tensor::apart_from`] may make. Words align every type.
pub type Spare = Option<(Vec<u64>, Layout)>;

impl<Access> Tensor<'_, Access> {
    /// Zeroed memory for as many elements of this tensor's type as `layout` has.
    pub(super) fn room_for(&self, layout: &Layout) -> Result<Vec<u64>> {
        try_zeroed(layout.count().saturating_mul(self.dtype.size()).div_ceil(size_of::<u64>()))
    }
}

impl<'a> Tensor<'a> {
    /// This input, safe to read while `outputs` are written element by element or row by row. If
    /// it may share an element with one that is not the same view, that is a copy in `spare`.
    #[inline(always)]
    pub fn apart_from(self, outputs: &[TensorMut], spare: &'a mut Spare) -> Result<Self> {
        let suits = |&output: &TensorMut| !self.may_overlap(output) || self.is_view_of(output);
        if outputs.iter().all(suits) {
            Ok(self)
        } else {
            self.copy_to(spare).map(Tensor::read_only)
        }
    }

    /// Whether both visit the same bytes in the same order.
    #[inline]
    pub fn is_view_of(self, other: TensorMut) -> bool {
        self.memory.coincides(other.memory)
            && self.dtype.size() == other.dtype.size()
            && self.layout.visits_like(other.layout)
    }

    /// False only if the two share no element.
    #[inline(always)]
    pub fn may_overlap(self, other: TensorMut) -> bool {
        self.memory.overlaps(other.memory) && !interleave(self, other.read_only())
    }

    /// A copy in `spare`, in which axes of stride 0 still take no room.
    #[cold]
    pub fn copy_to(self, spare: &'a mut Spare) -> Result<TensorMut<'a>> {
        let source = self.layout.without_repeats();
        let (words, layout) = spare.insert((self.room_for(&source)?, self.layout.compacted()));
        let copy =
            Tensor { memory: SpanMut::from(&mut words[..]).bytes(), dtype: self.dtype, layout };
        copy.viewed_as(&layout.without_repeats()).assign(self.viewed_as(&source));
        Ok(copy)
    }
}

/// The bytes that a view covers, from its lowest on.
struct Pattern {
    element: usize,
    /// The number of steps along each axis, and their bytes.
    axes: ArrayVec<(usize, usize), { MAX_RANK + 2 }>,
}

impl Pattern {
    fn of(Tensor { layout, dtype, .. }: Tensor) -> Self {
        let moving = layout.axes.iter().filter(|axis| axis.extent > 1 && axis.stride != 0);
        let axes = moving.map(|axis| (axis.extent - 1, axis.stride.unsigned_abs() * dtype.size()));
        Self { element: dtype.size(), axes: axes.collect() }
    }

    /// Without the steps of whole periods, which lead nowhere new within one.
    fn within(&self, period: usize) -> Self {
        let axes = self.axes.iter().copied().filter(|(_, stride)| stride % period != 0);
        Self { element: self.element, axes: axes.collect() }
    }

    fn len(&self) -> usize {
        self.axes.iter().map(|(steps, stride)| steps * stride).sum::<usize>() + self.element
    }
}

/// Whether the two keep to bytes of their own in a regular way, as do the even and the odd columns
/// of one array, or two blocks of its columns.
#[cold]
fn interleave(a: Tensor, b: Tensor) -> bool {
    let [low, high] = if a.memory.address() <= b.memory.address() { [a, b] } else { [b, a] };
    let distance = high.memory.address().addr() - low.memory.address().addr();
    are_apart(&Pattern::of(low), &Pattern::of(high), distance)
}

/// Whether two patterns are surely apart, if the second starts `distance` after the first.
fn are_apart(first: &Pattern, second: &Pattern, distance: usize) -> bool {
    let strides = || first.axes.iter().chain(&second.axes).map(|&(_, stride)| stride);
    // A period may give each a part of its own.
    let separates = |period: usize| {
        let distance = distance % period;
        first.within(period).len() <= distance && distance + second.within(period).len() <= period
    };
    if first.len() <= distance || strides().chain(strides().reduce(gcd)).any(separates) {
        return true;
    }
    // Or the longest step holds them both, and then they can meet only within one such step.
    strides().max().is_some_and(|period| {
        let (first, second) = (&first.within(period), &second.within(period));
        let fit = |first: &Pattern, second: &Pattern, distance| {
            first.len().max(distance + second.len()) <= period
        };
        let (after, before) = (distance % period, period - distance % period);
        if fit(first, second, after) {
            are_apart(first, second, after)
        } else {
            fit(second, first, before) && are_apart(second, first, before)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(axes: &[(usize, usize)]) -> Pattern {
        Pattern { element: 1, axes: axes.iter().copied().collect() }
    }

    /// A bit for each byte.
    fn covered(pattern: &Pattern) -> u128 {
        let along =
            |bits, &(steps, stride): &_| (0..=steps).fold(0, |all, n| all | bits << (n * stride));
        pattern.axes.iter().fold(1, along)
    }

    #[test]
    fn patterns_that_share_a_byte_are_never_apart() {
        let axes = || (1..=2).flat_map(|steps| (1..=11).map(move |stride| (steps, stride)));
        let all = Vec::from_iter(axes().flat_map(|a| axes().map(move |b| pattern(&[a, b]))));
        for (first, second) in all.iter().flat_map(|a| all.iter().step_by(7).map(move |b| (a, b))) {
            for distance in (0..24).filter(|&distance| are_apart(first, second, distance)) {
                assert_eq!(covered(first) & covered(second) << distance, 0);
            }
        }
    }

    #[test]
    fn even_and_odd_columns_are_apart_at_any_width() {
        for width in [10, 11] {
            let columns = pattern(&[(99, width), (4, 2)]);
            assert!(are_apart(&columns, &columns, 1) && !are_apart(&columns, &columns, 2));
        }
    }
}
