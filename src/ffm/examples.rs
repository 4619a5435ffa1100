//! Examples in compressed rows.

use super::Entries;
use crate::runtime::{Result, require, require_rising};

/// Sparse examples. Example `i` owns the entries `offsets[i]..offsets[i + 1]`, in any order.
#[derive(Clone, Copy, Debug)]
pub struct FfmExamples<'a> {
    /// One more than there are examples, never falling. The first need not be 0.
    pub offsets: &'a [usize],
    /// Each entry's field.
    pub fields: &'a [u32],
    /// Each entry's feature.
    pub features: &'a [u32],
    /// Each entry's value, which is finite.
    pub values: &'a [f32],
}

impl<'a> FfmExamples<'a> {
    /// The number of examples.
    pub fn count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    pub(super) fn entries(&self, example: usize) -> Entries<'a> {
        let own = self.offsets[example]..self.offsets[example + 1];
        Entries {
            fields: &self.fields[own.clone()],
            features: &self.features[own.clone()],
            values: &self.values[own],
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Entries<'a>> {
        (0..self.count()).map(|example| self.entries(example))
    }

    /// The most entries of one example.
    pub(super) fn longest(&self) -> usize {
        self.iter().map(|entries| entries.values.len()).max().unwrap_or(0)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let [first, last] = require_rising(self.offsets)?;
        let available = self.fields.len().min(self.features.len()).min(self.values.len());
        require!(
            last <= available,
            format!("offsets[{}]", self.count()),
            last,
            "be at most the entries, {available}"
        );
        for (entry, value) in (first..).zip(&self.values[first..last]) {
            require!(value.is_finite(), format!("values[{entry}]"), value, "be finite");
        }
        Ok(())
    }
}
