//! The kernels of a tile of pairs: its shares of the responses, and its steps.

use std::iter::zip;

use super::adagrad::{self, ExampleStep};
use super::batch::BatchView;
use super::blocks::Blocks;
use super::field_sums::{self, Filled, room_for_sums};
use super::prefetch::{CACHED_FLOATS, PrefetchQueue};
use super::side::Side;
use super::slots::Slot;
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{Isa, LINE, Pair, Vector, dispatch_narrow};
use crate::runtime::{AlignedBuffer, Result, scratch};
use crate::view::{Matrix, MatrixMut, Span, SpanMut};

/// The lanes in which a share is added up, on every back end.
const LOGICAL_LANES: usize = 8;
/// How many examples ahead the weights are prefetched, in a batch that is not learnt.
const AHEAD: usize = 2;

/// Writes each example's term of the pairs between two groups, and meanwhile prefetches `next`.
pub fn pair_shares(
    batch: BatchView,
    groups: [usize; 2],
    latent: Span,
    shares: SpanMut,
    next: PrefetchQueue,
) -> Result<()> {
    let tile = PairTile::new(batch, groups, latent);
    scratch::with(tile.room_for_sums(), |room| {
        let (shape, room) = (batch.tiling().shape(), SpanMut::from(room));
        dispatch_shape!(shape, |isa, DIM| tile
            .write_shares::<_, DIM>(isa, shape.dim, room, shares, next))
    })
}

/// Takes the step of a batch, and meanwhile prefetches `next`. The spans are all the latent
/// weights, and their sums of squared gradients. `zeros` is room for the gradients, which grows as
/// needed and is all 0 again afterwards.
pub fn update_pairs(
    batch: BatchView,
    groups: [usize; 2],
    (options, steps): (&FfmOptions, &[ExampleStep]),
    stores: [SpanMut; 2],
    zeros: &mut AlignedBuffer,
    mut next: PrefetchQueue,
) -> Result<()> {
    let tile = PairTile::new(batch, groups, stores[0].read_only());
    let (a, b) = tile.sides;
    let len_of = |side: Side| (batch.slots(side.group).len() * side.width).next_multiple_of(LINE);
    let second_start = if tile.is_diagonal() { 0 } else { len_of(a) };
    let len = second_start + len_of(b);
    if zeros.len() < len {
        *zeros = AlignedBuffer::zeroed(len + len / 8)?;
    }
    let zeros = SpanMut::from(&mut zeros[..]);
    // A row for each slot of a side.
    let matrix = |side: Side, start| {
        Matrix::dense(zeros.slice(start..len), batch.slots(side.group).len(), side.width)
    };
    let gradients = (matrix(a, 0), matrix(b, second_start));
    let squares = PrefetchQueue::new(batch, groups, stores[1].read_only());
    scratch::with(tile.room_for_sums(), |room| {
        let (shape, room) = (batch.tiling().shape(), SpanMut::from(room));
        dispatch_shape!(shape, |isa, DIM| {
            tile.add_gradients::<_, DIM>(isa, shape.dim, steps, gradients, room, squares)
        })
    })?;
    next = take_steps(a, batch.slots(a.group), options, gradients.0, stores, next);
    if !tile.is_diagonal() {
        next = take_steps(b, batch.slots(b.group), options, gradients.1, stores, next);
    }
    next.finish();
    Ok(())
}

