//! The output rows that a step learns from, in groups of distinct rows.

use crate::isa::Isa;
use crate::view::{MatrixMut, SpanMut};

/// Output rows, each with a bit that is 1 minus its label. That is how a word's path through the
/// Huffman tree is stored, so a path is a list of targets as it is.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub rows: &'a [u32],
    pub bits: &'a [u8],
}

/// A group holds some row twice. This many distinct rows come before its second occurrence.
pub struct Repeat(usize);

impl<'a> Targets<'a> {
    /// Goes through the targets in groups of up to `most`. It calls `learn(rest, len)` for the
    /// first `len` of the targets that are left, and does so once even if there are none. If
    /// `learn` finds a [`Repeat`], it is called again with only the rows before that.
    #[inline(always)]
    pub fn in_groups(
        mut self,
        most: usize,
        mut learn: impl FnMut(Self, usize) -> Result<(), Repeat>,
    ) {
        // A short group takes nearly as long as a full one, so the last two share the rest evenly.
        let group_len = |left: usize| if left <= most { left } else { most.min(left.div_ceil(2)) };
        let mut len = group_len(self.rows.len());
        loop {
            match learn(self, len) {
                Err(Repeat(distinct)) => len = distinct,
                Ok(()) if len == self.rows.len() => return,
                Ok(()) => {
                    self = Self { rows: &self.rows[len..], bits: &self.bits[len..] };
                    len = group_len(self.rows.len());
                }
            }
        }
    }

    /// The rows and bits of the first N targets. Repeats are looked for here because N is a
    /// constant, so that the comparisons unroll.
    #[inline(always)]
    pub fn group<'m, const N: usize>(
        self,
        outputs: &MatrixMut<'m>,
    ) -> Result<([SpanMut<'m>; N], &'a [u8; N]), Repeat> {
        let (Some(rows), Some(bits)) = (self.rows.first_chunk::<N>(), self.bits.first_chunk())
        else {
            unreachable!("a group lies within its targets");
        };
        for later in 1..N {
            for earlier in 0..later {
                if rows[earlier] == rows[later] {
                    return Err(Repeat(later));
                }
            }
        }
        let mut spans = [SpanMut::from(&mut [][..]); N];
        for (span, &row) in spans.iter_mut().zip(rows) {
            *span = outputs.row(row as usize);
        }
        Ok((spans, bits))
    }
}

/// `with_len!(isa, len, [0 1 ...], kernel(arguments))` calls `kernel::<I, _, N>` with the constant N
/// that equals `len`, which must be among those listed. The call is kept out of line.
macro_rules! with_len {
    ($isa:expr, $len:expr, [$($n:literal)*], $kernel:ident $arguments:tt) => {
        $crate::isa::outline!($isa, match $len {
            $($n => $kernel::<I, _, $n> $arguments,)*
            _ => unreachable!(),
        })
    };
}

/// The N of a kernel that can also take fewer rows, by repeating the last one and ignoring the
/// repeats. A back end that does not unroll has only the copy for `most` rows.
#[inline(always)]
pub const fn padded_len<I: Isa>(len: usize, most: usize) -> usize {
    if I::UNROLLS { len } else { most }
}

/// How many of such a kernel's N rows count. Where N is never padded, that is a constant.
#[inline(always)]
pub const fn unpadded_len<I: Isa, const N: usize>(len: usize) -> usize {
    if I::UNROLLS { N } else { len }
}

pub(super) use with_len;
