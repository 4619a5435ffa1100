//! Inputs that share memory with an output.

use super::{Layout, Plan, Tensor, TensorMut, gcd};
use crate::runtime::{Result, try_zeroed};
use crate::view::SpanMut;

/// Room for the copy that [`Tensor::apart_from`] may make. Words align every type.
pub type Spare = Option<(Vec<u64>, Layout)>;

impl<'a> Tensor<'a> {
    /// This input, safe to read while `outputs` are written element by element or lane by lane. If
    /// it may share an element with one that is not the same view, that is a copy in `spare`.
    #[inline(always)]
    pub fn apart_from(self, outputs: &[TensorMut], spare: &'a mut Spare) -> Result<Self> {
        let suits = |&output: &TensorMut| !self.may_overlap(output) || self.is_view_of(output);
        if outputs.iter().all(suits) { Ok(self) } else { self.copy_to(spare) }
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
        self.memory.overlaps(other.memory) && !interleave([self, other.read_only()])
    }

    /// A copy in `spare`, in which axes of stride 0 still take no room.
    #[cold]
    pub fn copy_to(self, spare: &'a mut Spare) -> Result<Self> {
        let source = self.layout.without_repeats();
        let words = source.count().saturating_mul(self.dtype.size()).div_ceil(size_of::<u64>());
        let (words, layout) = spare.insert((try_zeroed(words)?, self.layout.compacted()));
        let copy =
            Tensor { memory: SpanMut::from(&mut words[..]).bytes(), dtype: self.dtype, layout };
        let target = layout.without_repeats();
        let mut plan = Plan::new([&target, &source]);
        let (cols, rows) = (plan.take_innermost(0), plan.take_innermost(1));
        plan.for_each(|[to, from]| {
            let to = copy.plane(to, rows.axis(0), cols.axis(0));
            self.plane(from, rows.axis(1), cols.axis(1)).copy_to(to);
        });
        Ok(copy.read_only())
    }
}

/// Whether there is a period within which the two keep to bytes of their own, as do the even and
/// the odd columns of one array, or two blocks of its columns. It tries each stride, and their
/// greatest common divisor.
#[cold]
fn interleave(tensors: [Tensor; 2]) -> bool {
    // Each axis of a tensor as its steps and their bytes.
    let axes = |index: usize| {
        let Tensor { layout, dtype, .. } = tensors[index];
        let moving = layout.axes.iter().filter(|axis| axis.extent > 1 && axis.stride != 0);
        moving.map(move |axis| (axis.extent - 1, axis.stride.unsigned_abs() * dtype.size()))
    };
    let strides = || axes(0).chain(axes(1)).map(|(_, stride)| stride);
    strides().chain(strides().reduce(gcd)).any(|period| {
        // From a tensor's lowest byte on, a step of whole periods leads nowhere new.
        let [(first, first_len), (second, second_len)] = [0, 1].map(|index| {
            let within = axes(index).filter(|(_, stride)| stride % period != 0);
            let reach: usize = within.map(|(steps, stride)| steps * stride).sum();
            (tensors[index].memory.address().addr() % period, reach + tensors[index].dtype.size())
        });
        let distance = (second + period - first) % period;
        first_len <= distance && distance + second_len <= period
    })
}
