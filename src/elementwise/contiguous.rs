//! The fast paths for small contiguous tensors, where a plan would take longer than the arithmetic.
//! Each computes `c` and returns true, or touches nothing.

use super::operation::Operation;
use super::planes::THREAD_WORK;
use super::row::{self, LANES, Row, Rows};
use crate::isa::dispatch;
use crate::runtime::pool;
use crate::view::{Dtype, Matrix, Read, Span, SpanMut, Stored, Typed};

/// The most elements. Beyond them a plan costs nothing, and may choose threads or streaming.
const MAX_LEN: usize = 1 << 16;
/// The most rows, each of which costs the kernel a start. A plan would join short ones.
const MAX_ROWS: usize = 32;
/// The same for floats of 16 bits, whose partial vectors take longer.
const MAX_NARROW_ROWS: usize = 12;

/// Pairs the elements of equally long spans.
#[inline(always)]
pub fn try_flat<T: Stored + Typed>(
    operation: impl Operation,
    inputs @ [a, b]: [Span<Read, T>; 2],
    c: SpanMut<T>,
) -> bool {
    let suited = is_small(c.len()) && a.is_same_or_apart(c) && b.is_same_or_apart(c);
    // Only the commonest type repays a copy of the kernel that starts 10 ns sooner.
    if suited && T::DTYPE == Dtype::F32 {
        dispatch!(|isa| Row { operation, outputs: [c], inputs, repeats: false }.compute(isa, None));
    } else if suited {
        compute(operation, a, Matrix::dense(b, 1, c.len()), c);
    }
    suited
}

/// `a` and `c` are `outer` by `b.len()` by `inner`, and `b` lies along the middle axis.
#[inline(always)]
pub fn try_along_axis<T: Stored + Typed>(
    operation: impl Operation,
    [a, b]: [Span<Read, T>; 2],
    c: SpanMut<T>,
    [outer, inner]: [usize; 2],
) -> bool {
    let (len, max_rows) = (b.len(), if size_of::<T>() == 2 { MAX_NARROW_ROWS } else { MAX_ROWS });
    if !is_small(c.len()) || !a.is_same_or_apart(c) || b.overlaps(c) {
        return false;
    }
    if inner == 1 && len.is_power_of_two() && len <= LANES {
        compute(operation, a, Matrix::dense(b, 1, len), c);
    } else if inner == 1 && outer <= max_rows {
        compute(operation, a, Matrix::with_stride(b, outer, len, 0), c);
    } else if outer * len <= max_rows {
        for plane in (0..outer).map(|index| index * len * inner..(index + 1) * len * inner) {
            compute(operation, a.slice(plane.clone()), Matrix::dense(b, len, 1), c.slice(plane));
        }
    } else {
        return false;
    }
    true
}

#[inline(always)]
fn is_small(len: usize) -> bool {
    len <= MAX_LEN && pool::threads_for(len, THREAD_WORK).most() == 1
}

/// `a` and `c` make as many rows as `b` has.
#[inline(always)]
fn compute<T: Stored + Typed>(
    operation: impl Operation,
    a: Span<Read, T>,
    b: Matrix<Read, T>,
    c: SpanMut<T>,
) {
    let (rows, cols) = (b.rows(), if b.rows() == 1 { c.len() } else { c.len() / b.rows() });
    let inputs = [Matrix::dense(a, rows, cols).into(), b.into()];
    let outputs = [Matrix::dense(c, rows, cols).into()];
    row::compute::<T, 1, 2>(operation, &Rows { outputs, inputs, streamed: false });
}
