//! The kernel for short rows that lie side by side. Each SIMD lane works on a different row, and
//! the maxima and sums need no scratch.
//!
//! It takes a transposed plane, as [`super::columns`] draws it.

use super::columns::{BLOCK, for_each_vector};
use super::formula::Formula;
use super::prefetch::Prefetcher;
use super::stage::{Direct, Operands};
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::Chunk;

/// The longest row for which this kernel is the faster one.
pub const MAX_LEN: usize = 56;

/// The kernel whose order of additions to follow, so as to give the same bits as it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Along,
    Across,
}

/// Computes a transposed plane.
#[inline(never)]
pub fn run<F: Formula, W: Exponential>(plane: &Direct<W>, order: Order) {
    dispatch!(|isa| compute::<F, W, _>(isa, *plane, order));
}

#[inline(always)]
fn compute<F: Formula, W: Exponential, I: Isa>(isa: I, plane: Direct<W>, order: Order) {
    let len = plane.output.rows();
    // `Along` adds position p to sum p mod 16. `Across` has one sum for each block of positions.
    let shift = if order == Order::Along { 0 } else { BLOCK.ilog2() };
    // Prefetch the next rows of the inputs, and these rows of the output. This assumes that each is
    // one run of memory, as it usually is.
    let Operands { inputs, output } = plane.unbuffered().transposed();
    let ahead = inputs.map(|input| Prefetcher::at(input, input.rows(), 0));
    let target = Prefetcher::at(output.read_only(), 0, 0);
    let plane = plane.checked::<F>();
    if len == 1 && !F::FORWARD && I::UNROLLS {
        // A term is its row's sum. Its way through the sums below would take most of the time.
        let (zero, spans) = (W::Widest::<I>::zero(isa), plane.spans(0));
        for chunk in Chunk::at(0, spans.1.len()).pieces(W::Widest::<I>::LANES) {
            let sum = F::term(F::operands(spans.0, zero, chunk, 0.0)) + zero;
            spans.1.store(chunk, F::result_at(spans, zero, F::summary(sum), chunk));
        }
        return;
    }
    let mut sums = [[W::zeroed(); 16]; 16];
    for_each_vector!(isa, plane.output.cols(), |zero, chunk| {
        let mut max = zero.constant(f32::NEG_INFINITY.into());
        if F::FORWARD {
            for position in 0..len {
                max = max.max(plane.inputs[0].row(position).load(isa, chunk));
            }
        }
        for sum in &mut sums[..4] {
            zero.write(sum);
        }
        for sum in sums[4..].iter_mut().filter(|_| len > 4) {
            zero.write(sum);
        }
        for position in 0..len {
            let done = chunk.start() * len + 16 * position;
            ahead[..if F::FORWARD { 1 } else { 2 }].iter().for_each(|it| it.prefetch::<1>(done));
            target.prefetch::<1>(done);
            let (inputs, output) = plane.spans(position);
            let term = F::term(F::operands(inputs, max, chunk, 0.0));
            if F::KEEPS_TERMS {
                output.store(chunk, term);
            }
            let sum = &mut sums[(position >> shift) % 16];
            (term + Vector::read(isa, sum)).write(sum);
        }
        let summary = F::summary(match order {
            Order::Along => tree_sum(zero, &sums, len),
            Order::Across => sum_in_order(zero, &sums[..len.div_ceil(BLOCK)]),
        });
        for position in 0..len {
            let output = plane.output.row(position);
            output.store(chunk, F::result_at(plane.spans(position), max, summary, chunk));
        }
    });
}

/// The compensated sum of at least one term.
#[inline(always)]
fn sum_in_order<W: Exponential, V: Vector<W>>(zero: V, terms: &[[W; 16]]) -> V {
    let mut sum = CompensatedSum { total: V::read(zero.isa(), &terms[0]), excess: zero };
    for term in &terms[1..] {
        sum = sum.plus(V::read(zero.isa(), term));
    }
    sum.value()
}

/// Adds sixteen vectors in the order in which [`Vector::sum`] adds sixteen lanes. Those from `len` on
/// are zeros, and none is -0, so a short row can leave them out.
#[inline(always)]
fn tree_sum<W: Real, V: Vector<W>>(zero: V, terms: &[[W; 16]; 16], len: usize) -> V {
    let (isa, mut quad) = (zero.isa(), [zero; 4]);
    for (index, sum) in quad.iter_mut().enumerate() {
        *sum = V::read(isa, &terms[index]);
        if len > 4 {
            let later = V::read(isa, &terms[index + 4]) + V::read(isa, &terms[index + 12]);
            *sum = (*sum + V::read(isa, &terms[index + 8])) + later;
        }
    }
    (quad[0] + quad[2]) + (quad[1] + quad[3])
}
