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
/// Quad i of row i is 0, and all others are 1.
static HOLES: [[[f32; 4]; PARTNERS]; PARTNERS + 1] = {
    let (mut rows, mut index) = ([[[1.0; 4]; _]; _], 0);
    while index < PARTNERS {
        rows[index][index] = [0.0; 4];
        index += 1;
    }
    rows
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
    /// Whether all have the same value, which then need not be multiplied in pair by pair.
    is_uniform: bool,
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
    ///
    /// # Safety
    /// The sides and the weights are those of the batch's tiling, whose blocks are quads.
    #[inline(always)]
    pub unsafe fn new(
        batch: BatchView<'a>,
        example: usize,
        (side, other): (Side, Side),
        latent: Span<'a>,
    ) -> Option<Self> {
        let (entries, partners) =
            (batch.entries_in(example, side.group), batch.entries_in(example, other.group));
        let is_complete = (entries.len(), partners.len()) == (side.fields, other.fields)
            && !batch.is_crowded(example, [side.group, other.group]);
        let is_uniform = batch.is_uniform(example);
        is_complete.then_some(Self { side, other, entries, partners, latent, is_uniform })
    }

    /// The same pairs, seen from the other side.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        let Self { side, other, entries, partners, .. } = self;
        Self { side: other, other: side, entries: partners, partners: entries, ..self }
    }

    /// The tile's share of the response. The order of its additions is that of eight lanes.
    #[inline(always)]
    pub fn share<V: Register>(self, isa: V::Isa) -> f32 {
        // Within one group, each pair is met from both ends.
        match (self.is_diagonal(), self.is_uniform) {
            (true, true) => 0.5 * self.terms::<V, true, true>(isa),
            (true, false) => 0.5 * self.terms::<V, true, false>(isa),
            (false, true) => self.terms::<V, false, true>(isa),
            (false, false) => self.terms::<V, false, false>(isa),
        }
    }

    /// Adds the gradients of the entries to `gradients`, which has a row for each of their slots.
    /// `gradient` is that of the example's loss by the response.
    #[inline(always)]
    pub fn add_gradients<V: Register>(self, gradient: V, gradients: MatrixMut) {
        match (self.is_diagonal(), self.is_uniform) {
            (true, true) => self.add_products::<V, true, true>(gradient, gradients),
            (true, false) => self.add_products::<V, true, false>(gradient, gradients),
            (false, true) => self.add_products::<V, false, true>(gradient, gradients),
            (false, false) => self.add_products::<V, false, false>(gradient, gradients),
        }
    }

    #[inline(always)]
    fn is_diagonal(self) -> bool {
        self.side.group == self.other.group
    }

    #[inline(always)]
    fn terms<V: Register, const DIAGONAL: bool, const UNIFORM: bool>(self, isa: V::Isa) -> f32 {
        // Vectors of four lanes take the partners in even and in odd places apart.
        let mut totals = [V::zero(isa); 2];
        for_each_run!(self, |run| {
            let mut sums = [V::zero(isa); PARTNERS];
            for (place, entry) in self.entries.iter().enumerate() {
                let own = self.side.address(self.latent, entry.row);
                for vector in 0..run.vectors::<V>() {
                    let (start, len) = run.floats::<V>(vector);
                    // SAFETY: the entry's segment has a quad for each partner, and theirs for it.
                    let (own, paired) = unsafe {
                        (V::load(isa, own.add(start), len), run.gather(isa, vector, place))
                    };
                    let own = if UNIFORM { own } else { own * V::splat(isa, entry.x) };
                    sums[vector] = run
                        .unless_own::<V, DIAGONAL>(vector, place, own)
                        .mul_add(paired, sums[vector]);
                }
            }
            for vector in 0..run.vectors::<V>() {
                let total = &mut totals[vector % (8 / V::LANES)];
                *total = sums[vector].mul_add(run.values::<V, UNIFORM>(isa, vector), *total);
            }
        });
        if V::LANES == 8 { totals[0] } else { totals[0] + totals[1] }.sum()
    }

    #[inline(always)]
    fn add_products<V: Register, const DIAGONAL: bool, const UNIFORM: bool>(
        self,
        gradient: V,
        gradients: MatrixMut,
    ) {
        let isa = gradient.isa();
        assert!(gradients.cols() == self.side.width);
        for_each_run!(self, |run| {
            let mut factors = [gradient; PARTNERS];
            for vector in 0..run.vectors::<V>() {
                factors[vector] = gradient * run.values::<V, UNIFORM>(isa, vector);
            }
            for (place, &Entry { x, slot, .. }) in self.entries.iter().enumerate() {
                let sums = gradients.row(slot as usize).address().cast_mut();
                for vector in 0..run.vectors::<V>() {
                    let (start, len) = run.floats::<V>(vector);
                    let factor =
                        if UNIFORM { factors[0] } else { factors[vector] * V::splat(isa, x) };
                    let factor = run.unless_own::<V, DIAGONAL>(vector, place, factor);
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
            segments[index] = self.other.address(self.latent, partners[index].row);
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
        // An entry outside the run gets the last row, which has no hole.
        let within = place.wrapping_sub(self.first).min(PARTNERS);
        let factors = &HOLES[within];
        x * V::read(x.isa(), &factors.as_flattened()[vector * V::LANES..])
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

    /// Each partner's value, in its quad. If all values are the same, it is the square of that, so
    /// that it includes the entry's.
    #[inline(always)]
    fn values<V: Register, const UNIFORM: bool>(self, isa: V::Isa, vector: usize) -> V {
        if UNIFORM {
            return V::splat(isa, self.partners[0].x * self.partners[0].x);
        }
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
