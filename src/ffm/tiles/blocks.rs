//! The inner loops of a tile of pairs. They go over the pairs of entries, and use the two blocks of
//! each where those lie.
//!
//! A pair may be as little as one multiplication of quads, so these loops leave out the checks of
//! the views. They rely on those of the [`BatchView`], which has only fields and rows that the
//! model has. They take two entries of the first side at a time, which then share the addresses of
//! a partner.

#![allow(unsafe_op_in_unsafe_fn, reason = "the unsafe functions pass their own duty on")]

use super::batch::BatchView;
use super::entry::Entry;
use super::side::Side;
use crate::isa::{Vector, opaque};
use crate::view::{MatrixMut, Span};

/// The segments of both sides in some memory: the weights by row, or the gradients by slot.
#[derive(Clone, Copy)]
struct Origins {
    /// Where segment 0 of the first side would have its block for field 0. That may lie outside.
    first: *mut f32,
    /// The same for the second side.
    second: *mut f32,
}

/// What the pairs of one entry of the first side have in common, in some memory.
#[derive(Clone, Copy)]
struct Cross {
    /// Where the entry's segment would have its block for field 0.
    row: *mut f32,
    /// Where segment 0 of the second side has its block for the entry's field.
    column: *mut f32,
}

/// The weights of a tile of a batch. `DIM` is the length of a block, or 0 if that is no constant.
#[derive(Clone, Copy)]
pub struct Blocks<'a, const DIM: usize> {
    batch: BatchView<'a>,
    sides: (Side, Side),
    dim: usize,
    weights: Origins,
}

impl<'a, const DIM: usize> Blocks<'a, DIM> {
    #[inline(always)]
    pub fn new(batch: BatchView<'a>, groups: [usize; 2], latent: Span<'a>) -> Self {
        let (tiling, dim) = (batch.tiling(), batch.tiling().shape().dim);
        assert!((DIM == 0 || DIM == dim) && latent.len() == tiling.len());
        assert!(dim.is_multiple_of(4));
        let sides = Side::both(tiling, groups);
        let array = |side: Side| latent.address().cast_mut().wrapping_add(side.start);
        Self { batch, sides, dim, weights: origins(sides, dim, array(sides.0), array(sides.1)) }
    }

    /// The tile's share of a response, as a vector whose lanes have yet to be added up.
    #[inline(always)]
    pub fn share<V: Vector>(self, isa: V::Isa, example: usize) -> V {
        let mut total = V::zero(isa);
        self.for_each_row(
            example,
            &mut total,
            #[inline(always)]
            |total, two, partners| {
                // SAFETY: the entries are of their sides.
                *total = unsafe { self.add_terms(two, partners, *total) }
            },
            #[inline(always)]
            |total, one, partners| {
                // SAFETY: the entries are of their sides.
                *total = unsafe { self.add_terms(one, partners, *total) }
            },
        );
        total
    }

    /// Adds an example's gradients to those of each side, which have a row for each slot.
    /// `gradient` is that of its loss by the response.
    #[inline(always)]
    pub fn add_gradients<V: Vector>(
        self,
        example: usize,
        gradient: V,
        (for_a, for_b): (MatrixMut, MatrixMut),
    ) {
        let fits = |side: Side, matrix: MatrixMut| {
            matrix.flatten().is_some()
                && (matrix.rows(), matrix.cols())
                    == (self.batch.slots(side.group).len(), side.width)
        };
        assert!(
            example < self.batch.learnt() && fits(self.sides.0, for_a) && fits(self.sides.1, for_b)
        );
        let sums = origins(self.sides, self.dim(), for_a.address(0, 0), for_b.address(0, 0));
        // SAFETY: the entries are of their sides, and have slots as their example is learnt.
        self.for_each_row(
            example,
            &mut (),
            #[inline(always)]
            |(), two, partners| unsafe { self.add_products(two, partners, gradient, sums) },
            #[inline(always)]
            |(), one, partners| unsafe { self.add_products(one, partners, gradient, sums) },
        );
    }

    /// Visits each pair of an example once, as two entries of the first side or one, and their
    /// partners on the second. Within one group, the partners of an entry are those before it.
    #[inline(always)]
    fn for_each_row<State>(
        self,
        example: usize,
        state: &mut State,
        two: impl Fn(&mut State, [Entry; 2], &[Entry]),
        one: impl Fn(&mut State, [Entry; 1], &[Entry]),
    ) {
        let (a, b) = (self.sides.0.group, self.sides.1.group);
        let (firsts, seconds) =
            (self.batch.entries_in(example, a), self.batch.entries_in(example, b));
        let (twos, last) = firsts.as_chunks::<2>();
        for (index, both) in twos.iter().enumerate() {
            two(state, *both, if a == b { &firsts[..2 * index] } else { seconds });
            if a == b {
                one(state, [both[1]], &both[..1]);
            }
        }
        if let &[last] = last {
            one(state, [last], if a == b { twos.as_flattened() } else { seconds });
        }
    }

