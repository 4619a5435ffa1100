//! A row of blocks meets a column of Q: the walk that both kernels share.

use std::ops::Range;

use super::Shape;
use crate::isa::Register;
use crate::view::{Chunk, Matrix, for_each_chunk};

/// For the blocks `others` of a row that belongs to `field`, calls `visit` with each chunk of the
/// row, the blocks that it lies in, and what faces it: block g meets Q[g, `field`].
#[inline(always)]
pub fn for_each_facing<V: Register>(
    isa: V::Isa,
    shape: Shape,
    sums: Matrix,
    field: usize,
    mut others: Range<usize>,
    mut visit: impl FnMut(Chunk, Range<usize>, V),
) {
    let column = sums.col_block(field * shape.dim..(field + 1) * shape.dim);
    if shape.dim == 4 {
        // A block is one quad, so several fill a vector.
        while others.len() >= V::LANES / 4 {
            let facing = column.load_quads(isa, others.start, 1, 0);
            visit(
                Chunk::at(others.start * 4, V::LANES),
                others.start..others.start + V::LANES / 4,
                facing,
            );
            others.start += V::LANES / 4;
        }
    }
    for other in others {
        let facing = column.row(other);
        for_each_chunk!(V::LANES, shape.dim, |chunk| {
            visit(chunk.moved_by(other * shape.dim), other..other + 1, facing.load(isa, chunk));
        });
    }
}
