//! What a fit must know of all its examples before the first step.

use std::iter::zip;
use std::ops::Range;

use super::dataset::Window;
use super::feature_index::FeatureIndex;
use super::indexing::Index;
use super::options::FfmOptions;
use super::tiles::{MAX_GROUPS, is_one_hot};
use crate::runtime::{Result, Team, TryGrow, try_copy};
use crate::view::blocks;

/// The examples that a worker takes at a time.
const PART: usize = 1 << 11;
/// The most that [`sum_of_pairs`] can be for an example of norm 1.
pub const NORMALIZED_PAIRS: f64 = 0.5;

/// Sums over the examples that have a weight.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub count: usize,
    /// The weight of the labels up to 0, and of those above.
    pub by_sign: [f64; 2],
    /// The first label. The next two sums are of distances from it, so that they do not cancel.
    origin: Option<f32>,
    distances: f64,
    squared_distances: f64,
    /// The logarithms of [`sum_of_pairs`], without `normalize`.
    log_pairs: f64,
    pub usage: Usage,
}

/// How the examples use the groups of fields.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The entries in each group that have a row: of the dense examples, and of the sparse ones.
    pub entries: [[usize; MAX_GROUPS]; 2],
    /// The sparse examples, and their pairs.
    pub sparse_examples: usize,
    pub sparse_pairs: usize,
    /// Whether some feature occurs in two groups.
    pub shares_features: bool,
    /// Whether some example is not [one-hot](is_one_hot).
    pub is_general: bool,
}

/// The first row of a field's group and how many that has, and the field's entries so far.
#[derive(Clone, Copy)]
struct Field {
    rows: [u32; 2],
    entries: [usize; 2],
}

impl Summary {
    /// Adds a window, whose entries have their rows.
    pub fn add(
        &mut self,
        team: &mut Team,
        options: &FfmOptions,
        index: &Index,
        Window { data, .. }: Window,
    ) -> Result<()> {
        let mut fields = Vec::new();
        for group in 0..index.tiling.groups() {
            let rows = [index.starts[group], index.starts[group + 1] - index.starts[group]];
            index
                .tiling
                .fields(group)
                .try_for_each(|_| fields.try_push(Field { rows, entries: [0; 2] }))?;
        }
        let mut parts = Vec::new();
        blocks(0..data.examples.count(), PART)
            .try_for_each(|part| parts.try_push((part, Usage::default())))?;
        let find_usage = |_, (part, result): &mut (Range<usize>, Usage)| {
            let (mut usage, mut fields) = (Usage::default(), try_copy(&fields)?);
            for example in part.filter(|&example| data.weight(example) > 0.0) {
                let entries = data.examples.entries(example);
                usage.is_general |= !is_one_hot(entries, fields.len());
                let known =
                    entries.features.iter().filter(|&&row| row != FeatureIndex::NO_ROW).count();
                let is_sparse = index.tiling.shape().is_sparse(known);
                if is_sparse {
                    usage.sparse_examples += 1;
                    usage.sparse_pairs += known * known.saturating_sub(1) / 2;
                }
                for (&field, &row) in zip(entries.fields, entries.features) {
                    let (Field { rows, entries }, has_row) =
                        (&mut fields[field as usize], row != FeatureIndex::NO_ROW);
                    entries[usize::from(is_sparse)] += usize::from(has_row);
                    usage.shares_features |= has_row & (row.wrapping_sub(rows[0]) >= rows[1]);
                }
            }
            for (field, Field { entries, .. }) in fields.into_iter().enumerate() {
                let group = index.tiling.group_of(field);
                zip(&mut usage.entries, entries).for_each(|(totals, own)| totals[group] += own);
            }
            *result = usage;
            Ok(())
        };
        // The sums of floats are taken one example at a time, so no part or window shows in them.
        let mut add_labels = || {
            for example in data.with_weight() {
                self.add_label(data.labels[example], data.weight(example).into());
                if !options.normalize {
                    let pairs = sum_of_pairs(data.examples.entries(example).values);
                    self.log_pairs += libm::log(NORMALIZED_PAIRS.max(pairs));
                }
            }
        };
        team.for_each(&mut parts, find_usage, Some(&mut add_labels))?;
        for (_, usage) in parts {
            zip(self.usage.entries.as_flattened_mut(), usage.entries.as_flattened())
                .for_each(|(total, own)| *total += own);
            self.usage.sparse_examples += usage.sparse_examples;
            self.usage.sparse_pairs += usage.sparse_pairs;
            self.usage.shares_features |= usage.shares_features;
            self.usage.is_general |= usage.is_general;
        }
        Ok(())
    }

    fn add_label(&mut self, label: f32, weight: f64) {
        let distance = f64::from(label) - f64::from(*self.origin.get_or_insert(label));
        self.count += 1;
        self.by_sign[usize::from(label > 0.0)] += weight;
        self.distances += weight * distance;
        self.squared_distances += weight * distance * distance;
    }

    /// The mean and the variance of the labels.
    pub fn moments(&self) -> [f64; 2] {
        let weight = self.by_sign[0] + self.by_sign[1];
        let mean = self.distances / weight;
        let variance = (self.squared_distances / weight - mean * mean).max(0.0);
        [f64::from(self.origin.unwrap_or(0.0)) + mean, variance]
    }

    /// [`sum_of_pairs`] for a typical example, and at least [`NORMALIZED_PAIRS`]. It is the
    /// geometric mean, so that one outlier does not decide it.
    pub fn typical_pairs(&self) -> f64 {
        libm::exp(self.log_pairs / self.count as f64)
    }
}

/// The sum of x² y² over all pairs of values x and y.
fn sum_of_pairs(values: &[f32]) -> f64 {
    let (mut pairs, mut earlier) = (0.0, 0.0);
    for &x in values {
        let square = f64::from(x) * f64::from(x);
        pairs += earlier * square;
        earlier += square;
    }
    pairs
}
