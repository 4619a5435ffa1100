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
fn one_large_row_has_the_same_bits_on_any_threads() {
    for function in Function::ALL {
        check_threads(function, [F32; 2], &[1, 620_003], 0);
    }
    check_threads(Function::Softmax, [F64; 2], &[1, 620_003], 0);
    check_threads(Function::LogSoftmax, [I32, F32], &[2, 310_003], 5);
}

#[test]
fn large_sets_of_rows_have_the_same_bits_on_any_threads() {
    check_threads(Function::Softmax, [F32; 2], &[62_003, 10], 0);
    check_threads(Function::Softmax, [F16, F32], &[19, 33_001], 0);
    check_threads(Function::Softmax, [F32; 2], &[2101, 301], 2);
    check_threads(Function::LogSoftmax, [F32; 2], &[13, 1001, 49], 0);
    check_threads(Function::LogSoftmax, [F32; 2], &[5, 124_001], 1);
    check_threads(Function::SoftmaxBackward, [F32; 2], &[101, 6201], 1);
    check_threads(Function::LogSoftmaxBackward, [Bf16; 2], &[2101, 301], 4);
}

#[test]
fn a_few_large_columns_have_the_same_bits_on_any_threads() {
    check_threads(Function::Softmax, [F32; 2], &[10, 62_003], 1);
    check_threads(Function::LogSoftmax, [Bf16; 2], &[49, 13_001], 1);
    check_threads(Function::LogSoftmaxBackward, [F64; 2], &[16, 40_001], 1);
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
    each_backend(|_| {
        for function in Function::ALL {
            check_input_layouts(function, F32, &[100, 24], 0);
            // Only where the input has no gaps do the last two axes merge.
            check_input_layouts(function, F32, &[100, 3, 5], 0);
            check_input_layouts(function, F64, &[4, 3, 5], 0);
            // With gaps, these rows are gathered into several boxes.
            check_input_layouts(function, F32, &[19, 301, 3], 0);
            check_input_layouts(function, F64, &[1100, 21, 3], 0);
            check_input_layouts(function, Bf16, &[4, 3, 5], 0);
            check_input_layouts(function, Bf16, &[9, 100], 1);
            check_input_layouts(function, F16, &[2, 100], 1);
        }
    });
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

/// Asserts that rows of logits on the middle axis keep their bits before `padding` times -inf.
#[track_caller]
fn check_padding(function: Function, dtype: Dtype, shape: [usize; 3], padding: usize, pair: usize) {
    let [outer, len, inner] = shape;
    let results = |padding| {
        let plane = |seed| {
            let logits = spread(seed as u64, len * inner).into_iter().map(|x| 9.0 * x);
            logits.chain(vec![f64::NEG_INFINITY; padding * inner])
        };
        let values = Vec::from_iter((0..outer).flat_map(plane));
        let padded = [outer, len + padding, inner].map(|extent| extent as i64);
        let operands = Operands::new(function, [dtype; 2], &padded, 1, &[values]);
        let bits = operands.run(Arrangement::PAIRS[pair]).bits();
        let planes = bits.chunks((len + padding) * inner);
        Vec::from_iter(planes.flat_map(|plane| &plane[..len * inner]).copied())
    };
    let same = results(padding) == results(0);
    assert!(same, "{function:?} of {dtype:?} {shape:?} in layouts {pair}, padded by {padding}");
}

#[test]
fn a_large_batch_of_rows_keeps_its_bits_when_padded() {
    each_backend(|_| {
        for [rows, len, padding] in
            [[50, 10, 30], [50, 50, 300], [500, 600, 600], [300, 1000, 1100], [20, 30_000, 40_000]]
        {
            check_padding(Function::Softmax, F32, [rows, len, 1], padding, 0);
            check_padding(Function::LogSoftmax, F64, [rows, len, 1], padding, 0);
        }
    });
}

/// The padding takes the rows past each length at which the kernel or its blocking changes.
#[test]
fn a_large_plane_keeps_its_bits_when_padded_on_any_axis_in_any_layout() {
    each_backend(|_| {
        for inner in [2, 7, 8, 9, 16, 24, 49, 130] {
            for [len, padding] in [[3, 2], [6, 7], [11, 50], [40, 30], [77, 300]] {
                for pair in 0..Arrangement::PAIRS.len() {
                    check_padding(Function::Softmax, F32, [3, len, inner], padding, pair);
                }
                check_padding(Function::LogSoftmax, F32, [3, len, inner], padding, 0);
                check_padding(Function::Softmax, F64, [3, len, inner], padding, 0);
            }
        }
        check_padding(Function::Softmax, F32, [1, 1000, 49], 1100, 0);
        check_padding(Function::Softmax, F32, [1, 2000, 49], 1000, 0);
        check_padding(Function::LogSoftmax, Bf16, [1, 2000, 49], 1000, 0);
    });
}
