//! The steps of sparse examples that have several entries in a field.
//!
//! Such an example uses a block in several pairs, whose gradients tend to agree. With a step for each
//! pair, AdaGrad's sums would grow too slowly, and the steps would overshoot. So the gradients of a
//! batch are added up first, as those of dense examples are, but with a slot for each block.

use std::iter::once;
use std::ops::Range;

use super::adagrad::{ExampleStep, Segments, room_for_gradients};
use super::pair_lists::Pair;
use super::pairs::step_segments;
use super::prefetch::PendingSegments;
use super::side::for_each_vector;
use super::slots::Slots;
use super::tiling::Tiling;
use crate::ffm::arrays::resize;
use crate::ffm::options::FfmOptions;
use crate::isa::{Isa, Vector, dispatch_narrow};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Matrix, MatrixMut, SpanMut};

/// The slots of the blocks that some pairs use. It is kept only for its memory.
#[derive(Default)]
pub struct BlockSums {
    /// For the first side of each pair and then for the second, the block's number in its array.
    blocks: Vec<u32>,
    slot_of_block: Vec<u32>,
    slots: Slots,
}

impl BlockSums {
    /// Takes one step on each block of a tile's listed pairs, as far as `steps` has their examples.
    /// The spans and `room` are those of [`super::update_pairs`].
    #[inline(never)]
    pub fn update(
        &mut self,
        tiling: &Tiling,
        ([a, b], pairs): ([usize; 2], &[Pair]),
        (options, steps): (&FfmOptions, &[ExampleStep]),
        [weights, squares]: [SpanMut; 2],
        room: &mut AlignedBuffer,
    ) -> Result<()> {
        let pairs = &pairs[..pairs.partition_point(|pair| (pair.example as usize) < steps.len())];
        if pairs.is_empty() {
            return Ok(());
        }
        // The first entry's block is for a field of the second group, and so lies in that one's array.
        let (groups, of_squares, dim) = ([b, a], tiling.of_squares(), tiling.shape().dim);
        self.assign(pairs, groups.map(|group| of_squares.array(group)))?;
        let slots = [self.slots.of(0), self.slots.of(usize::from(a != b))];
        let second_start = if a == b { 0 } else { slots[0].len() * dim };
        let room = room_for_gradients(room, second_start + slots[1].len() * dim)?;
        let sides = [0, 1].map(|side| {
            let (array, slots) = (of_squares.array(groups[side]), slots[side]);
            let gradients = room.slice(side * second_start..room.len());
            Segments {
                slots,
                gradients: Matrix::dense(gradients, slots.len(), dim),
                weights: Matrix::dense(weights.slice(tiling.array(groups[side])), array.len(), dim),
                squares: Matrix::dense(squares.slice(array.clone()), array.len(), 1),
            }
        });
        self.add_gradients(pairs, steps, &sides);
        for &side in &sides[..1 + usize::from(a != b)] {
            step_segments(side, tiling.shape(), options, PendingSegments::default());
        }
        Ok(())
    }

    /// Gives each block a slot without a penalty. `arrays` are the places of each side's sums, and
    /// two sides with the same array have the same slots.
    fn assign(&mut self, pairs: &[Pair], arrays: [Range<usize>; 2]) -> Result<()> {
        let (Self { blocks, slot_of_block, slots }, count) = (self, pairs.len());
        resize(blocks, 2 * count)?;
        resize(slot_of_block, 2 * count)?;
        for (side, blocks) in blocks.chunks_mut(count).enumerate() {
            for (block, pair) in blocks.iter_mut().zip(pairs) {
                assert!(arrays[side].contains(&pair.sums[side]));
                *block = (pair.sums[side] - arrays[side].start) as u32;
            }
        }
        let len = if arrays[0] == arrays[1] { 2 * count } else { count };
        for (side, array) in arrays[..2 * count / len].iter().enumerate() {
            let own = once((side * len..(side + 1) * len, 0.0));
            slots.assign(side, (blocks, slot_of_block), own, array.len())?;
        }
        Ok(())
    }

    /// The gradient of each block is the other block of its pair, times both values and the gradient
    /// of the example's loss.
    fn add_gradients(&self, pairs: &[Pair], steps: &[ExampleStep], sides: &[Segments; 2]) {
        dispatch_narrow!(|isa| {
            for (index, pair) in pairs.iter().enumerate() {
                let (factor, places) =
                    (steps[pair.example as usize].gradient * pair.x, [index, pairs.len() + index]);
                for (own, other) in [(0, 1), (1, 0)] {
                    sides[own].squares.row(self.blocks[places[own]] as usize).prefetch(0);
                    let sum = sides[own].gradients.row(self.slot_of_block[places[own]] as usize);
                    add_scaled(isa, sum, factor, sides[other].weights, self.blocks[places[other]]);
                }
            }
        })
    }
}

/// `sum += factor * weights[block]`.
#[inline(always)]
fn add_scaled<I: Isa>(isa: I, sum: SpanMut, factor: f32, weights: MatrixMut, block: u32) {
    let (factor, block) =
        (I::F32::splat(isa, factor), weights.row(block as usize).slice(0..sum.len()));
    for_each_vector!(I::F32::LANES, sum.len(), |at| {
        sum.store(at, factor.mul_add(block.load(isa, at), sum.load(isa, at)))
    });
}
