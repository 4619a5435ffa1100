//! The latent rows of an example's features, fetched ahead of their use.

use super::layout::{Entries, OutOfRange, Parameters, Shape};
use crate::isa::{LINE, prefetch};
use crate::view::{Matrix, Span};

/// About this many floats are on their way, which hides a miss.
const IN_FLIGHT: usize = 512;

#[derive(Clone, Copy)]
pub struct Rows<'a, Access> {
    latent: Matrix<'a, Access>,
    /// The features of the entries whose rows have yet to be asked for.
    later: &'a [u32],
}

impl<'a, Access: Copy> Rows<'a, Access> {
    /// Asks for the linear parameters, for both ends of each row, and for all of the first rows. In
    /// a large model each row is on pages of its own, and so the misses of the TLB overlap.
    ///
    /// Meanwhile it checks the indices, which costs nothing while the first row is on its way.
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

    /// Where the row is that entry `index`, of `feature`, is to fetch line by line. The last
    /// entries name their own, which spares the loops a branch.
    #[inline(always)]
    pub fn prefetch_address(self, index: usize, feature: usize) -> *const f32 {
        self.latent.address(self.later.get(index).map_or(feature, |&later| later as usize), 0)
    }
}
