//! The routes for tensors that have no good plane in common. They are cut into pieces of several axes.
//! Each operand's share of a piece is one contiguous row, in place if that is how it lies, and else in
//! a buffer.

use std::array::from_fn;
use std::mem;

use arrayvec::ArrayVec;

use super::planes::{PART_WORK, THREAD_WORK};
use super::row::{Kernel, Rows};
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Boxes, Layout, Plan, Selection, Tensor, TensorMut, Tiles, buffer_order};
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, Matrix, MatrixMut, Shared};

/// The most elements of a piece. They repay planning its copies, and stay in L2.
const PIECE: usize = 8192;

/// The most tensors of an operation.
const MOST: usize = 5;

/// An operation and its tensors, in a form that is the same for all operations.
struct Job<'a> {
    /// The row kernel.
    compute: &'a (dyn Fn(&[AnyMatrixMut], &[AnyMatrix]) + Sync),
    reads_outputs: bool,
    outputs: &'a [TensorMut<'a>],
    inputs: &'a [Tensor<'a>],
}

/// Calls `run` with the job.
#[inline(always)]
fn with_job<const OUTPUTS: usize, const INPUTS: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
    run: impl FnOnce(&Job) -> Result<()>,
) -> Result<()> {
    let compute = &|outputs: &[AnyMatrixMut], inputs: &[AnyMatrix]| {
        let (outputs, inputs) = (from_fn(|n| outputs[n]), from_fn(|n| inputs[n]));
        (kernel.compute)(&Rows { outputs, inputs, streamed: false });
    };
    run(&Job { compute, reads_outputs: kernel.reads_outputs, outputs: &outputs, inputs: &inputs })
}

/// Computes every element of the outputs, for a `plan` of many short loops, or for tensors whose axes
/// lie in different orders.
#[inline(never)]
pub fn by_tiles<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
    plan: &Plan<N>,
) -> Result<()> {
    let layouts = &mut [const { Layout::EMPTY }; N];
    plan.fill_layouts(layouts);
    with_job(kernel, outputs, inputs, |job| job.in_tiles(layouts))
}

/// The same for shapes that share no factor, and for inputs that repeat with different periods. Each of
/// the `N` tensors is read in the row-major order of its shape in `shapes`, to which one of its axes may
/// repeat.
pub fn by_boxes<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
    shapes: [&Layout; N],
) -> Result<()> {
    let layouts: [_; N] =
        from_fn(|n| if n < OUTPUTS { outputs[n].layout } else { inputs[n - OUTPUTS].layout });
    let boxes = Boxes::new(shapes[0], PIECE);
    let pieces = Pieces { layouts: &layouts, cuts: Cuts::Boxes(boxes, &shapes) };
    with_job(kernel, outputs, inputs, |job| job.run(pieces, boxes.count()))
}

/// The layouts of the outputs and the inputs, and how they are cut.
#[derive(Clone, Copy)]
struct Pieces<'a> {
    layouts: &'a [&'a Layout],
    cuts: Cuts<'a>,
}

#[derive(Clone, Copy)]
enum Cuts<'a> {
    /// Ranges of positions, in the row-major order of each tensor's shape.
    Boxes(Boxes, &'a [&'a Layout]),
    Tiles(&'a Tiles),
}

impl<'a> Pieces<'a> {
    /// Operand `n`'s share of the piece with this `index`: a layout, which may be written to `tile`, and
    /// some of its elements.
    fn select(self, index: usize, n: usize, tile: &'a mut Layout) -> (&'a Layout, Selection<'a>) {
        match self.cuts {
            Cuts::Boxes(boxes, shapes) => {
                (self.layouts[n], Selection::flat(shapes[n], boxes.positions(index)))
            }
            Cuts::Tiles(tiles) => {
                tiles.select(index, self.layouts[n], tile);
                (tile, Selection::flat(tile, 0..tile.count()))
            }
        }
    }

    fn prefetch(self, selected: Tensor) {
        if matches!(self.cuts, Cuts::Tiles(_)) && selected.is_large() {
            selected.prefetch();
        }
    }

