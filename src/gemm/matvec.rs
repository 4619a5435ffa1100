//! A matrix times one vector, on the calling thread.
//!
//! Reading the matrix is what takes the time. So a large one with long rows is cut into four or six
//! parts, and a kernel works on one row of each at once. That makes several long streams, which the CPU's
//! prefetcher follows. On Zen 3 it reads from L3 12 to 15% faster than adjacent rows do.

use super::finish::Finish;
use super::{dots, short_columns};
use crate::isa::{Isa, Vector, dispatch, dispatch_narrow};
use crate::view::{Matrix, MatrixMut, Span, SpanMut, for_each_chunk};

/// The most columns whose sums are kept in registers.
pub const NARROW: usize = 32;

/// Sets `y[i]` to the dot product of `x` and row i.
#[inline]
pub fn row_dots(matrix: Matrix, x: Span, y: SpanMut) {
    let (a, b) = (Matrix::dense(x, 1, x.len()), matrix.block(0..y.len(), 0..x.len()));
    dots::Product { a, b, finish: Finish::plain(Matrix::dense(y, 1, y.len())) }.run();
}

/// [`row_dots`] in whichever order is faster.
#[inline]
pub fn row_products(matrix: Matrix, x: Span, y: SpanMut) {
    if !short_columns::suits(matrix.transposed()) {
        return row_dots(matrix, x, y);
    }
    let (x, y) = (Matrix::dense(x, 1, x.len()), Matrix::dense(y, 1, y.len()));
    short_columns::multiply(&x, &matrix.transposed(), &Finish::plain(y));
}

/// Sets `y` to the sum of row k times `x[k]`. The matrix is some or all of `width` columns. The order
/// in which the rows are added depends only on their number, and on whether that is [`NARROW`].
#[inline(always)]
pub fn scaled_rows(matrix: Matrix, x: Span, y: SpanMut, width: usize) {
    if width <= NARROW {
        dispatch_narrow!(|isa| narrow_rows(isa, matrix, x, y));
    } else {
        dispatch!(|isa| add_scaled_rows(isa, matrix, x, y));
    }
}

#[inline(always)]
fn add_scaled_rows<I: Isa>(isa: I, matrix: Matrix, x: Span, y: SpanMut) {
    y.clear(isa);
    let (matrix, x) = (matrix.block(0..x.len(), 0..y.len()), Matrix::dense(x, x.len(), 1));
    let quarter = x.rows() / 4;
    for row in 0..quarter {
        add_scaled::<I, 4>(isa, matrix, [row, quarter], x, y);
    }
    for row in 4 * quarter..x.rows() {
        add_scaled::<I, 1>(isa, matrix, [row, 0], x, y);
    }
}

/// [`scaled_rows`] for short rows, where each would wait for the last to be stored. Here four
/// sums stay in registers.
#[inline(always)]
fn narrow_rows<I: Isa>(isa: I, matrix: Matrix, x: Span, y: SpanMut) {
    let matrix = matrix.block(0..x.len(), 0..y.len());
    for_each_chunk!(I::F32::LANES, y.len(), |chunk| {
        let mut sums = [I::F32::zero(isa); 4];
        for_each_chunk!(
            4,
            x.len(),
            |rows| for (sum, row) in sums.iter_mut().zip(rows.elements()) {
                let factor: I::F32 = x.broadcast(isa, row);
                *sum = factor.mul_add(matrix.rows_at(row).row(0).load(isa, chunk), *sum);
            }
        );
        y.store(chunk, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    });
}

/// Adds `N` scaled rows that lie `step` apart.
#[inline(always)]
fn add_scaled<I: Isa, const N: usize>(
    isa: I,
    matrix: Matrix,
    [first, step]: [usize; 2],
    x: Matrix,
    y: SpanMut,
) {
    let (matrix, x) = (matrix.spaced_rows(first, step, N), x.spaced_rows(first, step, N));
    let mut factors = [I::F32::zero(isa); N];
    for (row, factor) in factors.iter_mut().enumerate() {
        *factor = Vector::splat(isa, x.get(row, 0));
    }
    for_each_chunk!(I::F32::LANES, y.len(), |chunk| {
        let mut sum = y.load(isa, chunk);
        for (row, factor) in factors.iter().enumerate() {
            sum = factor.mul_add(matrix.row(row).load(isa, chunk), sum);
        }
        y.store(chunk, sum);
    });
}

/// Sets `y[i]` to the dot product of `x` and row i, over the listed columns alone.
#[inline(always)]
pub fn listed_row_dots<I: Isa>(
    isa: I,
    matrix: Matrix,
    columns: impl Iterator<Item = usize> + Clone,
    x: Span,
    y: SpanMut,
) {
    const ROWS: usize = 6;
    let (matrix, y) = (matrix.block(0..y.len(), 0..x.len()), Matrix::dense(y, y.len(), 1));
    let Some(last) = y.rows().checked_sub(ROWS) else {
        for row in 0..y.rows() {
            listed_dots::<I, 1>(isa, matrix, [row, 0], columns.clone(), x, y);
        }
        return;
    };
    let part = y.rows() / ROWS;
    for row in 0..part {
        listed_dots::<I, ROWS>(isa, matrix, [row, part], columns.clone(), x, y);
    }
    // The last rows are taken together with some that are done already, which get the same values
    // again.
    if last % ROWS > 0 {
        listed_dots::<I, ROWS>(isa, matrix, [last, 1], columns, x, y);
    }
}

/// [`listed_row_dots`] for `N` rows that lie `step` apart.
#[inline(always)]
fn listed_dots<I: Isa, const N: usize>(
    isa: I,
    matrix: Matrix,
    [first, step]: [usize; 2],
    columns: impl Iterator<Item = usize>,
    x: Span,
    y: MatrixMut,
) {
    let (matrix, y) = (matrix.spaced_rows(first, step, N), y.spaced_rows(first, step, N));
    let mut sums = [0.0; N];
    for column in columns {
        let x = x.get(column);
        for (row, sum) in sums.iter_mut().enumerate() {
            *sum = isa.mul_add(x, matrix.row(row).get(column), *sum);
        }
    }
    for (row, &sum) in sums.iter().enumerate() {
        y.set(row, 0, sum);
    }
}
