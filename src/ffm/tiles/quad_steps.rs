//! AdaGrad's step on blocks of one quad.
//!
//! The squares of up to eight blocks are added up into one lane each, so that they share a root and
//! a division. From the gradients to the rates is one chain of some 70 cycles, and the CPU does not
//! look far enough ahead to overlap such chains. So the loop is a software pipeline, whose every
//! turn takes four segments one stage further:
//!
//! ```text
//! segment   | i                    | i - 1           | i - 2    | i - 3
//! stage     | gradients, squares   | sums and roots  | division | weights
//! ```

#![allow(unsafe_op_in_unsafe_fn, reason = "the unsafe functions pass their own duty on")]
#![allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll, and keep arrays in registers"
)]

use super::adagrad::{GUARD, Segments};
use super::prefetch::PendingSegments;
use super::runs::{RUN, for_each_run};
use super::side::Rows;
use super::slots::Slot;
use crate::ffm::options::FfmOptions;
use crate::isa::{Isa, Register, dispatch_narrow, outline};

/// Steps each segment, and clears its gradients. Meanwhile it prefetches `next`.
pub fn step_quads(segments: Segments, options: &FfmOptions, mut next: PendingSegments) {
    let pending = &mut next;
    dispatch_narrow!(|isa| step_runs(isa, segments, options, pending));
    next.finish();
}

#[inline(always)]
fn step_runs<I: Isa>(isa: I, segments: Segments, options: &FfmOptions, next: &mut PendingSegments) {
    for_each_run!(I, segments.squares.cols(), |first, N| {
        let (run, next) = (segments.run(first, N, 4), &mut *next);
        outline!(isa, step_run::<I::F32, N>(isa, run, options, next))
    })
}

/// A number for each block of a run, in a lane each.
type PerBlock<V> = [V; RUN / 4];

/// The stages, for segments of `N` blocks.
#[derive(Clone, Copy)]
struct Stages<'a, V, const N: usize> {
    slots: &'a [Slot],
    gradients: Rows,
    weights: Rows,
    sums: Rows,
    lambda: V,
    minus_rate: V,
    /// One over the length of a latent vector.
    per_element: V,
}

/// What one stage hands to the next.
struct InFlight<V> {
    squares: PerBlock<V>,
    roots: PerBlock<V>,
    rates: PerBlock<V>,
}

#[inline(always)]
fn step_run<V: Register, const N: usize>(
    isa: V::Isa,
    Segments { slots, gradients, weights, squares }: Segments,
    options: &FfmOptions,
    pending: &mut PendingSegments,
) {
    assert!([gradients.cols(), weights.cols(), squares.cols()] == [4 * N, 4 * N, N]);
    assert!(gradients.rows() == slots.len() && squares.rows() == weights.rows());
    let stages = Stages::<V, N> {
        slots,
        gradients: Rows::of(gradients),
        weights: Rows::of(weights),
        sums: Rows::of(squares),
        lambda: V::splat(isa, options.lambda_latent),
        minus_rate: V::splat(isa, -options.learning_rate),
        per_element: V::splat(isa, (options.latent_dim as f32).recip()),
    };
    let any = [stages.per_element; RUN / 4];
    let (state, len) = (&mut InFlight { squares: any, roots: any, rates: any }, slots.len());
    // A copy can stay in registers.
    let (mut next, mut index) = (*pending, 0);
    // SAFETY: `Batch` and `BlockSums` give slots only to rows that the weights have, and each stage
    // gets a slot's index.
    unsafe {
        while index < len + 3 {
            if (3..len).contains(&index) {
                for index in index..len {
                    next.take_one(if N.is_power_of_two() { N.div_ceil(4) } else { 3 });
                    stages.turn(index, [true; 3], state);
                }
                index = len;
            }
            // At both ends, some stages have no segment.
            stages.turn(index, [0, 1, 3].map(|lag| index.wrapping_sub(lag) < len), state);
            index += 1;
        }
    }
    *pending = next;
}

