//! What the kernels for *transposed* planes share.
//!
//! In such a plane, each row of the softmax is a column of the matrix. A row of the matrix holds
//! one *position* of all of them, so each SIMD lane works on a different row of the softmax:
//!
//! ```text
//!                row a  row b  row c  ...      `count` of them
//! position 0   [  a0     b0     c0    ... ]    contiguous in memory
//! position 1   [  a1     b1     c1    ... ]
//! position 2   [  a2     b2     c2    ... ]    `len` positions
//! ```
//!
//! The comments of these kernels always mean the softmax's rows. The methods of a matrix, such as
//! `rows` and `row_block`, count positions there.

use crate::isa::{Isa, Vector};
use crate::math::Exponential;
use crate::view::Chunk;

/// The positions whose terms are added without compensation.
pub const BLOCK: usize = 8;

/// `for_each_vector!(isa, len, |zero, chunk| body)` runs the body on chunks of sixteen lanes, and
/// then on single registers for the rest. `zero` is a vector of the chunk's type.
///
/// The kernels never combine two lanes, so the width of a vector changes no bit.
macro_rules! for_each_vector {
    ($isa:ident, $len:expr, |$zero:ident, $chunk:ident| $body:expr) => {{
        let (whole, rest) = $crate::softmax::columns::split::<W, I>($len);
        for $chunk in whole {
            let $zero = W::X16::<I>::zero($isa);
            $body
        }
        for $chunk in rest.into_iter().flat_map(|rest| rest.pieces(W::Widest::<I>::LANES)) {
            let $zero = W::Widest::<I>::zero($isa);
            $body
        }
    }};
}

pub(super) use for_each_vector;

/// Cuts `0..len` into chunks of sixteen, and the rest. If sixteen lanes would take eight registers,
/// as `f64` does on NEON, or if the back end has compact code, everything is left to the rest.
#[inline(always)]
pub fn split<W: Exponential, I: Isa>(len: usize) -> (impl Iterator<Item = Chunk>, Option<Chunk>) {
    let whole = if I::UNROLLS && 16 / W::Widest::<I>::LANES < 8 { len - len % 16 } else { 0 };
    (Chunk::split_range(16, 0..whole), (whole < len).then(|| Chunk::at(whole, len - whole)))
}
