//! From strided planes to the contiguous rows that vectors need.
//!
//! Long contiguous rows are used in place. Anything else goes block by block, and an operand whose
//! block is not contiguous passes through a buffer in L1. So short rows fill whole vectors too.

use std::ops::Range;

use super::Operation;
use super::row::{Second, compute};
use crate::isa::{Isa, dispatch};
use crate::tensor::{Plan, Tensor, TensorMut};
use crate::view::{self, Matrix, MatrixMut, Span, SpanMut, blocks};

/// The elements in a block.
const BLOCK: usize = 256;
/// The side of a square block, which uses whole cache lines of a transposed operand.
const SIDE: usize = 16;
/// Rows up to this long are joined into blocks.
const SHORT_ROW: usize = 32;

/// Computes every element of `c`, pairing the three tensors in row-major order.
#[inline]
pub fn apply(operation: impl Operation, a: Tensor, b: Tensor, c: TensorMut) {
    let mut plan = Plan::new([c.layout, a.layout, b.layout]);
    let cols = plan.take_innermost(0);
    let leaping_input = (1..3).find(|&input| cols.strides[input].unsigned_abs() > 1);
    let rows = plan.take_long(leaping_input.unwrap_or(0), (BLOCK / 2).div_ceil(cols.extent));
    let in_place =
        matches!(cols.strides, [1, 1, 0 | 1]) && (cols.extent > SHORT_ROW || rows.extent == 1);
    let transposed =
        leaping_input.is_some_and(|input| rows.strides[input] == 1) && rows.extent >= 4;
    let width = if transposed { SIDE } else { BLOCK }.min(cols.extent);

    let mut buffers = if in_place { None } else { Some([[0.0; BLOCK]; 3]) };
    plan.for_each(|origins| {
        let c = c.plane(origins[0], rows.axis(0), cols.axis(0));
        let a = a.plane(origins[1], rows.axis(1), cols.axis(1));
        let b = b.plane(origins[2], rows.axis(2), cols.axis(2));
        match &mut buffers {
            None => dispatch!(|isa| by_rows(isa, operation, a, b, c)),
            Some(buffers) => dispatch!(|isa| by_blocks(isa, operation, a, b, c, width, buffers)),
        }
    });
}

#[inline(always)]
fn by_rows<I: Isa>(isa: I, operation: impl Operation, a: Matrix, b: Matrix, c: MatrixMut) {
    for row in 0..c.rows() {
        if b.has_contiguous_rows() {
            compute(isa, operation, a.row(row), Second::Row(b.row(row)), c.row(row));
        } else {
            compute(isa, operation, a.row(row), Second::Scalar(b.get(row, 0)), c.row(row));
        }
    }
}

#[inline(always)]
fn by_blocks<I: Isa>(
    isa: I,
    operation: impl Operation,
    a: Matrix,
    b: Matrix,
    c: MatrixMut,
    width: usize,
    [a_buffer, b_buffer, c_buffer]: &mut [[f32; BLOCK]; 3],
) {
    // A multiple of 16 rows leaves no tail, whatever the width.
    let height = if BLOCK / width >= 16 { BLOCK / width / 16 * 16 } else { BLOCK / width };
    for cols in blocks(0..c.cols(), width) {
        let (a, b, c) = (a.col_block(cols.clone()), b.col_block(cols.clone()), c.col_block(cols));
        for rows in blocks(0..c.rows(), height) {
            let a = gather(isa, a, rows.clone(), a_buffer);
            let b = Second::Row(gather(isa, b, rows.clone(), b_buffer));
            let c = c.row_block(rows);
            let staged = Matrix::dense(&mut c_buffer[..], c.rows(), c.cols());
            let in_place = c.flatten();
            if in_place.is_none() && operation.reads_output() {
                view::copy(isa, c.read_only(), staged);
            }
            let output = in_place.or(staged.flatten()).expect("a dense matrix has no gaps");
            compute(isa, operation, a, b, output);
            if in_place.is_none() {
                view::copy(isa, staged.read_only(), c);
            }
        }
    }
}

/// Some rows of `input` as one span: in place if they are contiguous, and else in `buffer`.
#[inline(always)]
fn gather<'a, I: Isa>(
    isa: I,
    input: Matrix<'a>,
    rows: Range<usize>,
    buffer: &'a mut [f32; BLOCK],
) -> Span<'a> {
    // If all rows are the same, the buffer still holds them from the first block.
    let up_to_date = input.row_stride() == 0 && rows.start > 0;
    let block = input.row_block(rows);
    if let Some(span) = block.flatten() {
        return span;
    }
    let buffer = SpanMut::from(&mut buffer[..block.rows() * block.cols()]);
    if !up_to_date {
        view::copy(isa, block, Matrix::dense(buffer, block.rows(), block.cols()));
    }
    buffer.read_only()
}
