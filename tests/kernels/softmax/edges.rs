//! Tensors without axes or elements, with the most axes, and with strides that mean nothing.

use std::ptr::null_mut;

use lanekit::ffi::lanekit::*;

use super::{Function, Operands};
use crate::support::tensor::*;
use crate::support::*;

fn each_call(mut test: impl FnMut(Function, [Dtype; 2])) {
    each_backend(|_| {
        for function in Function::ALL {
            function.types().iter().for_each(|&types| test(function, types));
        }
    });
}

#[test]
fn a_tensor_without_axes_is_one_row() {
    each_call(|function, types| {
        for axis in [0, -1] {
            let operands =
                Operands::new(function, types, &[], axis, &function.seeded_values(1, 1, 6.0));
            let inputs = operands.tensors([Arrangement::IMPLICIT; 2]);
            let output = Strided::unwritten(types[1], &[], Arrangement::IMPLICIT);
            let [first, dy, last] = [&inputs[0], inputs.last().unwrap(), &output]
                .map(|tensor| LkTensor { shape: null_mut(), ..tensor.descriptor() });
            assert_ok(function.call(&[&first, &dy, &last], axis));
            assert_matches(&output, &operands.model(), format_args!("{function:?} of {types:?}"));
        }
    });
}

#[test]
fn a_tensor_without_elements_needs_no_data() {
    let shapes: [&[i64]; 4] = [&[0], &[3, 0], &[0, 3], &[i64::MAX, 0, i64::MAX]];
    each_call(|function, types| {
        for shape in shapes {
            let empty = Geometry::new(shape, &vec![0; shape.len()], 0);
            let [input, output] = types.map(|dtype| empty.describe(dtype, null_mut()));
            for axis in 0..shape.len() as i64 {
                assert_ok(function.call(&[&input, &input, &output], axis));
            }
        }
        let buffers = types.map(|dtype| Strided::filled(dtype, &[9], Arrangement::ROW_MAJOR, 1.0));
        let [input, output] = buffers.map(|buffer| buffer.view(&Geometry::row_major(&[3, 0])));
        function.run(&function.select([&input, &input, &output]), 1);
    });
}

#[test]
fn a_tensor_may_have_32_axes() {
    let mut shape = [1; 32];
    [0, 3, 9, 14, 18, 21, 30, 31].into_iter().for_each(|axis| shape[axis] = 2);
    each_backend(|_| {
        for function in Function::ALL {
            for axis in [0, 5, 14, 31] {
                let operands = Operands::seeded(function, [Dtype::F32; 2], &shape, axis);
                operands.expect(&operands.model(), &Arrangement::PAIRS[..4]);
            }
        }
    });
}

#[test]
fn the_stride_of_an_extent_of_1_is_ignored() {
    let shape = [1, 5, 1, 18];
    each_call(|function, types| {
        let inputs =
            Operands::seeded(function, types, &shape, 1).tensors([Arrangement::ROW_MAJOR; 2]);
        for (axis, stride) in [(0, 0), (1, i64::MIN), (2, i64::MAX), (3, -7)] {
            let output = Strided::unwritten(types[1], &shape, Arrangement::ROW_MAJOR);
            let odd = Geometry::new(&shape, &[stride, 18, stride, 1], 0);
            let views = Vec::from_iter(inputs.iter().chain([&output]).map(|it| it.view(&odd)));
            function.check(&Vec::from_iter(&views), axis);
        }
    });
}

#[test]
fn an_input_may_repeat_along_either_axis_or_both() {
    each_call(|function, types| {
        for steps in [[0, 1, 1, 1], [1, 0, 1, 1], [0; 4]] {
            let repeating = Arrangement { steps, ..Arrangement::ROW_MAJOR };
            for axis in [0, 1] {
                let mut tensors =
                    Operands::seeded(function, types, &[9, 20], axis).tensors([repeating; 2]);
                tensors.push(Strided::unwritten(types[1], &[9, 20], Arrangement::ROW_MAJOR));
                function.check(&Vec::from_iter(&tensors), axis);
            }
        }
    });
}
