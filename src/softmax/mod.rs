//! Softmax, its logarithm and their gradients, over one axis of a tensor with any strides.
//!
//! A *lane* is the elements that differ only in their index on that axis. Vectors run [`along`] one
//! lane, or [`across`] neighbouring lanes. The two add in different orders, so the output's strides
//! alone choose the [`route`]; [`short`] and [`tiny`] are faster ways to the same bits.
//! [`stage`] brings whichever side has another type or lies another way into the form that the
//! kernel needs.

mod across;
mod along;
mod columns;
mod contiguous;
mod formula;
mod integers;
mod long;
mod narrow;
mod prefetch;
mod route;
mod short;
mod stage;
mod tiny;

pub use contiguous::try_contiguous;
pub use formula::{Formula, LogSoftmax, LogSoftmaxGradient, Softmax, SoftmaxGradient};

use crate::runtime::{Result, pool};
use crate::tensor::{Plan, Tensor, TensorMut};
use crate::view::Dtype;
use route::Route;
use stage::Operands;

/// The elements that are worth waking a thread for.
const THREAD_WORK: usize = 200_000;
/// The fewest elements that a thread takes at once.
const PART_WORK: usize = 16_384;

/// The output types that go with an input's.
pub fn output_types(input: Dtype) -> &'static [Dtype] {
    use Dtype::*;
    match input {
        Bool | I8 | U8 | I16 | U16 | F16 => &[F16, F32],
        Bf16 => &[Bf16, F32],
        I32 | U32 | F32 => &[F32],
        I64 | U64 | F64 => &[F64],
    }
}

/// Computes a formula over `axis`, as if the inputs were read before any output is written. All
/// three have one shape. A forward formula takes its input twice, and one of its [`output_types`];
/// a gradient takes one type of float.
pub fn apply<F: Formula>(
    [first, second]: [Tensor; 2],
    output: TensorMut,
    axis: usize,
) -> Result<()> {
    if output.layout.count() == 0 {
        return Ok(());
    }
    let (mut first_spare, mut second_spare) = (None, None);
    let first = first.apart_from(&[output], &mut first_spare)?;
    let second =
        if F::FORWARD { first } else { second.apart_from(&[output], &mut second_spare)? };
    let run = if output.dtype == Dtype::F64 { Route::run::<F, f64> } else { Route::run::<F, f32> };
    share([first, second], output, axis, run)
}

/// Cuts the tensors into planes of lanes, and those into the threads' shares.
fn share(
    inputs: [Tensor; 2],
    output: TensorMut,
    axis: usize,
    run: fn(Route, &Operands, usize) -> Result<()>,
) -> Result<()> {
    let layouts = [output.layout, inputs[0].layout, inputs[1].layout];
    let lanes = layouts.map(|layout| layout.axes[axis]);
    let starts = layouts.map(|layout| layout.without_axis(axis));
    let route = Route::choose(lanes[0], &starts[0]);
    let mut plan = Plan::new(starts.each_ref());
    let (rows, together) = route.take_rows(&mut plan, lanes);

    let units = rows.extent.div_ceil(together);
    let threads = pool::threads_for(output.layout.count(), THREAD_WORK);
    // A few long lanes would not share out evenly, so then the threads share each of them.
    let few = route == Route::Long && plan.steps() * units < 4 * threads;
    let (among, within) = if few { (1, threads) } else { (threads, 1) };
    let least = if among == 1 {
        1
    } else {
        PART_WORK.div_ceil(together.min(rows.extent) * lanes[0].extent)
    };
    pool::share(among, plan.steps() * units, least, &|range| {
        let mut outcome = Ok(());
        plan.for_each_part(units, range, &mut |origins, units| {
            let input = |index: usize| {
                inputs[index].plane(origins[index + 1], rows.axis(index + 1), lanes[index + 1])
            };
            let output = output.plane(origins[0], rows.axis(0), lanes[0]);
            let plane = Operands { inputs: [input(0), input(1)], output };
            let own = units.start * together..rows.extent.min(units.end * together);
            if outcome.is_ok() {
                outcome = run(route, &plane.row_block(own), within);
            }
        });
        outcome
    })
}
