//! The sums of a few long lanes that lie side by side without gaps, in the order of
//! [`super::across`].
//!
//! A row of so few lanes would leave its last vector part empty. So every pass but the additions
//! *folds* the plane: it takes several rows as one, which fills whole vectors. With 3 lanes:
//!
//! ```text
//! a0 b0 c0     a0 b0 c0 a1 b1 c1 a2 b2 c2 a3 b3 c3
//! a1 b1 c1     a4 b4 c4 a5 b5 c5 a6 b6 c6 a7 b7 c7
//! ```

use super::columns::BLOCK;
use super::formula::{Formula, Softmax};
use super::stage::{Buffers, Direct};
use super::upcoming::Upcoming;
use crate::isa::{Isa, Vector, dispatch};
use crate::math::Exponential;
use crate::vector::CompensatedSum;
use crate::view::{AnyMatrixMut, Chunk, Matrix, Read, Span, SpanMut, blocks, for_each_chunk};

/// Fewer lanes than this leave a good part of their last vector empty.
pub const FEW: usize = 128;
/// The rows that are summed between two visits to the totals. They stay in L1.
pub const GROUP: usize = 64;

/// How many rows of the output are taken as one. That changes no bit.
pub fn fold<W: Exponential>(output: AnyMatrixMut) -> usize {
    let (len, count) = (output.rows(), output.cols());
    let fold = 16 >> count.trailing_zeros().min(4);
    let fits = count < FEW && len >= 4 * fold && len * count <= Buffers::<W>::CAPACITY;
    if fits && output.as_one_row().is_some() { fold } else { 1 }
}

/// Adds each lane's terms to its total and excess in `sums`, and stores them if the formula keeps
/// them. `maxima` is a folded row, and `spare` has room for a group.
pub fn add_terms<F: Formula, W: Exponential>(
    lanes: &Direct<W>,
    fold: usize,
    maxima: &[W],
    sums: [SpanMut<W>; 2],
    spare: &mut [W],
    upcoming: [Upcoming; 2],
) {
    let spare = SpanMut::from(spare);
    for rows in blocks(0..lanes.output.rows(), GROUP) {
        let upcoming = upcoming.map(|stream| stream.down(rows.start));
        let mut group = lanes.row_block(rows);
        if !F::FORWARD {
            add_group::<F, W>(&group, sums, upcoming);
            continue;
        }
        // The exponentials take most of the time, so they are stored folded, and then added up.
        if !F::KEEPS_TERMS {
            group.output = Matrix::dense(spare, group.output.rows(), group.output.cols());
        }
        group.folded(fold).iter().for_each(|part| store_terms(part, maxima.into(), upcoming));
        add_group::<Softmax, W>(&group, sums, upcoming);
    }
}

/// Writes the terms of either forward formula to the output.
#[inline(never)]
fn store_terms<W: Exponential>(lanes: &Direct<W>, maxima: Span<Read, W>, upcoming: [Upcoming; 2]) {
    dispatch!(|isa| store_rows(isa, lanes.checked::<Softmax>(), maxima, upcoming));
}

#[inline(always)]
fn store_rows<W: Exponential, I: Isa>(
    isa: I,
    lanes: Direct<W>,
    maxima: Span<Read, W>,
    upcoming: [Upcoming; 2],
) {
    let cols = lanes.output.cols();
    let maxima = maxima.slice(0..cols);
    for row in 0..lanes.output.rows() {
        let (inputs, output) = lanes.row(row);
        for_each_chunk!(16, cols, |chunk| {
            upcoming.iter().for_each(|stream| stream.prefetch::<2>(row * cols + chunk.start()));
            let max: W::X16<I> = maxima.load(isa, chunk);
            output.store(chunk, Softmax::term(Softmax::operands(inputs, max, chunk, 0.0)));
        });
    }
}

/// Adds the terms of a group to the sums. Those of a forward formula are in the output.
#[inline(never)]
fn add_group<F: Formula, W: Exponential>(
    group: &Direct<W>,
    sums: [SpanMut<W>; 2],
    upcoming: [Upcoming; 2],
) {
    dispatch!(|isa| add_columns::<F, W, _>(isa, group.checked::<F>(), sums, upcoming));
}

#[inline(always)]
fn add_columns<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    group: Direct<W>,
    sums: [SpanMut<W>; 2],
    upcoming: [Upcoming; 2],
) {
    for_each_chunk!(16, group.output.cols(), |chunk| if chunk.len() > W::Widest::<I>::LANES {
        add_down::<F, W, _>(W::X16::<I>::zero(isa), group, chunk, sums, upcoming);
    } else {
        add_down::<F, W, _>(W::Widest::<I>::zero(isa), group, chunk, sums, upcoming);
    });
}

/// Goes down one vector of lanes, with their sums in registers.
#[inline(always)]
fn add_down<F: Formula, W: Exponential, V: Vector<W>>(
    zero: V,
    group: Direct<W>,
    chunk: Chunk,
    [totals, excesses]: [SpanMut<W>; 2],
    upcoming: [Upcoming; 2],
) {
    let (isa, height) = (zero.isa(), group.output.rows());
    let mut sum =
        CompensatedSum { total: totals.load(isa, chunk), excess: excesses.load(isa, chunk) };
    for_each_chunk!(BLOCK, height, |rows| {
        let mut block_sum = zero;
        for row in rows.elements().map(Chunk::start) {
            let (inputs, output) = group.row(row);
            // Whole chunks ask for the next group, in the order of memory.
            if !F::FORWARD && chunk.len() == 16 {
                let done = chunk.start() * height + row * 16;
                upcoming.iter().for_each(|stream| stream.prefetch::<2>(done));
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
