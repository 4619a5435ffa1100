//! The vector kernel, on contiguous elements.

use super::Operation;
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::view::{
    AnyMatrix, AnyMatrixMut, Chunk, Matrix, Read, Span, SpanMut, Stored, for_each_chunk,
};

/// How many bytes ahead an output is prefetched. The hardware is slow to do that for stores.
const LEAD: usize = 512;
/// The fewest elements that repay aligning the output.
const LONG: usize = 256;
/// The lanes of a vector. A last input can repeat with any period that divides this.
pub const LANES: usize = 16;

/// Planes of one shape with contiguous rows. Only the last input may have shorter rows, with any
/// stride, which then repeat.
#[derive(Clone, Copy)]
pub struct Rows<'a, const OUTPUTS: usize, const INPUTS: usize> {
    pub outputs: [AnyMatrixMut<'a>; OUTPUTS],
    pub inputs: [AnyMatrix<'a>; INPUTS],
}

/// Computes the outputs, whose elements are `T`.
#[inline(never)]
pub fn compute<T: Stored, const OUTPUTS: usize, const INPUTS: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    rows: &Rows<OUTPUTS, INPUTS>,
) {
    let outputs = rows.outputs.map(AnyMatrix::typed::<T>);
    let inputs = rows.inputs.map(AnyMatrix::typed::<T>);
    let (len, last) = (outputs[0].cols(), inputs[INPUTS - 1]);
    dispatch!(|isa| for row in 0..last.rows() {
        let mut spans = ([outputs[0].row(row); OUTPUTS], [inputs[0].row(row); INPUTS]);
        for (span, output) in spans.0.iter_mut().zip(&outputs) {
            *span = output.row(row).slice(0..len);
        }
        for (span, input) in spans.1.iter_mut().zip(&inputs[..INPUTS - 1]) {
            *span = input.row(row).slice(0..len);
        }
        if last.cols() == len {
            spans.1[INPUTS - 1] = last.row(row);
            one_row(isa, operation, spans.0, spans.1, None);
        } else {
            one_row(isa, operation, spans.0, spans.1, Some(repeated(isa, last, row)));
        }
    });
}

/// A short row, again and again.
#[inline(always)]
fn repeated<T: Stored, V: Vector<T::Work>>(isa: V::Isa, input: Matrix<Read, T>, row: usize) -> V {
    let mut lanes = [input.get(row, 0); LANES];
    if input.cols() > 1 {
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = input.get(row, index & (input.cols() - 1));
        }
    }
    Span::from(&lanes[..]).load(isa, Chunk::at(0, LANES))
}

/// One row of equally long spans. `last` takes the place of the last input.
#[inline(always)]
pub fn one_row<T: Stored, I: Isa, const OUTPUTS: usize, const INPUTS: usize>(
    isa: I,
    operation: impl Operation<OUTPUTS, INPUTS>,
    outputs: [SpanMut<T>; OUTPUTS],
    inputs: [Span<Read, T>; INPUTS],
    last: Option<<T::Work as Real>::X16<I>>,
) {
    // Stores that straddle cache lines take twice as long, so a long row starts with a short part.
    // A repeating input would lose its place by that.
    let len = outputs[0].len();
    let head = if len >= LONG && last.is_none() { outputs[0].before_aligned(LANES) } else { 0 };
    let mut part = 0..if head > 0 { head } else { len };
    loop {
        let (mut outputs, mut inputs) = (outputs, inputs);
        outputs.iter_mut().for_each(|span| *span = span.slice(part.clone()));
        inputs.iter_mut().for_each(|span| *span = span.slice(part.clone()));
        // Left to itself, the compiler keeps this test inside the longer loops.
        if operation.reads_outputs() {
            sweep(isa, operation, outputs, inputs, last, true);
        } else {
            sweep(isa, operation, outputs, inputs, last, false);
        }
        if part.end == len {
            return;
        }
        part = head..len;
    }
}

#[inline(always)]
fn sweep<T: Stored, I: Isa, const OUTPUTS: usize, const INPUTS: usize>(
    isa: I,
    operation: impl Operation<OUTPUTS, INPUTS>,
    outputs: [SpanMut<T>; OUTPUTS],
    inputs: [Span<Read, T>; INPUTS],
    last: Option<<T::Work as Real>::X16<I>>,
    reads_outputs: bool,
) {
    let zero = <T::Work as Real>::X16::<I>::zero(isa);
    for_each_chunk!(LANES, outputs[0].len(), |chunk| {
        // Idle lanes hold 1, so that they raise no floating-point exception.
        let (mut new, mut old) = ([zero; INPUTS], [zero; OUTPUTS]);
        for index in 0..INPUTS {
            new[index] = match last {
                Some(last) if index == INPUTS - 1 => last,
                _ => inputs[index].load_or(isa, chunk, 1.0),
            };
        }
        for index in 0..OUTPUTS {
            outputs[index].prefetch(chunk.start() + LEAD / size_of::<T>());
            if reads_outputs {
                old[index] = outputs[index].load_or(isa, chunk, 1.0);
            }
        }
        let results = operation.apply(new, reads_outputs.then_some(old));
        for index in 0..OUTPUTS {
            outputs[index].store(chunk, results[index]);
        }
    });
}
