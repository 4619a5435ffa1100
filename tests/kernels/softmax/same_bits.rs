//! What a result does not depend on.

use super::{Function, Operands};
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;
use crate::support::*;

#[test]
fn a_row_has_the_same_bits_alone_and_among_others() {
    each_backend(|_| {
        for len in 1..=70 {
            let all = Operands::seeded(Function::Softmax, [F32; 2], &[19, len], 1);
            let together = all.run(Arrangement::PAIRS[0]).bits();
            let rows = all.inputs[0].chunks(len as usize).zip(together.chunks(len as usize));
            for (row, want) in rows {
                let one = Operands { shape: vec![1, len], inputs: vec![row.into()], ..all.clone() };
                assert_eq!(one.run(Arrangement::PAIRS[0]).bits(), want, "{len} elements");
            }
        }
    });
}

#[test]
fn a_result_has_the_same_bits_in_place() {
    each_backend(|_| {
        for function in Function::ALL {
            for dtype in Dtype::FLOATS {
                for shape in [[19, 10], [9, 300]] {
                    let operands = Operands::seeded(function, [dtype; 2], &shape, 1);
                    for [layout, _] in Arrangement::PAIRS {
                        let inputs = operands.tensors([layout; 2]);
                        let last = inputs.last().unwrap();
                        function.run(&function.select([&inputs[0], last, last]), 1);
                        let apart = operands.run([layout; 2]);
                        assert!(last.bits() == apart.bits(), "{function:?} of {last:?}");
                    }
                }
            }
        }
    });
}

/// Asserts that a call with the work of three threads is right, with the same bits on any number.
#[track_caller]
fn check_threads(function: Function, types: [Dtype; 2], shape: &[i64], pair: usize) {
    let operands = Operands::seeded(function, types, shape, 1);
    let [from, to] = Arrangement::PAIRS[pair];
    let (inputs, old) = (operands.tensors([from; 2]), Strided::unwritten(types[1], shape, to));
    let what = format!("{function:?} of {inputs:?}");
    assert_right_on_any_threads(what, [(&old, operands.model())], |[output]| {
        function.status(&Vec::from_iter(inputs.iter().chain([output])), 1)
    });
}

#[test]
fn one_large_lane_has_the_same_bits_on_any_threads() {
    for function in Function::ALL {
        check_threads(function, [F32; 2], &[1, 620_003], 0);
    }
    check_threads(Function::Softmax, [F64; 2], &[1, 620_003], 0);
    check_threads(Function::LogSoftmax, [I32, F32], &[2, 310_003], 5);
}

#[test]
fn large_sets_of_lanes_have_the_same_bits_on_any_threads() {
    check_threads(Function::Softmax, [F32; 2], &[62_003, 10], 0);
    check_threads(Function::Softmax, [F16, F32], &[19, 33_001], 0);
    check_threads(Function::Softmax, [F32; 2], &[2101, 301], 2);
    check_threads(Function::LogSoftmax, [F32; 2], &[13, 1001, 49], 0);
    check_threads(Function::LogSoftmax, [F32; 2], &[5, 124_001], 1);
    check_threads(Function::SoftmaxBackward, [F32; 2], &[101, 6201], 1);
    check_threads(Function::LogSoftmaxBackward, [Bf16; 2], &[2101, 301], 4);
}

/// Asserts the same bits from a dense input and from one with gaps, into a dense output.
#[track_caller]
fn check_input_layouts(function: Function, dtype: Dtype, shape: &[i64], axis: i64) {
    let operands = Operands::seeded(function, [dtype; 2], shape, axis);
    let [dense, stepped, window] =
        [Arrangement::ROW_MAJOR, Arrangement::STEPPED, Arrangement::WINDOW]
            .map(|layout| operands.run([layout, Arrangement::ROW_MAJOR]).bits());
    assert!(dense == stepped && dense == window, "{function:?} of {dtype:?} {shape:?} on {axis}");
}

/// An input that overlaps the output is copied to another layout, so this also keeps addresses out.
#[test]
fn the_layout_of_the_input_changes_no_bit() {
    each_backend(|_| check_input_layouts(Function::Softmax, F32, &[100, 24], 0));
}

/// Small dense tensors skip the planner. The shapes lie on both sides of each of its limits.
#[test]
fn small_tensors_have_the_same_bits_with_and_without_a_plan() {
    let planes = [[2, 8], [4, 4], [12, 8], [13, 8], [48, 2], [56, 1], [57, 1], [16, 1], [17, 1]];
    each_backend(|_| {
        for function in Function::ALL {
            for [len, inner] in planes {
                for (dtype, outer) in [(F32, 1), (F32, 64), (F32, 65), (F64, 3)] {
                    check_input_layouts(function, dtype, &[outer, len, inner], 1);
                }
            }
        }
    });
}

/// Asserts that `rows` rows of `len` logits keep their bits before `padding` times -inf.
#[track_caller]
fn check_padding(function: Function, dtype: Dtype, [rows, len, padding]: [usize; 3]) {
    let results = |padding| {
        let row = |seed| {
            [
                Vec::from_iter(spread(seed as u64, len).iter().map(|x| 9.0 * x)),
                vec![f64::NEG_INFINITY; padding],
            ]
            .concat()
        };
        let operands = Operands::rows(function, [dtype; 2], &Vec::from_iter((0..rows).map(row)));
        let bits = operands.run(Arrangement::PAIRS[0]).bits();
        Vec::from_iter(bits.chunks(len + padding).flat_map(|row| &row[..len]).copied())
    };
    assert!(results(padding) == results(0), "{function:?} of {dtype:?}, {len} and {padding}");
}

#[test]
fn a_large_batch_of_rows_keeps_its_bits_when_padded() {
    each_backend(|_| {
        for sizes in
            [[50, 10, 30], [50, 50, 300], [500, 600, 600], [300, 1000, 1100], [20, 30_000, 40_000]]
        {
            check_padding(Function::Softmax, F32, sizes);
            check_padding(Function::LogSoftmax, F64, sizes);
        }
    });
}
