//! The inner loops of a tile of pairs for blocks of one quad, and an entry in every field.
//!
//! That is the usual form of click data. A pair is then only half a vector of work, and
//! [`super::blocks`] would spend most of its time on addresses. These loops keep those of up to
//! eight partners in registers. For each entry they gather the partners' blocks into whole vectors,
//! which line up with the entry's own segment:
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

use super::batch::{BatchView, Entry};
use super::side::Side;
use crate::isa::Register;
use crate::view::{MatrixMut, Span};

/// The most partners that are taken at a time.
const PARTNERS: usize = 8;
/// The quad in the middle is 0, and all others are 1.
static HOLE: [[f32; 4]; 2 * PARTNERS + 1] = {
    let mut quads = [[1.0; 4]; _];
    quads[PARTNERS] = [0.0; 4];
    quads
};

/// Evaluates the body for each run of up to [`PARTNERS`] partners, as a [`Run`] of constant length.
macro_rules! for_each_run {
    ($pairs:ident, |$run:ident| $body:expr) => {
        for_each_run!($pairs, $run, $body, 1 2 3 4 5 6 7 8)
    };
    ($pairs:ident, $run:ident, $body:expr, $($len:literal)*) => {
        for index in 0..$pairs.partners.len().div_ceil(PARTNERS) {
            match PARTNERS.min($pairs.partners.len() - index * PARTNERS) {
                $($len => {
                    let $run = $pairs.run::<$len>(index * PARTNERS);
                    $body
                })*
                _ => unreachable!(),
            }
        }
    };
}

/// The entries of one side of a tile, and their partners on the other. Both have one entry in each
/// field, and the blocks of the model are quads.
#[derive(Clone, Copy)]
pub struct QuadPairs<'a> {
    side: Side,
    other: Side,
    entries: &'a [Entry],
    partners: &'a [Entry],
    latent: Span<'a>,
}

/// Partners in `N` adjacent fields.
#[derive(Clone, Copy)]
struct Run<'a, const N: usize> {
    /// The place of the first in its group.
    first: usize,
    partners: &'a [Entry; N],
    /// Their segments for the fields of the entries.
    segments: [*const f32; N],
}

impl<'a> QuadPairs<'a> {
    /// `None` unless the example has that form.
    #[inline(always)]
    pub fn new(
        batch: BatchView<'a>,
        example: usize,
        (side, other): (Side, Side),
        latent: Span<'a>,
    ) -> Option<Self> {
        let (entries, partners) =
            (batch.entries_in(example, side.group), batch.entries_in(example, other.group));
        let is_complete = (entries.len(), partners.len()) == (side.fields, other.fields)
            && !batch.is_crowded(example, [side.group, other.group]);
        let has_quads = (side.width, other.width) == (4 * other.fields, 4 * side.fields);
        (is_complete && has_quads).then_some(Self { side, other, entries, partners, latent })
    }

