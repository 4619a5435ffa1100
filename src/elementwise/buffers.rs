//! Takes a plane to the row kernel block by block. An operand whose block is not contiguous is copied to a
//! buffer in L1. That also joins short rows, so that they fill whole vectors.

use std::array::from_fn;
use std::mem;
use std::ops::Range;

use super::row::{Kernel, LANES, Rows};
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, SpanMut, blocks};

/// The elements in a block. One of `f64` has half as many.
pub const BLOCK: usize = 4096;
/// Rows up to this long are joined into blocks.
pub const SHORT_ROW: usize = 32;
/// The same if that takes no copy, but of an input that is broadcast.
pub const JOINABLE_ROW: usize = 128;

/// A buffer for each operand.
pub struct Buffers<'a, const INPUTS: usize> {
    memory: SpanMut<'a, u8>,
    /// The address and the shape of the block that each input's buffer holds. A broadcast input
    /// asks for the same block again and again, and is copied only once.
    held: [Option<[usize; 3]>; INPUTS],
    /// Whether the tensors are worth prefetching.
    is_large: bool,
}

impl<'a, const INPUTS: usize> Buffers<'a, INPUTS> {
    /// `memory` has [`BLOCK`] words for each operand.
    pub fn new(memory: &'a mut [u64], is_large: bool) -> Self {
        Self { memory: SpanMut::from(memory).bytes(), held: [None; INPUTS], is_large }
    }

    /// Computes a plane in blocks of at most that `width`.
    pub fn by_blocks<const OUTPUTS: usize>(
        &mut self,
        kernel: Kernel<OUTPUTS, INPUTS>,
        plane: &Rows<OUTPUTS, INPUTS>,
        width: usize,
    ) {
        let (all_rows, all_cols) = (plane.outputs[0].rows(), plane.outputs[0].cols());
        let most = BLOCK * size_of::<f32>() / plane.outputs[0].dtype().size().max(size_of::<f32>());
        let width = width.min(most);
        let height = most / width.min(all_cols);
        // A multiple of 16 rows leaves no tail, whatever the width.
        let height = if height >= LANES { height / LANES * LANES } else { height };
        let (bands, strips) = (|| blocks(0..all_rows, height), || blocks(0..all_cols, width));
        // With a transposed input, finish each band of rows first, which follows the output's
        // memory. Otherwise go down each strip of columns, so that a broadcast row stays in its
        // buffer.
        if plane.inputs.iter().any(|input| input.is_transposed()) {
            bands().for_each(|rows| {
                strips().for_each(|cols| self.one_block(kernel, plane, [rows.clone(), cols]))
            });
        } else {
            strips().for_each(|cols| {
                bands().for_each(|rows| self.one_block(kernel, plane, [rows, cols.clone()]))
            });
        }
    }

    fn one_block<const OUTPUTS: usize>(
        &mut self,
        kernel: Kernel<OUTPUTS, INPUTS>,
        plane: &Rows<OUTPUTS, INPUTS>,
        [rows, cols]: [Range<usize>; 2],
    ) {
        let targets = plane.outputs.map(|output| output.block(rows.clone(), cols.clone()));
        let sources = plane.inputs.map(|input| input.block(rows.clone(), cols.clone()));
        let mut all = targets.iter().map(|it| it.read_only()).chain(sources);
        if self.is_large {
            // The copy kernel prefetches what it transposes.
            all.clone().filter(|it| !it.is_transposed()).for_each(AnyMatrix::prefetch);
        }
        // Rows of middling length are joined too, unless that takes more copies.
        let joins = cols.len() <= SHORT_ROW
            || cols.len() <= JOINABLE_ROW && all.all(|it| !has_gaps_between_rows(it));
        let inputs = from_fn(|n| {
            let block = sources[n];
            as_rows(block, joins).unwrap_or_else(|| {
                let buffer = self.buffer(OUTPUTS + n, block);
                let content = Some([block.address(0, 0).addr(), block.rows(), block.cols()]);
                if mem::replace(&mut self.held[n], content) != content {
                    block.copy_to(buffer);
                }
                as_rows(buffer.read_only(), joins).expect("a buffer suits the kernel")
            })
        });
        let outputs = from_fn(|n| {
            as_rows(targets[n], joins).unwrap_or_else(|| {
                let buffer = self.buffer(n, targets[n].read_only());
                if kernel.reads_outputs {
                    targets[n].read_only().copy_to(buffer);
                }
                as_rows(buffer, joins).expect("a buffer suits the kernel")
            })
        });
        // Short rows would leave cache lines partly written.
        let streamed =
            plane.streamed && rows.len() == 1 && targets.iter().all(|it| it.has_contiguous_rows());
        (kernel.compute)(&Rows { outputs, inputs, streamed });
        for (n, &target) in
            targets.iter().enumerate().filter(|(_, it)| as_rows(**it, joins).is_none())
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

/// Whether a block has contiguous rows of its own, which do not follow each other.
#[inline]
fn has_gaps_between_rows(block: AnyMatrix) -> bool {
    block.has_contiguous_rows()
        && block.as_one_row().is_none()
        && block.transposed().col_bytes() != 0
}

/// The block in a form that the kernel takes, if it needs no copy: contiguous rows, or if it `joins`
/// them into one, rows without gaps.
#[inline]
fn as_rows<Access: Copy>(block: AnyMatrix<Access>, joins: bool) -> Option<AnyMatrix<Access>> {
    if joins { block.as_one_row() } else { block.has_contiguous_rows().then_some(block) }
}
