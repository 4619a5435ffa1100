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

/// The entries of [`parity`], with labels around 3 that are multiples of 1/16. They have a variance
/// of about 1.2, of which 1 lies in the interaction, and [`RATING_NOISE`] in noise.
pub fn ratings(seed: u64, count: usize) -> Vec<Row> {
    let (mut rows, mut rng) = (parity(seed, count), Rng::with_seed(!seed));
    for (label, entries) in &mut rows {
        let sixteenths = 22 + 4 * (entries[2].1 % 6) + rng.i32(-4..=4);
        *label = 2.0 * *label + sixteenths as f32 / 16.0;
    }
    rows
}

pub const RATING_NOISE: f64 = 80.0 / 12.0 / 256.0;

/// The same entries with other labels.
pub fn relabelled(rows: &[Row], mut change: impl FnMut(f32) -> f32) -> Vec<Row> {
    rows.iter().map(|(label, entries)| (change(*label), entries.clone())).collect()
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
        self.mean(probabilities, |label, p| -if label > 0.0 { p } else { 1.0 - p }.ln())
    }

    /// The weighted mean squared error of a prediction for each example.
    pub fn squared_error(&self, predictions: &[impl Copy + Into<f64>]) -> f64 {
        self.mean(predictions, |label, prediction| (label - prediction).powi(2))
    }

    /// The weighted mean and variance of the labels.
    pub fn moments(&self) -> [f64; 2] {
        let mean = self.mean(&self.labels, |label, _| label);
        [mean, self.squared_error(&vec![mean; self.count])]
    }

    /// The weighted share of the pairs of labels 1 and 0 that are in order. A tie counts half.
    pub fn auc(&self, predictions: &[f32]) -> f64 {
        let with_label = |label| (0..self.count).filter(move |&it| self.labels[it] == label);
        let (mut sum, mut total) = (0.0, 0.0);
        for (one, zero) in with_label(1.0).flat_map(|one| with_label(0.0).map(move |it| (one, it)))
        {
            let weight = f64::from(self.weight(one)) * f64::from(self.weight(zero));
            let order = predictions[one].total_cmp(&predictions[zero]);
            sum += weight * f64::from(order as i8 + 1) / 2.0;
            total += weight;
        }
        sum / total
    }

    /// The weighted mean of a function of each label and its prediction.
    fn mean(&self, predictions: &[impl Copy + Into<f64>], of: fn(f64, f64) -> f64) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (example, &prediction) in predictions[..self.count].iter().enumerate() {
            let weight = f64::from(self.weight(example));
            sum += weight * of(self.labels[example].into(), prediction.into());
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
