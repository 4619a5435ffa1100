//! The kernels of a tile of pairs: its shares of the responses, and its steps.

use std::iter::zip;

use super::adagrad::{self, ExampleStep};
use super::batch::BatchView;
use super::blocks::Blocks;
use super::field_sums::{self, Filled, room_for_sums};
use super::side::Side;
use super::slots::Slot;
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{Isa, LINE, Pair, Vector, dispatch_narrow};
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, MatrixMut, Span, SpanMut};

/// The lanes in which a share is added up, on every back end.
const LOGICAL_LANES: usize = 8;
/// A model of fewer floats stays in the cache, and prefetching it would only take time.
const CACHED_FLOATS: usize = 1 << 18;
/// How many examples ahead the weights are prefetched.
const AHEAD: usize = 3;

/// Writes each example's term of the pairs between two groups.
pub fn pair_shares(
    batch: BatchView,
    groups: [usize; 2],
    latent: Span,
    shares: SpanMut,
) -> Result<()> {
    let tile = PairTile::new(batch, groups, latent);
    scratch::with(tile.room_for_sums(), |room| {
        let (shape, room) = (batch.tiling().shape(), SpanMut::from(room));
        dispatch_shape!(shape, |isa, DIM| tile.write_shares::<_, DIM>(isa, shape.dim, room, shares))
    })
}

/// Takes the step of a batch, and prefetches the weights of the `next`. The spans are all the latent
/// weights, and their sums of squared gradients.
pub fn update_pairs(
    [batch, next]: [BatchView; 2],
    groups: [usize; 2],
    options: &FfmOptions,
    steps: &[ExampleStep],
    stores: [SpanMut; 2],
) -> Result<()> {
    let tile = PairTile::new(batch, groups, stores[0].read_only());
    let (a, b) = tile.sides;
    let len_of = |side: Side| (batch.slots(side.group).len() * side.width).next_multiple_of(LINE);
    let (first_len, second_len) = (len_of(a), if tile.is_diagonal() { 0 } else { len_of(b) });
    scratch::with(first_len + second_len + tile.room_for_sums(), |room: &mut [f32]| {
        let (gradients, room) = room.split_at_mut(first_len + second_len);
        gradients.fill(0.0);
        let (gradients, room) = (SpanMut::from(gradients), SpanMut::from(room));
        // A row for each slot of a side.
        let matrix = |side: Side, start| {
            Matrix::dense(
                gradients.slice(start..gradients.len()),
                batch.slots(side.group).len(),
                side.width,
            )
        };
        let gradients = (matrix(a, 0), matrix(b, if tile.is_diagonal() { 0 } else { first_len }));
        let (shape, ahead) = (batch.tiling().shape(), (next, stores[1].read_only()));
        dispatch_shape!(shape, |isa, DIM| {
            tile.add_gradients::<_, DIM>(isa, shape.dim, steps, gradients, room, ahead)
        });
        take_steps(a, batch.slots(a.group), options, gradients.0.read_only(), stores);
        if !tile.is_diagonal() {
            take_steps(b, batch.slots(b.group), options, gradients.1.read_only(), stores);
        }
    })
}

/// Steps the segment of each slot, whose loss has a row of `gradients`.
fn take_steps(
    side: Side,
    slots: &[Slot],
    options: &FfmOptions,
    gradients: Matrix,
    stores: [SpanMut; 2],
) {
    #[inline(always)]
    fn run<I: Isa>(
        isa: I,
        side: Side,
        slots: &[Slot],
        [rate, lambda]: [f32; 2],
        gradients: Matrix,
        [weights, squares]: [SpanMut; 2],
    ) {
        for (index, slot) in slots.iter().enumerate() {
            let rates = [I::F32::splat(isa, rate), I::F32::splat(isa, slot.weight * lambda)];
            let own =
                [weights.slice(side.segment(slot.row)), squares.slice(side.segment(slot.row))];
            adagrad::step(rates, gradients.row(index).slice(0..side.width), own);
        }
    }
    let rates = [options.learning_rate, options.lambda_latent];
    dispatch_narrow!(|isa| run(isa, side, slots, rates, gradients, stores))
}

/// A tile of a batch.
#[derive(Clone, Copy)]
struct PairTile<'a> {
    batch: BatchView<'a>,
    sides: (Side, Side),
    latent: Span<'a>,
}

impl<'a> PairTile<'a> {
    fn new(batch: BatchView<'a>, [a, b]: [usize; 2], latent: Span<'a>) -> Self {
        Self {
            batch,
            sides: (Side::new(batch.tiling(), a, b), Side::new(batch.tiling(), b, a)),
            latent,
        }
    }

