//! A matrix times a vector, on the calling thread.

use super::sums::Sums;
use super::{Epilogue, Output, dots, stream};
use crate::isa::dispatch;
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, Span, SpanMut};

/// `y[i]` is the dot product of `x` and row i.
pub fn by_rows(matrix: Matrix, x: Span, y: SpanMut) -> Result<()> {
    if y.len() > 0 {
        let epilogue = Epilogue::plain(Output::F32(Matrix::dense(y, 1, y.len())));
        let sums = &mut Sums::whole(&epilogue, [0, 0]);
        dispatch!(|isa| dots::multiply(isa, Matrix::dense(x, 1, x.len()), matrix, sums));
    }
    Ok(())
}

/// `y[i]` is the dot product of `x` and column i.
pub fn by_columns(matrix: Matrix, x: Span, y: SpanMut) -> Result<()> {
    if y.len() == 0 {
        return Ok(());
    }
    let epilogue = &Epilogue::plain(Output::F32(Matrix::dense(y, 1, y.len())));
    scratch::with(stream::SCRATCH, |scratch| {
        let factors = [Matrix::dense(x, 1, x.len()), matrix];
        dispatch!(|isa| stream::multiply(isa, factors, epilogue, [0, 0], scratch));
    })
}

/// [`by_rows`] over some of the columns.
pub fn by_listed_columns(
    matrix: Matrix,
    columns: impl Iterator<Item = usize> + Clone,
    x: Span,
    y: SpanMut,
) {
    for row in 0..y.len() {
        y.set(row, columns.clone().fold(0.0, |sum, col| sum + matrix.get(row, col) * x.get(col)));
    }
}
