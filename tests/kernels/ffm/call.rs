//! The arguments of the two kernels.

use fastrand::Rng;
use lanekit::ffi::mlnet::{CalculateGradientAndUpdateNative, CalculateIntermediateVariablesNative};

use crate::support::{Array, Placement, bits, floats};

/// An example's field, feature and value.
pub type Entry = (i32, i32, f32);

/// A model of `fields` fields and latent vectors of `dim` floats.
pub struct Weights {
    pub fields: i32,
    pub dim: i32,
    pub linear: Array<f32>,
    pub latent: Array<f32>,
    pub linear_accum: Array<f32>,
    pub latent_accum: Array<f32>,
}

/// The entries of one example, and the outputs of its forward pass.
pub struct Example {
    pub count: i32,
    pub fields: Array<i32>,
    pub features: Array<i32>,
    pub values: Array<f32>,
    pub latent_sum: Array<f32>,
    pub response: Array<f32>,
}

/// The scalars of an update.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub lambda_linear: f32,
    pub lambda_latent: f32,
    pub learning_rate: f32,
    pub weight: f32,
    pub slope: f32,
}

/// Scalars that all differ, so that no two can be swapped unnoticed.
pub const STEP: Step =
    Step { lambda_linear: 0.03, lambda_latent: 0.07, learning_rate: 0.1, weight: 1.5, slope: -0.6 };

/// The features of [`Weights::random`].
pub const FEATURES: i32 = 12;

/// `count` entries in no order, whose fields and features may repeat or be absent.
pub fn random_entries(seed: u64, fields: i32, count: usize) -> Vec<Entry> {
    let mut rng = Rng::with_seed(seed);
    let entry = |value| (rng.i32(0..fields), rng.i32(0..FEATURES), value);
    floats(seed, count).into_iter().map(entry).collect()
}

impl Weights {
    pub fn random(seed: u64, fields: i32, dim: i32, placement: Placement) -> Self {
        let [linear, latent] = [FEATURES, FEATURES * fields * dim].map(|len| len as usize);
        let around = |centre: f32, stream: u64, len| {
            Array::new(floats(seed ^ stream, len).iter().map(|value| centre + value), placement)
        };
        Self {
            fields,
            dim,
            linear: around(0.0, 1, linear),
            latent: around(0.0, 2, latent),
            linear_accum: around(2.0, 3, linear),
            latent_accum: around(2.0, 4, latent),
        }
    }

    pub fn arrays(&self) -> [&Array<f32>; 4] {
        [&self.linear, &self.latent, &self.linear_accum, &self.latent_accum]
    }

    pub fn is_untouched(&self) -> bool {
        self.arrays().into_iter().all(Array::is_untouched)
    }

    /// An example whose outputs hold NaN.
    pub fn example(&self, entries: &[Entry], placement: Placement) -> Example {
        let sums = (self.fields * self.fields * self.dim) as usize;
        Example {
            count: entries.len() as i32,
            fields: Array::new(entries.iter().map(|entry| entry.0), placement),
            features: Array::new(entries.iter().map(|entry| entry.1), placement),
            values: Array::new(entries.iter().map(|entry| entry.2), placement),
            latent_sum: Array::new(vec![f32::NAN; sums], placement),
            response: Array::new([f32::NAN], placement),
        }
    }

    /// Runs the forward pass, and returns the response.
    pub fn forward(&self, example: &Example) -> f32 {
        unsafe {
            CalculateIntermediateVariablesNative(
                self.fields,
                self.dim,
                example.count,
                example.fields.ptr(),
                example.features.ptr(),
                example.values.ptr(),
                self.linear.ptr(),
                self.latent.ptr(),
                example.latent_sum.ptr(),
                example.response.ptr(),
            );
        }
        example.response[0]
    }

    pub fn update(&self, example: &Example, step: Step) {
        unsafe {
            CalculateGradientAndUpdateNative(
                step.lambda_linear,
                step.lambda_latent,
                step.learning_rate,
                self.fields,
                self.dim,
                step.weight,
                example.count,
                example.fields.ptr(),
                example.features.ptr(),
                example.values.ptr(),
                example.latent_sum.ptr(),
                step.slope,
                self.linear.ptr(),
                self.latent.ptr(),
                self.linear_accum.ptr(),
                self.latent_accum.ptr(),
            );
        }
    }

    /// Runs both kernels, and returns the bits of all that they write.
    pub fn learn(&self, example: &Example) -> Vec<Vec<u32>> {
        self.forward(example);
        self.update(example, STEP);
        let outputs = self.arrays().into_iter().chain([&example.latent_sum, &example.response]);
        outputs.map(|array| bits(array)).collect()
    }
}

impl Example {
    /// Each entry, with its indices ready for use.
    pub fn entries(&self) -> Vec<(usize, usize, f32)> {
        let entry = |i: usize| (self.fields[i] as usize, self.features[i] as usize, self.values[i]);
        (0..self.values.len()).map(entry).collect()
    }

    pub fn entries_are_untouched(&self) -> bool {
        self.fields.is_untouched() && self.features.is_untouched() && self.values.is_untouched()
    }
}