/// Steps the segment of each slot, whose loss has a row of `gradients`, and clears that row. It
/// prefetches as many segments of `next`, and returns the rest.
fn take_steps<'a>(
    side: Side,
    slots: &[Slot],
    options: &FfmOptions,
    gradients: MatrixMut,
    stores: [SpanMut; 2],
    next: PrefetchQueue<'a>,
) -> PrefetchQueue<'a> {
    #[inline(always)]
    fn run<'a, I: Isa>(
        isa: I,
        (side, slots): (Side, &[Slot]),
        [rate, lambda]: [f32; 2],
        gradients: MatrixMut,
        [weights, squares]: [SpanMut; 2],
        mut next: PrefetchQueue<'a>,
    ) -> PrefetchQueue<'a> {
        for (index, slot) in slots.iter().enumerate() {
            next.advance(1);
            let rates = [I::F32::splat(isa, rate), I::F32::splat(isa, slot.weight * lambda)];
            let own =
                [weights.slice(side.segment(slot.row)), squares.slice(side.segment(slot.row))];
            adagrad::step(rates, gradients.row(index).slice(0..side.width), own);
        }
        next
    }
    let rates = [options.learning_rate, options.lambda_latent];
    dispatch_narrow!(|isa| run(isa, (side, slots), rates, gradients, stores, next))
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

    /// Whether an example has so many entries in its fields that they make more pairs than they
    /// have blocks.
    #[inline(always)]
    fn needs_sums(self, example: usize) -> bool {
        self.batch.is_crowded(example, self.groups()) && {
            let ((a, firsts), (b, seconds)) = self.filled(example);
            let [m, n] = [firsts.len(), seconds.len()];
            m.saturating_mul(n) > m * b.fields + n * a.fields
        }
    }

    /// The floats for [`field_sums`], or 0 if no example needs them.
    fn room_for_sums(self) -> usize {
        let needed =
            self.batch.has_crowded() && (0..self.batch.len()).any(|it| self.needs_sums(it));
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
        mut next: PrefetchQueue,
    ) {
        let per_example = next.len().div_ceil(self.batch.len().max(1));
        // A batch that is not learnt has no slots, so no earlier pass has fetched its weights.
        let fetches_own = self.batch.learnt() == 0 && self.latent.len() > CACHED_FLOATS;
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        for example in 0..self.batch.len() {
            next.advance(per_example);
            if fetches_own {
                self.prefetch_ahead_of(example);
            }
            let share = if let Some(quads) = blocks.as_quads(example) {
                quads.share::<I::F32>(isa)
            } else if const { I::F32::LANES == LOGICAL_LANES } {
                self.share::<I::F32, DIM>(isa, blocks, example, dim, room)
            } else {
                self.share::<Pair<I::F32>, DIM>(isa, blocks, example, dim, room)
            };
            shares.set(example, share);
        }
    }

    #[inline(always)]
    fn share<V: Vector, const DIM: usize>(
        self,
        isa: V::Isa,
        blocks: Blocks<DIM>,
        example: usize,
        dim: usize,
        room: SpanMut,
    ) -> f32 {
        assert!(V::LANES == LOGICAL_LANES);
        if self.needs_sums(example) {
            field_sums::share::<V>(isa, self.filled(example), dim, self.latent, room).sum()
        } else {
            blocks.share::<V>(isa, example).sum()
        }
    }

    /// Adds up the gradients of the batch's loss, for each side in a row for each slot.
    #[inline(always)]
    fn add_gradients<I: Isa, const DIM: usize>(
        self,
        isa: I,
        dim: usize,
        steps: &[ExampleStep],
        gradients: (MatrixMut, MatrixMut),
        room: SpanMut,
        mut next: PrefetchQueue,
    ) {
        let per_example = next.len().div_ceil(self.batch.learnt());
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        for (example, step) in zip(0..self.batch.learnt(), steps) {
            next.advance(per_example);
            let gradient = I::F32::splat(isa, step.gradient);
            if let Some(quads) = blocks.as_quads(example) {
                quads.add_gradients(gradient, gradients.0);
                if !self.is_diagonal() {
                    quads.mirrored().add_gradients(gradient, gradients.1);
                }
            } else if self.needs_sums(example) {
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

    /// Prefetches the weights of the example that is [`AHEAD`], or at first of all up to that.
    #[inline(always)]
    fn prefetch_ahead_of(self, example: usize) {
        for later in if example == 0 { 0 } else { example + AHEAD }..example + AHEAD + 1 {
            self.prefetch(self.sides.0, later);
            if !self.is_diagonal() {
                self.prefetch(self.sides.1, later);
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, side: Side, example: usize) {
        for entry in self.batch.entries_in(example, side.group) {
            side.prefetch(self.latent, entry.row);
        }
    }
}
