//! Gives each feature a row of weights, and keeps the model within its memory limit.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::layout::Shape;
use super::options::FfmOptions;
use crate::runtime::{Error, Result, TryGrow, grown, workers};

/// The row of each feature that has weights. Only features that occur get one, so their numbers may
/// be sparse, as hashes are.
#[derive(Default)]
pub struct FeatureIndex {
    rows: HashMap<u32, u32, FixedState>,
    by_row: Vec<u32>,
}

impl FeatureIndex {
    /// Roughly the bytes that the index takes for one feature.
    const BYTES: u128 = 24;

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
}

/// Builds the index and the shape of a model from the entries that it will be fitted to. It refuses
/// the first entry that takes the model past the memory limit.
pub struct IndexBuilder {
    pub features: FeatureIndex,
    pub shape: Shape,
    /// The weights, their sums of squared gradients, and perhaps those of the best epoch.
    weight_copies: usize,
    /// Each has a Q of its own.
    workers: usize,
    memory_limit: u64,
}

impl IndexBuilder {
    /// `validated` says whether there is a validation set.
    pub fn new(options: &FfmOptions, validated: bool) -> Result<Self> {
        let builder = Self {
            features: FeatureIndex::default(),
            shape: Shape::padded(1, options.latent_dim),
            weight_copies: 2 + usize::from(options.keeps_best(validated)),
            workers: workers::count(options.workers)?,
            memory_limit: options.memory_limit,
        };
        builder.check().map(|()| builder)
    }

    /// Grows the model to include an entry, and returns the row of its feature.
    #[inline]
    pub fn add_entry(&mut self, field: u32, feature: u32) -> Result<u32> {
        match self.features.row(feature) {
            Some(row) if (field as usize) < self.shape.fields => Ok(row),
            row => {
                let row = row.map_or_else(|| self.features.add(feature), Ok)?;
                self.shape.fields = self.shape.fields.max((field as usize).saturating_add(1));
                self.check().map(|()| row)
            }
        }
    }

    /// Whether the limit allows one more copy of the weights.
    pub fn has_room_for_a_copy(&self) -> bool {
        self.bytes(1) <= self.memory_limit.into()
    }

    /// The bytes that fitting takes, with `extra` copies of the weights beyond those that it needs.
    fn bytes(&self, extra: u128) -> u128 {
        let sizes = [self.shape.fields, self.shape.dim, self.features.by_row.len()];
        let [m, d, k] = sizes.map(|size| size as u128);
        let (copies, workers) = (self.weight_copies as u128 + extra, self.workers as u128);
        4 * (copies * k * (m * d + 1) + workers * m * m * d) + FeatureIndex::BYTES * k
    }

    fn check(&self) -> Result<()> {
        let Shape { fields, dim: d } = self.shape;
        let (features, bytes) = (self.features.by_row.len(), self.bytes(0));
        if bytes > self.memory_limit.min(isize::MAX as u64).into() {
            let rule = format_args!(
                "be higher, or `latent_dim` lower: {features} features so far in {fields} fields \
                 of dimension {d} already take {bytes} bytes"
            );
            return Err(Error::invalid("memory_limit", self.memory_limit, rule));
        }
        self.shape.validate()
    }
}
