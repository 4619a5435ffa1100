//! The cases that were recorded from hpt and PyTorch.

use super::Function;
use crate::common::vectors::{self, Case};
use crate::support::each_backend;
use crate::support::tensor::*;

fn replay(case: &Case) {
    let function = Function::ALL.into_iter().find(|it| it.name() == case.text("fn")).unwrap();
    let dtype = Dtype::named(case.text("dtype"));
    let recorded = |name| Strided::recorded(dtype, case, name);
    let (inputs, result) = if function.is_forward() {
        let list = |key| serde_json::from_value(case.metadata[key].clone()).unwrap();
        let (shape, strides, offset) = (list("shape"), list("strides"), case.int("offset"));
        let input = recorded("in").view(&Geometry { shape, strides, offset });
        (vec![input], Dtype::named(case.text("out_dtype")))
    } else {
        (vec![recorded("y"), recorded("dy")], dtype)
    };
    let output = Strided::filled(result, inputs[0].shape(), Arrangement::IMPLICIT, 77.0);
    function.check(&Vec::from_iter(inputs.iter().chain([&output])), case.int("axis"));
    assert_recorded(&output, case, function.arguments().last().unwrap());
}

#[test]
fn every_case_is_replayed() {
    let cases = vectors::load("hpt");
    assert_eq!(cases.len(), 70);
    each_backend(|_| cases.iter().for_each(replay));
}
