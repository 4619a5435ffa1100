//! Integers that are too wide for the working type. They lose nothing if the lane's maximum is
//! subtracted first, and softmax does not notice.

use bytemuck::Pod;

use crate::isa::dispatch_narrow;
use crate::view::{AnyMatrix, AnyMatrixMut, Dtype, Matrix, MatrixMut, Read, blocks};

/// The neighbouring lanes whose maxima are found together.
const STRIP: usize = 256;

/// Whether [`centre`] is needed.
pub fn are_wide(dtype: Dtype) -> bool {
    matches!(dtype, Dtype::I32 | Dtype::U32 | Dtype::I64 | Dtype::U64)
}

/// Writes each element less the greatest of its row, as the float of the same size.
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
            for lane in 0..input.rows() {
                let max = (0..len).fold(input.get(lane, 0), |max, at| max.max(input.get(lane, at)));
                (0..len).for_each(|at| output.set(lane, at, difference(input.get(lane, at), max)));
            }
            return;
        }
        for lanes in blocks(0..input.rows(), STRIP) {
            let (input, output) = (input.row_block(lanes.clone()), output.row_block(lanes));
            let maxima = &mut [T::zeroed(); STRIP][..input.rows()];
            for at in 0..len {
                for (lane, max) in maxima.iter_mut().enumerate() {
                    *max = if at == 0 { input.get(lane, 0) } else { input.get(lane, at).max(*max) };
                }
            }
            for at in 0..len {
                for (lane, &max) in maxima.iter().enumerate() {
                    output.set(lane, at, difference(input.get(lane, at), max));
                }
            }
        }
    });
}
