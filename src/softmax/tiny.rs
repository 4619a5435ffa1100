//! The kernel for a few rows that each fit in one vector, and so stay in registers. It gives the
//! same bits as [`super::along`].

use super::formula::Formula;
use crate::isa::{Isa, Vector, dispatch};
use crate::math::Exponential;
use crate::view::{Chunk, Read, Span, SpanMut};

pub const MAX_LEN: usize = 16;

/// Computes rows of `len` elements, which follow each other without gaps.
///
/// The inputs come one by one. An array of them would be stored and at once copied, which waits for
/// the previous call to end, and adds a quarter to the time.
#[inline(always)]
pub fn run<F: Formula, W: Exponential>(
    first: Span<Read, W>,
    second: Span<Read, W>,
    output: SpanMut<W>,
    len: usize,
) {
    dispatch!(|isa| {
        let mut start = 0;
        while start < output.len() {
            one_row::<F, W, _>(isa, [first, second], output, Chunk::at(start, len));
            start += len;
        }
    });
}

#[inline(always)]
fn one_row<F: Formula, W: Exponential, I: Isa>(
    isa: I,
    inputs: [Span<Read, W>; 2],
    output: SpanMut<W>,
    row: Chunk,
) {
    let zero = W::X16::<I>::zero(isa);
    let first: W::X16<I> = inputs[0].load_or(isa, row, F::FILL);
    let operands = match F::FORWARD {
        true => [first - zero.constant(first.greatest()); 2],
        false => [first, inputs[1].load(isa, row)],
    };
    let term = F::term(operands);
    let summary = F::summary(zero.constant((zero + term).sum()));
    output.store(row, if F::KEEPS_TERMS { term * summary } else { F::result(operands, summary) });
}