    /// Adds to `total` the terms of the pairs of `firsts` with `partners`.
    ///
    /// # Safety
    /// Those are entries of the first side and of the second.
    #[inline(always)]
    unsafe fn add_terms<V: Vector, const N: usize>(
        self,
        firsts: [Entry; N],
        partners: &[Entry],
        mut total: V,
    ) -> V {
        let (isa, mut sums) = (total.isa(), [V::zero(total.isa()); N]);
        let weights = self.crosses(self.weights, firsts, |entry| entry.row);
        for partner in partners {
            for index in 0..N {
                let [u, v] = self.pair(weights[index], partner.field, partner.row);
                let (head, rest) = self.vectors::<V>();
                let mut dot = V::load(isa, u, head) * V::load(isa, v, head);
                for at in rest {
                    dot = V::load(isa, u.add(at), V::LANES)
                        .mul_add(V::load(isa, v.add(at), V::LANES), dot);
                }
                sums[index] = dot.mul_add(dot.constant(partner.x), sums[index]);
            }
        }
        for index in 0..N {
            total = sums[index].mul_add(total.constant(firsts[index].x), total);
        }
        total
    }

    /// Adds to `sums` the gradients of the pairs of `firsts` with `partners`. That of each block is
    /// the other block of its pair, times both values and `gradient`.
    ///
    /// # Safety
    /// Those are entries of the first side and of the second, and `sums` has their slots.
    #[inline(always)]
    unsafe fn add_products<V: Vector, const N: usize>(
        self,
        firsts: [Entry; N],
        partners: &[Entry],
        gradient: V,
        sums: Origins,
    ) {
        let (isa, mut scales) = (gradient.isa(), [gradient; N]);
        for index in 0..N {
            scales[index] = gradient * gradient.constant(firsts[index].x);
        }
        let weights = self.crosses(self.weights, firsts, |entry| entry.row);
        let sums = self.crosses(sums, firsts, |entry| entry.slot);
        for partner in partners {
            let (field, row, slot, x) =
                (partner.field, partner.row, partner.slot, gradient.constant(partner.x));
            for index in 0..N {
                let ([u, v], [for_u, for_v]) =
                    (self.pair(weights[index], field, row), self.pair(sums[index], field, slot));
                let ((head, rest), factor) = (self.vectors::<V>(), scales[index] * x);
                add_scaled(isa, for_u, factor, v, head);
                add_scaled(isa, for_v, factor, u, head);
                for at in rest {
                    add_scaled(isa, for_u.add(at), factor, v.add(at), V::LANES);
                    add_scaled(isa, for_v.add(at), factor, u.add(at), V::LANES);
                }
            }
        }
    }

    #[inline(always)]
    fn dim(self) -> usize {
        if DIM == 0 { self.dim } else { DIM }
    }

    /// Cuts a block into vectors: the length of the first, and the starts of the whole ones after
    /// it.
    #[inline(always)]
    fn vectors<V: Vector>(self) -> (usize, impl Iterator<Item = usize>) {
        assert!(V::LANES <= 8);
        let head = if self.dim().is_multiple_of(V::LANES) { V::LANES } else { 4 };
        (head, (0..(self.dim() - head) / V::LANES).map(move |index| head + index * V::LANES))
    }

    /// `segment` gives the number of an entry's segment in that memory.
    #[inline(always)]
    fn crosses<const N: usize>(
        self,
        origins: Origins,
        firsts: [Entry; N],
        segment: impl Fn(Entry) -> u32,
    ) -> [Cross; N] {
        let mut crosses = [Cross { row: origins.first, column: origins.second }; N];
        for index in 0..N {
            let (Cross { row, column }, entry) = (crosses[index], firsts[index]);
            crosses[index] = Cross {
                row: opaque(row.wrapping_add(segment(entry) as usize * self.sides.0.width)),
                column: opaque(column.wrapping_add(entry.field as usize * self.dim())),
            };
        }
        crosses
    }

    /// The two blocks of a pair, whose partner has that field and segment.
    #[inline(always)]
    fn pair(self, Cross { row, column }: Cross, field: u32, segment: u32) -> [*mut f32; 2] {
        [
            row.wrapping_add(field as usize * self.dim()),
            column.wrapping_add(segment as usize * self.sides.1.width),
        ]
    }
}

/// The segments of the two sides start at `first` and `second`.
#[inline(always)]
fn origins((a, b): (Side, Side), dim: usize, first: *mut f32, second: *mut f32) -> Origins {
    Origins {
        first: first.wrapping_sub(b.first_field * dim),
        second: second.wrapping_sub(a.first_field * dim),
    }
}

/// `sum += factor * source`, on one vector.
///
/// # Safety
/// Both have `len` floats, from 1 to `V::LANES`.
#[inline(always)]
unsafe fn add_scaled<V: Vector>(
    isa: V::Isa,
    sum: *mut f32,
    factor: V,
    source: *const f32,
    len: usize,
) {
    factor.mul_add(V::load(isa, source, len), V::load(isa, sum, len)).store(sum, len)
}
