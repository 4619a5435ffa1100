//! A matrix times one vector, on the calling thread.
//!
//! Reading the matrix is what takes the time. So a large one with long rows is cut into four parts,
//! and a kernel works on one row of each at once. That makes several long streams, which the CPU's
//! prefetcher follows. On Zen 3 it reads from L3 12 to 15% faster than adjacent rows do.

use super::finish::Finish;
use super::{DOT_DEPTH, dots, short_columns};
use crate::isa::{Baseline, Isa, Quad, Register, Vector, dispatch, dispatch_narrow};
use crate::view::{Chunk, Matrix, Span, SpanMut, for_each_chunk};

/// The most columns whose sums are kept in registers.
pub const NARROW: usize = 32;

/// Sets `y[i]` to the dot product of `x` and row i.
#[inline]
pub fn row_dots(matrix: Matrix, x: Span, y: SpanMut) {
    let (a, b) = (Matrix::dense(x, 1, x.len()), matrix.block(0..y.len(), 0..x.len()));
    let finish = Finish::plain(Matrix::dense(y, 1, y.len()));
    dots::Product { a, b, depth: DOT_DEPTH, finish }.run();
}

/// [`row_dots`] in whichever order is faster, for a `matrix` without gaps.
#[inline(always)]
pub fn row_products(matrix: Span, x: Span, y: SpanMut) {
    if !is_tiny(x, y, 1024) {
        return many_row_products(matrix, x, y);
    }
    let matrix = Matrix::dense(matrix, y.len(), x.len());
    for rows in Chunk::split(4, y.len()).0 {
        let (matrix, mut sums) = (matrix.rows_at(rows).opaque(), [Quad::ZERO; 4]);
        for cols in Chunk::split(4, x.len()).0 {
            let x: Quad = x.load(Baseline, cols);
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum += x * matrix.row(row).load::<Quad>(Baseline, cols);
            }
        }
        y.store(rows, Register::sums([sums])[0]);
    }
}

#[inline(never)]
fn many_row_products(matrix: Span, x: Span, y: SpanMut) {
    let matrix = Matrix::dense(matrix, y.len(), x.len());
    if !short_columns::suits(matrix.transposed()) {
        return row_dots(matrix, x, y);
    }
    let (x, y) = (Matrix::dense(x, 1, x.len()), Matrix::dense(y, 1, y.len()));
    short_columns::multiply(&x, &matrix.transposed(), &Finish::plain(y));
}

/// [`scaled_rows`] in whichever order is faster, for a `matrix` without gaps.
#[inline(always)]
pub fn column_products(matrix: Span, x: Span, y: SpanMut) {
    if !is_tiny(x, y, 256) {
        return many_column_products(matrix, x, y);
    }
    let matrix = Matrix::dense(matrix, x.len(), y.len());
    add_four_rows::<false>(matrix, Chunk::at(0, 4), x, y);
    for rows in Chunk::split_range(4, 4..x.len()) {
        add_four_rows::<true>(matrix, rows, x, y);
    }
}

/// Sets `y` to the sum of four scaled `rows`, or `ADDS` that.
#[inline(always)]
fn add_four_rows<const ADDS: bool>(matrix: Matrix, rows: Chunk, x: Span, y: SpanMut) {
    let matrix = matrix.rows_at(rows).opaque();
    let factors = x.load::<Quad>(Baseline, rows).to_array().map(Quad::splat);
    for cols in Chunk::split(4, y.len()).0 {
        let mut terms = factors;
        for (row, term) in terms.iter_mut().enumerate() {
            *term *= matrix.row(row).load::<Quad>(Baseline, cols);
        }
        let sum = (terms[0] + terms[1]) + (terms[2] + terms[3]);
        y.store(cols, if ADDS { sum + y.load::<Quad>(Baseline, cols) } else { sum });
    }
}

#[inline(never)]
fn many_column_products(matrix: Span, x: Span, y: SpanMut) {
    scaled_rows(Matrix::dense(matrix, x.len(), y.len()), x, y, y.len() <= NARROW);
}

/// Whether a matrix is whole quads both ways, and has at most that many `elements`. The baseline
/// then ends before a wider kernel could repay its start.
#[inline(always)]
fn is_tiny(x: Span, y: SpanMut, elements: usize) -> bool {
    (x.len() | y.len()).is_multiple_of(4) && (1..=elements).contains(&(x.len() * y.len()))
}

/// Sets `y` to the sum of row k times `x[k]`. The order in which the rows are added depends only on
/// their number, and on whether the matrix `is_narrow`: at most [`NARROW`] columns wide, before
/// threads have shared them.
#[inline(always)]
pub fn scaled_rows(matrix: Matrix, x: Span, y: SpanMut, is_narrow: bool) {
    if is_narrow && y.len() <= 8 {
        dispatch_narrow!(|isa| narrow_rows(isa, matrix, x, y));
    } else if is_narrow {
        dispatch!(|isa| narrow_rows(isa, matrix, x, y));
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
