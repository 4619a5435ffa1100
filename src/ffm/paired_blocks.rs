//! The loop that both kernels share: it pairs the blocks of a row with those of a column of Q.
//!
//! Block g of a row in field f is paired with `Q[g, f]`. The row is contiguous, but the blocks of
//! the column lie a whole row of Q apart:
//!
//! ```text
//!                                               Q           column f
//!                                               row 0   | .. |  A'  | .. |
//! a row in field f   |  A  |  B  |  C  |        row 1   | .. |  B'  | .. |
//!                                               row 2   | .. |  C'  | .. |
//! ```
//!
//! Where the block length is a constant, a SIMD vector may span two blocks. The row is then read
//! and written in whole, aligned vectors even if d is 20, and only the column is gathered in quads:
//!
//! ```text
//! row, d = 20   | A0  A1  | A2  A3  | A4  B0  | B1  B2  | B3  B4  |    A0 is A's first quad
//! column        | A0' A1' | A2' A3' | A4' B0' | B1' B2' | B3' B4' |    a vector has two quads
//! ```

use crate::isa::Register;
use crate::view::{Chunk, Matrix, SpanMut, for_each_chunk};

/// Calls `visit` with each chunk of the first `blocks` blocks of a row, and with the floats that
/// are paired with it. Block g is paired with row g of `column`.
///
/// `DIM` is the length of a block, which is a multiple of 4, or 0 if that length is not a constant.
/// With `shifted`, the first quad is visited alone, so that the later vectors are aligned. See
/// [`is_shifted`].
#[inline(always)]
pub fn for_each_pair<V: Register, const DIM: usize>(
    isa: V::Isa,
    column: Matrix,
    blocks: usize,
    shifted: bool,
    mut visit: impl FnMut(Chunk, V),
) {
    if blocks == 0 {
        return;
    }
    let all = Chunk::at(0, column.rows());
    // A vector can span two blocks only if the compiler knows where they meet.
    if DIM == 0 {
        for block in all.part(0, blocks).elements() {
            in_block(isa, column, block, 0, &mut visit);
        }
    } else if V::LANES == 8 && shifted {
        visit(Chunk::at(0, 4), column.row(0).load(isa, Chunk::at(0, 4)));
        across_blocks::<V, DIM, 1>(isa, column, all.part(0, blocks), visit);
    } else {
        across_blocks::<V, DIM, 0>(isa, column, all.part(0, blocks), visit);
    }
}

/// Visits the blocks in whole vectors, from quad `SHIFT` on. The pattern repeats after `LANES / 4`
/// blocks, which are `DIM / 4` vectors. The blocks after the last such round are taken one by one.
#[inline(always)]
fn across_blocks<V: Register, const DIM: usize, const SHIFT: usize>(
    isa: V::Isa,
    column: Matrix,
    blocks: Chunk,
    mut visit: impl FnMut(Chunk, V),
) {
    let (rounds, rest) = blocks.windows(V::LANES / 4 + SHIFT, V::LANES / 4);
    for round in rounds {
        let (paired, floats) = (column.rows_at(round), round.scaled(DIM));
        for vector in 0..DIM / 4 {
            let start = 4 * SHIFT + vector * V::LANES;
            visit(floats.part(start, V::LANES), paired.load_wrapped(isa, start / DIM, start % DIM));
        }
    }
    let Some(rest) = rest else { return };
    in_block(isa, column, rest.part(0, 1), 4 * SHIFT, &mut visit);
    for index in 1..V::LANES / 4 + SHIFT - 1 {
        if index < rest.len() {
            in_block(isa, column, rest.part(index, 1), 0, &mut visit);
        }
    }
}

/// Visits one block, without its first `skipped` floats.
#[inline(always)]
fn in_block<V: Register>(
    isa: V::Isa,
    column: Matrix,
    block: Chunk,
    skipped: usize,
    visit: &mut impl FnMut(Chunk, V),
) {
    let (paired, floats) = (column.rows_at(block).row(0), block.scaled(column.cols()));
    for_each_chunk!(V::LANES, column.cols() - skipped, |chunk| {
        let chunk = chunk.moved_by(skipped);
        visit(floats.part(chunk.start(), chunk.len()), paired.load(isa, chunk));
    });
}

/// Whether a row starts 16 bytes past a 32-byte boundary, as arrays from .NET do half the time, and
/// is long enough that taking its first quad alone pays off.
#[inline(always)]
pub fn is_shifted(row: SpanMut) -> bool {
    row.len() >= 64 && row.before_aligned(8) == 4
}

/// `dispatch_shape!(shape, |isa, DIM| body)` is `dispatch_narrow!`, with the body compiled once
/// more for each common block length. There `DIM` and `shape.dim` are that constant, so the loops
/// over a block unroll. Elsewhere `DIM` is 0. A back end with compact code has only the shortest
/// constant, as a loop costs that the most.
macro_rules! dispatch_shape {
    ($shape:ident, |$isa:ident, $DIM:ident| $body:expr) => {
        dispatch_shape!($shape, $isa, $DIM, $body, [4, 8, 12, 16, 20, 32])
    };
    ($shape:ident, $isa:ident, $DIM:ident, $body:expr, [$($dim:literal),*]) => {
        $crate::isa::with_narrow!(|$isa| match $shape.dim {
            $($dim if $dim == 4 || $crate::isa::Isa::unrolls($isa) => $crate::isa::outline!($isa, {
                const $DIM: usize = $dim;
                let $shape = Shape { dim: $DIM, ..$shape };
                $body
            }),)*
            _ => $crate::isa::outline!($isa, {
                const $DIM: usize = 0;
                $body
            }),
        })
    };
}

pub(super) use dispatch_shape;
