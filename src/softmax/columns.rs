//! The loop over neighbouring lanes, for the kernels in which each column is one.

use crate::isa::{Isa, Vector};
use crate::math::Exponential;
use crate::view::Chunk;

/// The rows whose terms are added plainly, where a lane is summed from top to bottom.
pub const BLOCK: usize = 8;

/// `for_each_vector!(isa, len, |zero, chunk| body)` is `for_each_chunk!` with sixteen lanes, and
/// with single registers after those. `zero` has the type of vector. No lane meets another, so that
/// type changes no bit.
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

/// Whole vectors, and the rest. That is all, where a vector would take half of the registers.
#[inline(always)]
pub fn split<W: Exponential, I: Isa>(len: usize) -> (impl Iterator<Item = Chunk>, Option<Chunk>) {
    let whole = if 16 / W::Widest::<I>::LANES < 8 { len - len % 16 } else { 0 };
    (Chunk::split_range(16, 0..whole), (whole < len).then(|| Chunk::at(whole, len - whole)))
}
