//! The vector kernel, on contiguous elements.

use super::Operation;
use crate::isa::{Isa, Vector};
use crate::view::{Span, SpanMut, for_each_chunk};

/// How many elements ahead the output is prefetched. The hardware is slow to do that for stores.
const LEAD: usize = 128;

/// The second operand of a row.
#[derive(Clone, Copy)]
pub enum Second<'a> {
    Row(Span<'a>),
    Scalar(f32),
}

/// Computes `c`. The two tests in the loop cost nothing, as the compiler moves them out.
#[inline(always)]
pub fn compute<I: Isa>(isa: I, operation: impl Operation, a: Span, b: Second, c: SpanMut) {
    for_each_chunk!(I::F32x16::LANES, c.len(), |chunk| {
        c.prefetch(chunk.start() + LEAD);
        // Idle lanes hold 1, so that they raise no floating-point exception.
        let a: I::F32x16 = a.load_or(isa, chunk, 1.0);
        let b = match b {
            Second::Row(b) => b.load_or(isa, chunk, 1.0),
            Second::Scalar(b) => a.constant(b),
        };
        let old = if operation.reads_output() { Some(c.load_or(isa, chunk, 1.0)) } else { None };
        c.store(chunk, operation.apply(a, b, old));
    });
}
