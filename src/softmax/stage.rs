//! Staging: operands of any type and layout are copied to the contiguous floats that the kernels
//! take.
//!
//! A plane may be transposed by the time it gets here. So in this file, rows and columns are those
//! of the matrices, whichever of them the softmax runs over.

use std::ops::Range;

use super::formula::{Formula, Spans};
use super::prefetch::Prefetcher;
use crate::view::{AnyMatrix, AnyMatrixMut, Matrix, MatrixMut, Read, SpanMut, Working};

/// The bytes of one input's buffer. The first input's buffer also takes the results, if the output
/// needs a buffer.
const BUFFER_BYTES: usize = 512 << 10;
/// About how many elements are copied at a time, for a kernel that can work on part of a plane.
/// They stay in L1.
pub const STAGED: usize = 4096;

/// A *plane*: a matrix of each operand, all of the same shape. A forward formula has its one input
/// twice. The output is either the same view as an input, or does not overlap it.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub inputs: [AnyMatrix<'a>; 2],
    pub output: AnyMatrixMut<'a>,
}

impl<'a> Operands<'a> {
    #[inline(always)]
    pub fn in_place(output: AnyMatrixMut<'a>) -> Self {
        Self { inputs: [output.read_only(); 2], output }
    }

    #[inline(always)]
    pub fn block(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let inputs = self.inputs.map(|input| input.block(rows.clone(), cols.clone()));
        Self { inputs, output: self.output.block(rows, cols) }
    }

    #[inline(always)]
    pub fn row_block(&self, rows: Range<usize>) -> Self {
        self.block(rows, 0..self.output.cols())
    }

    #[inline(always)]
    pub fn transposed(&self) -> Self {
        Self { inputs: self.inputs.map(AnyMatrix::transposed), output: self.output.transposed() }
    }

    /// The operands, if a kernel can take them all as they are.
    #[inline(always)]
    pub fn direct<W: Working>(&self) -> Option<Direct<'a, W>> {
        let [first, second] = self.inputs;
        let (inputs, output) = ([first.direct()?, second.direct()?], self.output.direct()?);
        Some(Direct { inputs, output, origins: None })
    }
}

/// [`Operands`] in the working type, with contiguous rows.
#[derive(Clone, Copy)]
pub struct Direct<'a, W> {
    pub inputs: [Matrix<'a, Read, W>; 2],
    pub output: MatrixMut<'a, W>,
    /// The caller's operands, if an input here is a copy in a buffer.
    pub origins: Option<&'a Operands<'a>>,
}

impl<'a, W: Working> Direct<'a, W> {
    /// One row of each matrix.
    #[inline(always)]
    pub fn spans(self, row: usize) -> Spans<'a, W> {
        ([self.inputs[0].row(row), self.inputs[1].row(row)], self.output.row(row))
    }

    /// The same operands, after one check that all have the output's shape. The compiler can then
    /// drop the checks for each row.
    #[inline(always)]
    pub fn checked<F: Formula>(&self) -> Self {
        let Self { inputs: [first, second], output, .. } = *self;
        let second = if F::FORWARD { first } else { second };
        Self { inputs: [first, second], output, origins: None }.row_block(0..output.rows())
    }

    /// Prefetchers for the inputs that start `distance` rows down. If the inputs are copies, they
    /// start below the block that was copied.
    #[inline(always)]
    pub fn prefetchers_below(&self, distance: usize) -> [Prefetcher; 2] {
        match self.origins {
            Some(origins) => origins.inputs.map(|input| Prefetcher::at(input, input.rows(), 0)),
            None => self.inputs.map(|input| Prefetcher::at(input.into(), distance, 0)),
        }
    }

    /// Prefetchers for the inputs that start `distance` elements along the first row. If the inputs
    /// are copies, they start after the block that was copied.
    #[inline(always)]
    pub fn prefetchers_along(&self, distance: usize) -> [Prefetcher; 2] {
        match self.origins {
            Some(origins) => origins.inputs.map(|input| Prefetcher::at(input, 0, input.cols())),
            None => self.inputs.map(|input| Prefetcher::at(input.into(), 0, distance)),
        }
    }

    /// The inputs and the output in the caller's memory, and not in buffers.
    #[inline(always)]
    pub fn unbuffered(&self) -> Operands<'a> {
        let own = || Operands { inputs: self.inputs.map(Into::into), output: self.output.into() };
        self.origins.copied().unwrap_or_else(own)
    }

    /// Joins every `fold` rows into one, which needs operands without gaps. The rows that are left
    /// over are joined into the second result.
    pub fn folded(self, fold: usize) -> [Self; 2] {
        let (rows, cols) = (self.output.rows() / fold, self.output.cols() * fold);
        let [first, second] = self.inputs.map(|input| input.flatten().expect("there are no gaps"));
        let output = self.output.flatten().expect("there are no gaps");
        [(0, rows, cols), (rows * cols, 1, output.len() - rows * cols)].map(
            |(start, rows, cols)| {
                let inputs = [first, second]
                    .map(|all| Matrix::dense(all.slice(start..all.len()), rows, cols));
                let output = Matrix::dense(output.slice(start..output.len()), rows, cols);
                Self { inputs, output, origins: None }
            },
        )
    }

    #[inline(always)]
    pub fn row_block(self, rows: Range<usize>) -> Self {
        let (cols, [first, second]) = (0..self.output.cols(), self.inputs);
        let inputs = [first.block(rows.clone(), cols.clone()), second.block(rows.clone(), cols)];
        Self { inputs, output: self.output.row_block(rows), origins: None }
    }
}

