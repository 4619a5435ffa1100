//! The whole model, on the float64 formulas of [`model`].

use std::collections::BTreeMap;

use lanekit::ffi::ffm::LkFfmOptions;

use super::call::{Entry, Weights};
use super::examples::Examples;
use super::model;
use super::owned::Machine;
use super::saved::Saved;
use crate::support::{Array, Placement, assert_ok};

pub struct Reference {
    pub weights: Weights,
    pub intercept: f64,
    /// AdaGrad's sums: that of the intercept, of each linear weight, and of each latent vector.
    intercept_square: f64,
    linear_squares: Vec<f32>,
    latent_squares: Vec<f32>,
    features: Vec<u32>,
    normalize: bool,
    unseen_in_norm: bool,
    /// The offset and the scale of a regression's labels.
    pub labels: Option<[f64; 2]>,
}

/// AdaGrad's step on the vector with that number. The penalty has the gradient `decay` times the
/// weight.
fn step(arrays: [&mut [f32]; 2], vector: usize, rate: f32, decay: f64, loss_gradients: &[f64]) {
    let ([weights, squares], start) = (arrays, vector * loss_gradients.len());
    let gradient = |(at, loss): (usize, &f64)| decay * f64::from(weights[at]) + loss;
    let gradients = Vec::from_iter((start..).zip(loss_gradients).map(gradient));
    let mean_square = gradients.iter().map(|it| it * it).sum::<f64>() / gradients.len() as f64;
    let square = f64::from(squares[vector]) + mean_square;
    for (at, gradient) in (start..).zip(gradients) {
        weights[at] = (f64::from(weights[at]) - f64::from(rate) * gradient / square.sqrt()) as f32;
    }
    squares[vector] = square as f32;
}

impl Reference {
    /// The model in a saved file.
    pub fn of(file: &[u8]) -> Self {
        let saved = Saved::parse(file);
        let [fields, dim] = [1, 2].map(|axis| saved.tensors["latent"].shape[axis] as i32);
        let [linear, latent] =
            ["linear", "latent"].map(|name| Array::new(saved.array(name), Placement::End));
        let [linear_accum, latent_accum] = [(); 2].map(|()| Array::optional(None));
        Self {
            linear_squares: vec![1.0; linear.len()],
            latent_squares: vec![1.0; linear.len() * fields as usize],
            weights: Weights { fields, dim, linear, latent, linear_accum, latent_accum },
            intercept: match &*saved.metadata["format_version"] {
                "1" => 0.0,
                _ => saved.array::<f32>("intercept")[0].into(),
            },
            intercept_square: 1.0,
            features: saved.array("features"),
            normalize: saved.metadata["normalize"].parse().unwrap(),
            unseen_in_norm: saved.metadata.get("unseen_in_norm").is_some_and(|it| it == "true"),
            labels: (saved.metadata.get("objective").is_some_and(|it| it == "regression"))
                .then(|| ["label_offset", "label_scale"].map(|key| saved.number(key))),
        }
    }

    /// The model from which a partial fit of a file starts. Only its new latent vectors are left to
    /// the library, in a fit whose steps are too small to count.
    pub fn continuing(file: &[u8], examples: &Examples) -> Self {
        let (old, still) = (Saved::parse(file), Machine::load(file));
        assert_ok(still.set_options(|options| options.learning_rate = 1e-30));
        assert_ok(still.partial_fit(examples));
        let Self { intercept, labels, .. } = Self::of(file);
        let mut start = Self { intercept, labels, ..Self::of(&still.saved()) };
        let [fields, dim] = [start.weights.fields, start.weights.dim].map(|size| size as usize);
        let take = |name, row_len, array: &mut [f32]| {
            for (row, &feature) in array.chunks_mut(row_len).zip(&start.features) {
                let floats = old.row(name, feature).unwrap_or_default();
                row[..floats.len()].copy_from_slice(&floats);
            }
        };
        start.weights.linear.edit(|linear| linear.fill(0.0));
        start.weights.linear.edit(|linear| take("linear", 1, linear));
        start.weights.latent.edit(|latent| take("latent", fields * dim, latent));
        if old.tensors.contains_key("latent_sums") {
            start.intercept_square = old.array::<f32>("intercept_sum")[0].into();
            take("linear_sums", 1, &mut start.linear_squares);
            take("latent_sums", fields, &mut start.latent_squares);
        }
        start
    }

    /// Asserts that the weights in a saved file are these.
    #[track_caller]
    pub fn assert_matches(&self, file: &[u8], tolerance: f64) {
        let got = Self::of(file);
        assert_eq!((&got.features, got.weights.dim), (&self.features, self.weights.dim));
        assert_close(&[got.intercept], &[self.intercept], tolerance);
        assert_close(&got.weights.linear, &self.weights.linear, tolerance);
        assert_close(&got.weights.latent, &self.weights.latent, tolerance);
    }

    /// The model from which fitting starts, which steps too small to count leave as it is.
    pub fn initial(options: LkFfmOptions, examples: &Examples) -> Self {
        let still = LkFfmOptions { learning_rate: 1e-30, ..options };
        Self::of(&Machine::fitted(&still, examples).saved())
    }