    /// The same pairs, seen from the other side.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        let Self { side, other, entries, partners, latent } = self;
        Self { side: other, other: side, entries: partners, partners: entries, latent }
    }

    /// The tile's share of the response. The order of its additions is that of eight lanes.
    #[inline(always)]
    pub fn share<V: Register>(self, isa: V::Isa) -> f32 {
        // Within one group, each pair is met from both ends.
        if self.is_diagonal() {
            0.5 * self.terms::<V, true>(isa)
        } else {
            self.terms::<V, false>(isa)
        }
    }

    /// Adds the gradients of the entries to `gradients`, which has a row for each of their slots.
    /// `gradient` is that of the example's loss by the response.
    #[inline(always)]
    pub fn add_gradients<V: Register>(self, gradient: V, gradients: MatrixMut) {
        if self.is_diagonal() {
            self.add_products::<V, true>(gradient, gradients)
        } else {
            self.add_products::<V, false>(gradient, gradients)
        }
    }

    #[inline(always)]
    fn is_diagonal(self) -> bool {
        self.side.group == self.other.group
    }

    #[inline(always)]
    fn terms<V: Register, const DIAGONAL: bool>(self, isa: V::Isa) -> f32 {
        // Vectors of four lanes take the partners in even and in odd places apart.
        let mut totals = [V::zero(isa); 2];
        for_each_run!(self, |run| {
            let mut sums = [V::zero(isa); PARTNERS];
            for (place, entry) in self.entries.iter().enumerate() {
                let own = self.latent.slice(self.side.segment(entry.row)).address();
                for vector in 0..run.vectors::<V>() {
                    let (start, len) = run.floats::<V>(vector);
                    // SAFETY: the entry's segment has a quad for each partner, and theirs for it.
                    let (own, paired) = unsafe {
                        (V::load(isa, own.add(start), len), run.gather(isa, vector, place))
                    };
                    let x = run.unless_own::<V, DIAGONAL>(vector, place, V::splat(isa, entry.x));
                    sums[vector] = (own * x).mul_add(paired, sums[vector]);
                }
            }
            for vector in 0..run.vectors::<V>() {
                let total = &mut totals[vector % (8 / V::LANES)];
                *total = sums[vector].mul_add(run.values(isa, vector), *total);
            }
        });
        if V::LANES == 8 { totals[0] } else { totals[0] + totals[1] }.sum()
    }

    #[inline(always)]
    fn add_products<V: Register, const DIAGONAL: bool>(self, gradient: V, gradients: MatrixMut) {
        let isa = gradient.isa();
        assert!(gradients.cols() == self.side.width);
        for_each_run!(self, |run| {
            let mut factors = [gradient; PARTNERS];
            for vector in 0..run.vectors::<V>() {
                factors[vector] = gradient * run.values(isa, vector);
            }
            for (place, &Entry { x, slot, .. }) in self.entries.iter().enumerate() {
                let sums = gradients.row(slot as usize).address().cast_mut();
                for vector in 0..run.vectors::<V>() {
                    let (start, len) = run.floats::<V>(vector);
                    let factor = factors[vector]
                        * run.unless_own::<V, DIAGONAL>(vector, place, V::splat(isa, x));
                    // SAFETY: the row has a quad for each partner, and their segments for the
                    // entry.
                    unsafe {
                        let sum = V::load(isa, sums.add(start), len);
                        factor
                            .mul_add(run.gather(isa, vector, place), sum)
                            .store(sums.add(start), len);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn run<const N: usize>(self, first: usize) -> Run<'a, N> {
        let partners: &[Entry; N] = self.partners[first..].first_chunk().expect("the run has N");
        let mut segments = [self.latent.address(); N];
        for index in 0..N {
            segments[index] = self.latent.slice(self.other.segment(partners[index].row)).address();
        }
        Run { first, partners, segments }
    }
}

impl<const N: usize> Run<'_, N> {
    /// `x`, but 0 in the quad where the entry at `place` would be paired with itself.
    #[inline(always)]
    fn unless_own<V: Register, const DIAGONAL: bool>(self, vector: usize, place: usize, x: V) -> V {
        if !DIAGONAL {
            return x;
        }
        // An entry outside the run gets the ones before the hole.
        let within = place.wrapping_sub(self.first).min(PARTNERS);
        x * V::read(x.isa(), &HOLE.as_flattened()[4 * (PARTNERS - within) + vector * V::LANES..])
    }

    /// The vectors that a quad for each partner fills.
    #[inline(always)]
    fn vectors<V: Register>(self) -> usize {
        const { assert!(V::LANES <= 8) };
        (4 * N).div_ceil(V::LANES)
    }

    /// Where one of those starts in a segment, and its length.
    #[inline(always)]
    fn floats<V: Register>(self, vector: usize) -> (usize, usize) {
        (4 * self.first + vector * V::LANES, V::LANES.min(4 * N - vector * V::LANES))
    }

    /// The first partner of a vector, and its last.
    #[inline(always)]
    fn ends<V: Register>(self, vector: usize) -> [usize; 2] {
        [vector * V::LANES / 4, N.min((vector + 1) * V::LANES / 4) - 1]
    }

    /// Each partner's value, in its quad.
    #[inline(always)]
    fn values<V: Register>(self, isa: V::Isa, vector: usize) -> V {
        let [first, last] = self.ends::<V>(vector);
        V::select(
            V::first(isa, 4),
            V::splat(isa, self.partners[first].x),
            V::splat(isa, self.partners[last].x),
        )
    }

    /// Each partner's block for the entry at `place`, in its quad.
    ///
    /// # Safety
    /// The entries' group has more than `place` fields.
    #[inline(always)]
    unsafe fn gather<V: Register>(self, isa: V::Isa, vector: usize, place: usize) -> V {
        let [first, last] = self.ends::<V>(vector);
        let block = self.segments[first].add(4 * place);
        if first == last {
            return V::load(isa, block, 4);
        }
        V::load_quads(isa, block, self.segments[last].offset_from(self.segments[first]))
    }
}
