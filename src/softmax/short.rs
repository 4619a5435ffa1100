//! Softmax of many short lanes that lie side by side, with the bits that [`super::along`] gives.

use crate::isa::{Isa, Vector, outline};
use crate::math::exp_nonpositive;
use crate::view::{MatrixMut, for_each_chunk};

/// The longest lane that gains from this kernel.
pub const MAX_LEN: usize = 56;

/// Works in place. Each column is a lane, and rows are contiguous.
#[inline(always)]
pub fn softmax<I: Isa>(isa: I, lanes: MatrixMut) {
    outline!(isa, {
        // Row r goes to sum r mod 16, as element r of a lane goes to that lane of a vector.
        let mut sums = [I::F32x16::zero(isa); 16];
        for_each_chunk!(I::F32x16::LANES, lanes.cols(), |chunk| {
            let rows = || (0..lanes.rows()).map(|row| lanes.row(row));
            let mut max = I::F32x16::splat(isa, f32::NEG_INFINITY);
            for row in rows() {
                max = max.max(row.load(isa, chunk));
            }
            for (index, row) in rows().enumerate() {
                let e = exp_nonpositive(row.load::<I::F32x16>(isa, chunk) - max);
                row.store(chunk, e);
                sums[index % 16] = if index < 16 { e } else { sums[index % 16] + e };
            }
            let factor = max.constant(1.0) / tree_sum(&sums);
            for row in rows() {
                row.store(chunk, factor * row.load(isa, chunk));
            }
        });
    });
}

/// The order of [`Vector::sum`], with a vector in place of each lane.
#[inline(always)]
fn tree_sum<V: Vector>(terms: &[V; 16]) -> V {
    let mut quad = [terms[0]; 4];
    for (index, sum) in quad.iter_mut().enumerate() {
        *sum = (terms[index] + terms[index + 8]) + (terms[index + 4] + terms[index + 12]);
    }
    (quad[0] + quad[2]) + (quad[1] + quad[3])
}