    pub fn predict(&self, examples: &Examples) -> Vec<f64> {
        (0..examples.count).map(|index| self.prediction(&self.entries(examples, index))).collect()
    }

    /// Takes a step on each example in turn, and returns the epoch's loss.
    pub fn learn(&mut self, options: LkFfmOptions, examples: &Examples) -> f64 {
        let LkFfmOptions { lambda_linear, lambda_latent, learning_rate, .. } = options;
        let present = Vec::from_iter(
            (0..examples.count).map(|it| examples.weight(it)).filter(|&it| it > 0.0),
        );
        let mean_weight = present.iter().sum::<f32>() / present.len() as f32;
        let learn = |index| {
            let entries = self.entries(examples, index);
            let prediction = self.prediction(&entries);
            let weight = f64::from(examples.weight(index) / mean_weight);
            let scale = self.labels.map_or(1.0, |[_, scale]| scale);
            let gradient = weight * (prediction - f64::from(examples.labels[index])) / scale;
            self.intercept_square += gradient * gradient;
            self.intercept -= f64::from(learning_rate) * gradient / self.intercept_square.sqrt();
            let [linear_decay, latent_decay] =
                [lambda_linear, lambda_latent].map(|it| weight * f64::from(it));
            let rows = self.latent_gradients(&entries);
            let dim = self.weights.dim as usize;
            self.weights.linear.edit(|linear| {
                for (_, row, x) in entries {
                    let (arrays, slope) = ([&mut *linear, &mut self.linear_squares], f64::from(x));
                    step(arrays, row as usize, learning_rate, linear_decay, &[gradient * slope]);
                }
            });
            self.weights.latent.edit(|latent| {
                for (row, (count, by_response)) in rows {
                    let first = row * by_response.len() / dim;
                    for (vector, slopes) in (first..).zip(by_response.chunks(dim)) {
                        let gradients = Vec::from_iter(slopes.iter().map(|slope| gradient * slope));
                        let arrays = [&mut *latent, &mut self.latent_squares];
                        step(arrays, vector, learning_rate, count * latent_decay, &gradients);
                    }
                }
            });
            prediction
        };
        let predictions = Vec::from_iter((0..examples.count).map(learn));
        match self.labels {
            Some(_) => examples.squared_error(&predictions),
            None => examples.loss(&predictions),
        }
    }

    /// For each row of the entries: how many have it, and the response's derivative by its weights.
    fn latent_gradients(&self, entries: &[Entry]) -> BTreeMap<usize, (f64, Vec<f64>)> {
        let [fields, dim] = [self.weights.fields, self.weights.dim].map(|size| size as usize);
        let mut rows = BTreeMap::new();
        for (index, &(field, row, x)) in entries.iter().enumerate() {
            let (count, sums) = rows.entry(row as usize).or_insert((0.0, vec![0.0; fields * dim]));
            *count += 1.0;
            for (_, &(other_field, other_row, y)) in
                entries.iter().enumerate().filter(|it| it.0 != index)
            {
                let paired =
                    &self.weights.latent[(other_row as usize * fields + field as usize) * dim..];
                for (sum, &v) in sums[other_field as usize * dim..][..dim].iter_mut().zip(paired) {
                    *sum += f64::from(x) * f64::from(y) * f64::from(v);
                }
            }
        }
        rows
    }

    fn prediction(&self, entries: &[Entry]) -> f64 {
        let example = self.weights.example(entries, Placement::End);
        let response = self.intercept + model::response(&self.weights, &example).value;
        match self.labels {
            Some([offset, scale]) => offset + scale * response,
            None => 1.0 / (1.0 + (-response).exp()),
        }
    }

    /// The entries that the model knows, by field and with rows for features.
    fn entries(&self, examples: &Examples, index: usize) -> Vec<Entry> {
        let known = (examples.offsets[index]..examples.offsets[index + 1]).filter_map(|at| {
            let row = self.features.iter().position(|&it| it == examples.features[at])?;
            let field = examples.fields[at];
            (field < self.weights.fields as u32).then_some((
                field as i32,
                row as i32,
                examples.values[at],
            ))
        });
        let mut entries = Vec::from_iter(known);
        let counted = (examples.offsets[index]..examples.offsets[index + 1]).filter(|&at| {
            examples.fields[at] < self.weights.fields as u32
                && (self.unseen_in_norm || self.features.contains(&examples.features[at]))
        });
        let norm = counted.map(|at| f64::from(examples.values[at]).powi(2)).sum::<f64>().sqrt();
        if self.normalize && norm > 0.0 {
            entries.iter_mut().for_each(|entry| entry.2 = (f64::from(entry.2) / norm) as f32);
        }
        entries.sort_by_key(|entry| entry.0);
        entries
    }
}

#[track_caller]
pub fn assert_close(got: &[impl Copy + Into<f64>], want: &[impl Copy + Into<f64>], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (index, (&got, &want)) in got.iter().zip(want).enumerate() {
        let (got, want): (f64, f64) = (got.into(), want.into());
        assert!((got - want).abs() <= tolerance, "element {index}: {got}, not {want}");
    }
}
