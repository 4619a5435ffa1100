//! The vector kernel, on contiguous elements.

use std::ops::Range;

use super::Operation;
use crate::isa::{Isa, Real, Vector, dispatch, end_streaming};
use crate::view::{AnyMatrix, AnyMatrixMut, Chunk, Read, Span, SpanMut, Stored, blocks};

/// How many bytes ahead an output is prefetched. The hardware is slow to do that for stores.
const LEAD: usize = 512;
/// The fewest elements that repay aligning the output.
const LONG: usize = 256;
/// The lanes of a vector. A last input can repeat with any period that divides this.
pub const LANES: usize = 16;
/// What idle lanes hold, so that they raise no floating-point exception.
const IDLE: f32 = 1.0;

/// Planes of one shape with contiguous rows. Only the last input may have shorter rows, which then
/// repeat.
#[derive(Clone, Copy)]
pub struct Rows<'a, const OUTPUTS: usize, const INPUTS: usize> {
    pub outputs: [AnyMatrixMut<'a>; OUTPUTS],
    pub inputs: [AnyMatrix<'a>; INPUTS],
    /// Whether the outputs would not stay in any cache, and so are best written past them.
    pub streamed: bool,
}

/// Computes the outputs, whose elements are `T`.
#[inline(never)]
pub fn compute<T: Stored, const OUTPUTS: usize, const INPUTS: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    rows: &Rows<OUTPUTS, INPUTS>,
) {
    let outputs = rows.outputs.map(AnyMatrix::typed::<T>);
    let inputs = rows.inputs.map(AnyMatrix::typed::<T>);
    let (len, last, streamed) = (outputs[0].cols(), inputs[INPUTS - 1], rows.streamed);
    dispatch!(|isa| for row in 0..last.rows() {
        let mut spans = ([outputs[0].row(row); OUTPUTS], [inputs[0].row(row); INPUTS]);
        for (span, output) in spans.0.iter_mut().zip(&outputs) {
            *span = output.row(row).slice(0..len);
        }
        for (span, input) in spans.1.iter_mut().zip(&inputs[..INPUTS - 1]) {
            *span = input.row(row).slice(0..len);
        }
        let (period, repeats) = (last.row(row), last.cols() != len);
        let lanes;
        spans.1[INPUTS - 1] = if repeats {
            lanes = repeated(period);
            Span::from(&lanes[..])
        } else {
            period
        };
        Row { operation, outputs: spans.0, inputs: spans.1, repeats }.compute(isa, streamed);
    });
    if streamed {
        end_streaming();
    }
}

/// A short row, again and again, so that a vector can start anywhere in its period.
#[inline(always)]
fn repeated<T: Stored>(period: Span<Read, T>) -> [T; 2 * LANES] {
    let mut lanes = [period.get(0); 2 * LANES];
    // Each constant length compiles to one broadcast. `array::from_fn` would stay out of line.
    for len in [2, 4, 8, LANES] {
        if period.len() == len {
            for (index, lane) in lanes.iter_mut().enumerate() {
                *lane = period.get(index % len);
            }
        }
    }
    lanes
}

/// Equally long spans.
#[derive(Clone, Copy)]
pub struct Row<'a, O, T, const OUTPUTS: usize, const INPUTS: usize> {
    pub operation: O,
    pub outputs: [SpanMut<'a, T>; OUTPUTS],
    pub inputs: [Span<'a, Read, T>; INPUTS],
    /// Whether the last input is instead the same vector twice, which serves the whole row.
    pub repeats: bool,
}

/// What happens to the outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Overwrite,
    Update,
    Stream,
}

impl<O, T, const OUTPUTS: usize, const INPUTS: usize> Row<'_, O, T, OUTPUTS, INPUTS>
where
    O: Operation<OUTPUTS, INPUTS>,
    T: Stored,
{
    #[inline(always)]
    pub fn compute<I: Isa>(self, isa: I, streamed: bool) {
        // Stores that straddle cache lines take twice as long, so a long row starts with a short
        // part.
        let len = self.outputs[0].len();
        let head = if len >= LONG { self.outputs[0].before_aligned(LANES) } else { 0 };
        let whole = head..len - (len - head) % LANES;

        // The head and the tail share their code.
        let mut part = 0..head;
        loop {
            self.by_registers(isa, part.clone());
            if part.end == len {
                return;
            }
            // Left to itself, the compiler keeps these tests inside the longer loops.
            if self.operation.reads_outputs() {
                self.by_vectors(isa, whole.clone(), Access::Update);
            } else if I::STREAMS && streamed && len >= LONG {
                self.by_vectors(isa, whole.clone(), Access::Stream);
            } else {
                self.by_vectors(isa, whole.clone(), Access::Overwrite);
            }
            part = whole.end..len;
        }
    }

    #[inline(always)]
    fn by_vectors<I: Isa>(mut self, isa: I, range: Range<usize>, access: Access) {
        // Spans of the loop's own length leave no check in it. `range.len()` or iterators over the
        // spans would hide that from the compiler.
        let (len, last) = (range.end - range.start, self.inputs[INPUTS - 1]);
        for index in 0..OUTPUTS {
            self.outputs[index] = self.outputs[index].slice(range.clone());
        }
        for index in 0..INPUTS - 1 {
            self.inputs[index] = self.inputs[index].slice(range.clone());
        }
        let (chunks, _) = Chunk::split(LANES, len);
        if self.repeats {
            let phase = Chunk::at(range.start % LANES, LANES);
            let last: <T::Work as Real>::X16<I> = last.load(isa, phase);
            for chunk in chunks {
                self.step(chunk, last, access);
            }
        } else {
            let last = last.slice(range);
            for chunk in chunks {
                self.step(chunk, last.load::<<T::Work as Real>::X16<I>>(isa, chunk), access);
            }
        }
    }

    /// Less than a vector. Code for a part of several registers would be most of the kernel's.
    #[inline(always)]
    fn by_registers<I: Isa>(self, isa: I, range: Range<usize>) {
        let access =
            if self.operation.reads_outputs() { Access::Update } else { Access::Overwrite };
        for piece in blocks(range, <T::Work as Real>::Widest::<I>::LANES) {
            let start = if self.repeats { piece.start % LANES } else { piece.start };
            let last: <T::Work as Real>::Widest<I> =
                self.inputs[INPUTS - 1].load_or(isa, Chunk::at(start, piece.len()), IDLE);
            self.step(Chunk::at(piece.start, piece.len()), last, access);
        }
    }

    #[inline(always)]
    fn step<V: Vector<T::Work>>(self, chunk: Chunk, last: V, access: Access) {
        let (mut new, mut old) = ([last; INPUTS], [last; OUTPUTS]);
        for (new, input) in new.iter_mut().zip(&self.inputs[..INPUTS - 1]) {
            *new = input.load_or(last.isa(), chunk, IDLE);
        }
        for (old, output) in old.iter_mut().zip(self.outputs) {
            if access != Access::Stream {
                output.prefetch(chunk.start() + LEAD / size_of::<T>());
            }
            if access == Access::Update {
                *old = output.load_or(last.isa(), chunk, IDLE);
            }
        }
        let results = self.operation.apply(new, (access == Access::Update).then_some(old));
        for (result, output) in results.into_iter().zip(self.outputs) {
            match access {
                Access::Stream => output.stream(chunk, result),
                _ => output.store(chunk, result),
            }
        }
    }
}
