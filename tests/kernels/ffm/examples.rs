//! Examples for the handle.

use fastrand::Rng;
use lanekit::ffi::ffm::LkFfmExamples;

use super::call::{Entry, random_entries};
use crate::support::{Array, Placement};

/// An example's label and entries.
pub type Row = (f32, Vec<Entry>);

/// Examples of four entries in three fields, labelled 0 and 1 in turn.
pub fn rows(count: u64) -> Vec<Row> {
    (0..count).map(|i| ((i % 2) as f32, random_entries(i, 3, 4))).collect()
}

/// Three fields of six features each. The label says whether the features of the first two fields
/// have the same parity. No feature alone tells anything of it, so no linear model gets all right.
pub fn parity(seed: u64, count: usize) -> Vec<Row> {
    let mut rng = Rng::with_seed(seed);
    let example = |_| {
        let entries = Vec::from_iter((0..3).map(|field| (field, 6 * field + rng.i32(0..6), 1.0)));
        (f32::from(entries[0].1 % 2 == entries[1].1 % 2), entries)
    };
    (0..count).map(example).collect()
}

/// [`parity`] with every seventh label wrong, which a model can learn by heart.
pub fn noisy(seed: u64, count: usize) -> Vec<Row> {
    let mut rows = parity(seed, count);
    rows.iter_mut().step_by(7).for_each(|row| row.0 = 1.0 - row.0);
    rows
}

/// The text of a libffm file.
pub fn libffm(rows: &[Row]) -> String {
    let entry = |&(field, feature, x): &Entry| format!(" {}:{}:{x}", field as u32, feature as u32);
    let line = |row: &Row| format!("{}{}\n", row.0, String::from_iter(row.1.iter().map(entry)));
    rows.iter().map(line).collect()
}

/// The arrays behind an `LkFfmExamples`.
pub struct Examples {
    pub count: usize,
    pub offsets: Array<usize>,
    pub fields: Array<u32>,
    pub features: Array<u32>,
    pub values: Array<f32>,
    pub labels: Array<f32>,
    pub weights: Array<f32>,
}

impl Examples {
    pub fn new(rows: &[Row]) -> Self {
        let entries = || rows.iter().flat_map(|row| &row.1);
        let mut offsets = vec![0];
        rows.iter().for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.1.len()));
        Self {
            count: rows.len(),
            offsets: Array::new(offsets, Placement::End),
            fields: Array::new(entries().map(|entry| entry.0 as u32), Placement::End),
            features: Array::new(entries().map(|entry| entry.1 as u32), Placement::End),
            values: Array::new(entries().map(|entry| entry.2), Placement::End),
            labels: Array::new(rows.iter().map(|row| row.0), Placement::End),
            weights: Array::optional(None),
        }
    }

    /// Eight of [`rows`].
    pub fn small() -> Self {
        Self::new(&rows(8))
    }

    pub fn weighted(self, weights: impl IntoIterator<Item = f32>) -> Self {
        Self { weights: Array::new(weights, Placement::End), ..self }
    }

    pub fn weight(&self, example: usize) -> f32 {
        if self.weights.ptr().is_null() { 1.0 } else { self.weights[example] }
    }

    /// The weighted mean log-loss of a prediction for each example.
    pub fn loss(&self, probabilities: &[impl Copy + Into<f64>]) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (example, &p) in probabilities[..self.count].iter().enumerate() {
            let (p, weight) = (p.into(), f64::from(self.weight(example)));
            sum -= weight * if self.labels[example] > 0.0 { p } else { 1.0 - p }.ln();
            total += weight;
        }
        sum / total
    }

    pub fn raw(&self) -> LkFfmExamples {
        LkFfmExamples {
            count: self.count,
            offsets: self.offsets.ptr(),
            fields: self.fields.ptr(),
            features: self.features.ptr(),
            values: self.values.ptr(),
            labels: self.labels.ptr(),
            weights: self.weights.ptr(),
        }
    }
}
