//! The route for any strides: from checked tensors to the planner and the row kernel.

use std::array::from_fn;

use super::broadcast::Broadcast;
use super::operation::Operation;
use super::row::{self, Kernel};
use super::{gathered, planes};
use crate::runtime::Result;
use crate::tensor::{Order, Plan, Tensor, TensorMut};
use crate::view::{Dtype, with_float};

/// Computes `c`, as if `a` and `b` were read before it is written. The three have one type of
/// float, and shapes that suit `broadcast`.
pub fn run(
    operation: impl Operation,
    a: Tensor,
    b: Tensor,
    c: TensorMut,
    broadcast: Broadcast,
) -> Result<()> {
    if c.layout.count() == 0 {
        return Ok(());
    }
    let (mut a_spare, mut b_spare) = (None, None);
    let (a, b) = (a.apart_from(&[c], &mut a_spare)?, b.apart_from(&[c], &mut b_spare)?);
    if broadcast.has_short_stretches([c.layout, a.layout, b.layout]) {
        return with_kernel(operation, c.dtype, &|kernel| by_periods(kernel, [a, b], c));
    }
    broadcast.for_each_piece([c.layout, a.layout, b.layout], &mut |[in_c, in_a, in_b]| {
        let (a, b) = (a.viewed_as(in_a), b.viewed_as(in_b));
        // The kernel can repeat only its last input without a buffer.
        let (operation, inputs) = match operation.swapped() {
            Some(swapped) if in_a.repeats() > in_b.repeats() => (swapped, [b, a]),
            _ => (operation, [a, b]),
        };
        run_flat::<1, 2, 3>(operation, [c.viewed_as(in_c)], inputs)
    })
}

/// For inputs that repeat along one axis, each with a period of its own.
#[inline(never)]
fn by_periods(kernel: Kernel<1, 2>, [a, b]: [Tensor; 2], c: TensorMut) -> Result<()> {
    // The shapes agree, so their axes may be walked in any order.
    let order = c.layout.order_with_first(Order::new());
    let (in_a, in_b) = (&a.layout.select(&order), &b.layout.select(&order));
    let in_c = &c.layout.select(&order);
    let inputs = [a.viewed_as(in_a), b.viewed_as(in_b)];
    gathered::by_boxes(kernel, [c.viewed_as(in_c)], inputs, [in_c; 3])
}

/// Pairs `N` tensors in row-major order. Each input is the very view of an output, or apart.
#[inline]
pub fn run_flat<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
) -> Result<()> {
    with_kernel(operation, outputs[0].dtype, &|kernel| by_plan::<_, _, N>(kernel, outputs, inputs))
}

#[inline(always)]
fn with_kernel<const OUTPUTS: usize, const INPUTS: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    dtype: Dtype,
    run: &dyn Fn(Kernel<OUTPUTS, INPUTS>) -> Result<()>,
) -> Result<()> {
    let compute: fn(_, &row::Rows<OUTPUTS, INPUTS>) =
        with_float!(dtype, |T| row::compute::<T, OUTPUTS, INPUTS>);
    run(Kernel {
        compute: &|rows| compute(operation, rows),
        reads_outputs: operation.reads_outputs(),
    })
}

#[inline(never)]
fn by_plan<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
) -> Result<()> {
    let given =
        from_fn(|n| if n < OUTPUTS { outputs[n].layout } else { inputs[n - OUTPUTS].layout });
    let plan = &mut Plan::<N>::new(given);
    if plan.is_whole() && planes::suit(plan) {
        planes::apply(kernel, outputs, inputs, plan)
    } else if plan.has_layouts() {
        gathered::by_tiles(kernel, outputs, inputs, plan)
    } else {
        gathered::by_boxes(kernel, outputs, inputs, given)
    }
}
