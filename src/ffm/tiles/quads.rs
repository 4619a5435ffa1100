//! The inner loops of a tile of pairs, for blocks of one quad and an entry in every field.
//!
//! That is the usual form of click data. A pair is then only half a vector of work, and
//! [`super::blocks`] would spend most of its time on addresses. These loops keep those of up to
//! eight *partners*, the entries of the other side, in registers. For each entry they gather the
//! partners' blocks into whole vectors, which line up with the entry's own segment:
//!
//! ```text
//! the segment of an entry in field f   | for field g | for field g + 1 | ...
//! gathered from the partners           | g's for f   | g + 1's for f   | ...
//! ```

#![allow(unsafe_op_in_unsafe_fn, reason = "the unsafe functions pass their own duty on")]
#![allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll, and keep arrays in registers"
)]

use super::adagrad::ExampleStep;
use super::batch::BatchView;
use super::forms::{Form, Forms};
use super::partners::{Columns, Cursor, Partners};
use super::prefetch::PrefetchQueue;
use super::runs::{RUN, for_each_run};
use super::side::{Rows, Side};
use crate::isa::{Isa, Register, Vector, outline};
use crate::view::{MatrixMut, Span, SpanMut};

/// For the entry at each place of a run, a factor for each partner's quad. Row 0 is for the entries
/// before the run, and the last row for those after it.
type Masks = [[[f32; 4]; RUN]; RUN + 2];
/// Within a group, an entry has gradients from all others, and a share with those before it.
static OTHERS: Masks = masks(1.0);
static EARLIER: Masks = masks(0.0);

const fn masks(later: f32) -> Masks {
    let (mut rows, mut row) = ([[[1.0; 4]; _]; _], 0);
    while row <= RUN {
        // The entry of this row is partner `row - 1`.
        let mut partner = row.saturating_sub(1);
        while partner < RUN {
            rows[row][partner] = [if partner + 1 == row { 0.0 } else { later }; 4];
            partner += 1;
        }
        row += 1;
    }
    rows
}

/// Evaluates the body with the [`Loops`] of each run, for both forms of complete examples.
macro_rules! for_each_loop {
    ($I:ty, $tile:ident, $forms:ident, |$loops:ident| $body:expr) => {
        for_each_loop!($I, $tile, $forms, $loops, $body, true);
        for_each_loop!($I, $tile, $forms, $loops, $body, false);
    };
    ($I:ty, $tile:ident, $forms:ident, $loops:ident, $body:expr, $uniform:literal) => {
        let (tile, forms) = ($tile, $forms);
        if forms.of(if $uniform { Form::Uniform } else { Form::Complete }).len() > 0 {
            for_each_run!(
                $I,
                tile.other.fields,
                |first, N| if tile.side.group == tile.other.group {
                    let $loops = Loops::<N, $uniform, true> { tile, forms, first };
                    $body
                } else {
                    let $loops = Loops::<N, $uniform, false> { tile, forms, first };
                    $body
                }
            )
        }
    };
}

/// Evaluates the body for each of some numbers, as a loop that is sure to be unrolled.
macro_rules! for_each_constant {
    (|$name:ident| $body:block, $($value:literal)*) => {
        $({
            let $name: usize = $value;
            $body
        })*
    };
}

/// One side of a tile, whose entries have their partners on the other.
#[derive(Clone, Copy)]
pub struct QuadTile<'a> {
    batch: BatchView<'a>,
    side: Side,
    other: Side,
    latent: Span<'a>,
}

impl<'a> QuadTile<'a> {
    pub fn new(batch: BatchView<'a>, groups: [usize; 2], latent: Span<'a>) -> Self {
        let tiling = batch.tiling();
        assert!(tiling.shape().dim == 4 && latent.len() == tiling.len());
        let (side, other) = Side::both(tiling, groups);
        Self { batch, side, other, latent }
    }

    /// Adds the tile's share to that of each complete example.
    #[inline(always)]
    pub fn add_shares<I: Isa>(
        self,
        isa: I,
        forms: &Forms,
        shares: SpanMut,
        next: &mut PrefetchQueue,
    ) {
        for_each_loop!(I, self, forms, |loops| {
            let next = &mut *next;
            outline!(isa, loops.add_shares(isa, shares, next))
        });
    }

    /// Adds the gradients of those examples to `gradients`, which has a row for each of the side's
    /// slots.
    #[inline(always)]
    pub fn add_gradients<I: Isa>(
        self,
        isa: I,
        (forms, steps): (&Forms, &[ExampleStep]),
        gradients: MatrixMut,
        next: &mut PrefetchQueue,
    ) {
        for_each_loop!(I, self, forms, |loops| {
            let next = &mut *next;
            outline!(isa, loops.add_gradients(isa, steps, gradients, next))
        });
    }
}

