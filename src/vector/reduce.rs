//! Reductions of one or two vectors to a number.

use std::ops::Range;

use crate::isa::{Isa, Register, Vector, out_of_line};
use crate::view::{Chunk, Span, for_each_chunk, for_few_chunks};

/// The sum of `x[i] * y[i]`.
#[inline(always)]
pub fn dot<I: Isa>(isa: I, x: Span, y: Span) -> f32 {
    reduce::<I, Sum>(
        isa,
        x,
        #[inline(always)]
        move |chunk, sum| x.load::<I::F32>(isa, chunk).mul_add(y.load(isa, chunk), sum),
    )
}

/// The sum of `(x[i] - y[i])^2`.
#[inline(always)]
pub fn squared_distance<I: Isa>(isa: I, x: Span, y: Span) -> f32 {
    reduce::<I, Sum>(
        isa,
        x,
        #[inline(always)]
        move |chunk, sum| {
            let difference = x.load::<I::F32>(isa, chunk) - y.load(isa, chunk);
            difference.mul_add(difference, sum)
        },
    )
}

/// The sum of `x[i]`.
#[inline(always)]
pub fn sum<I: Isa>(isa: I, x: Span) -> f32 {
    reduce::<I, Sum>(
        isa,
        x,
        #[inline(always)]
        move |chunk, sum| sum + x.load(isa, chunk),
    )
}

/// The sum of `(x[i] - centre)^2`.
#[inline(always)]
pub fn sum_of_squares<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    reduce::<I, Sum>(
        isa,
        x,
        #[inline(always)]
        move |chunk, sum| {
            let deviation = deviations(isa, x, centre, chunk);
            deviation.mul_add(deviation, sum)
        },
    )
}

/// The sum of `|x[i] - centre|`.
#[inline(always)]
pub fn sum_of_magnitudes<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    reduce::<I, Sum>(
        isa,
        x,
        #[inline(always)]
        move |chunk, sum| sum + deviations(isa, x, centre, chunk).abs(),
    )
}

/// The greatest `|x[i] - centre|`, or NaN if any is.
#[inline(always)]
pub fn greatest_magnitude<I: Isa>(isa: I, x: Span, centre: Option<f32>) -> f32 {
    reduce::<I, Greatest>(
        isa,
        x,
        #[inline(always)]
        move |chunk, most| most.greater_magnitude(deviations(isa, x, centre, chunk).abs()),
    )
}

/// `x[i] - centre` in the chunk's lanes, and zeros in the rest.
#[inline(always)]
fn deviations<I: Isa>(isa: I, x: Span, centre: Option<f32>, chunk: Chunk) -> I::F32 {
    let x: I::F32 = x.load(isa, chunk);
    match centre {
        None => x,
        Some(centre) if chunk.len() == I::F32::LANES => x - x.constant(centre),
        Some(centre) => {
            Vector::select(I::F32::first(isa, chunk.len()), x - x.constant(centre), x.constant(0.0))
        }
    }
}

/// How a reduction combines its partial results. Zero is the neutral element.
trait Total {
    fn merge<V: Register>(a: V, b: V) -> V;
    fn finish<V: Register>(lanes: V) -> f32;
}

enum Sum {}

impl Total for Sum {
    #[inline(always)]
    fn merge<V: Register>(a: V, b: V) -> V {
        a + b
    }

    #[inline(always)]
    fn finish<V: Register>(lanes: V) -> f32 {
        lanes.sum()
    }
}

/// The maximum of magnitudes, among which a NaN is the greatest.
enum Greatest {}

impl Total for Greatest {
    #[inline(always)]
    fn merge<V: Register>(a: V, b: V) -> V {
        a.greater_magnitude(b)
    }

    #[inline(always)]
    fn finish<V: Register>(lanes: V) -> f32 {
        lanes.greatest_magnitude()
    }
}

