//! Softmax of many short lanes that lie side by side, with the bits that [`super::along`] gives.

use crate::isa::{Isa, Vector, outline};
use crate::math::exp_nonpositive;
use crate::view::{MatrixMut, for_each_chunk};

/// The longest lane.
pub const MAX_LEN: usize = 16;

/// Works in place. Each column is a lane, and rows are contiguous.
#[inline(always)]
pub fn softmax<I: Isa>(isa: I, lanes: MatrixMut) {
    outline!(isa, {
        let len = lanes.rows();
        let mut terms = [I::F32x16::zero(isa); MAX_LEN];
        for_each_chunk!(I::F32x16::LANES, lanes.cols(), |chunk| {
            let mut max = I::F32x16::splat(isa, f32::NEG_INFINITY);
            for row in 0..len {
                max = max.max(lanes.row(row).load(isa, chunk));
            }
            for (row, term) in terms[..len].iter_mut().enumerate() {
                *term = exp_nonpositive(lanes.row(row).load::<I::F32x16>(isa, chunk) - max);
            }
            let factor = max.constant(1.0) / tree_sum(&terms);
            for (row, &term) in terms[..len].iter().enumerate() {
                lanes.row(row).store(chunk, factor * term);
            }
        });
    });
}

/// The order of [`Vector::sum`], with a vector in place of each lane.
#[inline(always)]
fn tree_sum<V: Vector>(terms: &[V; MAX_LEN]) -> V {
    let mut quad = [terms[0]; 4];
    for (index, sum) in quad.iter_mut().enumerate() {
        *sum = (terms[index] + terms[index + 8]) + (terms[index + 4] + terms[index + 12]);
    }
    (quad[0] + quad[2]) + (quad[1] + quad[3])
}
