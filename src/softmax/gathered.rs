//! The route for tensors of many short axes, whose planes would each have only a few rows.
//!
//! The rows are cut into boxes, and each box is copied to one dense plane in scratch memory. That
//! plane takes the route that the tensors would have taken, and so gets the same bits.

use super::planned::{PART_WORK, RunPlane, threads_for};
use super::route::Route;
use super::stage::Operands;
use crate::runtime::pool::{self, Threads};
use crate::runtime::{Result, scratch};
use crate::tensor::{Boxes, Selection, Tensor, TensorMut};
use crate::view::{AnyMatrix, Axis, Shared, SpanMut};

/// The elements of a box that repay planning its copies.
const BOX: usize = 8192;
/// The most elements of a box, which long rows take to have some neighbours.
const MAX_BOX: usize = 32 << 10;
/// The neighbours that fill a few vectors.
const ROWS: usize = 64;

/// The most rows of `len` elements in a box.
pub fn rows_in_box(len: usize) -> usize {
    (BOX / len).max(ROWS).min(MAX_BOX / len)
}

/// The layouts of the tensors have one shape, and give the start of each row. The rows of the output
/// and of each input lie `along` these axes. A box has room for at least one.
#[inline(never)]
pub fn run(
    inputs: [Tensor; 2],
    output: TensorMut,
    along: [Axis; 3],
    route: Route,
    run: RunPlane,
) -> Result<()> {
    let len = along[0].extent;
    let boxes = Boxes::new(output.layout, rows_in_box(len));
    let words = (rows_in_box(len).min(output.layout.count()) * len).next_multiple_of(8);
    let threads = threads_for(output.layout.count() * len);
    #[allow(unsafe_code)]
    // SAFETY: the threads take different rows, and an input is the very view of the output or apart
    // from it.
    let shared = unsafe { Shared::new((&inputs, &output)) };
    pool::share(threads, boxes.count(), PART_WORK / BOX, &|range| {
        let (inputs, &output) = shared.get();
        let is_one_input = inputs[0].memory.coincides(inputs[1].memory)
            && inputs[0].layout.visits_like(inputs[1].layout)
            && along[1] == along[2];
        scratch::with(3 * words, |scratch: &mut [u64]| {
            let scratch = SpanMut::from(scratch);
            let buffer = |n: usize| scratch.slice(n * words..(n + 1) * words).bytes();
            for positions in range.map(|index| boxes.positions(index)) {
                let count = positions.len();
                let strides = if route.is_sideways() { [1, count] } else { [len, 1] };
                let own = |row| Selection {
                    shape: output.layout,
                    positions: positions.clone(),
                    row,
                    strides,
                };
                let dense = [(count, strides[0]), (len, strides[1])]
                    .map(|(extent, stride)| Axis { extent, stride: stride as isize });
                let input = |index: usize| {
                    own(along[1 + index]).gather(inputs[index], buffer(1 + index));
                    AnyMatrix::within(buffer(1 + index).read_only(), inputs[index].dtype, 0, dense)
                };
                let first = input(0);
                let inputs = [first, if is_one_input { first } else { input(1) }];
                let results = AnyMatrix::within(buffer(0), output.dtype, 0, dense);
                run(route, &Operands { inputs, output: results }, Threads::ONE)?;
                own(along[0]).scatter(buffer(0).read_only(), output);
            }
            Ok(())
        })?
    })
}
