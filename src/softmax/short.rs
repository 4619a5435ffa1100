//! Short lanes that lie side by side, whose maxima and sums need no scratch.

use super::columns::{BLOCK, for_each_vector};
use super::formula::Formula;
use super::stage::{Direct, Operands};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;

/// The longest lane that gains from this kernel.
pub const MAX_LEN: usize = 56;

/// The kernel whose order of additions to follow, and so whose bits to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Along,
    Across,
}

/// Each column is a lane.
#[inline(never)]
pub fn run<F: Formula, W: Exponential>(lanes: &Direct<W>, order: Order) {
    dispatch!(|isa| compute::<F, W, _>(isa, *lanes, order));
}

#[inline(always)]
fn compute<F: Formula, W: Exponential, I: Isa>(isa: I, lanes: Direct<W>, order: Order) {
    let len = lanes.output.rows();
    // Along a lane, element r goes to sum r mod 16. Across lanes, each block of rows has a sum.
    let shift = if order == Order::Along { 0 } else { BLOCK.ilog2() };
    // The next lanes and these results, each taken for one run of memory, as they mostly are.
    let Operands { inputs, output } = lanes.unbuffered().transposed();
    let upcoming = inputs.map(|input| Upcoming::at(input, input.rows(), 0));
    let target = Upcoming::at(output.read_only(), 0, 0);
    let lanes = lanes.checked::<F>();
    for_each_vector!(isa, lanes.output.cols(), |zero, chunk| {
        let mut max = zero.constant(f32::NEG_INFINITY.into());
        if F::FORWARD {
            for row in 0..len {
                max = max.max(lanes.inputs[0].row(row).load(isa, chunk));
            }
        }
        let mut sums = [zero; 16];
        for row in 0..len {
            let ahead = chunk.start() * len + 16 * row;
            upcoming[..if F::FORWARD { 1 } else { 2 }]
                .iter()
                .for_each(|it| it.prefetch::<1>(ahead));
            target.prefetch::<1>(ahead);
            let (inputs, output) = lanes.row(row);
            let term = F::term(F::operands(inputs, max, chunk, 0.0));
            if F::KEEPS_TERMS {
                output.store(chunk, term);
            }
            let sum = &mut sums[(row >> shift) % 16];
            *sum = *sum + term;
        }
        let summary = F::summary(match order {
            Order::Along => tree_sum(&sums),
            Order::Across => sum_in_order(&sums[..len.div_ceil(BLOCK)]),
        });
        for row in 0..len {
            lanes.output.row(row).store(chunk, F::result_at(lanes.row(row), max, summary, chunk));
        }
    });
}

/// The compensated sum of at least one term.
#[inline(always)]
fn sum_in_order<W: Exponential, V: Vector<W>>(terms: &[V]) -> V {
    let mut sum = CompensatedSum { total: terms[0], excess: V::zero(terms[0].isa()) };
    for &term in &terms[1..] {
        sum = sum.plus(term);
    }
    sum.value()
}

/// The order of [`Vector::sum`], with a vector in place of each lane.
#[inline(always)]
fn tree_sum<W: Real, V: Vector<W>>(terms: &[V; 16]) -> V {
    let mut quad = [terms[0]; 4];
    for (index, sum) in quad.iter_mut().enumerate() {
        *sum = (terms[index] + terms[index + 8]) + (terms[index + 4] + terms[index + 12]);
    }
    (quad[0] + quad[2]) + (quad[1] + quad[3])
}
