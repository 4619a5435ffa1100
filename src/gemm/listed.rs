//! A matrix times a vector, over some listed columns alone.
//!
//! Each product needs a load of its own, so wide registers would not help. The kernel takes eight
//! rows at a time on the baseline, and starts without a jump.

use crate::isa::Quad;
use crate::view::{Chunk, Matrix, Span, SpanMut};

/// Sets `y[i]` to the dot product of `x` and row i, over `columns`. If one of them lies outside `x`,
/// it returns `None` and writes nothing.
#[inline(always)]
pub fn row_dots(
    matrix: Matrix,
    columns: impl Iterator<Item = usize> + Clone,
    x: Span,
    y: SpanMut,
) -> Option<()> {
    let matrix = matrix.block(0..y.len(), 0..x.len());
    let (eights, rest) = Chunk::split(8, y.len());
    for rows in eights {
        let sums = dots::<8>(matrix.rows_at(rows), columns.clone(), x)?;
        y.store(rows.part(0, 4), sums[0]);
        y.store(rows.part(4, 4), sums[1]);
    }
    if let Some(rows) = rest.and_then(|rest| rest.binary_part(4)) {
        y.store(rows, dots::<4>(matrix.rows_at(rows), columns.clone(), x)?[0]);
    }
    for row in (y.len() / 4 * 4..y.len()).map(|row| Chunk::one_of(row, y.len())) {
        y.store(row, dots::<1>(matrix.rows_at(row), columns.clone(), x)?[0]);
    }
    Some(())
}

/// Those of up to eight rows, in the first lanes.
#[inline(always)]
fn dots<const ROWS: usize>(
    matrix: Matrix,
    columns: impl Iterator<Item = usize>,
    x: Span,
) -> Option<[Quad; 2]> {
    let (matrix, mut sums) = (matrix.opaque(), [Quad::ZERO; 2]);
    for column in columns {
        if column >= x.len() {
            return None;
        }
        let (factor, mut column) = (x.get(column), matrix.cols_at(Chunk::one_of(column, x.len())));
        column = column.opaque();
        for (quad, sum) in sums.iter_mut().enumerate().take(ROWS.div_ceil(4)) {
            let mut lanes = [0.0; 4];
            for (row, lane) in (4 * quad..ROWS).zip(&mut lanes) {
                *lane = column.get(row, 0);
            }
            *sum += Quad::from(lanes) * factor;
        }
    }
    Some(sums)
}
