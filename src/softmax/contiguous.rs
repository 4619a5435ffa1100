//! The fast path for contiguous tensors, which needs neither a plan nor buffers.

use super::formula::Formula;
use super::planned::THREAD_WORK;
use super::route::{self, Route};
use super::stage::Direct;
use super::{along, short, tiny};
use crate::math::Exponential;
use crate::runtime::pool;
use crate::view::{Dtype, Matrix, Read, Span, SpanMut};

/// The most rows or planes that take less time one by one than a plan and a transposition do.
const FEW: usize = 64;

/// Computes over the middle axis and returns true, if that gives the bits of [`super::planned::run`] on
/// one thread. Else it touches nothing.
#[inline(always)]
pub fn try_contiguous<F: Formula, W: Exponential>(
    inputs: [Span<Read, W>; 2],
    output: SpanMut<W>,
    [outer, len, inner]: [usize; 3],
) -> bool {
    let plane = |start: usize, rows: usize, cols: usize| Direct {
        inputs: inputs.map(|input| Matrix::dense(input.slice(start..output.len()), rows, cols)),
        output: Matrix::dense(output.slice(start..output.len()), rows, cols),
        origins: None,
    };
    if pool::threads_for(output.len(), THREAD_WORK) > 1
        || !inputs[0].is_same_or_apart(output)
        || !inputs[1].is_same_or_apart(output)
    {
        return false;
    }
    if inner > 1 {
        let suited = outer <= FEW && route::is_small(len, inner);
        for index in 0..if suited { outer } else { 0 } {
            short::run::<F, W>(&plane(index * len * inner, len, inner), route::order(inner));
        }
        return suited;
    }
    match Route::for_rows(outer, len) {
        Route::Long => return false,
        Route::Short(_) if outer > FEW => return false,
        // Only the commonest type repays a kernel of its own.
        _ if len <= tiny::MAX_LEN && W::DTYPE == Dtype::F32 => {
            tiny::run::<F, W>(inputs, output, len);
        }
        _ => along::run::<F, W>(&plane(0, outer, len)),
    }
    true
}
