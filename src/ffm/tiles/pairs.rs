//! The kernels of a tile of pairs.
//!
//! They go over the pairs of entries, and use the two blocks of each where those lie. An example
//! that has several entries in one field goes through [`FieldSums`] instead.
//!
//! A pair may be as little as one vector of work, so these loops leave out the checks of the views.
//! They rely on those of the [`BatchView`], which has only fields and rows that the model has.

use super::adagrad::{AdaGrad, ExampleStep};
use super::batch::{BatchView, Entry};
use super::field_sums::{FieldSums, sums_len};
use super::prefetch::Prefetcher;
use super::tiling::MAX_GROUPS;
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{Isa, Pair, Register, Vector};
use crate::runtime::{Result, scratch};
use crate::view::{Span, SpanMut};

/// The lanes in which a share is added up, on every back end.
const LOGICAL_LANES: usize = 8;
/// How many examples ahead the two kernels prefetch.
const SHARES_AHEAD: usize = 4;
const UPDATE_AHEAD: usize = 2;

/// Entries that stand for the rows of [`FieldSums`]. A valid shape has at most 2048 fields.
static SUMS: [Entry; 2048 / MAX_GROUPS] = {
    let (mut entries, mut row) = ([Entry { field: 0, row: 0, x: 1.0, place: 0 }; _], 0);
    while row < 2048 / MAX_GROUPS {
        (entries[row].field, entries[row].row) = (row as u32, row as u32);
        row += 1;
    }
    entries
};

/// Writes each example's term of the pairs between two groups.
pub fn pair_shares(
    batch: BatchView,
    groups: [usize; 2],
    latent: Span,
    shares: SpanMut,
) -> Result<()> {
    with_room_for_sums(batch, groups, |room| {
        let shape = batch.tiling().shape();
        dispatch_shape!(shape, |isa, DIM| {
            on_logical_lanes(isa, batch, groups, shape.dim, latent, [room, shares])
        })
    })
}

/// Takes the steps of the first examples in turn. The spans are all the latent weights, and their
/// sums of squared gradients.
pub fn update_pairs(
    batch: BatchView,
    groups: [usize; 2],
    options: &FfmOptions,
    steps: &[ExampleStep],
    stores: [SpanMut; 2],
) -> Result<()> {
    let FfmOptions { learning_rate, lambda_latent, .. } = *options;
    with_room_for_sums(batch, groups, |room| {
        let shape = batch.tiling().shape();
        dispatch_shape!(shape, |isa, DIM| {
            let sets = [stores[0].read_only(), stores[1].read_only()];
            let tile = PairTile::new(batch, groups, shape.dim, &sets);
            let mut ahead = Prefetcher::new(batch, groups, sets, UPDATE_AHEAD);
            for (example, &ExampleStep { weight, gradient }) in steps.iter().enumerate() {
                let step = (adagrad(isa, learning_rate, weight * lambda_latent), gradient);
                ahead.begin(example);
                if batch.is_crowded(example, groups) {
                    let sums = FieldSums::new(batch, groups, shape.dim, room);
                    sums.update::<_, DIM>(
                        isa,
                        example,
                        step,
                        stores,
                        #[inline(always)]
                        || ahead.step(),
                    );
                } else {
                    // SAFETY: the tile has been checked against these stores.
                    unsafe { update_example(tile, example, step, stores, &mut ahead) }
                }
            }
        })
    })
}

#[inline(always)]
fn adagrad<I: Isa>(isa: I, learning_rate: f32, decay: f32) -> AdaGrad<I::F32> {
    AdaGrad::new(isa, learning_rate, decay)
}

/// Calls `work` with room for [`FieldSums`], or with none if no example needs them.
fn with_room_for_sums(
    batch: BatchView,
    groups: [usize; 2],
    work: impl FnOnce(SpanMut),
) -> Result<()> {
    let needed = (0..batch.len()).any(|example| batch.is_crowded(example, groups));
    let len = if needed { sums_len(batch.tiling(), groups) } else { 0 };
    scratch::with(len, |room| work(room.into()))
}

/// Where the blocks of one group's entries lie, for the fields of the other group.
#[derive(Clone, Copy)]
struct Blocks {
    /// Where row 0 would have its block for field 0. It wraps below 0.
    origin: usize,
    width: usize,
    dim: usize,
}

impl Blocks {
    /// Where an entry's block for a field starts.
    #[inline(always)]
    fn of(self, entry: &Entry, field: u32) -> usize {
        let row = self.origin.wrapping_add(entry.row as usize * self.width);
        row.wrapping_add(field as usize * self.dim)
    }
}

