//! AdaGrad's steps. Their roots and divisions are rounded exactly, so every CPU gives the same bits.
//!
//! A latent vector has one sum of squared gradients, which grows by the mean over its elements
//! (Chin et al., 2015). That takes a fraction of the memory and of the roots that a sum for each
//! element would.

use super::prefetch::PendingSegments;
use super::runs::RUN;
use super::side::for_each_vector;
use super::slots::Slot;
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{Isa, NarrowIsa, Register, Vector};
use crate::runtime::{AlignedBuffer, Result};
use crate::view::{Chunk, Matrix, MatrixMut, SpanMut, blocks};

/// 2^-80. Each gradient is added up on top of this, and then has it taken away again. That rounds
/// a tiny gradient to a multiple of 2^-104, so the penalty stops shrinking an unused weight before
/// any number becomes subnormal. CPUs differ in which of the smallest numbers they flush to zero.
pub const GUARD: f32 = f32::from_bits((127 - 80) << 23);
/// The segments that go through one part of the step before the next. For a single one, the CPU
/// would wait for one long chain of operations, from the gradient through the root to the weight.
const SEGMENTS: usize = 8;

/// What one example contributes to every step.
#[derive(Clone, Copy, Default)]
pub struct ExampleStep {
    /// The example's weight.
    pub weight: f32,
    /// That times the derivative of the loss by the response.
    pub gradient: f32,
}

/// `len` floats of `room`, which grows as needed. They are all [`GUARD`], and a step leaves them so.
pub fn room_for_gradients(room: &mut AlignedBuffer, len: usize) -> Result<SpanMut<'_>> {
    if room.len() < len {
        *room = AlignedBuffer::zeroed(len + len / 8)?;
        room.fill(GUARD);
    }
    Ok(SpanMut::from(&mut room[..len]))
}

/// Steps a single weight, whose gradient is that of the loss plus `decay` times the weight. It
/// returns the new weight and sum of squares.
#[inline(always)]
pub fn scalar_step(
    isa: impl Isa,
    [learning_rate, decay]: [f32; 2],
    loss_gradient: f32,
    [weight, square]: [f32; 2],
) -> [f32; 2] {
    let gradient = isa.mul_add(decay, weight, GUARD) + loss_gradient - GUARD;
    let square = isa.mul_add(gradient, gradient, square);
    [weight - learning_rate * gradient / square.sqrt(), square]
}

/// The segments that one side of a tile has used in a batch.
#[derive(Clone, Copy)]
pub struct Segments<'a> {
    pub slots: &'a [Slot],
    /// The gradients of the loss plus [`GUARD`], in a row for each slot. A step leaves that alone.
    pub gradients: MatrixMut<'a>,
    /// The array of weights that has the segments.
    pub weights: MatrixMut<'a>,
    /// Their sums of squared gradients, with a column for each block.
    pub squares: MatrixMut<'a>,
}

impl<'a> Segments<'a> {
    /// Steps each segment, and clears its gradients. Meanwhile it prefetches `next`.
    pub fn step(self, shape: Shape, options: &FfmOptions, next: PendingSegments) {
        let fields = self.squares.cols();
        let steps = 2 * fields.div_ceil(RUN) * self.slots.len().div_ceil(SEGMENTS);
        let next = &mut next.in_steps(steps);
        dispatch_shape!(
            shape,
            isa,
            _DIM,
            {
                for run in blocks(0..fields, RUN) {
                    self.run(run.start, run.len(), shape.dim)
                        .step_run(isa, shape.dim, options, next)
                }
            },
            [8, 12, 16, 20, 32]
        )
    }

    /// `count` of the blocks of each segment, which have `dim` floats each.
    #[inline(always)]
    pub fn run(self, first: usize, count: usize, dim: usize) -> Self {
        let floats = Chunk::at(first * dim, count * dim);
        Self {
            gradients: self.gradients.cols_at(floats),
            weights: self.weights.cols_at(floats),
            squares: self.squares.cols_at(Chunk::at(first, count)),
            ..self
        }
    }

