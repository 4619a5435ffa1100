//! Random shapes, layouts, axes, types and special values against the model.

use proptest::prelude::*;

use super::{Function, Operands};
use crate::support::tensor::*;
use crate::support::*;

/// The values that a function's inputs of `dtype` may hold besides ordinary ones.
fn special_values(function: Function, dtype: Dtype) -> Vec<f64> {
    let common = vec![f64::NEG_INFINITY, f64::INFINITY, f64::NAN, 0.0];
    if !dtype.is_float() {
        vec![*dtype.range().start() as f64, *dtype.range().end() as f64 - 1.0, 0.0]
    } else if function.is_forward() {
        [common, vec![f64::NEG_INFINITY, dtype.greatest(), -dtype.greatest()]].concat()
    } else {
        common
    }
}

fn check(function: Function, cases: u32) {
    // Floats get half of the cases of a function that also takes integers.
    let types = prop_oneof![
        prop::sample::select(function.types()),
        prop::sample::select(&function.types()[..4])
    ];
    let radii = prop::sample::select(&[1.0, 8.0, 64.0, 1000.0][..]);
    let inputs = (types, shapes(), -60..60i64, layouts::<3>(2), radii, specials());
    each_backend(|_| {
        proptest!(seeded(cases), |((types, shape, axis, layouts, radius, specials) in &inputs)| {
            let axis = axis % (shape.len() as i64 + i64::from(axis < 0));
            let len = shape[axis.rem_euclid(shape.len() as i64) as usize];
            let mut values = function.seeded_values(count(&shape), len, radius);
            specials.put(&mut values, &special_values(function, types[0]));
            let operands = Operands::new(function, types, &shape, axis, &values);
            let mut tensors = operands.tensors([layouts[0], layouts[1]]);
            let old = if radius == 8.0 { 77.0 } else { f64::NAN };
            tensors.push(Strided::filled(types[1], &shape, layouts[2], old));
            function.check(&Vec::from_iter(&tensors), axis);

            if types[0] == types[1] {
                // In place of the first input, or of the last.
                let index = if len % 2 == 0 { 0 } else { tensors.len() - 2 };
                tensors[index] = tensors[index].arranged(layouts[2]);
                *tensors.last_mut().unwrap() = tensors[index].clone();
                function.check(&Vec::from_iter(&tensors), axis);
            }
        });
    });
}

#[test]
fn softmax_matches_the_model() {
    check(Function::Softmax, 400);
}

#[test]
fn log_softmax_matches_the_model() {
    check(Function::LogSoftmax, 400);
}

#[test]
fn the_gradient_of_softmax_matches_the_model() {
    check(Function::SoftmaxBackward, 200);
}

#[test]
fn the_gradient_of_log_softmax_matches_the_model() {
    check(Function::LogSoftmaxBackward, 200);
}
