//! The row of weights that each feature has.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::runtime::{Result, TryGrow, grown, try_zeroed};

/// The row of each feature that has weights. Only features that occur get one, so their numbers may
/// be sparse, as hashes are.
#[derive(Default)]
pub struct FeatureIndex {
    rows: HashMap<u32, u32, FixedState>,
    by_row: Vec<u32>,
}

impl FeatureIndex {
    /// Roughly the bytes that the index takes for one feature.
    pub const BYTES: u128 = 24;

    #[inline]
    pub fn row(&self, feature: u32) -> Option<u32> {
        self.rows.get(&feature).copied()
    }

    /// The feature of each row.
    pub fn by_row(&self) -> &[u32] {
        &self.by_row
    }

    /// Gives the next row to a feature that has none.
    pub fn add(&mut self, feature: u32) -> Result<u32> {
        let row = self.by_row.len();
        if row == self.rows.capacity() {
            grown::<[u32; 2]>(self.rows.try_reserve(1), 2 * row)?;
        }
        self.by_row.try_push(feature)?;
        self.rows.insert(feature, row as u32);
        Ok(row as u32)
    }

    /// Forgets all features, and keeps the memory.
    pub fn clear(&mut self) {
        self.rows.clear();
        self.by_row.clear();
    }

    /// Moves the feature of each row r to the row `new_rows[r]`.
    pub fn renumber(&mut self, new_rows: &[u32]) -> Result<()> {
        let mut by_row = try_zeroed(self.by_row.len())?;
        for (&feature, row) in &mut self.rows {
            *row = new_rows[*row as usize];
            by_row[*row as usize] = feature;
        }
        self.by_row = by_row;
        Ok(())
    }
}