    /// Whether the two groups are one.
    #[inline(always)]
    fn is_diagonal(self) -> bool {
        self.sides.0.group == self.sides.1.group
    }

    #[inline(always)]
    fn groups(self) -> [usize; 2] {
        [self.sides.0.group, self.sides.1.group]
    }

    /// The floats for [`field_sums`], or 0 if no example needs them.
    fn room_for_sums(self) -> usize {
        let needed = (0..self.batch.len()).any(|it| self.batch.is_crowded(it, self.groups()));
        if needed { room_for_sums(self.batch.tiling(), self.groups()) } else { 0 }
    }

    #[inline(always)]
    fn filled(self, example: usize) -> (Filled<'a>, Filled<'a>) {
        let (a, b) = self.sides;
        ((a, self.batch.entries_in(example, a.group)), (b, self.batch.entries_in(example, b.group)))
    }

    #[inline(always)]
    fn write_shares<I: Isa, const DIM: usize>(
        self,
        isa: I,
        dim: usize,
        room: SpanMut,
        shares: SpanMut,
    ) {
        if const { I::F32::LANES == LOGICAL_LANES } {
            self.write_shares_in::<I::F32, DIM>(isa, dim, room, shares)
        } else {
            self.write_shares_in::<Pair<I::F32>, DIM>(isa, dim, room, shares)
        }
    }

    #[inline(always)]
    fn write_shares_in<V: Vector, const DIM: usize>(
        self,
        isa: V::Isa,
        dim: usize,
        room: SpanMut,
        shares: SpanMut,
    ) {
        assert!(V::LANES == LOGICAL_LANES);
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        // The weights of a batch that is learnt have been prefetched by the step before.
        let prefetches = self.latent.len() > CACHED_FLOATS && self.batch.learnt() == 0;
        if prefetches {
            (0..AHEAD).for_each(|example| self.prefetch_example(example));
        }
        for example in 0..self.batch.len() {
            if prefetches {
                self.prefetch_example(example + AHEAD);
            }
            let share: V = if self.batch.is_crowded(example, self.groups()) {
                field_sums::share(isa, self.filled(example), dim, self.latent, room)
            } else {
                blocks.share(isa, example)
            };
            shares.set(example, share.sum());
        }
    }

    #[inline(always)]
    fn prefetch_example(self, example: usize) {
        let ((a, firsts), (b, seconds)) = self.filled(example);
        firsts.iter().for_each(|entry| a.prefetch(self.latent, entry.row));
        if !self.is_diagonal() {
            seconds.iter().for_each(|entry| b.prefetch(self.latent, entry.row));
        }
    }

    /// Adds up the gradients of the batch's loss. This has the most arithmetic to overlap with, so it
    /// also prefetches for the step, and for the shares of the next batch.
    #[inline(always)]
    fn add_gradients<I: Isa, const DIM: usize>(
        self,
        isa: I,
        dim: usize,
        steps: &[ExampleStep],
        gradients: (MatrixMut, MatrixMut),
        room: SpanMut,
        (next, squares): (BatchView, Span),
    ) {
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        let prefetches = self.latent.len() > CACHED_FLOATS;
        for (example, step) in zip(0..self.batch.learnt(), steps) {
            if prefetches {
                self.prefetch_slots(self.sides.0, example, next, squares);
                if !self.is_diagonal() {
                    self.prefetch_slots(self.sides.1, example, next, squares);
                }
            }
            let gradient = I::F32::splat(isa, step.gradient);
            if self.batch.is_crowded(example, self.groups()) {
                field_sums::add_gradients(
                    self.filled(example),
                    dim,
                    gradient,
                    self.latent,
                    gradients,
                    room,
                );
            } else {
                blocks.add_gradients(example, gradient, gradients);
            }
        }
    }

    /// Prefetches one example's part of a side's slots. As those are in the order of first use, the
    /// weights of this batch come in time if they are taken a few parts ahead.
    #[inline(always)]
    fn prefetch_slots(self, side: Side, example: usize, next: BatchView, squares: Span) {
        let (own, later) = (self.batch.slots(side.group), next.slots(side.group));
        let part = |slots: &'_ [Slot], len: usize, index: usize| {
            (index * len).min(slots.len())..((index + 1) * len).min(slots.len())
        };
        let len = own.len().max(later.len()).div_ceil(self.batch.learnt());
        own[part(own, side.fields, example + 1)]
            .iter()
            .for_each(|slot| side.prefetch(self.latent, slot.row));
        own[part(own, len, example)].iter().for_each(|slot| side.prefetch(squares, slot.row));
        later[part(later, len, example)]
            .iter()
            .for_each(|slot| side.prefetch(self.latent, slot.row));
    }
}
