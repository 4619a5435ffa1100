//! From vectors to one number.

use crate::isa::{Isa, Pair, Vector};
use crate::view::{Chunk, Span, for_each_chunk};

type Lanes<I> = Pair<<I as Isa>::F32x16>;

#[inline(always)]
fn fold<I: Isa>(isa: I, len: usize, step: impl Fn(Chunk, Lanes<I>) -> Lanes<I>) -> Lanes<I> {
    let mut lanes = Vector::zero(isa);
    for_each_chunk!(Lanes::<I>::LANES, len, |chunk| lanes = step(chunk, lanes));
    lanes
}

/// The sum of `x[i] * y[i]`.
#[inline(always)]
pub fn dot<I: Isa>(isa: I, x: Span, y: Span) -> f32 {
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, sum| Pair::mul_add(x.load(isa, chunk), y.load(isa, chunk), sum),
    )
    .sum()
}

/// The sum of `(x[i] - y[i])^2`.
#[inline(always)]
pub fn squared_distance<I: Isa>(isa: I, x: Span, y: Span) -> f32 {
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, sum| {
            let difference = x.load::<Lanes<I>>(isa, chunk) - y.load(isa, chunk);
            difference.mul_add(difference, sum)
        },
    )
    .sum()
}

/// The sum of `x[i]`.
#[inline(always)]
pub fn sum<I: Isa>(isa: I, x: Span) -> f32 {
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, sum| sum + x.load(isa, chunk),
    )
    .sum()
}

/// The sum of `(x[i] - centre)^2`.
#[inline(always)]
pub fn sum_of_squares<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, sum| {
            let x: Lanes<I> = deviations(isa, x, centre, chunk);
            x.mul_add(x, sum)
        },
    )
    .sum()
}

/// The sum of `|x[i] - centre|`.
#[inline(always)]
pub fn sum_of_magnitudes<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, sum| sum + deviations::<Lanes<I>>(isa, x, centre, chunk).abs(),
    )
    .sum()
}

/// The greatest `|x[i] - centre|`, or NaN if any is.
#[inline(always)]
pub fn greatest_magnitude<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    let mut lanes = [0.0f32; 32];
    fold(
        isa,
        x.len(),
        #[inline(always)]
        |chunk, most| most.bits_max(deviations::<Lanes<I>>(isa, x, centre, chunk).abs()),
    )
    .write(&mut lanes);
    f32::from_bits(lanes.iter().fold(0, |most, lane| most.max(lane.to_bits())))
}

/// `x[i] - centre` in the chunk's lanes, and zeros in the rest.
#[inline(always)]
fn deviations<V: Vector>(isa: V::Isa, x: Span, centre: Option<f32>, chunk: Chunk) -> V {
    let x: V = x.load(isa, chunk);
    match centre {
        None => x,
        Some(centre) if chunk.len() == V::LANES => x - x.constant(centre),
        Some(centre) => V::select(V::first(isa, chunk.len()), x - x.constant(centre), V::zero(isa)),
    }
}
