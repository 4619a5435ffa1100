//! Turns strided tensors into the contiguous rows that the kernel takes.
//!
//! A *plane* is the matrix that two of a plan's loops span. If its rows are long and contiguous,
//! the kernel uses them in place. Any other plane goes through [`Buffers`].

use std::array::from_fn;

use super::buffers::{BLOCK, Buffers, JOINABLE_ROW, SHORT_ROW};
use super::row::{Kernel, LANES, Rows};
use crate::isa::cpu;
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Loop, Plan, Tensor, TensorMut};
use crate::view::{Axis, Shared, blocks};

/// The elements that are prefetched at a time, for rows that need no buffer.
const BAND: usize = 1024;
/// A block with this many rows uses whole cache lines of a transposed operand.
const LINE_OF_ROWS: usize = 16;
/// The elements of a plane that repay its start.
const LARGE_PLANE: usize = 128;
/// The elements of tensors that together outgrow L2.
const UNCACHED: usize = 128 << 10;
/// The neighbours in a tensor's memory that should be used together, below and above that size.
const CACHED_STRETCH: usize = 16;
const UNCACHED_STRETCH: usize = 256;
/// The elements that are worth waking a thread for. On Zen 4, a second one breaks even at 430,000.
/// One that is awake is worth no fewer: what takes the time is moving them to its core.
pub const THREAD_WORK: usize = 500_000;
/// About the fewest elements that a thread takes at once.
pub const PART_WORK: usize = 32_768;
/// A smaller output is never streamed, which spares looking up the size of the caches.
const LEAST_STREAMED: usize = 16 << 10;

/// How a plane reaches the kernel.
#[derive(Clone, Copy)]
enum Route {
    /// In place.
    Rows,
    /// In place, and each row of the last input is a repetition of this many elements.
    Repeating(usize),
    /// Through buffers, in blocks of at most this width.
    Blocks(usize),
}

/// Whether planes are fast for a plan. They are not if its two innermost loops are short and others
/// lie around them, or if the tensors' axes lie in so different orders that no two loops span a stretch
/// of each one's memory.
pub fn suit<const N: usize>(plan: &Plan<N>) -> bool {
    let loops @ [cols, rows, others @ ..] = plan.loops() else { return true };
    let others: usize = others.iter().map(|each| each.extent).product();
    let count = cols.extent * rows.extent * others;
    if cols.extent * rows.extent < LARGE_PLANE && others > 4 {
        return false;
    }
    if others == 1 || count < BLOCK {
        return true;
    }
    // A tensor that is broadcast has few cache lines to miss.
    let whole = || (0..N).filter(|&n| loops.iter().all(|each| each.strides[n] != 0));
    if cols.extent > SHORT_ROW && cols.strides.iter().all(|it| it.abs() <= 1) {
        // A few rows of middling length are faster if a tile joins them to their neighbours.
        let is_gapless = |n| loops.windows(2).all(|it| it[0].axis(n).continues_as(it[1].axis(n)));
        let are_few = cols.extent < 2 * SHORT_ROW && rows.extent < 2 * LINE_OF_ROWS;
        return !(are_few && whole().all(is_gapless));
    }
    let stretch = if count < UNCACHED { CACHED_STRETCH } else { UNCACHED_STRETCH };
    let is_near = |each: &&Loop<N>| whole().any(|n| each.strides[n].unsigned_abs() < stretch);
    whole().all(|n| loops.is_sorted_by_key(|each| each.strides[n].abs()))
        || loops.iter().filter(is_near).count() <= 2
}

/// Computes every element of the outputs, by the `plan` for all `N` tensors.
pub fn apply<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
    plan: &mut Plan<N>,
) -> Result<()> {
    const { assert!(N == OUTPUTS + INPUTS) };
    let (rows, cols, route) = take_plane(plan, outputs[0].dtype.size());
    let plan = &*plan;

    // Threads share the rows of a plane if there are many, and else its columns.
    let by_rows = rows.extent >= cols.extent.min(16 * LINE_OF_ROWS);
    let (shared, unit, other) =
        if by_rows { (rows, LINE_OF_ROWS, cols) } else { (cols, BLOCK, rows) };
    let units = shared.extent.div_ceil(unit);
    let threads = pool::threads_for(outputs[0].layout.count(), THREAD_WORK);
    let least = if threads.most() == 1 {
        1
    } else {
        PART_WORK.div_ceil(unit.min(shared.extent) * other.extent)
    };

    let streamed = is_streamed(outputs[0], &inputs);
    let is_large = outputs[0].is_large() || inputs.iter().any(|input| input.is_large());
    let words = if matches!(route, Route::Blocks(_)) { N * BLOCK } else { 0 };
    #[allow(unsafe_code)]
    // SAFETY: the threads take different elements, and each input is the very view of an output or
    // apart from it.
    let tensors = unsafe { Shared::new((&outputs, &inputs)) };
    pool::share(threads, plan.steps() * units, least, &|range| {
        let (outputs, inputs) = tensors.get();
        scratch::with(words, |scratch: &mut [u64]| {
            let mut buffers = Buffers::new(scratch, is_large);
            plan.for_each_part(units, range, &mut |origins, units| {
                let own = units.start * unit..shared.extent.min(units.end * unit);
                let part = Loop { extent: own.len(), ..shared };
                let (rows, cols) = if by_rows { (part, cols) } else { (rows, part) };
                let origin = |n: usize| shared.axis(n).advance(origins[n], own.start);
                let cols = |n: usize| match route {
                    Route::Repeating(period) if n == N - 1 => Axis { extent: period, stride: 1 },
                    _ => cols.axis(n),
                };
                let plane = Rows {
                    outputs: from_fn(|n| outputs[n].plane(origin(n), rows.axis(n), cols(n))),
                    inputs: from_fn(|input| {
                        let n = OUTPUTS + input;
                        inputs[input].plane(origin(n), rows.axis(n), cols(n))
                    }),
                    streamed,
                };
                match route {
                    Route::Blocks(width) => buffers.by_blocks(kernel, &plane, width),
                    _ if is_large => by_bands(kernel, &plane),
                    _ => (kernel.compute)(&plane),
                }
            });
        })
    })
}

