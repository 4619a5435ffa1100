//! Turning a narrow matrix of floats into its columns.

use super::{Chunk, Matrix, MatrixMut, copy};
use crate::isa::{Isa, Vector, dispatch};

/// The most columns that [`Matrix::load_columns`] takes.
pub const MOST_COLUMNS: usize = 8;

/// `for_width!(width, |WIDTH| body, otherwise)` evaluates the body with a width of 2 to
/// [`MOST_COLUMNS`] as a constant.
macro_rules! for_width {
    ($width:expr, |$constant:ident| $body:expr, $otherwise:expr) => {
        $crate::view::for_width!(@ $width, $constant, $body, $otherwise, 2 3 4 5 6 7 8)
    };
    (@ $width:expr, $constant:ident, $body:expr, $otherwise:expr, $($each:literal)*) => {
        match $width {
            $($each => {
                const $constant: usize = $each;
                $body
            })*
            _ => $otherwise,
        }
    };
}

pub(crate) use for_width;

/// [`copy`] of each column of `source` to a row of `target`, whose rows are contiguous. It starts
/// sooner, and is faster for a source without gaps.
#[inline(always)]
pub fn copy_columns(source: Matrix, target: MatrixMut) {
    let (len, width) = (source.rows(), source.cols());
    let target = target.block(0..width, 0..len);
    if len >= 16 && (2..=MOST_COLUMNS).contains(&width) && source.flatten().is_some() {
        dispatch!(|isa| for_width!(
            if isa.unrolls() { width } else { 0 },
            |WIDTH| by_registers::<_, WIDTH>(isa, source, target),
            copy(source.transposed(), target)
        ));
    } else if width < 4 && source.row_stride().unsigned_abs() > 1 {
        for col in 0..width {
            let target = target.row(col);
            (0..len).for_each(|row| target.set(row, source.get(row, col)));
        }
    } else {
        copy(source.transposed(), target);
    }
}

#[inline(always)]
fn by_registers<I: Isa, const WIDTH: usize>(isa: I, source: Matrix, target: MatrixMut) {
    let (len, lanes) = (source.rows(), I::F32::LANES);
    let target = target.block(0..WIDTH, 0..len);
    for start in (0..len).step_by(lanes) {
        // The last register moves back over its neighbour.
        let rows = Chunk::at(start.min(len - lanes), lanes);
        for (col, column) in source.load_columns::<I::F32, WIDTH>(isa, rows).into_iter().enumerate()
        {
            target.row(col).store(rows, column);
        }
    }
}
