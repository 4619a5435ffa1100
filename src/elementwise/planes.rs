//! From strided planes to the contiguous rows that vectors need.
//!
//! Long contiguous rows are used in place. Anything else goes block by block, and an operand whose
//! block is not contiguous passes through a buffer in L1. So short rows fill whole vectors too.

use std::array::from_fn;
use std::ops::Range;

use super::row::{LANES, Rows};
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Loop, Plan, Tensor, TensorMut};
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, SpanMut, blocks};

/// The elements in a block.
const BLOCK: usize = 1024;
/// The side of a square block, which uses whole cache lines of a transposed operand.
const SIDE: usize = 32;
/// Rows up to this long are joined into blocks.
const SHORT_ROW: usize = 32;
/// The elements that are worth waking a thread for.
pub const THREAD_WORK: usize = 500_000;
/// About the fewest elements that a thread takes at once.
const PART_WORK: usize = 32_768;

/// An operation on one type, compiled.
#[derive(Clone, Copy)]
pub struct Kernel<'a, const OUTPUTS: usize, const INPUTS: usize> {
    pub compute: &'a (dyn Fn(&Rows<OUTPUTS, INPUTS>) + Sync),
    pub reads_outputs: bool,
}

/// How a plane reaches the kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// As it is.
    Rows,
    /// As one long row, against which the one row of the last input repeats.
    Repeating,
    /// In blocks of this width.
    Blocks(usize),
}

/// Computes every element of the outputs, pairing all `N` tensors in row-major order.
pub fn apply<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
) -> Result<()> {
    const { assert!(N == OUTPUTS + INPUTS) };
    let layout =
        |n: usize| if n < OUTPUTS { outputs[n].layout } else { inputs[n - OUTPUTS].layout };
    let mut plan = Plan::<N>::new(from_fn(layout));
    let (rows, cols, way) = take_plane(&mut plan);

    // Threads share the rows of a plane if there are many, and else its columns.
    let by_rows = way == Way::Repeating || rows.extent >= cols.extent.min(8 * SIDE);
    let (extent, other) =
        if by_rows { (rows.extent, cols.extent) } else { (cols.extent, rows.extent) };
    let threads = pool::threads_for(layout(0).count(), THREAD_WORK);
    let unit = if threads == 1 { extent } else { if by_rows { SIDE } else { BLOCK }.min(extent) };
    let (units, least) = if threads == 1 {
        (1, 1)
    } else {
        (extent.div_ceil(unit), PART_WORK.div_ceil(unit * other))
    };

    let words = if matches!(way, Way::Blocks(_)) { N * BLOCK } else { 0 };
    pool::share(threads, plan.steps() * units, least, &|range| {
        scratch::with(words, |scratch: &mut [u64]| {
            let mut stage = Stage { memory: SpanMut::from(scratch).bytes(), held: [None; INPUTS] };
            plan.for_each_part(units, range, &mut |origins, units| {
                let own = units.start * unit..extent.min(units.end * unit);
                let (split, whole) = (own.len(), if by_rows { rows } else { cols });
                let [rows, cols] = match by_rows {
                    true => [Loop { extent: split, ..rows }, cols],
                    false => [rows, Loop { extent: split, ..cols }],
                };
                let place = |n: usize| {
                    let origin = whole.axis(n).advance(origins[n], own.start);
                    let (rows, cols) = (rows.axis(n), cols.axis(n));
                    match way {
                        Way::Rows if cols.stride == 0 => (origin, rows, Axis::UNIT),
                        Way::Repeating if n == N - 1 => (origin, Axis::UNIT, cols),
                        Way::Repeating => (
                            origin,
                            Axis::UNIT,
                            Axis { extent: rows.extent * cols.extent, stride: 1 },
                        ),
                        _ => (origin, rows, cols),
                    }
                };
                let plane = Rows {
                    outputs: from_fn(|n| {
                        let (origin, rows, cols) = place(n);
                        outputs[n].plane(origin, rows, cols)
                    }),
                    inputs: from_fn(|n| {
                        let (origin, rows, cols) = place(OUTPUTS + n);
                        inputs[n].plane(origin, rows, cols)
                    }),
                };
                match way {
                    Way::Blocks(width) => stage.by_blocks(kernel, &plane, width),
                    _ => (kernel.compute)(&plane),
                }
            });
        })
    })
}

