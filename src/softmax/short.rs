//! Many short lanes that lie side by side, with the bits that [`super::along`] gives.

use super::formula::Formula;
use super::stage::Direct;
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::math::Exponential;
use crate::view::{AnyMatrix, for_each_chunk};

/// The longest lane that gains from this kernel.
pub const MAX_LEN: usize = 56;

/// Each column is a lane.
#[inline(never)]
pub fn run<F: Formula, W: Exponential>(lanes: &Direct<W>) {
    dispatch!(|isa| compute::<F, W, _>(isa, *lanes));
}

#[inline(always)]
fn compute<F: Formula, W: Exponential, I: Isa>(isa: I, lanes: Direct<W>) {
    let len = lanes.output.rows();
    // The next lanes, taken for one run of memory, as they mostly are.
    let upcoming =
        Direct { sources: lanes.sources.map(|it| it.map(AnyMatrix::transposed)), ..lanes }
            .further_down(0);
    let lanes = lanes.checked::<F>();
    // Row r goes to sum r mod 16, as element r of a lane goes to that lane of a vector.
    let zero = W::X16::<I>::zero(isa);
    let mut sums = [zero; 16];
    for_each_chunk!(16, lanes.output.cols(), |chunk| {
        let mut max = zero.constant(f32::NEG_INFINITY.into());
        if F::FORWARD {
            for row in 0..len {
                max = max.max(lanes.inputs[0].row(row).load(isa, chunk));
            }
        }
        for row in 0..len {
            if !F::FORWARD {
                upcoming[0].prefetch(chunk.start() * len + 16 * row);
                upcoming[1].prefetch(chunk.start() * len + 16 * row);
            }
            let (inputs, output) = lanes.row(row);
            let term = F::term(F::operands(inputs, max, chunk, 0.0));
            if F::KEEPS_TERMS {
                output.store(chunk, term);
            }
            sums[row % 16] = if row < 16 { zero } else { sums[row % 16] } + term;
        }
        let summary = F::summary(tree_sum(&sums));
        for row in 0..len {
            lanes.output.row(row).store(chunk, F::result_at(lanes.row(row), max, summary, chunk));
        }
    });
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
