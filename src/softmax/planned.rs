//! The route for any strides: from checked tensors to planes of rows, which the threads share.

use super::formula::Formula;
use super::gathered;
use super::route::Route;
use super::stage::Operands;
use crate::runtime::Result;
use crate::runtime::pool::{self, Threads};
use crate::tensor::{Plan, Tensor, TensorMut};
use crate::view::{Dtype, Shared};

/// The elements that are worth waking a thread for. On Zen 4, a second one breaks even at 250,000.
const THREAD_WORK: usize = 200_000;
/// The same for a thread that is awake: about 25 microseconds. With fewer, a core that has another
/// L3 takes far longer to fetch them than to compute them.
const AWAKE_WORK: usize = 64_000;
/// The fewest elements that a thread takes at once.
pub const PART_WORK: usize = 16_384;

/// [`Route::run`] for one formula and one working type.
pub type RunPlane = fn(Route, &Operands, Threads) -> Result<()>;

/// The threads that so many elements are worth.
#[inline(always)]
pub fn threads_for(elements: usize) -> Threads {
    pool::threads_for(elements, THREAD_WORK).or_if_awake(elements, AWAKE_WORK)
}

/// Computes a formula over `axis`, as if the inputs were read before any output is written. All
/// three have one shape. A forward formula takes its input twice, and one of the types
/// that go with it; a gradient takes one type of float.
pub fn run<F: Formula>([first, second]: [Tensor; 2], output: TensorMut, axis: usize) -> Result<()> {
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

/// Cuts the tensors into planes of rows, and those into the threads' shares.
fn share(inputs: [Tensor; 2], output: TensorMut, axis: usize, run: RunPlane) -> Result<()> {
    let layouts = [output.layout, inputs[0].layout, inputs[1].layout];
    let along = layouts.map(|layout| layout.axes[axis]);
    let start = |tensor: usize| layouts[tensor].without_axis(axis);
    let starts = [&start(0), &start(1), &start(2)];
    let route = Route::choose(along[0], starts[0]);
    let mut plan = Plan::new(starts);
    if let Some(rows) = route.gathered_rows(&plan, along) {
        return gathered::run(inputs, output, &plan, along, rows, route, run);
    }
    let (rows, together) = route.take_rows(&mut plan, along);

    // A unit of work is the rows that stay together.
    let units = rows.extent.div_ceil(together);
    let threads = threads_for(output.layout.count());
    // A few long rows would not share out evenly, so then the threads share each row.
    let shares = plan.steps() * units;
    let few = shares < 4 * threads.most()
        && (route == Route::Long || route.pieces(along[0].extent) > shares);
    let (among, within) = if few { (Threads::ONE, threads) } else { (threads, Threads::ONE) };
    let least = if among.most() == 1 {
        1
    } else {
        PART_WORK.div_ceil(together.min(rows.extent) * along[0].extent)
    };
    #[allow(unsafe_code)]
    // SAFETY: the threads take different rows, and an input is the very view of the output or apart
    // from it.
    let shared = unsafe { Shared::new((&inputs, &output)) };
    pool::share(among, shares, least, &|range| {
        let (inputs, output) = shared.get();
        let mut outcome = Ok(());
        plan.for_each_part(units, range, &mut |origins, units| {
            let input = |index: usize| {
                inputs[index].plane(origins[index + 1], rows.axis(index + 1), along[index + 1])
            };
            let output = output.plane(origins[0], rows.axis(0), along[0]);
            let plane = Operands { inputs: [input(0), input(1)], output };
            let own = units.start * together..rows.extent.min(units.end * together);
            if outcome.is_ok() {
                outcome = run(route, &plane.row_block(own), within);
            }
        });
        outcome
    })
}
