//! The sums of a few long rows that lie side by side without gaps. The order of the additions is
//! that of [`super::across`].
//!
//! One position of so few rows would leave its last vector partly empty. So every pass but the
//! additions *folds* the transposed plane: it takes several positions as one, which fills whole
//! vectors. With three rows a, b and c, and a fold of 4:
//!
//! ```text
//! transposed     folded
//! a0 b0 c0       a0 b0 c0 a1 b1 c1 a2 b2 c2 a3 b3 c3
//! a1 b1 c1       a4 b4 c4 a5 b5 c5 a6 b6 c6 a7 b7 c7
//! ```

use super::columns::BLOCK;
use super::formula::{Formula, Softmax};
use super::prefetch::Prefetcher;
use super::stage::{Buffers, Direct};
use super::tall;
use crate::isa::{Isa, Vector, dispatch, with_isa};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{AnyMatrixMut, Chunk, Matrix, Read, Span, SpanMut, blocks, for_each_chunk};

/// Fewer rows than this leave a significant share of the lanes empty.
pub const FEW: usize = 128;
/// The positions that are summed before the totals are stored again. They stay in L1.
pub const GROUP: usize = 64;

/// Whether the library has these kernels for `W`. Only the commonest type repays their size, and not
/// on the baseline of x86.
const fn folds<W>() -> bool {
    size_of::<W>() == size_of::<f32>()
}

/// How many positions to take as one, so that they fill whole vectors; 1 if the plane is not
/// folded. The fold changes no bit.
pub fn fold<W: Exponential>(output: AnyMatrixMut) -> usize {
    let (len, count) = (output.rows().min(tall::PIECE), output.cols());
    let fold = 16 >> count.trailing_zeros().min(4);
    let fits = count < FEW && len >= 4 * fold && len * count <= Buffers::<W>::CAPACITY;
    if fits && folds::<W>() && with_isa!(|isa| isa.unrolls()) && output.as_one_row().is_some() {
        fold
    } else {
        1
    }
}

/// [`add_terms`] for one formula.
pub type AddTerms<W> = fn(&Direct<W>, usize, &[W], [SpanMut<W>; 2], &mut [W], [Prefetcher; 2]);

/// Adds each row's terms to its total and excess in `sums`, and stores them in the output if the
/// formula keeps them. `maxima` has a value for each element of a folded position, and `spare` has
/// room for a group.
pub fn add_terms<F: Formula, W: Exponential>(
    plane: &Direct<W>,
    fold: usize,
    maxima: &[W],
    sums: [SpanMut<W>; 2],
    spare: &mut [W],
    ahead: [Prefetcher; 2],
) {
    assert!(const { folds::<W>() });
    let spare = SpanMut::from(spare);
    for positions in blocks(0..plane.output.rows(), GROUP) {
        let ahead = ahead.map(|stream| stream.down(positions.start));
        let mut group = plane.row_block(positions);
        if !F::FORWARD {
            add_group::<F, W>(&group, sums, ahead);
            continue;
        }
        // The exponentials take most of the time. So they are computed on the folded plane and
        // stored, and only then added up.
        if !F::KEEPS_TERMS {
            group.output = Matrix::dense(spare, group.output.rows(), group.output.cols());
        }
        group.folded(fold).iter().for_each(|part| store_terms(part, maxima.into(), ahead));
        add_group::<Softmax, W>(&group, sums, ahead);
    }
}

/// Writes the terms of either forward formula to the output.
#[inline(never)]
fn store_terms<W: Exponential>(plane: &Direct<W>, maxima: Span<Read, W>, ahead: [Prefetcher; 2]) {
    dispatch!(|isa| if isa.unrolls() {
        store_folded(isa, plane.checked::<Softmax>(), maxima, ahead)
    });
}

#[inline(always)]
fn store_folded<W: Exponential, I: Isa>(
    isa: I,
    plane: Direct<W>,
    maxima: Span<Read, W>,
    ahead: [Prefetcher; 2],
) {
    let cols = plane.output.cols();
    let maxima = maxima.slice(0..cols);
    for position in 0..plane.output.rows() {
        let (inputs, output) = plane.spans(position);
        for_each_chunk!(16, cols, |chunk| {
            ahead.iter().for_each(|stream| stream.prefetch::<2>(position * cols + chunk.start()));
            let max: W::X16<I> = maxima.load(isa, chunk);
            output.store(chunk, Softmax::term(Softmax::operands(inputs, max, chunk, 0.0)));
        });
    }
}

/// Adds the terms of a group to the sums. For a forward formula, they are read from the output.
#[inline(never)]
fn add_group<F: Formula, W: Exponential>(
    group: &Direct<W>,
    sums: [SpanMut<W>; 2],
    ahead: [Prefetcher; 2],
) {
    dispatch!(|isa| if isa.unrolls() {
        add_columns::<F, W, _>(isa, group.checked::<F>(), sums, ahead)
    });
}

#[inline(always)]
fn add_columns<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    group: Direct<W>,
    sums: [SpanMut<W>; 2],
    ahead: [Prefetcher; 2],
) {
    // No sum spans two lanes, so the width of a chunk changes no bit.
    for_each_chunk!(16, group.output.cols(), |chunk| if chunk.len() > W::Widest::<I>::LANES {
        add_down::<F, W, _>(W::X16::<I>::zero(isa), group, chunk, sums, ahead);
    } else {
        add_down::<F, W, _>(W::Widest::<I>::zero(isa), group, chunk, sums, ahead);
    });
}

/// Adds the group's terms for one vector of rows, with their sums in registers.
#[inline(always)]
fn add_down<F: Formula, W: Exponential, V: Vector<W>>(
    zero: V,
    group: Direct<W>,
    chunk: Chunk,
    [totals, excesses]: [SpanMut<W>; 2],
    ahead: [Prefetcher; 2],
) {
    let (isa, height) = (zero.isa(), group.output.rows());
    let mut sum =
        CompensatedSum { total: totals.load(isa, chunk), excess: excesses.load(isa, chunk) };
    for_each_chunk!(BLOCK, height, |positions| {
        let mut block_sum = zero;
        for position in positions.elements().map(Chunk::start) {
            let (inputs, output) = group.spans(position);
            // Whole vectors prefetch the next group, in the order of memory.
            if !F::FORWARD && chunk.len() == 16 {
                let done = chunk.start() * height + position * 16;
                ahead.iter().for_each(|stream| stream.prefetch::<2>(done));
            }
            let term = match F::FORWARD {
                true => output.load(isa, chunk),
                false => F::term(F::operands(inputs, zero, chunk, 0.0)),
            };
            block_sum = block_sum + term;
        }
        sum = sum.plus(block_sum);
    });
    totals.store(chunk, sum.total);
    excesses.store(chunk, sum.excess);
}