/// A tile of a batch. If an entry is of one group and a field of the other, then `dim` floats from
/// [`Blocks::of`] on lie within each span that the tile has been checked against.
#[derive(Clone, Copy)]
struct PairTile<'a> {
    batch: BatchView<'a>,
    groups: [usize; 2],
    blocks: [Blocks; 2],
}

impl<'a> PairTile<'a> {
    /// `dim` is that of the tiling, as a constant where there is one.
    #[inline(always)]
    fn new(batch: BatchView<'a>, groups: [usize; 2], dim: usize, spans: &[Span]) -> Self {
        let (tiling, [a, b]) = (batch.tiling(), groups);
        assert!(a <= b && b < tiling.groups() && dim == tiling.shape().dim);
        assert!(spans.iter().all(|span| span.len() == tiling.len()));
        let blocks = |other| Blocks {
            origin: tiling.array(other).start.wrapping_sub(tiling.fields(other).start * dim),
            width: tiling.width(other),
            dim,
        };
        Self { batch, groups, blocks: [blocks(b), blocks(a)] }
    }

    /// The entries of each group.
    #[inline(always)]
    fn entries(self, example: usize) -> [&'a [Entry]; 2] {
        let [a, b] = self.groups;
        [self.batch.entries_in(example, a), self.batch.entries_in(example, b)]
    }

    /// Whether the two groups are one. Each entry is then paired only with those before it.
    #[inline(always)]
    fn is_diagonal(self) -> bool {
        self.groups[0] == self.groups[1]
    }
}

#[inline(always)]
fn on_logical_lanes<I: Isa>(
    isa: I,
    batch: BatchView,
    groups: [usize; 2],
    dim: usize,
    latent: Span,
    outputs: [SpanMut; 2],
) {
    if const { I::F32::LANES == LOGICAL_LANES } {
        write_shares::<I::F32>(isa, batch, groups, dim, latent, outputs)
    } else {
        write_shares::<Pair<I::F32>>(isa, batch, groups, dim, latent, outputs)
    }
}

#[inline(always)]
fn write_shares<V: Vector>(
    isa: V::Isa,
    batch: BatchView,
    groups: [usize; 2],
    dim: usize,
    latent: Span,
    [room, shares]: [SpanMut; 2],
) {
    assert!(V::LANES == LOGICAL_LANES);
    let tile = PairTile::new(batch, groups, dim, &[latent]);
    let mut ahead = Prefetcher::new(batch, groups, [latent], SHARES_AHEAD);
    for example in 0..batch.len() {
        ahead.begin(example);
        let (mut total, mut entries, mut blocks) =
            (V::zero(isa), tile.entries(example), tile.blocks);
        let mut starts = [latent.address(); 2];
        if batch.is_crowded(example, groups) {
            let sums = FieldSums::new(batch, groups, dim, room);
            total = sums.add_up(isa, example, latent);
            for side in 0..2 {
                let sums = sums.of_side(side);
                (entries[side], starts[side]) =
                    (&SUMS[..sums.rows()], sums.address(0, 0).cast_const());
                blocks[side] = Blocks { origin: 0, width: sums.cols(), dim };
            }
        }
        for (index, first) in entries[0].iter().enumerate() {
            ahead.step();
            let mut sum = V::zero(isa);
            for second in if tile.is_diagonal() { &entries[1][..index] } else { entries[1] } {
                // SAFETY: the tile has been checked against `latent`. If the sums stand in for
                // that, each of their two matrices has a block for each row of the other.
                let dot: V = unsafe {
                    let u = starts[0].add(blocks[0].of(first, second.field));
                    products(isa, [u, starts[1].add(blocks[1].of(second, first.field))], dim)
                };
                sum = dot.mul_add(dot.constant(second.x), sum);
            }
            total = sum.mul_add(sum.constant(first.x), total);
        }
        shares.set(example, total.sum());
    }
}

/// The dot product of two blocks, as a vector whose lanes have yet to be added up.
///
/// # Safety
/// `dim` floats, which are whole quads and at least one, are readable at both addresses.
#[inline(always)]
unsafe fn products<V: Vector>(isa: V::Isa, [u, v]: [*const f32; 2], dim: usize) -> V {
    let first = if dim.is_multiple_of(V::LANES) { V::LANES } else { 4 };
    // SAFETY: the first load and the whole vectors after it add up to `dim` floats.
    unsafe {
        let mut sum = V::load(isa, u, first) * V::load(isa, v, first);
        for vector in 0..(dim - first) / V::LANES {
            let at = first + vector * V::LANES;
            sum = V::load(isa, u.add(at), V::LANES).mul_add(V::load(isa, v.add(at), V::LANES), sum);
        }
        sum
    }
}

