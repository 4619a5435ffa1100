//! Turns the scores of a block into weights: the mask, and a softmax that is not yet normalised.

use std::f32::consts::LOG2_E;
use std::iter::zip;

use super::state::Softmax;
use super::{BLOCK, LANES, TILE_ROWS};
use crate::isa::{Isa, Pair, Vector, dispatch, dispatch_narrow};
use crate::math::exp2_nonpositive;
use crate::view::{Chunk, Dtype, MatrixMut, SpanMut};

/// Up to this many keys would leave a vector along them nearly empty.
pub const FEW_KEYS: usize = 4;

/// The mask of one block, as floats.
#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub buffer: MatrixMut<'a>,
    /// Whether it holds 0 or 1, and not what is added to the scores.
    is_bool: bool,
}

impl<'a> Mask<'a> {
    pub fn new(buffer: MatrixMut<'a>, dtype: Dtype) -> Self {
        Self { buffer, is_bool: dtype == Dtype::Bool }
    }

    fn hiding_value(self) -> f32 {
        if self.is_bool { 0.0 } else { f32::NEG_INFINITY }
    }

    /// Shortens each row's extent to end at a key that it sees.
    pub fn trim(self, extents: &mut [u8]) {
        let hidden = self.hiding_value();
        for (row, extent) in extents.iter_mut().enumerate() {
            let row = self.buffer.row(row);
            let hides = |keys: std::ops::Range<u8>| {
                keys.fold(true, |all, key| all & (row.get(key.into()) == hidden))
            };
            for step in [LANES as u8, 1] {
                while *extent >= step && hides(*extent - step..*extent) {
                    *extent -= step;
                }
            }
        }
    }

    #[inline(always)]
    fn apply<V: Vector>(self, isa: V::Isa, scores: SpanMut, row: usize) {
        let masks = self.buffer.row(row).slice(0..scores.len());
        for keys in Chunk::split(LANES, scores.len()).0 {
            scores.store(keys, self.applied::<V>(scores.load(isa, keys), masks.load(isa, keys)));
        }
    }

    /// A hidden key's score becomes negative infinity, even if it was NaN.
    #[inline(always)]
    pub fn applied<V: Vector>(self, scores: V, mask: V) -> V {
        let (hidden, least) = (mask.constant(f32::NEG_INFINITY), mask.constant(f32::MIN));
        if self.is_bool {
            return V::select(mask.lt(mask.constant(1.0)), hidden, scores);
        }
        // A mask of `f32::MIN` is common. It stays finite, and so does not hide its key.
        V::select(mask.lt(least), hidden, least.max(mask * mask.constant(LOG2_E)) + scores)
    }
}

/// A bit for each key of a block that a row with this extent sees.
pub fn seen_keys(mask: Option<Mask>, row: usize, extent: u8) -> u128 {
    const { assert!(BLOCK <= u128::BITS as usize) };
    let sees =
        |key: &u8| mask.is_none_or(|it| it.buffer.get(row, (*key).into()) != it.hiding_value());
    (0..extent).filter(sees).fold(0, |bits, key| bits | 1 << key)
}

/// Replaces the scores by weights, and fills `softmax`. `extents` has those of the rows and those of
/// the tiles. Between a row's extent and its tile's, the weights are 0.
pub fn from_scores(scores: MatrixMut, mask: Option<Mask>, extents: [&[u8]; 2], softmax: Softmax) {
    let len = extents[1].iter().copied().max().map_or(0, usize::from);
    if len <= FEW_KEYS && extents[0].len() >= LANES {
        dispatch_narrow!(|isa| across_rows(
            isa,
            scores.col_block(0..len),
            mask,
            extents[0],
            softmax
        ));
    } else {
        dispatch!(|isa| in_tiles(isa, scores, mask, extents, softmax));
    }
}

