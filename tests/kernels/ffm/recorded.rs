//! The calls recorded from ML.NET's library.

use super::call::{Example, Step, Weights};
use crate::common::vectors::{self, Case};
use crate::support::{Array, assert_accepted, each_backend};

/// Runs `call` on the arguments of each case of `function`.
fn replay(function: &str, call: impl Fn(&Case, &Weights, &Example)) {
    let cases = vectors::of_function("mlnet", function);
    each_backend(|_| {
        for case in &cases {
            let floats = |name| Array::optional(case.optional(name));
            let weights = Weights {
                fields: case.int("fieldCount"),
                dim: case.int("latentDim"),
                linear: floats("linearWeights"),
                latent: floats("latentWeights"),
                linear_accum: floats("linearAccum"),
                latent_accum: floats("latentAccum"),
            };
            let example = Example {
                count: case.int("count"),
                fields: Array::optional(case.optional("fieldIndices")),
                features: Array::optional(case.optional("featureIndices")),
                values: floats("featureValues"),
                latent_sum: floats("latentSum"),
                response: floats("response"),
            };
            call(case, &weights, &example);
            assert_accepted();
            assert!(example.entries_are_untouched(), "{}", case.name);
        }
    });
}

#[test]
fn forward() {
    replay("CalculateIntermediateVariablesNative", |case, weights, example| {
        case.check("out_response", &[weights.forward(example)]);
        case.check("out_latentSum", &example.latent_sum);
        assert!(weights.is_untouched(), "{}", case.name);
    });
}

#[test]
fn update() {
    replay("CalculateGradientAndUpdateNative", |case, weights, example| {
        let [lambda_linear, lambda_latent, learning_rate, weight, slope] =
            ["lambdaLinear", "lambdaLatent", "learningRate", "weight", "slope"]
                .map(|name| case.float(name) as f32);
        weights
            .update(example, Step { lambda_linear, lambda_latent, learning_rate, weight, slope });
        case.check("out_linearWeights", &weights.linear);
        case.check("out_latentWeights", &weights.latent);
        case.check("out_linearAccum", &weights.linear_accum);
        case.check("out_latentAccum", &weights.latent_accum);
        assert!(example.latent_sum.is_untouched(), "{}", case.name);
    });
}
