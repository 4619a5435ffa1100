//! The cases that were recorded from NiuTensor.

use super::dispatch::index;
use super::{Backward, Call, Form};
use crate::common::vectors::{self, Case};
use crate::support::each_backend;
use crate::support::tensor::*;

fn replay(case: &Case) {
    let tensor = |name| Strided::recorded(Dtype::F32, case, name);
    let number = |keys: [&str; 2]| keys.iter().find_map(|&key| case.metadata.get(key)?.as_f64());
    let axis = number(["leadingDim", "n"]).unwrap_or(0.0) as i32;
    let function = case.text("fn");
    let gradients = [Backward::Div, Backward::DivDim(axis)];
    if let Some(backward) = gradients.into_iter().find(|it| it.name() == function) {
        let tensors = ["a", "b", "dc", "da", "db"].map(tensor);
        backward.check_both(&tensors);
        assert_recorded(&tensors[3], case, "da_out");
        assert_recorded(&tensors[4], case, "db_out");
        return;
    }
    let call = Call::all(axis).find(|call| call.name() == function).unwrap();
    let tensors = call.select(["a", "b", "c"]).map(tensor);
    if call.form == Form::Auto {
        assert_eq!(index(tensors[0].shape(), tensors[1].shape()), case.int::<i32>("index"));
    }
    call.scaled(number(["alpha", "beta"]).unwrap() as f32).check(tensors.each_ref());
    let (output, name) = call.select([(0, "a_out"), (1, ""), (2, "c_out")])[2];
    assert_recorded(&tensors[output], case, name);
}

#[test]
fn every_case_is_replayed() {
    let cases = vectors::load("niutensor");
    assert_eq!(cases.len(), 63);
    each_backend(|_| cases.iter().for_each(replay));
}
