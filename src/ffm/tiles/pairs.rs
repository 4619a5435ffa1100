//! The kernels of a tile of pairs: its shares of the responses, and its steps.

use super::adagrad::{ExampleStep, Segments, room_for_gradients};
use super::batch::BatchView;
use super::blocks::Blocks;
use super::field_sums::{self, Filled, room_for_sums};
use super::forms::{Form, Forms};
use super::prefetch::{PendingSegments, PrefetchQueue};
use super::quad_steps::step_quads;
use super::quads::QuadTile;
use super::runs::RUN;
use super::side::Side;
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{Isa, LINE, NarrowIsa, Vector};
use crate::runtime::{AlignedBuffer, Result, scratch};
use crate::view::{Matrix, MatrixMut, Span, SpanMut};

/// Writes each dense example's term of the pairs between two groups, and 0 for each sparse one.
/// Meanwhile it prefetches `next`.
pub fn pair_shares(
    batch: BatchView,
    groups: [usize; 2],
    latent: Span,
    shares: SpanMut,
    next: PrefetchQueue,
) -> Result<()> {
    if batch.has_sparse() {
        let shares = shares.slice(0..batch.len());
        (0..shares.len()).for_each(|example| shares.set(example, 0.0));
    }
    if !batch.has_dense() {
        return Ok(());
    }
    let tile = PairTile::new(batch, groups, latent);
    let forms = &Forms::new(batch, tile.sides, batch.len());
    let next = &mut next.in_steps(PairTile::prefetch_steps(forms, &[tile.sides.1]));
    scratch::with(tile.room_for_sums(forms), |room| {
        let (shape, room) = (batch.tiling().shape(), SpanMut::from(room));
        dispatch_shape!(shape, |isa, DIM| {
            tile.write_shares::<_, DIM>(isa, shape.dim, forms, room, shares, next)
        })
    })
}

/// Takes the step of a batch's dense examples and of its penalties, and meanwhile prefetches `next`.
/// The spans are all the latent weights, and their sums of squared gradients. `room` is for the
/// gradients; see [`room_for_gradients`].
pub fn update_pairs(
    batch: BatchView,
    groups: [usize; 2],
    (options, steps): (&FfmOptions, &[ExampleStep]),
    [weights, squares]: [SpanMut; 2],
    room: &mut AlignedBuffer,
    next: PrefetchQueue,
) -> Result<()> {
    if groups.iter().all(|&group| batch.slots(group).is_empty()) {
        return Ok(());
    }
    let tile = PairTile::new(batch, groups, weights.read_only());
    let (a, b) = tile.sides;
    let len_of = |side: Side| (batch.slots(side.group).len() * side.width).next_multiple_of(LINE);
    let second_start = if tile.is_diagonal() { 0 } else { len_of(a) };
    let len = second_start + len_of(b);
    let room = room_for_gradients(room, len)?;
    // A row for each slot of a side.
    let matrix = |side: Side, start| {
        Matrix::dense(room.slice(start..len), batch.slots(side.group).len(), side.width)
    };
    let gradients = (matrix(a, 0), matrix(b, second_start));
    let of_squares = batch.tiling().of_squares();

    let early = PrefetchQueue::new(&of_squares, groups, &batch.all_slots(), squares.read_only());
    if batch.has_dense() {
        tile.add_gradients(steps, gradients, early)?;
    } else {
        early.finish();
    }
    let step = |side: Side, other: Side, gradients, next| {
        let (slots, tiling) = (batch.slots(side.group), batch.tiling());
        let [weights, squares] =
            [tiling.matrix(weights, other.group), of_squares.matrix(squares, other.group)];
        step_segments(
            Segments { slots, gradients, weights, squares },
            tiling.shape(),
            options,
            next,
        );
    };
    let [for_a, for_b] = next.into_sides();
    if tile.is_diagonal() {
        for_b.finish();
    } else {
        step(b, a, gradients.1, for_b);
    }
    step(a, b, gradients.0, for_a);
    Ok(())
}

/// Steps each segment, and clears its gradients. Meanwhile it prefetches `next`.
#[inline(never)]
pub(super) fn step_segments(
    segments: Segments,
    shape: Shape,
    options: &FfmOptions,
    next: PendingSegments,
) {
    match shape.dim {
        4 => step_quads(segments, options, next),
        _ => segments.step(shape, options, next),
    }
}

/// A tile of a batch.
#[derive(Clone, Copy)]
struct PairTile<'a> {
    batch: BatchView<'a>,
    sides: (Side, Side),
    latent: Span<'a>,
}