impl<V: Register, const N: usize> Stages<'_, V, N> {
    /// One turn of the pipeline. The flags say whether the slots `index`, `index - 1` and
    /// `index - 3` are there.
    ///
    /// # Safety
    /// The flags are true to `slots`, whose rows the matrices have.
    #[inline(always)]
    unsafe fn turn(self, index: usize, [first, second, last]: [bool; 3], state: &mut InFlight<V>) {
        if last {
            self.descend(index - 3, state.rates);
        }
        for vector in 0..N.div_ceil(V::LANES) {
            // Each quad of this has the rates for the same quad of four vectors.
            let block_of = |lane| lane % 4 * V::LANES / 4 + lane / 4;
            state.rates[vector] = permuted(self.minus_rate / state.roots[vector], block_of);
        }
        if second {
            state.roots = self.add_to_sums(index - 1, state.squares);
        }
        if first {
            state.squares = self.add_penalty(index);
        }
    }

    /// Completes the gradients of a slot, and returns the sum of their squares for each block.
    ///
    /// # Safety
    /// There is such a slot.
    #[inline(always)]
    unsafe fn add_penalty(self, index: usize) -> PerBlock<V> {
        let (isa, slot) = (self.lambda.isa(), self.slots.get_unchecked(index));
        let (gradients, weights) = (self.gradients.at(index), self.weights.at(slot.row as usize));
        let (guard, decay) = (V::splat(isa, GUARD), V::splat(isa, slot.weight) * self.lambda);
        let (mut squares, mut totals) = ([[V::zero(isa); 4]; RUN / 4], [guard; RUN / 4]);
        for vector in 0..(4 * N).div_ceil(V::LANES) {
            let (at, len) = part_of::<V>(4 * N, vector);
            let of_loss = V::load(isa, gradients.add(at), len);
            let gradient = decay.mul_add(V::load(isa, weights.add(at), len), of_loss) - guard;
            gradient.store(gradients.add(at), len);
            squares[vector / 4][vector % 4] = gradient * gradient;
        }
        for vector in 0..N.div_ceil(V::LANES) {
            let [a, b, c, d] = V::transpose_quads(squares[vector]);
            let quads = V::LANES / 4;
            totals[vector] = permuted((a + c) + (b + d), |block| block % quads * 4 + block / quads);
        }
        totals
    }

    /// Adds the mean squares to AdaGrad's sums, and returns the roots of those.
    ///
    /// # Safety
    /// There is such a slot.
    #[inline(always)]
    unsafe fn add_to_sums(self, index: usize, mut squares: PerBlock<V>) -> PerBlock<V> {
        let sums = self.sums.at(self.slots.get_unchecked(index).row as usize);
        for vector in 0..N.div_ceil(V::LANES) {
            let (isa, (at, len)) = (self.lambda.isa(), part_of::<V>(N, vector));
            let sum = squares[vector].mul_add(self.per_element, V::load(isa, sums.add(at), len));
            sum.store(sums.add(at), len);
            squares[vector] = sum.sqrt();
        }
        squares
    }

    /// Moves the weights against their gradients, and clears those.
    ///
    /// # Safety
    /// There is such a slot.
    #[inline(always)]
    unsafe fn descend(self, index: usize, rates: PerBlock<V>) {
        let (isa, row) = (self.lambda.isa(), self.slots.get_unchecked(index).row as usize);
        let (gradients, weights) = (self.gradients.at(index), self.weights.at(row));
        for vector in 0..(4 * N).div_ceil(V::LANES) {
            let (at, len) = part_of::<V>(4 * N, vector);
            let rate = V::transpose_quads([rates[vector / 4]; 4])[vector % 4];
            let (gradients, weights) = (gradients.add(at), weights.add(at));
            rate.mul_add(V::load(isa, gradients, len), V::load(isa, weights, len))
                .store(weights, len);
            V::splat(isa, GUARD).store(gradients, len);
        }
    }
}

/// Where a vector starts among `len` floats, and how many of them it has.
#[inline(always)]
fn part_of<V: Register>(len: usize, vector: usize) -> (usize, usize) {
    (vector * V::LANES, V::LANES.min(len - vector * V::LANES))
}

/// The vector whose lane i is lane `source(i)` of another. That is one shuffle, or none.
#[inline(always)]
fn permuted<V: Register>(vector: V, source: impl Fn(usize) -> usize) -> V {
    let (mut before, mut after) = ([0.0; RUN], [0.0; RUN]);
    // Without `in_order`, the compiler would merge it with its neighbours into slower ones.
    vector.in_order().write(&mut before);
    for lane in 0..V::LANES {
        after[lane] = before[source(lane)];
    }
    V::read(vector.isa(), &after).in_order()
}
