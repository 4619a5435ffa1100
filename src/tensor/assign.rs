//! Copying one tensor to another, and clearing one.

use arrayvec::ArrayVec;
use bytemuck::Pod;

use super::layout::Layout;
use super::plan::{Loop, Plan};
use super::{Tensor, TensorMut};
use crate::view::{Axis, Span};

/// The elements that fill a few vectors.
const LONG: usize = 16;
/// The elements of a plane that repay the start of the copy kernel.
const LARGE_PLANE: usize = 128;
/// The most elements that are copied by one pass over a table of offsets.
const TABLE: usize = 256;

impl TensorMut<'_> {
    /// Copies the elements of `source` in row-major order. It has as many of the same type, and lies
    /// apart.
    pub fn assign(self, source: Tensor) {
        let mut plan = Plan::new([self.layout, source.layout]);
        let cols = plan.take_innermost(0);
        // A plane takes as long to start as hundreds of elements do, so a long loop is best for its rows.
        // But a transposed source needs a loop on which its own elements lie closer.
        let least =
            LARGE_PLANE.div_ceil(cols.extent).max(if cols.extent < LONG { LONG } else { 1 });
        let is_closer = |each: &Loop<2>| {
            each.extent >= least && (1..cols.strides[1].abs()).contains(&each.strides[1].abs())
        };
        let is_transposed = plan.loops().iter().any(is_closer);
        let rows = plan.take_long(1, if is_transposed { least } else { 4 * least });
        if rows.extent * cols.extent < LARGE_PLANE && plan.steps() > 4 {
            return self.assign_by_table(source, [cols, rows], &mut plan);
        }
        plan.for_each(|[first, from]| {
            let to = self.plane(first, rows.axis(0), cols.axis(0));
            let from = source.plane(from, rows.axis(1), cols.axis(1));
            if rows.strides[1] == 0 && !matches!(cols.strides[1], 0 | 1) {
                // Gather a repeated row once, and then repeat the copy.
                from.block(0..1, 0..cols.extent).copy_to(self.plane(
                    first,
                    Axis::UNIT,
                    cols.axis(0),
                ));
                let copy =
                    self.plane(first, Axis { extent: rows.extent - 1, stride: 0 }, cols.axis(0));
                return copy.read_only().copy_to(to.block(1..rows.extent, 0..cols.extent));
            }
            from.copy_to(to);
        });
    }

    /// For many short axes. The offsets that the `inner` loops and some more of the plan's visit are
    /// listed once, and the other loops copy by that list.
    #[inline(never)]
    fn assign_by_table(self, source: Tensor, inner: [Loop<2>; 2], plan: &mut Plan<2>) {
        let mut table = ArrayVec::<[usize; 2], TABLE>::from_iter([[0; 2]]);
        let extend = |table: &mut ArrayVec<_, TABLE>, by: Loop<2>| {
            let len = table.len();
            (len..len * by.extent).for_each(|index| table.push(by.advance(table[index - len], 1)));
        };
        inner.into_iter().for_each(|it| extend(&mut table, it));
        let mut last = plan.take_innermost(0);
        while last.extent > 1 && table.len() * last.extent <= TABLE {
            extend(&mut table, last);
            last = plan.take_innermost(0);
        }
        let copy = match self.dtype.size() {
            1 => copy_listed::<u8>,
            2 => copy_listed::<u16>,
            4 => copy_listed::<u32>,
            _ => copy_listed::<u64>,
        };
        plan.for_each(|origins| copy(self, source, origins, last, &table));
    }

    /// Sets every element to zero.
    pub fn clear(self) {
        if self.layout.count() * self.dtype.size() == self.memory.len() {
            return (0..self.memory.len()).for_each(|byte| self.memory.set(byte, 0));
        }
        let (zero, layout) = (Span::from(&[0u64][..]).bytes(), Layout::default());
        let layout = &layout.broadcast_like(self.layout);
        self.assign(Tensor { memory: zero, dtype: self.dtype, layout });
    }
}

/// For each step of `outer` from the `origins`, copies the elements at the `table`'s offsets.
fn copy_listed<T: Pod>(
    target: TensorMut,
    source: Tensor,
    origins: [usize; 2],
    outer: Loop<2>,
    table: &[[usize; 2]],
) {
    let (target, source) = (all_elements::<_, T>(target), all_elements::<_, T>(source));
    for step in 0..outer.extent {
        let [to, from] = outer.advance(origins, step);
        for offsets in table {
            target.set(to.wrapping_add(offsets[0]), source.get(from.wrapping_add(offsets[1])));
        }
    }
}

/// The tensor's memory, gaps included, as elements.
fn all_elements<Access: Copy, T: Pod>(tensor: Tensor<Access>) -> Span<Access, T> {
    let all = Axis { extent: tensor.memory.len() / size_of::<T>(), stride: 1 };
    tensor.plane(0, Axis::UNIT, all).typed().row(0)
}