impl<'a> PairTile<'a> {
    fn new(batch: BatchView<'a>, groups: [usize; 2], latent: Span<'a>) -> Self {
        Self { batch, sides: Side::both(batch.tiling(), groups), latent }
    }

    /// Whether the two groups are one.
    fn is_diagonal(self) -> bool {
        self.sides.0.group == self.sides.1.group
    }

    #[inline(always)]
    fn groups(self) -> [usize; 2] {
        [self.sides.0.group, self.sides.1.group]
    }

    /// The floats for the sums of a side, or 0 if no example needs them.
    fn room_for_sums(self, forms: &Forms) -> usize {
        let is_needed = forms.of(Form::Summed).len() > 0;
        if is_needed { room_for_sums(self.batch.tiling(), self.groups()) } else { 0 }
    }

    /// How often a pass starts on an example. A [`QuadTile`] does so for each run of the sides that
    /// have the `partners`.
    fn prefetch_steps(forms: &Forms, partners: &[Side]) -> usize {
        let runs: usize = partners.iter().map(|side| side.fields.div_ceil(RUN)).sum();
        let count = |form| forms.of(form).len();
        runs * (count(Form::Uniform) + count(Form::Complete))
            + count(Form::Summed)
            + count(Form::Pairs)
    }

    #[inline(always)]
    fn filled(self, example: usize) -> (Filled<'a>, Filled<'a>) {
        let (a, b) = self.sides;
        ((a, self.batch.entries_in(example, a.group)), (b, self.batch.entries_in(example, b.group)))
    }

    #[inline(always)]
    fn write_shares<I: NarrowIsa, const DIM: usize>(
        self,
        isa: I,
        dim: usize,
        forms: &Forms,
        room: SpanMut,
        shares: SpanMut,
        next: &mut PrefetchQueue,
    ) {
        if DIM == 4 {
            (0..self.batch.len()).for_each(|example| shares.set(example, 0.0));
            QuadTile::new(self.batch, self.groups(), self.latent)
                .add_shares(isa, forms, shares, next);
        }
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        for example in forms.of(Form::Pairs) {
            next.step();
            shares.set(example, blocks.share::<I::F32x8>(isa, example).sum());
        }
        for example in forms.of(Form::Summed) {
            next.step();
            let share =
                field_sums::share::<I::F32x8>(isa, self.filled(example), dim, self.latent, room);
            shares.set(example, share.sum());
        }
    }

    /// Adds up the gradients of the batch's loss, for each side in a row for each slot.
    fn add_gradients(
        self,
        steps: &[ExampleStep],
        gradients: (MatrixMut, MatrixMut),
        next: PrefetchQueue,
    ) -> Result<()> {
        let Self { batch, sides: (a, b), .. } = self;
        let forms = &Forms::new(batch, self.sides, batch.learnt());
        let sides = if self.is_diagonal() { &[a][..] } else { &[a, b] };
        let next = &mut next.in_steps(Self::prefetch_steps(forms, sides));
        scratch::with(self.room_for_sums(forms), |room| {
            let (shape, room) = (batch.tiling().shape(), SpanMut::from(room));
            dispatch_shape!(shape, |isa, DIM| {
                self.add_gradients_on::<_, DIM>(
                    isa,
                    shape.dim,
                    (forms, steps),
                    gradients,
                    room,
                    next,
                )
            })
        })
    }

    #[inline(always)]
    fn add_gradients_on<I: Isa, const DIM: usize>(
        self,
        isa: I,
        dim: usize,
        (forms, steps): (&Forms, &[ExampleStep]),
        gradients: (MatrixMut, MatrixMut),
        room: SpanMut,
        next: &mut PrefetchQueue,
    ) {
        let blocks = Blocks::<DIM>::new(self.batch, self.groups(), self.latent);
        for example in forms.of(Form::Pairs) {
            next.step();
            blocks.add_gradients(example, I::F32::splat(isa, steps[example].gradient), gradients);
        }
        if DIM == 4 {
            let [a, b] = self.groups();
            for &(groups, gradients) in
                &[([a, b], gradients.0), ([b, a], gradients.1)][..if a == b { 1 } else { 2 }]
            {
                QuadTile::new(self.batch, groups, self.latent).add_gradients(
                    isa,
                    (forms, steps),
                    gradients,
                    next,
                );
            }
        }
        for example in forms.of(Form::Summed) {
            next.step();
            let gradient = I::F32::splat(isa, steps[example].gradient);
            field_sums::add_gradients(
                self.filled(example),
                dim,
                gradient,
                self.latent,
                gradients,
                room,
            );
        }
    }
}
