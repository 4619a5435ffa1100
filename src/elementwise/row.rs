//! The element-wise kernel, on contiguous rows.
//!
//! It converts 16-bit floats in registers, because a pass through a buffer would take as long as
//! the arithmetic.

use std::ops::Range;

use super::Operation;
use crate::isa::{Isa, Real, Vector, dispatch};
use crate::view::{AnyMatrix, AnyMatrixMut, Chunk, Read, Span, SpanMut, Stored, Streaming, blocks};

/// How many bytes ahead an output is prefetched. The hardware is slow to do that for stores.
pub const PREFETCH_BYTES: usize = 512;
/// The fewest elements that repay aligning the output.
const LONG: usize = 256;
/// The lanes of a vector. The last input can repeat with any period that divides this.
pub const LANES: usize = 16;
/// The value of the lanes past the end of a row. It raises no floating-point exception.
const PADDING: f32 = 1.0;

/// Matrices of one shape, with contiguous rows. Only the last input may have shorter rows, each of
/// which is then repeated to the full length.
#[derive(Clone, Copy)]
pub struct Rows<'a, const OUTPUTS: usize, const INPUTS: usize> {
    pub outputs: [AnyMatrixMut<'a>; OUTPUTS],
    pub inputs: [AnyMatrix<'a>; INPUTS],
    /// Whether to use non-temporal stores, because the outputs would not stay in any cache.
    pub streamed: bool,
}

/// The row kernel for one operation and one element type.
#[derive(Clone, Copy)]
pub struct Kernel<'a, const OUTPUTS: usize, const INPUTS: usize> {
    pub compute: &'a (dyn Fn(&Rows<OUTPUTS, INPUTS>) + Sync),
    pub reads_outputs: bool,
}

/// Computes the outputs, whose elements are `T`.
#[inline]
pub fn compute<T: Stored, const OUTPUTS: usize, const INPUTS: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    rows: &Rows<OUTPUTS, INPUTS>,
) {
    assert!(!operation.is_only_for_f32() || size_of::<T>() == size_of::<f32>());
    if rows.streamed {
        Streaming::scope(|it| compute_rows::<T, OUTPUTS, INPUTS>(operation, rows, Some(it)));
    } else {
        compute_rows::<T, OUTPUTS, INPUTS>(operation, rows, None);
    }
}

#[inline(never)]
fn compute_rows<T: Stored, const OUTPUTS: usize, const INPUTS: usize>(
    operation: impl Operation<OUTPUTS, INPUTS>,
    rows: &Rows<OUTPUTS, INPUTS>,
    streaming: Option<Streaming>,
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
        let (period, repeats) = (last.row(row), last.cols() != len);
        let lanes;
        spans.1[INPUTS - 1] = if repeats {
            lanes = if isa.unrolls() { repeated(period) } else { isa.call(period, repeated) };
            Span::from(&lanes[..])
        } else {
            period
        };
        Row { operation, outputs: spans.0, inputs: spans.1, repeats }.compute(isa, streaming);
    });
}

/// Repeats a short row over the length of two vectors, so that one vector can be loaded from any
/// place in its period.
#[inline(always)]
fn repeated<T: Stored>(period: Span<Read, T>) -> [T; 2 * LANES] {
    let mut lanes = [period.get(0); 2 * LANES];
    // With a constant length, each case compiles to one broadcast. `array::from_fn` would not be
    // inlined.
    for len in [2, 4, 8, LANES] {
        if period.len() == len {
            for (index, lane) in lanes.iter_mut().enumerate() {
                *lane = period.get(index % len);
            }
        }
    }
    lanes
}