/// Computes a plane in place. If some operand has short rows that lie apart, it goes in bands of rows,
/// and prefetches each band while it computes the one before.
fn by_bands<const OUTPUTS: usize, const INPUTS: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    plane: &Rows<OUTPUTS, INPUTS>,
) {
    let all = || plane.outputs.iter().map(|it| it.read_only()).chain(plane.inputs);
    let (count, len) = (plane.outputs[0].rows(), plane.outputs[0].cols());
    if all().all(|it| it.cols() < len || !it.has_short_runs()) {
        return (kernel.compute)(plane);
    }
    let height = (BAND / len).max(2);
    for rows in blocks(0..count, height) {
        let next = rows.end..count.min(rows.end + height);
        all().for_each(|it| it.block(next.clone(), 0..it.cols()).prefetch());
        let outputs = plane.outputs.map(|it| it.block(rows.clone(), 0..len));
        let inputs = plane.inputs.map(|it| it.block(rows.clone(), 0..it.cols()));
        (kernel.compute)(&Rows { outputs, inputs, ..*plane });
    }
}

/// Whether to write the output with non-temporal stores, which saves reading it first. That pays if
/// the operands together exceed the caches, and the output is not read anyway as one of the inputs.
fn is_streamed(output: TensorMut, inputs: &[Tensor]) -> bool {
    let written = output.layout.count() * output.dtype.size();
    let read = inputs.iter().map(|input| input.memory.len().min(written));
    written >= LEAST_STREAMED
        && cpu::exceeds_caches(read.fold(written, usize::saturating_add))
        && !inputs.iter().any(|input| input.memory.overlaps(output.memory))
}

/// Takes the loops over the rows and the columns of a plane out of the plan, and chooses the
/// plane's route. An element has that `size`.
#[inline]
fn take_plane<const N: usize>(plan: &mut Plan<N>, size: usize) -> (Loop<N>, Loop<N>, Route) {
    // The rows follow the first output, unless that would transpose all the other tensors.
    let suits_others = |each: &Loop<N>| {
        let is_near = |stride: &isize| (1..=4).contains(&stride.unsigned_abs());
        each.extent >= LINE_OF_ROWS
            && each.strides[0].unsigned_abs() > 4
            && each.strides[1..].iter().all(is_near)
    };
    let leader = usize::from(plan.loops().iter().any(suits_others));
    let cols = plan.take_innermost(leader);
    let strided = (1 - leader..N).find(|&tensor| cols.strides[tensor].unsigned_abs() > 1);
    // A plane takes as long to start as hundreds of elements do, so a long loop is best for its rows.
    // But a transposed tensor needs its contiguous loop, and rows that join need the one that follows
    // them, even if that is short.
    let is_needed = |each: &Loop<N>| match strided {
        Some(tensor) => each.strides[tensor].abs() == 1 && each.extent >= 4,
        None => {
            LANES.is_multiple_of(cols.extent)
                && each.strides[0] == cols.extent as isize
                && each.strides[N - 1] == 0
        }
    };
    let is_long = |each: &Loop<N>| each.extent * cols.extent >= 4 * LARGE_PLANE;
    let prefers_long = plan.loops().iter().any(is_long) && !plan.loops().iter().any(is_needed);
    let least = if prefers_long { 4 * LARGE_PLANE } else { LARGE_PLANE };
    let rows = plan.take_long(strided.unwrap_or(0), least.div_ceil(cols.extent));
    let last = N - 1;
    let contiguous = cols.strides[..last].iter().all(|&stride| stride == 1);
    let gapless =
        contiguous && rows.strides[..last].iter().all(|&stride| stride == cols.extent as isize);
    let is_broadcast = rows.strides[last] == 0 || cols.strides[last] == 0;
    // A row with a value of its own is faster in place once it fills a few cache lines.
    let joinable =
        if cols.strides[last] == 0 { JOINABLE_ROW * 2 / size.max(2) } else { JOINABLE_ROW };
    let joins =
        gapless && is_broadcast && rows.extent >= 2 * LINE_OF_ROWS && cols.extent <= joinable;
    let long = contiguous && (cols.extent > SHORT_ROW && !joins || rows.extent == 1);
    match [rows.strides[last], cols.strides[last]] {
        [_, 1] if long => (rows, cols, Route::Rows),
        [_, 0] if long => (rows, cols, Route::Repeating(1)),
        // The last input is one short row that all rows share. Join the rows, and repeat it.
        [0, 1] if gapless && LANES.is_multiple_of(cols.extent) => {
            let mut joined = Loop { extent: rows.extent * cols.extent, ..cols };
            joined.strides[last] = 0;
            (plan.take_innermost(0), joined, Route::Repeating(cols.extent))
        }
        // A tensor is transposed. Make the blocks tall enough to use its whole cache lines.
        _ if strided.is_some_and(|tensor| rows.strides[tensor] == 1) => {
            (rows, cols, Route::Blocks(BLOCK / rows.extent.min(LINE_OF_ROWS).next_power_of_two()))
        }
        _ => (rows, cols, Route::Blocks(BLOCK)),
    }
}