/// The loops over the rows and the columns of a plane, and the way to compute it.
#[inline]
fn take_plane<const N: usize>(plan: &mut Plan<N>) -> (Loop<N>, Loop<N>, Way) {
    let cols = plan.take_innermost(0);
    let leaping = (1..N).find(|&tensor| cols.strides[tensor].unsigned_abs() > 1);
    let rows = plan.take_long(leaping.unwrap_or(0), (4 * SHORT_ROW).div_ceil(cols.extent));
    let last = N - 1;
    let contiguous = cols.strides[..last].iter().all(|&stride| stride == 1);
    let gapless = rows.strides[..last].iter().all(|&stride| stride == cols.extent as isize);
    let way = if contiguous
        && matches!(cols.strides[last], 0 | 1)
        && (cols.extent > SHORT_ROW || rows.extent == 1)
    {
        Way::Rows
    } else if contiguous
        && gapless
        && rows.strides[last] == 0
        && cols.strides[last] == 1
        && LANES.is_multiple_of(cols.extent)
    {
        Way::Repeating
    } else if leaping.is_some_and(|tensor| rows.strides[tensor] == 1) && rows.extent >= 4 {
        Way::Blocks(SIDE)
    } else {
        Way::Blocks(BLOCK)
    };
    (rows, cols, way)
}

/// A buffer for each operand.
struct Stage<'a, const INPUTS: usize> {
    memory: SpanMut<'a, u8>,
    /// The address and the shape of the block that each input's buffer holds. An input that repeats
    /// is thus copied once.
    held: [Option<[usize; 3]>; INPUTS],
}

impl<'a, const INPUTS: usize> Stage<'a, INPUTS> {
    fn by_blocks<const OUTPUTS: usize>(
        &mut self,
        kernel: Kernel<OUTPUTS, INPUTS>,
        plane: &Rows<OUTPUTS, INPUTS>,
        width: usize,
    ) {
        let (all_rows, all_cols) = (plane.outputs[0].rows(), plane.outputs[0].cols());
        // A multiple of 16 rows leaves no tail, whatever the width.
        let height = BLOCK / width.min(all_cols);
        let height = if height >= LANES { height / LANES * LANES } else { height };
        for cols in blocks(0..all_cols, width) {
            for rows in blocks(0..all_rows, height) {
                self.one_block(kernel, plane, [rows, cols.clone()]);
            }
        }
    }

    #[inline]
    fn one_block<const OUTPUTS: usize>(
        &mut self,
        kernel: Kernel<OUTPUTS, INPUTS>,
        plane: &Rows<OUTPUTS, INPUTS>,
        [rows, cols]: [Range<usize>; 2],
    ) {
        let inputs = from_fn(|n| {
            let block = plane.inputs[n].block(rows.clone(), cols.clone());
            block.as_one_row().unwrap_or_else(|| {
                let (buffer, content) = (
                    self.buffer(OUTPUTS + n, block),
                    [block.address(), block.rows(), block.cols()],
                );
                if self.held[n].replace(content) != Some(content) {
                    block.copy_to(buffer);
                }
                buffer.read_only().as_one_row().expect("a buffer has no gaps")
            })
        });
        let targets = plane.outputs.map(|output| output.block(rows.clone(), cols.clone()));
        let outputs = from_fn(|n| {
            targets[n].as_one_row().unwrap_or_else(|| {
                let buffer = self.buffer(n, targets[n].read_only());
                if kernel.reads_outputs {
                    targets[n].read_only().copy_to(buffer);
                }
                buffer.as_one_row().expect("a buffer has no gaps")
            })
        });
        (kernel.compute)(&Rows { outputs, inputs });
        for (n, target) in
            targets.into_iter().enumerate().filter(|(_, it)| it.as_one_row().is_none())
        {
            self.buffer(n, target.read_only()).read_only().copy_to(target);
        }
    }

    /// The buffer of operand `n`, in the type and the shape of `block`.
    #[inline]
    fn buffer(&self, n: usize, block: AnyMatrix) -> AnyMatrixMut<'a> {
        let rows = Axis { extent: block.rows(), stride: block.cols() as isize };
        let cols = Axis { extent: block.cols(), stride: 1 };
        AnyMatrix::within(self.memory, block.dtype(), n * BLOCK, [rows, cols])
    }
}
