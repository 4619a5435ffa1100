//! Finds the blocks that the pairs of a sparse example use.

use arrayvec::ArrayVec;

use super::entry::Entry;
use super::tiling::{MAX_GROUPS, Tiling};
use crate::ffm::layout::MAX_SPARSE_ENTRIES;

/// An entry, and where the blocks for its field lie in a store.
#[derive(Clone, Copy)]
pub struct Located {
    pub x: f32,
    pub group: u32,
    row: u32,
    /// Row r has its block for this field at `first + r * stride`.
    stride: u32,
    first: usize,
}

impl Located {
    /// Where the two blocks of a pair start: this entry's, and then the other's.
    #[inline(always)]
    pub fn blocks_with(&self, other: &Self) -> [usize; 2] {
        let block = |of: &Self, to: &Self| to.first + of.row as usize * to.stride as usize;
        [block(self, other), block(other, self)]
    }
}

/// The entries of one example.
pub type LocatedEntries = ArrayVec<Located, MAX_SPARSE_ENTRIES>;

/// The layout of a store, in a form that finds a field without a branch.
pub struct Locator {
    dim: usize,
    limits: [u32; MAX_GROUPS],
    /// For each group's array, where row 0 would have its block for field 0. That may wrap around.
    origins: [usize; MAX_GROUPS],
    strides: [u32; MAX_GROUPS],
}

impl Locator {
    pub fn new(tiling: &Tiling) -> Self {
        let (dim, mut origins, mut strides) = (tiling.shape().dim, [0; _], [0; _]);
        for group in 0..tiling.groups() {
            origins[group] =
                tiling.array(group).start.wrapping_sub(tiling.fields(group).start * dim);
            strides[group] = tiling.width(group) as u32;
        }
        Self { dim, limits: tiling.limits(), origins, strides }
    }

    /// Replaces the content of `located` by those of the entries that lie in `wanted` groups.
    #[inline(never)]
    pub fn locate(
        &self,
        entries: &[Entry],
        wanted: [bool; MAX_GROUPS],
        located: &mut LocatedEntries,
    ) {
        located.clear();
        for &Entry { field, row, x, .. } in entries {
            let group: u32 = self.limits.iter().map(|&limit| u32::from(limit <= field)).sum();
            if wanted[group as usize] {
                let first = self.origins[group as usize].wrapping_add(field as usize * self.dim);
                located.push(Located {
                    x,
                    group,
                    row,
                    stride: self.strides[group as usize],
                    first,
                });
            }
        }
    }
}
