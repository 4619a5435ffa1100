//! The row of weights that each feature has.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::FixedState;

use crate::isa::prefetch;
use crate::runtime::{Result, TryGrow, try_zeroed};

/// The row of each feature that has weights. Only features that occur get one, so their numbers may
/// be sparse, as hashes are.
#[derive(Default)]
pub struct FeatureIndex {
    /// A hash table with linear probing, whose length is 0 or a power of two. A lookup misses the
    /// cache once and can be prefetched. In a `HashMap` it took a third of a prediction's time.
    table: Vec<Place>,
    by_row: Vec<u32>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Place {
    feature: u32,
    /// One more than the row, or 0 if the place is vacant.
    row_plus_one: u32,
}

impl FeatureIndex {
    /// Roughly the bytes that the index takes for one feature.
    pub const BYTES: u128 = 24;

    /// In place of the row of a feature that has none.
    pub const NO_ROW: u32 = u32::MAX;

    #[inline]
    pub fn row(&self, feature: u32) -> Option<u32> {
        self.table.get(self.place_of(feature))?.row_plus_one.checked_sub(1)
    }

    /// Replaces each feature by its row, or by [`Self::NO_ROW`].
    pub fn replace_by_rows(&self, features: &mut [u32]) {
        features.iter_mut().for_each(|it| *it = self.row(*it).unwrap_or(Self::NO_ROW));
    }

    /// Prefetches what [`Self::row`] reads first.
    #[inline]
    pub fn prefetch(&self, feature: u32) {
        prefetch::<1>(self.table.as_ptr().wrapping_add(self.home_of(feature)));
    }

    /// The feature of each row.
    pub fn by_row(&self) -> &[u32] {
        &self.by_row
    }

    /// Makes room, so that adding that many features cannot fail.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let rows = self.by_row.len();
        // Three eighths of the places stay vacant, so that probes are short.
        if rows + more > self.table.len() / 8 * 5 {
            self.table = try_zeroed((8 * (rows + more).div_ceil(5)).next_power_of_two())?;
            // The earliest features, which are likely to be the commonest, get their home places.
            (0..rows).for_each(|row| self.insert(row));
        }
        self.by_row.make_room(more)
    }

    /// Gives the next row to a feature that has none.
    pub fn add(&mut self, feature: u32) -> Result<u32> {
        let row = self.by_row.len();
        self.reserve(1)?;
        self.by_row.push(feature);
        self.insert(row);
        Ok(row as u32)
    }

    /// Forgets all features, and keeps the memory.
    pub fn clear(&mut self) {
        if !self.by_row.is_empty() {
            self.table.fill(Place::zeroed());
            self.by_row.clear();
        }
    }

    /// Moves the feature of each row r to the row `new_rows[r]`.
    pub fn renumber(&mut self, new_rows: &[u32]) {
        for place in self.table.iter_mut().filter(|place| place.row_plus_one > 0) {
            let row = new_rows[place.row_plus_one as usize - 1];
            (place.row_plus_one, self.by_row[row as usize]) = (row + 1, place.feature);
        }
    }

    fn insert(&mut self, row: usize) {
        let feature = self.by_row[row];
        let at = self.place_of(feature);
        self.table[at] = Place { feature, row_plus_one: row as u32 + 1 };
    }

    /// Where the search for a feature starts.
    #[inline]
    fn home_of(&self, feature: u32) -> usize {
        FixedState::default().hash_one(feature) as usize & self.table.len().wrapping_sub(1)
    }

    /// The place that has a feature, or else the vacant one that it would get.
    #[inline]
    fn place_of(&self, feature: u32) -> usize {
        let mut at = self.home_of(feature);
        while self.table.get(at).is_some_and(|it| it.feature != feature && it.row_plus_one > 0) {
            at = (at + 1) & (self.table.len() - 1);
        }
        at
    }
}