/// One row of each operand. All are equally long.
#[derive(Clone, Copy)]
pub struct Row<'a, O, T, const OUTPUTS: usize, const INPUTS: usize> {
    pub operation: O,
    pub outputs: [SpanMut<'a, T>; OUTPUTS],
    pub inputs: [Span<'a, Read, T>; INPUTS],
    /// Whether the last input is instead the result of [`repeated`], which serves the whole row.
    pub repeats: bool,
}

/// How the outputs are accessed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access<'scope> {
    Overwrite,
    /// They are read, and then written.
    Update,
    Stream(Streaming<'scope>),
}

impl<O, T, const OUTPUTS: usize, const INPUTS: usize> Row<'_, O, T, OUTPUTS, INPUTS>
where
    O: Operation<OUTPUTS, INPUTS>,
    T: Stored,
{
    /// Computes the row. With `streaming`, a long output that is not read bypasses the caches. It has
    /// to be the only one, as the row is aligned for just one.
    #[inline(always)]
    pub fn compute<I: Isa>(self, isa: I, streaming: Option<Streaming>) {
        // Stores that straddle cache lines take twice as long. So a long row is cut into a short
        // head, whole aligned vectors, and a short tail.
        let len = self.outputs[0].len();
        let head = if len >= LONG { self.outputs[0].before_aligned(LANES) } else { 0 };
        let whole = head..len - (len - head) % LANES;

        // The first pass of this loop computes the head and the whole vectors, and the second the
        // tail. That way the head and the tail share their code.
        let mut part = 0..head;
        loop {
            self.by_registers(isa, part.clone());
            if part.end == len {
                return;
            }
            // Each call has a constant `Access`. The compiler would otherwise test it inside the
            // loop over vectors.
            if const { !I::UNROLLS && size_of::<T>() == 2 } {
                // The conversions take so long that unrolling would gain little.
                let lanes = <T::Work as Real>::Widest::<I>::LANES;
                for chunk in Chunk::split_range(lanes, whole.clone()) {
                    self.in_register(isa, chunk.start(), lanes);
                }
            } else if self.operation.reads_outputs() {
                self.by_vectors(isa, whole.clone(), Access::Update);
            } else if const { I::STREAMS && OUTPUTS == 1 }
                && let Some(streaming) = streaming
                && len >= LONG
            {
                self.by_vectors(isa, whole.clone(), Access::Stream(streaming));
            } else {
                self.by_vectors(isa, whole.clone(), Access::Overwrite);
            }
            part = whole.end..len;
        }
    }

    /// Computes a range of whole vectors.
    #[inline(always)]
    fn by_vectors<I: Isa>(mut self, isa: I, range: Range<usize>, access: Access) {
        // Slicing every span to the loop's own length lets the compiler drop the bounds checks. It
        // does not see that through `range.len()`, or through iterators over the spans.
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

    /// Computes less than a vector, one register at a time. The code for a partial vector of
    /// several registers would be larger than the rest of the kernel.
    #[inline(always)]
    fn by_registers<I: Isa>(self, isa: I, range: Range<usize>) {
        for piece in blocks(range, <T::Work as Real>::Widest::<I>::LANES) {
            self.in_register(isa, piece.start, piece.len());
        }
    }

    /// Computes `len` elements from `first` on, which fit in one register.
    #[inline(always)]
    fn in_register<I: Isa>(self, isa: I, first: usize, len: usize) {
        let access =
            if self.operation.reads_outputs() { Access::Update } else { Access::Overwrite };
        let start = if self.repeats { first % LANES } else { first };
        let last: <T::Work as Real>::Widest<I> =
            self.inputs[INPUTS - 1].load_or(isa, Chunk::at(start, len), PADDING);
        self.step(Chunk::at(first, len), last, access);
    }

    /// Computes one chunk. `last` holds the last input's elements.
    #[inline(always)]
    fn step<V: Vector<T::Work>>(self, chunk: Chunk, last: V, access: Access) {
        let (mut new, mut old) = ([last; INPUTS], [last; OUTPUTS]);
        for (new, input) in new.iter_mut().zip(&self.inputs[..INPUTS - 1]) {
            *new = input.load_or(last.isa(), chunk, PADDING);
        }
        for (old, output) in old.iter_mut().zip(self.outputs) {
            if !matches!(access, Access::Stream(_)) {
                output.prefetch(chunk.start() + PREFETCH_BYTES / size_of::<T>());
            }
            if access == Access::Update {
                *old = output.load_or(last.isa(), chunk, PADDING);
            }
        }
        let results = self.operation.apply(new, (access == Access::Update).then_some(old));
        for (result, output) in results.into_iter().zip(self.outputs) {
            match access {
                Access::Stream(streaming) => streaming.store(output, chunk, result),
                _ => T::store_computed(output, chunk, result),
            }
        }
    }
}