/// Takes the step of an example that has at most one entry in each field.
///
/// # Safety
/// The tile has been checked against both stores.
#[inline(always)]
unsafe fn update_example<V: Register>(
    tile: PairTile,
    example: usize,
    (adagrad, gradient): (AdaGrad<V>, f32),
    [weights, squares]: [SpanMut; 2],
    ahead: &mut Prefetcher<2>,
) {
    let (entries, blocks) = (tile.entries(example), tile.blocks);
    let (weights, squares) = (weights.address().cast_mut(), squares.address().cast_mut());
    let (stepper, dim) = (Stepper { adagrad, weights, squares }, blocks[0].dim);
    let gradient = V::splat(adagrad.isa(), gradient);
    for (index, first) in entries[0].iter().enumerate() {
        ahead.step();
        let scale = gradient * gradient.constant(first.x);
        for second in if tile.is_diagonal() { &entries[1][..index] } else { entries[1] } {
            let pair = [blocks[0].of(first, second.field), blocks[1].of(second, first.field)];
            // SAFETY: each is the block of an entry for a field of the other group.
            unsafe { stepper.step_pair(pair, dim, scale * scale.constant(second.x)) }
        }
        if tile.is_diagonal() {
            // SAFETY: likewise, as the other group is its own.
            unsafe { stepper.decay(blocks[0].of(first, first.field), dim) }
        }
    }

    // The blocks for the fields without an entry are paired with nothing either.
    for side in 0..if tile.is_diagonal() { 1 } else { 2 } {
        let (others, fields) =
            (entries[1 - side], tile.batch.tiling().fields(tile.groups[1 - side]));
        if others.len() == fields.len() {
            continue;
        }
        let mut start = fields.start as u32;
        for end in others.iter().map(|other| other.field).chain([fields.end as u32]) {
            for entry in if start < end { entries[side] } else { &[] } {
                // SAFETY: `start..end` are fields of the other group, whose blocks are adjacent.
                unsafe {
                    stepper.decay(blocks[side].of(entry, start), (end - start) as usize * dim)
                }
            }
            start = end + 1;
        }
    }
}

/// Takes steps on the weights at some offsets.
#[derive(Clone, Copy)]
struct Stepper<V> {
    adagrad: AdaGrad<V>,
    weights: *mut f32,
    squares: *mut f32,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "each access is to floats that the caller vouches for")]
impl<V: Register> Stepper<V> {
    /// Steps two blocks, each of which has `factor` times the other as the gradient of its loss.
    ///
    /// # Safety
    /// Both arrays have `dim` floats, which are whole quads, at both offsets.
    #[inline(always)]
    unsafe fn step_pair(self, [u, v]: [usize; 2], dim: usize, factor: V) {
        const { assert!(V::LANES <= 8) };
        let Self { adagrad, weights, squares } = self;
        for vector in 0..dim / V::LANES {
            let (u, v) = (u + vector * V::LANES, v + vector * V::LANES);
            let (first, second) = (self.load(u, V::LANES), self.load(v, V::LANES));
            self.store(u, V::LANES, adagrad.step(factor, second[0], first));
            self.store(v, V::LANES, adagrad.step(factor, first[0], second));
        }
        if !dim.is_multiple_of(V::LANES) {
            // A quad of each block is left. They share a vector, which is paired with its mirror.
            let (isa, apart) = (factor.isa(), v.wrapping_sub(u) as isize);
            let (u, v) = (u + dim - 4, v + dim - 4);
            let before = [
                V::load_quads(isa, weights.add(u), apart),
                V::load_quads(isa, squares.add(u), apart),
            ];
            let after = adagrad.step(factor, V::load_quads(isa, weights.add(v), -apart), before);
            after[0].store_quads(weights.add(u), apart);
            after[1].store_quads(squares.add(u), apart);
        }
    }

    /// Steps weights that have only their penalty.
    ///
    /// # Safety
    /// Both arrays have `len` floats, which are whole quads, from `start` on.
    #[inline(always)]
    unsafe fn decay(self, start: usize, len: usize) {
        for vector in 0..len / V::LANES {
            let at = start + vector * V::LANES;
            self.store(at, V::LANES, self.adagrad.decay(self.load(at, V::LANES)));
        }
        if !len.is_multiple_of(V::LANES) {
            let at = start + len - 4;
            self.store(at, 4, self.adagrad.decay(self.load(at, 4)));
        }
    }

    #[inline(always)]
    unsafe fn load(self, at: usize, len: usize) -> [V; 2] {
        let isa = self.adagrad.isa();
        [V::load(isa, self.weights.add(at), len), V::load(isa, self.squares.add(at), len)]
    }

    #[inline(always)]
    unsafe fn store(self, at: usize, len: usize, [weight, square]: [V; 2]) {
        square.store(self.squares.add(at), len);
        weight.store(self.weights.add(at), len);
    }
}