/// [`in_tiles`] for a few keys, with the same bits. Each SIMD lane works on a different row.
#[inline(always)]
fn across_rows<I: Isa>(
    isa: I,
    scores: MatrixMut,
    mask: Option<Mask>,
    extents: &[u8],
    softmax: Softmax,
) {
    softmax.clear(isa);
    let (zero, columns) = (I::F32::zero(isa), scores.transposed());
    for rows in Chunk::at(0, extents.len()).pieces(I::F32::LANES) {
        let mut lanes = [0.0; LANES];
        zip(&mut lanes, rows.all_of(extents)).for_each(|(lane, &extent)| *lane = extent.into());
        let extents = I::F32::read(isa, &lanes);
        let mut keys = [zero; FEW_KEYS];
        for (key, scores) in keys[..columns.rows()].iter_mut().enumerate() {
            *scores = columns.gather(isa, key, rows);
            if let Some(mask) = mask {
                *scores = mask.applied(*scores, mask.buffer.transposed().gather(isa, key, rows));
            }
            let is_seen = zero.constant(key as f32).lt(extents);
            *scores = Vector::select(is_seen, *scores, zero.constant(f32::NEG_INFINITY));
        }
        let [peaks, totals] = weigh_across(&mut keys, columns.rows());
        for (key, &weights) in keys[..columns.rows()].iter().enumerate() {
            columns.scatter(key, rows, weights);
        }
        softmax.peaks.store(rows, peaks);
        softmax.totals.store(rows, totals);
    }
}

/// Turns the scores of the first `len` keys into weights, and returns the peak and the total of each
/// lane. The other keys hold zeros.
#[inline(always)]
pub fn weigh_across<V: Vector>(keys: &mut [V; FEW_KEYS], len: usize) -> [V; 2] {
    let mut peaks = keys[0].constant(f32::MIN);
    for scores in keys.iter().take(len) {
        peaks = scores.max(peaks);
    }
    for weights in keys.iter_mut().take(len) {
        *weights = exp2_nonpositive(*weights - peaks);
    }
    [peaks, (keys[0] + keys[2]) + (keys[1] + keys[3])]
}

#[inline(always)]
fn in_tiles<I: Isa>(
    isa: I,
    scores: MatrixMut,
    mask: Option<Mask>,
    [rows, tiles]: [&[u8]; 2],
    softmax: Softmax,
) {
    softmax.clear(isa);
    for (tile, (extents, &len)) in zip(rows.chunks(TILE_ROWS), tiles).enumerate() {
        let (top, len) = (tile * TILE_ROWS, usize::from(len).next_multiple_of(LANES));
        if len == 0 {
            continue;
        }
        // All the peaks come first, so that the exponentials need not wait for them.
        for (row, &extent) in (top..).zip(extents) {
            let scores = scores.row(row).slice(0..len);
            if let Some(mask) = mask {
                mask.apply::<I::F32x16>(isa, scores, row);
            }
            hide::<I::F32>(isa, scores, extent.into());
            softmax.peaks.set(row, peak::<I::F32x16>(isa, scores));
        }
        for row in top..top + extents.len() {
            let scores = scores.row(row).slice(0..len);
            softmax.totals.set(row, exponentiate::<I::F32x16>(isa, scores, softmax.peaks.get(row)));
        }
    }
}

/// Hides the keys from `extent` on.
#[inline(always)]
fn hide<V: Vector>(isa: V::Isa, scores: SpanMut, extent: usize) {
    for keys in Chunk::split_range(V::LANES, extent - extent % V::LANES..scores.len()) {
        let seen = V::first(isa, extent.saturating_sub(keys.start()));
        scores
            .store(keys, V::select(seen, scores.load(isa, keys), V::splat(isa, f32::NEG_INFINITY)));
    }
}

/// The greatest score that is not NaN, and at least `f32::MIN`.
#[inline(always)]
fn peak<V: Vector>(isa: V::Isa, scores: SpanMut) -> f32 {
    let mut peaks = V::splat(isa, f32::MIN);
    for keys in Chunk::split(LANES, scores.len()).0 {
        peaks = scores.load::<V>(isa, keys).max(peaks);
    }
    peaks.greatest()
}

/// Replaces each score by its weight, and returns their sum.
#[inline(always)]
fn exponentiate<V: Vector>(isa: V::Isa, scores: SpanMut, peak: f32) -> f32 {
    let mut totals = V::zero(isa);
    // Two vectors at a time hide the latency of the polynomial.
    let (pairs, rest) = Chunk::split(2 * LANES, scores.len());
    for keys in pairs {
        let weights =
            exp2_nonpositive(scores.load::<Pair<V>>(isa, keys) - Vector::splat(isa, peak));
        scores.store(keys, weights);
        let [lower, upper] = weights.halves();
        totals = totals + lower + upper;
    }
    if let Some(keys) = rest.map(|rest| rest.part(0, LANES)) {
        let weights = exp2_nonpositive(scores.load::<V>(isa, keys) - V::splat(isa, peak));
        scores.store(keys, weights);
        totals = totals + weights;
    }
    totals.sum()
}
