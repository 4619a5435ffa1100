//! Bad arguments to the kernels.

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;

use super::call::{Example, STEP, Weights};
use crate::support::{Fault, Placement, assert_refused, each_backend};

type Faults<'a> = &'a [Fault<(Weights, Example)>];

/// A bad index is in the last entry, so that a kernel which checks as it goes has written by then.
const OF_BOTH: Faults = &[
    ("`fieldCount` is -1", |(weights, _)| weights.fields = -1),
    ("`latentDim` is -4", |(weights, _)| weights.dim = -4),
    ("at most 2^46 elements", |(weights, _)| (weights.fields, weights.dim) = (i32::MAX, i32::MAX)),
    ("`count` is -1", |(_, example)| example.count = -1),
    ("`fieldIndices` is NULL", |(_, example)| example.fields.pass_null()),
    ("`fieldIndices[2]` is 3", |(_, example)| example.fields.set(2, 3)),
    ("`fieldIndices[2]` is -1", |(_, example)| example.fields.set(2, -1)),
    ("`featureIndices` is NULL", |(_, example)| example.features.pass_null()),
    ("`featureIndices[2]` is -1", |(_, example)| example.features.set(2, -1)),
    ("`featureValues` is NULL", |(_, example)| example.values.pass_null()),
    ("`linearWeights` is NULL", |(weights, _)| weights.linear.pass_null()),
    ("`latentWeights` is NULL", |(weights, _)| weights.latent.pass_null()),
    ("`latentWeights`", |(weights, _)| weights.latent.pass_misaligned()),
    ("`latentSum` is NULL", |(_, example)| example.latent_sum.pass_null()),
];

fn check(own: Faults, call: fn(&Weights, &Example)) {
    each_backend(|_| {
        for (words, spoil) in OF_BOTH.iter().chain(own) {
            let weights = Weights::random(1, 3, 4, Placement::End);
            let example = weights.example(&[(0, 1, 0.5), (1, 2, 0.5), (2, 3, 0.5)], Placement::End);
            let mut arguments = (weights, example);
            arguments.1.latent_sum.edit(|q| q.fill(7.0));
            arguments.1.response.set(0, 7.0);
            spoil(&mut arguments);
            let (weights, example) = &arguments;
            call(weights, example);
            assert_refused(LK_INVALID_ARGUMENT, words);
            assert!(weights.is_untouched(), "{words}");
            assert!(
                example.latent_sum.is_untouched() && example.response.is_untouched(),
                "{words}"
            );
        }
    });
}

#[test]
fn forward() {
    let own: Faults = &[("`response` is NULL", |(_, example)| example.response.pass_null())];
    check(own, |weights, example| _ = weights.forward(example));
}

#[test]
fn update() {
    let own: Faults = &[
        ("`linearAccum` is NULL", |(weights, _)| weights.linear_accum.pass_null()),
        ("`latentAccum` is NULL", |(weights, _)| weights.latent_accum.pass_null()),
    ];
    check(own, |weights, example| weights.update(example, STEP));
}