/// The loops for the partners in `N` adjacent fields. `UNIFORM` says whether the examples are of
/// [`Form::Uniform`], and `DIAGONAL` whether the two sides are one.
#[derive(Clone, Copy)]
struct Loops<'a, const N: usize, const UNIFORM: bool, const DIAGONAL: bool> {
    tile: QuadTile<'a>,
    /// The place of the first partner in its group.
    first: usize,
    forms: &'a Forms,
}

impl<const N: usize, const UNIFORM: bool, const DIAGONAL: bool> Loops<'_, N, UNIFORM, DIAGONAL> {
    const FORM: Form = if UNIFORM { Form::Uniform } else { Form::Complete };

    /// The order of the additions is that of eight lanes.
    #[inline(always)]
    fn add_shares<I: Isa>(self, isa: I, shares: SpanMut, next: &mut PrefetchQueue) {
        let QuadTile { side, latent, .. } = self.tile;
        let (zero, columns) = (I::F32::zero(isa), self.columns());
        let segments = side.rows(latent).skipping(4 * self.first);
        for example in self.forms.of(Self::FORM) {
            next.step();
            // SAFETY: the forms are those of this tile.
            let (entries, partners) = unsafe { columns.of::<N>(example) };
            let mut sums = [zero; N];
            self.for_each_entry::<_, true>(
                entries,
                partners,
                zero,
                #[inline(always)]
                |entry, paired| {
                    // SAFETY: it is an entry of the batch.
                    let (row, x) = unsafe { (*entry.row, *entry.x) };
                    let (own, x) = (segments.at(row as usize), zero.constant(x));
                    for vector in 0..paired.len() {
                        let (start, len) = self.floats::<I::F32>(vector);
                        // SAFETY: the entry's segment has a quad for each partner.
                        let own = unsafe { I::F32::load(isa, own.add(start), len) };
                        let own = if UNIFORM { own } else { own * x };
                        sums[vector] = own.mul_add(paired[vector], sums[vector]);
                    }
                },
            );
            // Vectors of four lanes take the partners in even and in odd places apart.
            let mut totals = [zero; 2];
            for vector in 0..self.vectors::<I::F32>() {
                let total = &mut totals[vector % (8 / I::F32::LANES)];
                *total = sums[vector].mul_add(self.values(isa, partners, vector), *total);
            }
            let total = if I::F32::LANES == 8 { totals[0] } else { totals[0] + totals[1] }.sum();
            shares.set(example, shares.get(example) + total);
        }
    }

    #[inline(always)]
    fn add_gradients<I: Isa>(
        self,
        isa: I,
        steps: &[ExampleStep],
        gradients: MatrixMut,
        next: &mut PrefetchQueue,
    ) {
        let QuadTile { batch, side, .. } = self.tile;
        let slots = batch.slots(side.group).len();
        assert!(
            gradients.flatten().is_some()
                && (gradients.rows(), gradients.cols()) == (slots, side.width)
        );
        assert!(steps.len() <= batch.learnt());
        let columns = self.columns();
        let by_slot = Rows::of(gradients).skipping(4 * self.first);
        for example in self.forms.of(Self::FORM) {
            next.step();
            // SAFETY: the forms are those of this tile.
            let (entries, partners) = unsafe { columns.of::<N>(example) };
            let gradient = I::F32::splat(isa, steps[example].gradient);
            let mut factors = [gradient; N];
            for vector in 0..self.vectors::<I::F32>() {
                factors[vector] = gradient * self.values(isa, partners, vector);
            }
            self.for_each_entry::<_, false>(
                entries,
                partners,
                gradient,
                #[inline(always)]
                |entry, paired| {
                    // SAFETY: it is an entry of the batch.
                    let (slot, x) = unsafe { (*entry.slot, *entry.x) };
                    let sums = by_slot.at(slot as usize);
                    for vector in 0..paired.len() {
                        let (start, len) = self.floats::<I::F32>(vector);
                        let factor = if UNIFORM {
                            factors[0]
                        } else {
                            factors[vector] * gradient.constant(x)
                        };
                        // SAFETY: the example is learnt, so its slot has a row of quads.
                        unsafe {
                            let sum = I::F32::load(isa, sums.add(start), len);
                            factor.mul_add(paired[vector], sum).store(sums.add(start), len);
                        }
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn columns(self) -> Columns {
        let QuadTile { batch, side, other, latent } = self.tile;
        Columns::new(batch, [side, other], latent, self.first)
    }

    /// Visits the entries of an example in order, each with the partners' blocks for it. Within one
    /// group, those of the entry itself are 0, and with `ONCE` so are those of later partners. So the
    /// slice may leave out vectors that would be 0.
    #[inline(always)]
    fn for_each_entry<V: Register, const ONCE: bool>(
        self,
        first: Cursor,
        partners: Partners<N>,
        any: V,
        mut visit: impl FnMut(Cursor, &[V]),
    ) {
        let (isa, len, vectors) = (any.isa(), self.tile.side.fields, self.vectors::<V>());
        let mut done = 0;
        // Within one group, the places below are those of the first run.
        if V::LANES == 8 && !(DIAGONAL && self.first > 0) {
            // One load has a partner's blocks for two entries, which saves a third of the loads.
            // With constant places, the partners' addresses leave just enough registers.
            for_each_constant!(|place| {
                if place + 2 <= if DIAGONAL { N } else { len } {
                    let (mut paired, own) = ([[any; N]; 2], place / 2);
                    let used = if DIAGONAL && ONCE { [own, own + 1] } else { [vectors; 2] };
                    for vector in 0..used[1] {
                        // SAFETY: the example is complete, so the entries have these two places.
                        [paired[0][vector], paired[1][vector]] =
                            unsafe { self.gather_two(isa, partners, vector, place) };
                    }
                    if DIAGONAL {
                        paired[0][own] = paired[0][own] * V::read(isa, OTHERS[1].as_flattened());
                        paired[1][own] = paired[1][own] * V::read(isa, OTHERS[2].as_flattened());
                    }
                    visit(first.plus(place), &paired[0][..used[0]]);
                    visit(first.plus(place + 1), &paired[1][..used[1]]);
                    done = place + 2;
                }
            }, 0 2 4 6);
        }
        for place in done..len {
            let masks = if ONCE { &EARLIER } else { &OTHERS };
            let factors = masks[(place + 1).saturating_sub(self.first).min(RUN + 1)].as_flattened();
            let mut paired = [any; N];
            for vector in 0..vectors {
                // SAFETY: the example is complete, so the entry has that place.
                paired[vector] = unsafe { self.gather(isa, partners, vector, place) };
                if DIAGONAL {
                    paired[vector] = paired[vector] * V::read(isa, &factors[vector * V::LANES..]);
                }
            }
            visit(first.plus(place), &paired[..vectors]);
        }
    }

    /// Each partner's block for the field at `place`, in its quad.
    ///
    /// # Safety
    /// The entries' group has more than `place` fields.
    #[inline(always)]
    unsafe fn gather<V: Register>(
        self,
        isa: V::Isa,
        Partners { segments, .. }: Partners<N>,
        vector: usize,
        place: usize,
    ) -> V {
        let [first, last] = self.ends::<V>(vector);
        let block = segments[first].add(4 * place);
        if first == last {
            return V::load(isa, block, 4);
        }
        V::load_quads(isa, block, segments[last].offset_from(segments[first]))
    }

    /// [`Self::gather`] for two adjacent fields, in vectors of two quads.
    ///
    /// # Safety
    /// The entries' group has more than `place + 1` fields.
    #[inline(always)]
    unsafe fn gather_two<V: Register>(
        self,
        isa: V::Isa,
        Partners { segments, .. }: Partners<N>,
        vector: usize,
        place: usize,
    ) -> [V; 2] {
        let ([first, last], mut quads) = (self.ends::<V>(vector), [0.0; 16]);
        // Without `in_order`, the compiler would load the quads one by one after all.
        V::load(isa, segments[first].add(4 * place), 8).in_order().write(&mut quads);
        if first != last {
            V::load(isa, segments[last].add(4 * place), 8).in_order().write(&mut quads[8..]);
        }
        [V::load_quads(isa, quads.as_ptr(), 8), V::load_quads(isa, quads.as_ptr().add(4), 8)]
    }

    /// Each partner's value, in its quad. If all values are the same, it is the square of that, so
    /// that it includes the entry's.
    #[inline(always)]
    fn values<V: Register>(
        self,
        isa: V::Isa,
        Partners { values, .. }: Partners<N>,
        vector: usize,
    ) -> V {
        if UNIFORM {
            return V::splat(isa, values[0] * values[0]);
        }
        let [first, last] = self.ends::<V>(vector);
        V::select(V::first(isa, 4), V::splat(isa, values[first]), V::splat(isa, values[last]))
    }

    /// The vectors that a quad for each partner fills.
    #[inline(always)]
    fn vectors<V: Register>(self) -> usize {
        const { assert!(V::LANES <= 8) };
        (4 * N).div_ceil(V::LANES)
    }

    /// Where one of those starts in the run, and its length.
    #[inline(always)]
    fn floats<V: Register>(self, vector: usize) -> (usize, usize) {
        (vector * V::LANES, V::LANES.min(4 * N - vector * V::LANES))
    }

    /// The first partner of a vector, and its last.
    #[inline(always)]
    fn ends<V: Register>(self, vector: usize) -> [usize; 2] {
        [vector * V::LANES / 4, N.min((vector + 1) * V::LANES / 4) - 1]
    }
}
