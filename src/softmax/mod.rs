//! Softmax over one axis of a tensor with any strides.
//!
//! A *lane* is the elements that differ only in their index on that axis. Vectors run [`along`] one
//! lane, or [`across`] neighbouring lanes. The two add in different orders, so the output's strides
//! alone choose between them; [`short`] is a faster way to the bits of the first. [`stage`] brings
//! whichever side lies another way into the order that the kernel needs.

mod across;
mod along;
mod narrow;
mod short;
mod stage;

pub use narrow::softmax_of_narrow;

use crate::isa::dispatch;
use crate::runtime::{Result, scratch};
use crate::tensor::{Plan, Tensor, TensorMut};
use stage::Route;

/// Writes the softmax of `input` over `axis` to `output`, which has the same shape. The result is
/// as if the input were read before any output is written.
#[inline]
pub fn softmax(input: Tensor, output: TensorMut, axis: usize) -> Result<()> {
    if output.layout.count() == 0 {
        return Ok(());
    }
    let mut spare = None;
    let input = input.apart_from(output, &mut spare)?;

    let (in_lane, out_lane) = (input.layout.axes[axis], output.layout.axes[axis]);
    let (in_starts, out_starts) =
        (input.layout.without_axis(axis), output.layout.without_axis(axis));
    let route = Route::choose(out_lane, &out_starts);

    let mut plan = Plan::new([&out_starts, &in_starts]);
    let lanes = route.take_lanes(&mut plan, in_lane);
    scratch::with(route.scratch_len(lanes.extent, out_lane.extent), |scratch| {
        plan.for_each(|[to, from]| {
            let input = input.plane(from, lanes.axis(1), in_lane);
            let output = output.plane(to, lanes.axis(0), out_lane);
            let scratch = &mut *scratch;
            dispatch!(|isa| route.run(isa, input, output, scratch));
        });
    })
}
