//! Integer inputs that have more bits than the working type can hold exactly.
//!
//! Softmax does not change if a constant is subtracted from a row. So the row's maximum is
//! subtracted first, in integers. The differences that matter are then small, and convert exactly.

use bytemuck::Pod;

use crate::isa::dispatch_narrow;
use crate::view::{AnyMatrix, AnyMatrixMut, Dtype, Matrix, MatrixMut, Read, blocks};

/// How many rows have their maxima found together, if the rows lie side by side.
const STRIP: usize = 256;

/// Whether [`centre`] is needed.
pub fn are_wide(dtype: Dtype) -> bool {
    matches!(dtype, Dtype::I32 | Dtype::U32 | Dtype::I64 | Dtype::U64)
}

/// Writes each element minus the maximum of its row, as a float of the same size.
pub fn centre(input: AnyMatrix, output: AnyMatrixMut) {
    macro_rules! as_types {
        ($integer:ty, $float:ty) => {
            run(input.typed(), output.typed(), input.is_transposed(), |x: $integer, max| {
                0.0 - max.abs_diff(x) as $float
            })
        };
    }
    match input.dtype() {
        Dtype::I32 => as_types!(i32, f32),
        Dtype::U32 => as_types!(u32, f32),
        Dtype::I64 => as_types!(i64, f64),
        _ => as_types!(u64, f64),
    }
}

fn run<T: Pod + Ord, W: Pod>(
    input: Matrix<Read, T>,
    output: MatrixMut<W>,
    side_by_side: bool,
    difference: impl Fn(T, T) -> W,
) {
    let len = input.cols();
    dispatch_narrow!(|_isa| {
        if !side_by_side {
            for row in 0..input.rows() {
                let max = (0..len).fold(input.get(row, 0), |max, at| max.max(input.get(row, at)));
                (0..len).for_each(|at| output.set(row, at, difference(input.get(row, at), max)));
            }
            return;
        }
        for rows in blocks(0..input.rows(), STRIP) {
            let (input, output) = (input.row_block(rows.clone()), output.row_block(rows));
            let maxima = &mut [T::zeroed(); STRIP][..input.rows()];
            for at in 0..len {
                for (row, max) in maxima.iter_mut().enumerate() {
                    *max = if at == 0 { input.get(row, 0) } else { input.get(row, at).max(*max) };
                }
            }
            for at in 0..len {
                for (row, &max) in maxima.iter().enumerate() {
                    output.set(row, at, difference(input.get(row, at), max));
                }
            }
        }
    });
}