    /// [`Self::step`] for segments of up to [`RUN`] blocks.
    #[inline(always)]
    fn step_run<I: NarrowIsa>(
        self,
        isa: I,
        dim: usize,
        options: &FfmOptions,
        next: &mut PendingSegments,
    ) {
        let FfmOptions { learning_rate, lambda_latent, latent_dim, .. } = *options;
        let (per_element, count) = ((latent_dim as f32).recip(), self.squares.cols());
        // The new sum of each block, and then the factor of its gradients, which is negative.
        let mut buffer = [1.0; SEGMENTS * RUN];
        let rates = SpanMut::from(&mut buffer[..]);
        for (slots, first) in self.slots.chunks(SEGMENTS).zip((0..).step_by(SEGMENTS)) {
            let gradients = self.gradients.rows_at(Chunk::at(first, slots.len()));
            let part = Self { slots, gradients, ..self };
            next.step();
            for (index, slot) in slots.iter().enumerate() {
                let (segment, squares) = (
                    part.segment(index, rates, lambda_latent),
                    self.squares.row(slot.row as usize),
                );
                segment.add_squares::<I::F32x8>(isa, dim, per_element, squares);
            }
            next.step();
            for at in Chunk::split(I::F32::LANES, SEGMENTS * count).0 {
                let sums: I::F32 = rates.load(isa, at);
                rates.store(at, sums.constant(-learning_rate) / sums.sqrt());
            }
            for index in 0..slots.len() {
                part.segment(index, rates, lambda_latent).descend::<I::F32>(isa, dim);
            }
        }
    }

    /// The segment of a slot. `rates` has a place for each block of each slot.
    #[inline(always)]
    fn segment(self, index: usize, rates: SpanMut<'a>, lambda: f32) -> Segment<'a> {
        Segment {
            gradients: self.gradients.row(index),
            weights: self.weights.row(self.slots[index].row as usize),
            rates: Matrix::dense(rates, self.slots.len(), self.squares.cols()).row(index),
            decay: self.slots[index].weight * lambda,
        }
    }
}

/// Up to [`RUN`] blocks of a segment, each of which is one latent vector.
#[derive(Clone, Copy)]
struct Segment<'a> {
    gradients: SpanMut<'a>,
    weights: SpanMut<'a>,
    /// One for each block: its sum of squares, and later minus its learning rate.
    rates: SpanMut<'a>,
    /// The gradient of the penalty is this times the weight.
    decay: f32,
}

impl<'a> Segment<'a> {
    /// Adds `per_element` times the squares of each block's gradients to its sum, and copies that to
    /// `rates`. `V` has eight lanes on every back end.
    #[inline(always)]
    fn add_squares<V: Vector>(self, isa: V::Isa, dim: usize, per_element: f32, sums: SpanMut) {
        for index in 0..self.rates.len() {
            let (block, mut squares) = (self.block(index, dim), V::zero(isa));
            for_each_vector!(V::LANES, dim, |at| {
                let gradient: V = block.gradient(isa, at);
                squares = gradient.mul_add(gradient, squares);
            });
            let sum = isa.mul_add(squares.sum(), per_element, sums.get(index));
            sums.set(index, sum);
            self.rates.set(index, sum);
        }
    }

    /// The gradient of the loss and the penalty. Both parts of the step compute it, to save a store.
    #[inline(always)]
    fn gradient<V: Vector>(self, isa: V::Isa, at: Chunk) -> V {
        let (decay, guard) = (V::splat(isa, self.decay), V::splat(isa, GUARD));
        decay.mul_add(self.weights.load(isa, at), self.gradients.load(isa, at)) - guard
    }

    /// Moves each block against its gradients, and clears those.
    #[inline(always)]
    fn descend<V: Register>(self, isa: V::Isa, dim: usize) {
        for index in 0..self.rates.len() {
            let (block, rate) = (self.block(index, dim), V::splat(isa, self.rates.get(index)));
            for_each_vector!(V::LANES, dim, |at| block.descend_at(at, rate));
        }
    }

    #[inline(always)]
    fn descend_at<V: Vector>(self, at: Chunk, rate: V) {
        let (Self { gradients, weights, .. }, isa) = (self, rate.isa());
        weights.store(at, rate.mul_add(self.gradient(isa, at), weights.load(isa, at)));
        gradients.store(at, V::splat(isa, GUARD));
    }

    #[inline(always)]
    fn block(self, index: usize, dim: usize) -> Self {
        let block = |floats: SpanMut<'a>| Matrix::dense(floats, self.rates.len(), dim).row(index);
        Self { gradients: block(self.gradients), weights: block(self.weights), ..self }
    }
}
