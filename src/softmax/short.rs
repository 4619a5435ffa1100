//! Many short lanes that lie side by side, with the bits that [`super::along`] gives.

use super::columns::for_each_vector;
use super::formula::Formula;
use super::stage::{Direct, Operands};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::math::Exponential;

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
        // Row r goes to sum r mod 16, as element r of a lane goes to that lane of a vector.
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
            sums[row % 16] = sums[row % 16] + term;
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