/// Reduces `x`. `step` combines one chunk with a register of partial results, and must leave the
/// lanes past the chunk's end unchanged.
#[inline(always)]
fn reduce<I: Isa, T: Total>(isa: I, x: Span, step: impl Fn(Chunk, I::F32) -> I::F32) -> f32 {
    let (lanes, zero) = (I::F32::LANES, I::F32::zero(isa));
    if const { I::F32::LANES == 4 } && x.len() < 4 * lanes {
        return reduce_few::<I, T>(isa, x.len(), step);
    }
    if x.len() < 4 * lanes {
        return finish::<I, T>(zero, 0..x.len(), step);
    }
    out_of_line();
    if x.len() >= 48 * lanes {
        return reduce_long::<I, T>(isa, x, step);
    }
    let mut totals = [zero; 4];
    for block in Chunk::split(4 * lanes, x.len()).0 {
        for (total, chunk) in totals.iter_mut().zip(block.pieces(lanes)) {
            *total = step(chunk, *total);
        }
    }
    let ([a, b, c, d], rest) = (totals, x.len() - x.len() % (4 * lanes)..x.len());
    finish::<I, T>(T::merge(T::merge(a, c), T::merge(b, d)), rest, step)
}

/// [`reduce`] for up to three quads and three single elements. A part-filled quad would take a jump
/// to the code for its length, and another one back.
#[inline(always)]
fn reduce_few<I: Isa, T: Total>(isa: I, len: usize, step: impl Fn(Chunk, I::F32) -> I::F32) -> f32 {
    let [mut quads, mut singles] = [I::F32::zero(isa); 2];
    let whole = len - len % 4;
    for_few_chunks::<4>(
        1,
        whole..len,
        #[inline(always)]
        |chunk| singles = step(chunk, singles),
    );
    for_few_chunks::<4>(
        4,
        0..whole,
        #[inline(always)]
        |chunk| quads = step(chunk, quads),
    );
    T::finish(T::merge(quads, singles))
}

/// Takes in the elements that are left after the blocks of four registers, and then combines the
/// lanes.
#[inline(always)]
fn finish<I: Isa, T: Total>(
    mut total: I::F32,
    rest: Range<usize>,
    step: impl Fn(Chunk, I::F32) -> I::F32,
) -> f32 {
    for_few_chunks::<4>(
        I::F32::LANES,
        rest,
        #[inline(always)]
        |chunk| total = step(chunk, total),
    );
    T::finish(total)
}

/// [`reduce`] with aligned loads of `x`. It still gives the same bits at any address.
///
/// With N lanes in all, element i goes to lane i mod N. Starting the loop at an aligned element
/// only rotates the lanes. The final tree adds lanes that are N / 2 apart, then N / 4, and so on,
/// and those are the same pairs in any rotation.
#[inline(always)]
fn reduce_long<I: Isa, T: Total>(isa: I, x: Span, step: impl Fn(Chunk, I::F32) -> I::F32) -> f32 {
    const REGISTERS: usize = 8;
    let (lanes, zero) = (I::F32::LANES, I::F32::zero(isa));
    let mut totals = [zero; REGISTERS];
    let head = x.before_aligned(lanes);
    if head > 0 {
        let mut rotated = [0.0; 32];
        step(Chunk::at(0, head), zero).write(&mut rotated[lanes - head..]);
        totals[REGISTERS - 1] = Vector::read(isa, &rotated);
    }
    for_each_chunk!(REGISTERS * lanes, x.len() - head, |block| {
        for (total, chunk) in totals.iter_mut().zip(block.moved_by(head).pieces(lanes)) {
            *total = step(chunk, *total);
        }
    });
    let [a, b, c, d, e, f, g, h] = totals;
    let even = T::merge(T::merge(a, e), T::merge(c, g));
    let odd = T::merge(T::merge(b, f), T::merge(d, h));
    // Adding 0 turns -0 into 0. Otherwise the sign of a sum that underflowed would depend on
    // whether any lane was padded, and so on the address.
    T::finish(T::merge(even, odd)) + 0.0
}
