//! The route for any strides: from checked tensors to the planner and the row kernel.

use super::broadcast::Broadcast;
use super::operation::Operation;
use super::planes::{self, Kernel};
use super::row;
use crate::runtime::Result;
use crate::tensor::{Tensor, TensorMut};
use crate::view::with_float;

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
    broadcast.for_each_piece([c.layout, a.layout, b.layout], &mut |[in_c, in_a, in_b]| {
        let inputs = [a.viewed_as(in_a), b.viewed_as(in_b)];
        run_flat::<1, 2, 3>(operation, [c.viewed_as(in_c)], inputs)
    })
}

/// Pairs `N` tensors in row-major order. Each input is the very view of an output, or apart.
#[inline]
pub fn run_flat<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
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
