//! Softmax of a narrow type. Whole lanes pass through a buffer of `f32`, a few at a time.

use super::softmax;
use super::stage::{self, PIECE};
use crate::isa::dispatch;
use crate::runtime::{Result, scratch};
use crate::tensor::{Layout, Tensor};
use crate::view::{self, Element, Matrix, Read, Span, SpanMut, blocks};

/// The most elements in the buffer. Only long lanes side by side take more than a [`PIECE`].
const BUFFER: usize = 4 * PIECE;

/// Softmax along the middle axis of a dense array, which is not empty. `output` may be the very
/// span of `input`.
pub fn softmax_of_narrow<T: Element>(
    input: Span<Read, T>,
    output: SpanMut<T>,
    [outer, count, inner]: [usize; 3],
) -> Result<()> {
    // The buffer takes `slices` of the outer axis and `width` of the inner.
    let (slices, width) =
        ((PIECE / (count * inner)).clamp(1, outer), (BUFFER / count).clamp(1, inner));
    let (input, output) =
        (Matrix::dense(input, outer * count, inner), Matrix::dense(output, outer * count, inner));
    scratch::with((slices * count * width).min(BUFFER), |buffer| {
        for rows in blocks(0..outer * count, slices * count) {
            for cols in blocks(0..inner, width) {
                let (input, output) =
                    (input.block(rows.clone(), cols.clone()), output.block(rows.clone(), cols));
                let buffer = &mut *buffer;
                if count > BUFFER {
                    let (input, output) = (input.transposed(), output.transposed());
                    dispatch!(|isa| stage::in_pieces(isa, input, output, buffer));
                    continue;
                }
                let memory = SpanMut::from(&mut buffer[..input.rows() * input.cols()]);
                let staged = Matrix::dense(memory, input.rows(), input.cols());
                view::dispatch_copy(input, staged);
                let layout = &Layout::dense(&[input.rows() / count, count, input.cols()]);
                let tensor = Tensor { memory, layout };
                softmax(tensor.read_only(), tensor, 1)?;
                view::dispatch_copy(staged.read_only(), output);
            }
        }
        Ok(())
    })?
}
