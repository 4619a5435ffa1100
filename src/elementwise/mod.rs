//! Element-wise arithmetic on tensors with any strides.
//!
//! [`broadcast`] restates each way in which elements meet as layouts with equally many elements,
//! the planner turns those into planes, and [`planes`] turns a plane into contiguous pieces for the
//! [`row`] kernel. An element's result depends on its operands alone, so no plan changes a bit.

mod broadcast;
mod combine;
mod contiguous;
mod gradient;
mod operation;
mod planes;
mod row;
mod vector_gradient;

pub use broadcast::Broadcast;
pub use combine::Combination;
pub use contiguous::{try_along_axis, try_flat};
pub use gradient::divide_backward;
pub use operation::{Add, Divide, Multiply, Operation, Prelu};

use crate::runtime::Result;
use crate::tensor::{Tensor, TensorMut};
use crate::view::with_float;
use planes::Kernel;

/// Computes `c`, as if `a` and `b` were read before it is written. The three have one type of
/// float, and shapes that suit `broadcast`.
pub fn apply(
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
    broadcast.for_each_piece([c.layout, a.layout, b.layout], &mut |[in_c, in_a, in_b]| {
        run::<1, 2, 3>(operation, [c.viewed_as(in_c)], [a.viewed_as(in_a), b.viewed_as(in_b)])
    })
}

/// Pairs `N` tensors in row-major order. Each input is the very view of an output, or apart.
#[inline]
fn run<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
) -> Result<()> {
    let compute: fn(_, &row::Rows<OUTPUTS, INPUTS>) =
        with_float!(outputs[0].dtype, |T| row::compute::<T, OUTPUTS, INPUTS>);
    let kernel = Kernel {
        compute: &|rows| compute(operation, rows),
        reads_outputs: operation.reads_outputs(),
    };
    planes::apply::<OUTPUTS, INPUTS, N>(kernel, outputs, inputs)
}
