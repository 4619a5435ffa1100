//! The whole classifier, on the float64 formulas of [`model`].

use lanekit::ffi::ffm::LkFfmOptions;

use super::call::{Example, Step, Weights};
use super::examples::Examples;
use super::model::{self, Bounded};
use super::owned::Machine;
use super::saved::Saved;
use crate::support::{Array, Placement};

pub struct Reference {
    pub weights: Weights,
    pub intercept: f64,
    intercept_square: f64,
    features: Vec<u32>,
    normalize: bool,
    unseen_in_norm: bool,
}

fn stored(values: &[Bounded]) -> Array<f32> {
    Array::new(values.iter().map(|it| it.value as f32), Placement::End)
}

impl Reference {
    /// The model in a saved file.
    pub fn of(file: &[u8]) -> Self {
        let saved = Saved::parse(file);
        let [fields, dim] = [1, 2].map(|axis| saved.tensors["latent"].shape[axis] as i32);
        let [linear, latent] =
            ["linear", "latent"].map(|name| Array::new(saved.array(name), Placement::End));
        let [linear_accum, latent_accum] =
            [&linear, &latent].map(|array| Array::new(vec![1.0; array.len()], Placement::End));
        Self {
            weights: Weights { fields, dim, linear, latent, linear_accum, latent_accum },
            intercept: match &*saved.metadata["format_version"] {
                "1" => 0.0,
                _ => saved.array::<f32>("intercept")[0].into(),
            },
            intercept_square: 1.0,
            features: saved.array("features"),
            normalize: saved.metadata["normalize"].parse().unwrap(),
            unseen_in_norm: saved.metadata.get("unseen_in_norm").is_some_and(|it| it == "true"),
        }
    }

    /// The model from which fitting starts, which steps too small to count leave as it is.
    pub fn initial(options: LkFfmOptions, examples: &Examples) -> Self {
        let still = LkFfmOptions { learning_rate: 1e-30, ..options };
        Self::of(&Machine::fitted(&still, examples).saved())
    }

    pub fn predict(&self, examples: &Examples) -> Vec<f64> {
        (0..examples.count).map(|index| self.probability(&self.example(examples, index))).collect()
    }

    /// Takes a step on each example in turn, and returns the epoch's loss.
    pub fn learn(&mut self, options: LkFfmOptions, examples: &Examples) -> f64 {
        let LkFfmOptions { lambda_linear, lambda_latent, learning_rate, .. } = options;
        let present = Vec::from_iter(
            (0..examples.count).map(|it| examples.weight(it)).filter(|&it| it > 0.0),
        );
        let mean_weight = present.iter().sum::<f32>() / present.len() as f32;
        let learn = |index| {
            let mut example = self.example(examples, index);
            example.latent_sum = stored(&model::latent_sum(&self.weights, &example));
            let (probability, weight) =
                (self.probability(&example), examples.weight(index) / mean_weight);
            let slope = (probability - f64::from(examples.labels[index])) as f32;
            let step = Step { lambda_linear, lambda_latent, learning_rate, weight, slope };
            let gradient = f64::from(weight * slope);
            self.intercept_square += gradient * gradient;
            self.intercept -= f64::from(learning_rate) * gradient / self.intercept_square.sqrt();
            let it = &mut self.weights;
            [it.linear, it.latent, it.linear_accum, it.latent_accum] =
                model::update(it, &example, step).map(|values| stored(&values));
            probability
        };
        examples.loss(&Vec::from_iter((0..examples.count).map(learn)))
    }

    fn probability(&self, example: &Example) -> f64 {
        1.0 / (1.0 + (-self.intercept - model::response(&self.weights, example).value).exp())
    }

    /// The entries that the model knows, with rows for features.
    fn example(&self, examples: &Examples, index: usize) -> Example {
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
        self.weights.example(&entries, Placement::End)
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