    /// What tells a selection from the others of its operand, if that is easy to say.
    fn identify(self, layout: &Layout, own: &Selection) -> Option<[usize; 2]> {
        let is_known = match self.cuts {
            Cuts::Boxes(_, shapes) => layout.extents().eq(shapes[0].extents()),
            Cuts::Tiles(tiles) => own.positions.len() == tiles.len(0..layout.axes.len()),
        };
        is_known.then(|| [layout.offset_of(own.positions.start), own.positions.len()])
    }
}

impl Job<'_> {
    /// The `layouts` have one shape.
    #[inline(never)]
    fn in_tiles(&self, layouts: &mut [Layout]) -> Result<()> {
        let order = buffer_order(&ArrayVec::<_, MOST>::from_iter(&*layouts));
        layouts.iter_mut().for_each(|layout| *layout = layout.select(&order));
        let layouts = &ArrayVec::<_, MOST>::from_iter(&*layouts);
        let tiles = &mut Tiles::new(layouts);
        tiles.grow(0..order.len(), PIECE);
        self.run(Pieces { layouts, cuts: Cuts::Tiles(tiles) }, tiles.count(0..order.len()))
    }

    #[inline(never)]
    fn run(&self, pieces: Pieces, count: usize) -> Result<()> {
        let (elements, dtype) = (pieces.layouts[0].count(), self.outputs[0].dtype);
        let words = (PIECE.min(elements) * dtype.size()).next_multiple_of(64) / size_of::<u64>();
        let threads = pool::threads_for(elements, THREAD_WORK);
        #[allow(unsafe_code)]
        // SAFETY: the threads take different pieces, and each input is the very view of an output or
        // apart from it.
        let shared = unsafe { Shared::new(self) };
        pool::share(threads, count, PART_WORK / PIECE, &|range| {
            let tensors = pieces.layouts.len();
            scratch::with(tensors * words, |scratch: &mut [u64]| {
                let (buffers, held) = (Matrix::dense(scratch, tensors, words), &mut [None; MOST]);
                range.for_each(|index| shared.get().compute_piece(pieces, index, buffers, held));
            })
        })
    }

    /// `held` says what each operand's buffer holds. A broadcast input asks for the same again and again.
    fn compute_piece(
        &self,
        pieces: Pieces,
        index: usize,
        buffers: MatrixMut<u64>,
        held: &mut [Option<[usize; 2]>],
    ) {
        let (tile, dtype) = (&mut Layout::default(), self.outputs[0].dtype);
        let buffer = |n: usize| buffers.row(n).bytes();
        let row = |own: &Selection| [Axis::UNIT, Axis { extent: own.positions.len(), stride: 1 }];
        let (mut sources, mut targets) = (ArrayVec::<_, MOST>::new(), ArrayVec::<_, MOST>::new());
        for (n, input) in (self.outputs.len()..).zip(self.inputs) {
            let (layout, own) = pieces.select(index, n, tile);
            if let Some(offset) = own.offset_if_dense(layout) {
                sources.push(AnyMatrix::within(input.memory, dtype, offset, row(&own)));
                continue;
            }
            let content = pieces.identify(layout, &own);
            if mem::replace(&mut held[n], content) != content || content.is_none() {
                pieces.prefetch(input.viewed_as(layout));
                own.gather(input.viewed_as(layout), buffer(n));
            }
            sources.push(AnyMatrix::within(buffer(n).read_only(), dtype, 0, row(&own)));
        }
        let mut buffered = ArrayVec::<_, MOST>::new();
        for (n, output) in self.outputs.iter().enumerate() {
            let (layout, own) = pieces.select(index, n, tile);
            if let Some(offset) = own.offset_if_dense(layout) {
                targets.push(AnyMatrix::within(output.memory, dtype, offset, row(&own)));
                continue;
            }
            pieces.prefetch(output.viewed_as(layout).read_only());
            if self.reads_outputs {
                own.gather(output.viewed_as(layout).read_only(), buffer(n));
            }
            targets.push(AnyMatrix::within(buffer(n), dtype, 0, row(&own)));
            buffered.push(n);
        }
        (self.compute)(&targets, &sources);
        for n in buffered {
            let (layout, own) = pieces.select(index, n, tile);
            own.scatter(buffer(n).read_only(), self.outputs[n].viewed_as(layout));
        }
    }
}
