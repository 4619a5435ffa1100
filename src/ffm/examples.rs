//! Examples in compressed rows.

use super::layout::{Entries, Shape};
use super::objective::FfmObjective;
use crate::isa::{LINE, prefetch};
use crate::runtime::{Result, require, require_rising};
use crate::view::Span;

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

    /// The number of entries that some examples have in all.
    pub(super) fn entry_count(&self, examples: &[usize]) -> usize {
        examples.iter().map(|&example| self.offsets[example + 1] - self.offsets[example]).sum()
    }

    /// Prefetches the entries of an example.
    #[inline]
    pub(super) fn prefetch(&self, example: usize) {
        let Entries { fields, features, values } = self.entries(example);
        for array in [bytemuck::cast_slice(fields), bytemuck::cast_slice(features), values] {
            Span::from(array).prefetch_all();
        }
    }

    /// Prefetches their features alone.
    #[inline]
    pub(super) fn prefetch_features(&self, example: usize) {
        Span::<_, f32>::from(bytemuck::cast_slice(self.entries(example).features)).prefetch_all();
    }

    /// About how many floats the forward pass goes over for one example, at least 1.
    pub(super) fn mean_work(&self, shape: Shape) -> usize {
        /// What an example costs whatever its size.
        const OVERHEAD: usize = 256;
        let entries = self.offsets.last().map_or(0, |last| last - self.offsets[0]);
        let entries = entries / self.count().max(1);
        if shape.is_sparse(entries) {
            return (entries * entries).saturating_mul(shape.dim + LINE).saturating_add(OVERHEAD);
        }
        (entries + shape.fields).saturating_mul(shape.row_len()).saturating_add(OVERHEAD)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let [first, last] = require_rising(self.offsets)?;
        let available = self.fields.len().min(self.features.len()).min(self.values.len());
        require!(
            last <= available,
            format_args!("offsets[{}]", self.count()),
            last,
            "be at most the entries, {available}"
        );
        for (entry, value) in (first..).zip(&self.values[first..last]) {
            require!(value.is_finite(), format_args!("values[{entry}]"), value, "be finite");
        }
        Ok(())
    }
}

/// Examples to fit to, or to validate on.
#[derive(Clone, Copy, Debug)]
pub struct FfmLabelled<'a> {
    /// At least one example.
    pub examples: FfmExamples<'a>,
    /// Each example's label: 1, or else 0 or -1. For a regression, any finite number.
    pub labels: &'a [f32],
    /// Each example's weight, which is finite and at least 0. Only their ratios count. `None` makes
    /// all equal.
    pub weights: Option<&'a [f32]>,
}

impl FfmLabelled<'_> {
    pub(super) fn weight(&self, example: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[example])
    }

    /// The examples whose weight is above 0. The others are treated as absent.
    pub(super) fn with_weight(&self) -> impl Iterator<Item = usize> {
        (0..self.examples.count()).filter(|&example| self.weight(example) > 0.0)
    }

    /// Prefetches the offsets, the label and the weight of an example.
    #[inline]
    pub(super) fn prefetch_head(&self, example: usize) {
        prefetch::<1>(&self.examples.offsets[example]);
        prefetch::<1>(&self.labels[example]);
        self.weights.inspect(|weights| prefetch::<1>(&weights[example]));
    }

    pub(super) fn validate(&self, objective: FfmObjective) -> Result<()> {
        self.examples.validate()?;
        let (count, len) = (self.examples.count(), self.labels.len());
        require!(count >= 1, "count", count, "be at least 1");
        require!(len == count, "labels.len()", len, "be {count}, one per example");
        let rule = if objective == FfmObjective::Regression { "finite" } else { "0, 1 or -1" };
        for (index, &label) in self.labels.iter().enumerate() {
            require!(objective.takes(label), format_args!("labels[{index}]"), label, "be {rule}");
        }
        let Some(weights) = self.weights else { return Ok(()) };
        let len = weights.len();
        require!(len == count, "weights.len()", len, "be {count}, one per example");
        for (index, &weight) in weights.iter().enumerate() {
            let valid = weight >= 0.0 && weight.is_finite();
            require!(valid, format_args!("weights[{index}]"), weight, "be finite and at least 0");
        }
        require!(weights.iter().any(|&w| w > 0.0), "weights", "0 throughout", "have one above 0");
        Ok(())
    }
}