/// A buffer for each input.
#[derive(Clone, Copy)]
pub struct Buffers<'a, W> {
    memory: SpanMut<'a, W>,
    /// Whether the second input is the first, as in a forward formula.
    one_input: bool,
    /// Whether an input is also copied to close the gaps between its rows.
    gapless: bool,
}

impl<'a, W: Working> Buffers<'a, W> {
    /// The most elements of a block.
    pub const CAPACITY: usize = BUFFER_BYTES / size_of::<W>();

    /// The values of scratch for blocks of up to `elements`.
    pub fn len(elements: usize, one_input: bool) -> usize {
        let elements = elements.min(Self::CAPACITY);
        (elements + elements / 16) * if one_input { 1 } else { 2 }
    }

    /// The distance between a buffer's rows. A multiple of a large power of two is padded, because
    /// such rows would share a few sets of the cache.
    fn stride(cols: usize) -> usize {
        if cols.is_multiple_of(256) { cols + 16 } else { cols }
    }

    pub fn new(scratch: &'a mut [W], one_input: bool, gapless: bool) -> Self {
        Self { memory: scratch.into(), one_input, gapless }
    }

    /// The block in the form that a kernel takes. An input of another type or layout is copied to
    /// its buffer.
    pub fn open(self, block: &'a Operands<'a>) -> Direct<'a, W> {
        let (rows, cols) = (block.output.rows(), block.output.cols());
        let stride = Self::stride(cols);
        let buffer = |index: usize| {
            Matrix::dense(self.memory.slice(index * rows * stride..self.memory.len()), rows, stride)
                .col_block(0..cols)
        };
        let as_it_is = |input: AnyMatrix<'a>| {
            input.direct::<W>().filter(|it| !self.gapless || it.flatten().is_some())
        };
        let input = |index: usize| {
            as_it_is(block.inputs[index]).unwrap_or_else(|| {
                block.inputs[index].copy_to(buffer(index).into());
                buffer(index).read_only()
            })
        };
        let first = input(0);
        let inputs = [first, if self.one_input { first } else { input(1) }];
        let copied = block.inputs.iter().any(|&input| as_it_is(input).is_none());
        let output = block.output.direct().unwrap_or_else(|| buffer(0));
        Direct { inputs, output, origins: copied.then_some(block) }
    }

    /// Has `kernel` compute the block.
    #[inline]
    pub fn compute(self, block: &'a Operands<'a>, kernel: impl FnOnce(&Direct<W>)) {
        let direct = self.open(block);
        kernel(&direct);
        Self::close(&direct, block);
    }

    /// Copies the results to the output, if [`Self::open`] has put them in a buffer.
    #[inline]
    pub fn close(direct: &Direct<W>, block: &Operands) {
        if block.output.direct::<W>().is_none() {
            AnyMatrix::from(direct.output.read_only()).copy_to(block.output);
        }
    }
}
