//! The entries of a batch, and how a caller's become those.

use std::iter::zip;

use bytemuck::{Pod, Zeroable};

use super::tiling::Tiling;
use crate::ffm::feature_index::FeatureIndex;
use crate::ffm::layout::Entries;

/// The values by whose L2 norm an example is divided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Norm {
    None,
    /// All values in the model's fields, as in fitting. If those of unseen features were left out,
    /// the others would come out larger than they ever were in fitting.
    All,
    /// Only the values of features that the model has. Models of format 1 were saved with this
    /// rule.
    Seen,
}

impl Norm {
    pub fn new(normalize: bool, unseen_in_norm: bool) -> Self {
        match (normalize, unseen_in_norm) {
            (false, _) => Self::None,
            (true, true) => Self::All,
            (true, false) => Self::Seen,
        }
    }

    /// The function that normalises the values of an example.
    #[inline(always)]
    fn scaling(self, squared_norm: f64) -> impl Fn(f32) -> f32 {
        let applies = self != Self::None && squared_norm > 0.0;
        let factor = if applies { squared_norm.sqrt().recip() } else { 1.0 };
        move |x| (f64::from(x) * factor) as f32
    }
}

/// An entry that the model knows.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub field: u32,
    /// The row of its feature.
    pub row: u32,
    /// Its value, normalised.
    pub x: f32,
    /// Its slot among those of its group. Until it has one, this is its place in the example,
    /// which keeps the entries of a field in order while they are sorted.
    pub slot: u32,
}

/// How a caller's entries are read for a model.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub norm: Norm,
    /// Without this, the features are rows already, or [`FeatureIndex::NO_ROW`].
    pub features: Option<&'a FeatureIndex>,
    /// Whether all examples are known to be [one-hot](is_one_hot). Then the fast path need not
    /// fetch their fields and values.
    pub is_one_hot: bool,
}

/// Whether an example has the form of click data: each field in turn has one entry, of value 1.
#[inline(always)]
pub fn is_one_hot(Entries { fields, values, .. }: Entries, field_count: usize) -> bool {
    // Without an early exit, the loop is vectorised.
    let add = |differences, ((&field, place), x): ((&u32, u32), &f32)| {
        differences | (field ^ place) | (x.to_bits() ^ 1f32.to_bits())
    };
    fields.len() == field_count && zip(zip(fields, 0..field_count as u32), values).fold(0, add) == 0
}

impl<'a> Lookup<'a> {
    pub fn new(norm: Norm, features: Option<&'a FeatureIndex>) -> Self {
        Self { norm, features, is_one_hot: false }
    }

    /// Writes the entries that the model knows to the start of `room`. It also returns whether each
    /// has a greater field than the one before, as is usual, and whether all have the same value.
    #[inline(always)]
    pub(super) fn any<'room>(
        self,
        tiling: &Tiling,
        entries: Entries,
        room: &'room mut [Entry],
    ) -> (&'room mut [Entry], bool, bool) {
        let (fields, features) = (tiling.shape().fields, tiling.features());
        let (mut len, mut squared_norm, mut rising, mut next_field) = (0, 0.0, true, 0);
        let (mut any_bits, mut all_bits) = (0, u32::MAX);
        for (field, feature, x) in entries.iter().filter(|entry| entry.0 < fields) {
            let row = match self.features {
                Some(index) => index.row(feature as u32),
                None => Some(feature as u32).filter(|&row| row != FeatureIndex::NO_ROW),
            };
            if let Some(row) = row {
                assert!((row as usize) < features);
                room[len] = Entry { field: field as u32, row, x, slot: len as u32 };
                (len, rising, next_field) = (len + 1, rising & (field >= next_field), field + 1);
                (any_bits, all_bits) = (any_bits | x.to_bits(), all_bits & x.to_bits());
            }
            if row.is_some() || self.norm == Norm::All {
                squared_norm += f64::from(x) * f64::from(x);
            }
        }
        let (known, scaled) = (&mut room[..len], self.norm.scaling(squared_norm));
        known.iter_mut().for_each(|entry| entry.x = scaled(entry.x));
        (known, rising, any_bits == all_bits)
    }

    /// The fast path, for a [one-hot](is_one_hot) example whose features the model knows. It writes
    /// the rows and values of [`Self::any`], or else returns false.
    #[inline(always)]
    pub(super) fn one_hot(
        self,
        tiling: &Tiling,
        entries: Entries,
        (rows, xs): (&mut [u32], &mut [f32]),
    ) -> bool {
        let len = tiling.shape().fields;
        if !self.is_one_hot && !is_one_hot(entries, len) {
            return false;
        }
        let rows = &mut rows[..len];
        rows.copy_from_slice(entries.features);
        self.features.inspect(|index| index.replace_by_rows(rows));
        xs[..len].fill(self.norm.scaling(len as f64)(1.0));
        let count = u32::try_from(tiling.features()).unwrap_or(FeatureIndex::NO_ROW);
        rows.iter().fold(true, |all, &row| all & (row < count))
    }
}
