//! The fast path for contiguous tensors, which needs neither a plan nor buffers.

use super::formula::Formula;
use super::planned::threads_for;
use super::route::{self, Route};
use super::stage::Direct;
use super::{along, short, tiny};
use crate::math::Exponential;
use crate::view::{AnyMatrix, AnyMatrixMut, Dtype, Matrix, Read, Span, SpanMut};

/// The most rows or planes that take less time one by one than a plan and a transposition do.
const FEW: usize = 64;

/// Computes over the middle axis and returns true, if that gives the bits of [`super::planned::run`] on
/// one thread. Else it touches nothing.
#[inline(always)]
pub fn try_contiguous<F: Formula, W: Exponential>(
    first: Span<Read, W>,
    second: Span<Read, W>,
    output: SpanMut<W>,
    [outer, len, inner]: [usize; 3],
) -> bool {
    if threads_for(output.len()).most() > 1
        || !first.is_same_or_apart(output)
        || !second.is_same_or_apart(output)
    {
        return false;
    }
    if inner > 1 {
        let suited = outer <= FEW && route::is_small(len, inner);
        for index in 0..if suited { outer } else { 0 } {
            let plane = plane(first, second, output, index * len * inner, [len, inner]);
            short::run::<F, W>(&plane, route::order(inner));
        }
        return suited;
    }
    match Route::for_rows(outer, len) {
        Route::Long => return false,
        Route::Short(_) if outer > FEW => return false,
        // Only the commonest type repays a kernel of its own.
        _ if len <= tiny::MAX_LEN && W::DTYPE == Dtype::F32 => {
            tiny::run::<F, W>(first, second, output, len);
        }
        _ => along::run::<F, W>(&plane(first, second, output, 0, [outer, len])),
    }
    true
}

/// [`try_contiguous`] for a few 16-bit floats, by way of `f32` on the stack. Each tensor is one row.
#[inline(never)]
pub fn try_widened<F: Formula>(
    inputs: [AnyMatrix; 2],
    output: AnyMatrixMut,
    extents: [usize; 3],
) -> bool {
    const MOST: usize = 256;
    let len = output.cols();
    if len > MOST {
        return false;
    }
    let floats = &mut [0.0; 2 * MOST];
    let floats = Matrix::dense(&mut floats[..], 2, len);
    let last = usize::from(!F::FORWARD);
    (0..=last).for_each(|row| inputs[row].copy_to(floats.row_block(row..row + 1).into()));
    let [first, second] = [0, last].map(|row| floats.row(row).read_only());
    let is_done = try_contiguous::<F, f32>(first, second, floats.row(0), extents);
    if is_done {
        AnyMatrix::from(floats.row_block(0..1).read_only()).copy_to(output);
    }
    is_done
}

/// The matrices that begin at element `start`.
#[inline(always)]
fn plane<'a, W: Exponential>(
    first: Span<'a, Read, W>,
    second: Span<'a, Read, W>,
    output: SpanMut<'a, W>,
    start: usize,
    [rows, cols]: [usize; 2],
) -> Direct<'a, W> {
    let rest = start..output.len();
    let first = Matrix::dense(first.slice(rest.clone()), rows, cols);
    let second = Matrix::dense(second.slice(rest.clone()), rows, cols);
    let output = Matrix::dense(output.slice(rest), rows, cols);
    Direct { inputs: [first, second], output, origins: None }
}
