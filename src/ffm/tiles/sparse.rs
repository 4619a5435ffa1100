//! The kernels for [sparse](crate::ffm::layout::Shape::is_sparse) examples.
//!
//! Such an example uses only a few blocks of each of its rows, and few of its pairs lie in one tile.
//! So these kernels go from pair to pair, and touch nothing but the two blocks of each. A prediction
//! takes all pairs of an example at once, and a fit takes the [list](super::pair_lists) of a tile.
//!
//! With one entry in a field, a block seldom occurs twice in a batch, so each pair takes its step at
//! once. The others take theirs in [`super::block_sums`]. Neither step has a penalty; see
//! [`crate::ffm::penalty`].

use super::adagrad::{ExampleStep, GUARD};
use super::batch::BatchView;
use super::located::{Located, LocatedEntries, Locator};
use super::pair_lists::Pair;
use super::prefetch::CACHED_FLOATS;
use super::side::for_each_vector;
use super::tiling::{MAX_GROUPS, Tiling};
use crate::ffm::layout::Shape;
use crate::ffm::options::FfmOptions;
use crate::ffm::paired_blocks::dispatch_shape;
use crate::isa::{LINE, NarrowIsa, Vector, prefetch};
use crate::view::{Span, SpanMut};

/// How many pairs of a list ahead the blocks are prefetched.
const AHEAD: usize = 16;
/// A prediction prefetches the pairs of this many entries during the example before. Those of each
/// later entry are prefetched during the entry before.
const PREFETCHED_ENTRIES: usize = 16;

/// Adds the terms of all pairs to the responses of a batch's sparse examples.
pub fn add_sparse_terms(batch: BatchView, latent: Span, responses: SpanMut) {
    let (shape, locator) = (batch.tiling().shape(), &Locator::new(batch.tiling()));
    let [mut entries, mut next] = [&mut LocatedEntries::new(), &mut LocatedEntries::new()];
    dispatch_shape!(
        shape,
        isa,
        _DIM,
        for example in 0..=batch.len() {
            if example < batch.len() {
                locator.locate(batch.sparse_entries(example), [true; MAX_GROUPS], next);
                if latent.len() > CACHED_FLOATS {
                    prefetch_pairs(&next[..next.len().min(PREFETCHED_ENTRIES)], latent, shape.dim);
                }
            }
            if entries.len() > 1 {
                let term = term_of(isa, entries, latent, shape.dim);
                responses.set(example - 1, responses.get(example - 1) + term);
            }
            (entries, next) = (next, entries);
        },
        [4, 8]
    )
}

#[inline(always)]
fn prefetch_pairs(entries: &[Located], latent: Span, dim: usize) {
    for (index, a) in entries.iter().enumerate() {
        for b in &entries[..index] {
            prefetch_blocks(latent, a.blocks_with(b), dim);
        }
    }
}

/// The sum of the terms of all pairs of some entries.
#[inline(always)]
fn term_of<I: NarrowIsa>(isa: I, entries: &[Located], latent: Span, dim: usize) -> f32 {
    let mut total = I::F32x8::zero(isa);
    for (index, a) in entries.iter().enumerate() {
        let mut own = I::F32x8::zero(isa);
        let next = entries.get(index + 1).filter(|_| index + 1 >= PREFETCHED_ENTRIES);
        for b in &entries[..index] {
            if let Some(next) = next {
                prefetch_blocks(latent, next.blocks_with(b), dim);
            }
            own = products(isa, blocks(latent, a.blocks_with(b), dim))
                .mul_add(own.constant(b.x), own);
        }
        total = own.mul_add(own.constant(a.x), total);
    }
    total.sum()
}

/// Prefetches up to three lines of each block. The CPU follows a longer one itself.
#[inline(always)]
fn prefetch_blocks(weights: Span, starts: [usize; 2], dim: usize) {
    for start in starts {
        let block = weights.address().wrapping_add(start);
        prefetch::<1>(block);
        if dim > 8 {
            prefetch::<1>(block.wrapping_add(LINE.min(dim - 1)));
            prefetch::<1>(block.wrapping_add((2 * LINE).min(dim - 1)));
        }
    }
}

#[inline(always)]
fn blocks<Access: Copy>(
    weights: Span<Access>,
    [u, v]: [usize; 2],
    dim: usize,
) -> [Span<Access>; 2] {
    [weights.slice(u..u + dim), weights.slice(v..v + dim)]
}

/// The dot product of two blocks, as a vector whose lanes have yet to be added up.
#[inline(always)]
fn products<I: NarrowIsa>(isa: I, [u, v]: [Span; 2]) -> I::F32x8 {
    let mut sum = I::F32x8::zero(isa);
    for_each_vector!(I::F32x8::LANES, u.len(), |at| {
        sum = u.load::<I::F32x8>(isa, at).mul_add(v.load(isa, at), sum)
    });
    sum
}

