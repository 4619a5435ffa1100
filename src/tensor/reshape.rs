//! A tensor in a shape that a kernel needs: in place if its strides allow, and else in a copy.

use std::cmp::Reverse;

use super::layout::{Layout, Order};
use super::{Tensor, TensorMut};
use crate::runtime::{Result, sort_few_by_key};
use crate::view::{Read, Span, SpanMut, Write};

impl Layout {
    /// The `first` axes and then the others, each group as it lies in memory, the outermost first.
    pub fn order_with_first(&self, first: Order) -> Order {
        let mut order = Order::from_iter(0..self.axes.len());
        sort_few_by_key(&mut order, |axis| {
            (!first.contains(axis), Reverse(self.axes[*axis].stride.unsigned_abs()))
        });
        order
    }
}

/// A tensor with its axes in another order, and then reshaped. It has at least one element.
pub struct Reshaped<'a, Access = Read> {
    original: Tensor<'a, Access>,
    layout: Layout,
    /// The elements in row-major order, if the original's strides do not allow the shape.
    copy: Option<Vec<u64>>,
}

impl<'a, Access: Copy> Reshaped<'a, Access> {
    /// `reshape` gives `None` for strides that do not suit it, which row-major ones always do.
    fn new(
        original: Tensor<'a, Access>,
        order: &[usize],
        reshape: &dyn Fn(&Layout) -> Option<Layout>,
    ) -> Result<Self> {
        let permuted = original.layout.select(order);
        if let Some(layout) = reshape(&permuted) {
            return Ok(Self { original, layout, copy: None });
        }
        let layout = reshape(&Layout::dense(permuted.extents())).expect("row-major order suits");
        Ok(Self { original, copy: Some(original.room_for(&layout)?), layout })
    }
}

impl<'a> Reshaped<'a> {
    pub fn input(
        original: Tensor<'a>,
        order: &[usize],
        reshape: &dyn Fn(&Layout) -> Option<Layout>,
    ) -> Result<Self> {
        let mut this = Self::new(original, order, reshape)?;
        if let Some(copy) = &mut this.copy {
            let (memory, permuted) = (SpanMut::from(&mut copy[..]), original.layout.select(order));
            Tensor { memory: memory.bytes(), dtype: original.dtype, layout: &this.layout }
                .assign(original.viewed_as(&permuted));
        }
        Ok(this)
    }

    pub fn tensor(&self) -> Tensor<'_> {
        let memory = self.copy.as_deref().map_or(self.original.memory, |it| Span::from(it).bytes());
        Tensor { memory, dtype: self.original.dtype, layout: &self.layout }
    }
}

impl<'a> Reshaped<'a, Write> {
    /// Has `kernel` write the reshaped form of `original`.
    pub fn write(
        original: TensorMut<'a>,
        order: &[usize],
        reshape: &dyn Fn(&Layout) -> Option<Layout>,
        kernel: impl FnOnce(TensorMut) -> Result<()>,
    ) -> Result<()> {
        let Self { layout, copy, .. } = &mut Self::new(original, order, reshape)?;
        let Some(copy) = copy else { return kernel(original.viewed_as(layout)) };
        let copy =
            Tensor { memory: SpanMut::from(&mut copy[..]).bytes(), dtype: original.dtype, layout };
        kernel(copy)?;
        original.viewed_as(&original.layout.select(order)).assign(copy.read_only());
        Ok(())
    }
}
