//! The route for tensors that have no large plane in common: those of many short axes, of shapes that
//! share no factor, and of inputs that repeat with different periods.
//!
//! The output is cut into boxes. Each operand's share of a box is one contiguous row, in place if
//! that is how it lies, and else in a buffer.

use std::array::from_fn;
use std::mem;

use super::planes::{Kernel, PART_WORK, THREAD_WORK};
use super::row::Rows;
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Boxes, Layout, Selection, Tensor, TensorMut};
use crate::view::{AnyMatrix, Axis, Shared, SpanMut};

/// The most elements of a box. They repay planning its copies, and stay in L2.
const BOX: usize = 8192;

/// Computes every element of the outputs. Each of the `N` tensors is read in the row-major order of
/// its shape in `shapes`, to which one of its axes may repeat.
#[inline(never)]
pub fn apply<const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    kernel: Kernel<OUTPUTS, INPUTS>,
    outputs: [TensorMut; OUTPUTS],
    inputs: [Tensor; INPUTS],
    shapes: [&Layout; N],
) -> Result<()> {
    let (boxes, dtype) = (Boxes::new(shapes[0], BOX), outputs[0].dtype);
    let words = (BOX.min(shapes[0].count()) * dtype.size()).next_multiple_of(64) / size_of::<u64>();
    let threads = pool::threads_for(shapes[0].count(), THREAD_WORK);
    #[allow(unsafe_code)]
    // SAFETY: the threads take different positions, and each input is the very view of an output or
    // apart from it.
    let tensors = unsafe { Shared::new((&outputs, &inputs)) };
    pool::share(threads, boxes.count(), PART_WORK / BOX, &|range| {
        let (outputs, inputs) = tensors.get();
        scratch::with(N * words, |scratch: &mut [u64]| {
            let scratch = SpanMut::from(scratch);
            let buffer = |n: usize| scratch.slice(n * words..(n + 1) * words).bytes();
            // What each input's buffer holds. A broadcast input asks for the same again and again.
            let mut held = [None; INPUTS];
            for positions in range.map(|index| boxes.positions(index)) {
                let own = |n: usize| Selection::flat(shapes[n], positions.clone());
                let row = [Axis::UNIT, Axis { extent: positions.len(), stride: 1 }];
                let in_buffer = |n: usize| AnyMatrix::within(buffer(n), dtype, 0, row);

                let sources = from_fn(|index| {
                    let (n, input) = (OUTPUTS + index, inputs[index]);
                    if let Some(offset) = own(n).offset_if_dense(input.layout) {
                        return input.plane(offset, row[0], row[1]);
                    }
                    let is_one_box = input.layout.extents().eq(shapes[0].extents());
                    let content = is_one_box
                        .then(|| (input.layout.offset_of(positions.start), positions.len()));
                    if mem::replace(&mut held[index], content) != content || !is_one_box {
                        own(n).gather(input, buffer(n));
                    }
                    in_buffer(n).read_only()
                });
                let offsets: [_; OUTPUTS] = from_fn(|n| own(n).offset_if_dense(outputs[n].layout));
                let buffered = || (0..OUTPUTS).filter(|&n| offsets[n].is_none());
                if kernel.reads_outputs {
                    buffered().for_each(|n| own(n).gather(outputs[n].read_only(), buffer(n)));
                }
                let targets = from_fn(|n| match offsets[n] {
                    Some(offset) => outputs[n].plane(offset, row[0], row[1]),
                    None => in_buffer(n),
                });
                (kernel.compute)(&Rows { outputs: targets, inputs: sources, streamed: false });
                buffered().for_each(|n| own(n).scatter(buffer(n).read_only(), outputs[n]));
            }
        })
    })
}