/// A function that gives where the weights of a pair of that tile start.
fn weights_of_pairs(tiling: &Tiling, [a, b]: [usize; 2]) -> impl Fn(&Pair) -> [usize; 2] + Copy {
    let (dim, of_squares) = (tiling.shape().dim, tiling.of_squares());
    // The first entry's block is for a field of the second group, and so lies in that one's array.
    let [first, second] =
        [b, a].map(|it| tiling.array(it).start.wrapping_sub(of_squares.array(it).start * dim));
    move |pair| [first.wrapping_add(pair.sums[0] * dim), second.wrapping_add(pair.sums[1] * dim)]
}

/// Writes the shares of the examples that have any of a tile's listed pairs.
pub fn sparse_shares(
    tiling: &Tiling,
    (groups, pairs): ([usize; 2], &[Pair]),
    latent: Span,
    shares: SpanMut,
) {
    if pairs.is_empty() {
        return;
    }
    let (shape, starts) = (tiling.shape(), weights_of_pairs(tiling, groups));
    dispatch_shape!(
        shape,
        isa,
        _DIM,
        {
            let (mut latest, mut share) = (0, 0f32);
            for index in 0..pairs.len() + AHEAD {
                if let Some(later) = pairs.get(index) {
                    prefetch_blocks(latent, starts(later), shape.dim);
                }
                if let Some(pair) = pairs.get(index.wrapping_sub(AHEAD)) {
                    // A mask starts each example at 0, as no CPU could predict a branch here.
                    let so_far = share.to_bits() & u32::from(pair.example == latest).wrapping_neg();
                    let dot = products(isa, blocks(latent, starts(pair), shape.dim)).sum();
                    (latest, share) = (pair.example, dot * pair.x + f32::from_bits(so_far));
                    shares.set(latest as usize, share);
                }
            }
        },
        [4, 8]
    )
}

/// Takes a step on each of a tile's listed pairs in turn, as far as `steps` has their examples. The
/// spans are all the latent weights, and their sums of squared gradients.
pub fn update_sparse(
    tiling: &Tiling,
    (groups, pairs): ([usize; 2], &[Pair]),
    (options, steps): (&FfmOptions, &[ExampleStep]),
    [weights, squares]: [SpanMut; 2],
) {
    if pairs.is_empty() {
        return;
    }
    let (shape, starts) = (tiling.shape(), weights_of_pairs(tiling, groups));
    let rates = [options.learning_rate, (options.latent_dim as f32).recip()];
    dispatch_shape!(
        shape,
        isa,
        _DIM,
        for index in 0..pairs.len() + AHEAD {
            if let Some(later) = pairs.get(index) {
                prefetch_blocks(weights.read_only(), starts(later), shape.dim);
                later.sums.iter().for_each(|&sum| squares.prefetch(sum));
            }
            if let Some(pair) = pairs.get(index.wrapping_sub(AHEAD))
                && let Some(step) = steps.get(pair.example as usize)
            {
                let blocks = blocks(weights, starts(pair), shape.dim);
                step_pair(isa, rates, step.gradient * pair.x, blocks, (squares, pair.sums));
            }
        },
        [4, 8]
    )
}

/// AdaGrad's step on the two blocks of a pair, whose sums are at `places` of `squares`. The gradient
/// of each block is `factor` times the other. `per_element` is one over a latent vector's length.
#[inline(always)]
fn step_pair<I: NarrowIsa>(
    isa: I,
    [learning_rate, per_element]: [f32; 2],
    factor: f32,
    [u, v]: [SpanMut; 2],
    (squares, places): (SpanMut, [usize; 2]),
) {
    let (factor, guard) = (I::F32x8::splat(isa, factor), I::F32x8::splat(isa, GUARD));
    let mut totals = [I::F32x8::zero(isa); 2];
    for_each_vector!(I::F32x8::LANES, u.len(), |at| {
        for (total, other) in totals.iter_mut().zip([v, u]) {
            let gradient = factor.mul_add(other.load(isa, at), guard) - guard;
            *total = gradient.mul_add(gradient, *total);
        }
    });
    let mut minus_rates = totals;
    for side in 0..2 {
        let sum = isa.mul_add(totals[side].sum(), per_element, squares.get(places[side]));
        squares.set(places[side], sum);
        minus_rates[side] = factor.constant(-learning_rate / sum.sqrt());
    }
    for_each_vector!(I::F32x8::LANES, u.len(), |at| {
        let of_u = factor.mul_add(v.load(isa, at), guard) - guard;
        let of_v = factor.mul_add(u.load(isa, at), guard) - guard;
        u.store(at, minus_rates[0].mul_add(of_u, u.load(isa, at)));
        v.store(at, minus_rates[1].mul_add(of_v, v.load(isa, at)));
    });
}
