//! The route for tensors of many short axes, whose planes would each have only a few rows.
//!
//! The rows are cut into tiles, and each tile is copied to one dense plane in scratch memory. That
//! plane takes the route that the tensors would have taken, and so gets the same bits.

use super::planned::{PART_WORK, RunPlane, threads_for};
use super::route::Route;
use super::stage::Operands;
use crate::runtime::pool::{self, Threads};
use crate::runtime::{Result, scratch};
use crate::tensor::{Layout, Plan, Selection, Tensor, TensorMut, Tiles};
use crate::view::{AnyMatrix, Axis, Shared, SpanMut};

/// The elements of a tile that repay planning its copies.
const TILE: usize = 8192;
/// The most elements of a tile, which long rows take to have some neighbours.
const MAX_TILE: usize = 32 << 10;
/// The neighbours that fill a few vectors.
const ROWS: usize = 64;

/// The most rows of `len` elements in a tile. If the tensors `disagree` on which rows are neighbours, it
/// needs some for each.
pub fn rows_in_tile(len: usize, disagree: bool) -> usize {
    (TILE / len).max(if disagree { 8 * ROWS } else { ROWS }).min(MAX_TILE / len)
}

/// The `plan` visits the start of each row. The rows of the output and of each input lie `along` these
/// axes. A tile has up to that many `rows`, and at least one.
#[inline(never)]
pub fn run(
    inputs: [Tensor; 2],
    output: TensorMut,
    plan: &Plan<3>,
    along: [Axis; 3],
    rows: usize,
    route: Route,
    run: RunPlane,
) -> Result<()> {
    let layouts = &mut [const { Layout::EMPTY }; 3];
    plan.fill_layouts(layouts);
    let output = output.viewed_as(&layouts[0]);
    let inputs = [inputs[0].viewed_as(&layouts[1]), inputs[1].viewed_as(&layouts[2])];
    let len = along[0].extent;
    let (tiles, axes) = (&mut Tiles::new(&layouts.each_ref()), 0..output.layout.axes.len());
    tiles.grow(axes.clone(), rows);
    let words = (tiles.len(axes.clone()) * len).next_multiple_of(8);
    let threads = threads_for(output.layout.count() * len);
    #[allow(unsafe_code)]
    // SAFETY: the threads take different rows, and an input is the very view of the output or apart
    // from it.
    let shared = unsafe { Shared::new((&inputs, &output)) };
    pool::share(threads, tiles.count(axes), PART_WORK / TILE, &|range| {
        let (inputs, &output) = shared.get();
        let is_one_input = inputs[0].memory.coincides(inputs[1].memory)
            && inputs[0].layout.visits_like(inputs[1].layout)
            && along[1] == along[2];
        scratch::with(3 * words, |scratch: &mut [u64]| {
            let scratch = SpanMut::from(scratch);
            let buffer = |n: usize| scratch.slice(n * words..(n + 1) * words).bytes();
            let (in_output, tile) = (&mut Layout::default(), &mut Layout::default());
            for index in range {
                tiles.select(index, output.layout, in_output);
                let (output, count) = (output.viewed_as(in_output), in_output.count());
                let strides = if route.is_sideways() { [1, count] } else { [len, 1] };
                let own =
                    |row| Selection { shape: output.layout, positions: 0..count, row, strides };
                let dense = [(count, strides[0]), (len, strides[1])]
                    .map(|(extent, stride)| Axis { extent, stride: stride as isize });
                let mut input = |n: usize| {
                    tiles.select(index, inputs[n].layout, tile);
                    if inputs[n].is_large() {
                        tile.axes.push(along[1 + n]);
                        inputs[n].viewed_as(tile).prefetch();
                        tile.axes.pop();
                    }
                    own(along[1 + n]).gather(inputs[n].viewed_as(tile), buffer(1 + n));
                    AnyMatrix::within(buffer(1 + n).read_only(), inputs[n].dtype, 0, dense)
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
