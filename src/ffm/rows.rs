//! Prefetches the latent rows of an example's features.
//!
//! It takes two stages. First a kernel prefetches both ends of every row. In a large model each row
//! is on pages of its own, so this makes the TLB misses overlap, which saves a sixth of the time at
//! 200 MB. Then, while the kernel's loops work on one row, they prefetch a later one line by line.

use super::layout::{Entries, OutOfRange, Parameters, Shape};
use crate::isa::{LINE, prefetch};
use crate::view::{Matrix, Span};

/// How far ahead the loops prefetch, in floats. 2 KB is enough to hide a cache miss.
const IN_FLIGHT: usize = 512;

/// The latent rows, and which of them each entry prefetches.
#[derive(Clone, Copy)]
pub struct Rows<'a, Access> {
    latent: Matrix<'a, Access>,
    /// Entry i prefetches the row of the feature `later[i]`.
    later: &'a [u32],
}

impl<'a, Access: Copy> Rows<'a, Access> {
    /// Prefetches each entry's linear parameter and both ends of its row, and the first rows in
    /// full.
    ///
    /// It also checks the indices, which costs nothing while the CPU waits for the first row.
    #[inline(always)]
    pub fn fetch(
        shape: Shape,
        entries: Entries<'a>,
        parameters: Parameters<'a, Access>,
    ) -> Result<Self, OutOfRange> {
        let (latent, len) = (parameters.rows(shape), shape.row_len());
        let mut lead = 0;
        for (field, feature, _) in entries.iter() {
            if field >= shape.fields || feature >= latent.rows() {
                return Err(OutOfRange);
            }
            let row = latent.address(feature, 0);
            prefetch::<1>(row);
            prefetch::<1>(row.wrapping_add(LINE));
            prefetch::<1>(row.wrapping_add(len).wrapping_sub(1));
            parameters.linear.prefetch(feature);
            if lead * len < IN_FLIGHT {
                lead += 1;
                let mut line = 2 * LINE;
                while line < len {
                    prefetch::<1>(row.wrapping_add(line));
                    line += LINE;
                }
            }
        }
        Ok(Self { latent, later: &entries.features[lead..] })
    }

    #[inline(always)]
    pub fn of(self, feature: usize) -> Span<'a, Access> {
        self.latent.row(feature)
    }

    /// The row that entry `index`, whose own feature is `feature`, should prefetch. The last
    /// entries have no later row and get their own, so that the loops need no branch.
    #[inline(always)]
    pub fn prefetch_address(self, index: usize, feature: usize) -> *const f32 {
        self.latent.address(self.later.get(index).map_or(feature, |&later| later as usize), 0)
    }
}
