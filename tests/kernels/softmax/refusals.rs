//! A refusal names its argument and writes nothing.

use lanekit::ffi::lanekit::*;

use super::Function;
use crate::support::tensor::*;

fn tensor(dtype: Dtype, shape: &[i64]) -> Strided {
    Strided::filled(dtype, shape, Arrangement::ROW_MAJOR, 7.0)
}

#[track_caller]
fn refuses(function: Function, tensors: &[Strided], axis: i64, status: LkStatus, words: &str) {
    let tensors = Vec::from_iter(tensors);
    assert_refuses(&tensors, status, words, || function.status(&tensors, axis));
}

#[test]
fn faulty_descriptors() {
    for function in Function::ALL {
        for &[from, to] in function.types().iter().filter(|types| types[0].size() > 1) {
            let tensors = function.select([from, from, to].map(|dtype| tensor(dtype, &[2, 3])));
            let (name, tensors) = (function.name(), Vec::from_iter(&tensors));
            let call = |descriptors: &[_]| function.call(descriptors, 1);
            check_descriptors(name, function.arguments(), &tensors, (1, false), call);
        }
    }
}

#[test]
fn an_axis_out_of_range() {
    let table: [(&[i64], &[i64], &str); 3] = [
        (&[2, 3], &[2, -3, 1 << 32, (1 << 32) + 1, i64::MIN, i64::MAX], "-2 to 1"),
        (&[], &[1, -2], "-1 to 0"),
        (&[0, 3], &[2], "-2 to 1"),
    ];
    for function in Function::ALL {
        for (shape, axes, range) in table {
            let tensors = function.select([(); 3].map(|()| tensor(Dtype::F32, shape)));
            for &axis in axes {
                let words =
                    format!("{}: `axis` is {axis}; it must lie in {range}", function.name());
                refuses(function, &tensors, axis, LK_INVALID_ARGUMENT, &words);
            }
        }
    }
}

#[test]
fn shapes_that_differ() {
    let table: [[&[i64]; 2]; 6] = [
        [&[2, 3], &[3, 2]],
        [&[2, 3], &[6]],
        [&[2, 3], &[1, 3]],
        [&[2, 3], &[2, 3, 1]],
        [&[0, 3], &[0, 2]],
        [&[1], &[]],
    ];
    for function in Function::ALL {
        for index in 0..function.arguments().len() {
            for [shape, other] in table {
                let mut tensors = function.select([(); 3].map(|()| tensor(Dtype::F32, shape)));
                tensors[index] = tensor(Dtype::F32, other);
                let name = function.arguments()[index];
                refuses(function, &tensors, 0, LK_INVALID_ARGUMENT, &format!("`{name}->shape`"));
            }
        }
    }
}

#[test]
fn every_other_combination_of_types_with_or_without_elements() {
    for shape in [[2, 3], [0, 3]] {
        let tensors = Dtype::ALL.map(|dtype| tensor(dtype, &shape));
        for (from, to) in tensors.iter().flat_map(|from| tensors.iter().map(move |to| (from, to))) {
            for function in Function::ALL {
                if !function.types().contains(&[from.dtype, to.dtype]) {
                    for tensors in [[from, from, to], [from, to, to]] {
                        let tensors = function.select(tensors.map(Strided::clone));
                        refuses(function, &tensors, 1, LK_UNSUPPORTED, "->dtype` is ");
                    }
                }
            }
            for function in Function::BACKWARD.into_iter().filter(|_| from.dtype != to.dtype) {
                let tensors = [from, to, from].map(Strided::clone);
                refuses(function, &tensors, 1, LK_UNSUPPORTED, "->dtype` is ");
            }
        }
    }
}
