//! Integers, bools and the rounding to 16 bits.

use super::{Function, Operands};
use crate::support::each_backend;
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;

#[test]
fn every_pair_of_types_in_every_layout() {
    for function in Function::FORWARD {
        for &types in function.types() {
            for shape in [[19, 5], [9, 70]] {
                let operands = Operands::seeded(function, types, &shape, 1);
                each_backend(|_| operands.check());
            }
        }
    }
}

/// Rows of neighbours at both ends of the type's range and in its middle, where the top bit
/// changes; and one with both ends.
fn extreme_integers(function: Function, types: [Dtype; 2], len: usize) -> Operands {
    let (low, high) = types[0].range().into_inner();
    let middle = (low + high) / 2;
    let steps = || spread(3, len).into_iter().map(|x| (8.0 * x.abs()) as i128);
    let rows = (steps().map(|step| low + step))
        .chain(steps().map(|step| middle - 3 + step))
        .chain(steps().map(|step| high - step))
        .chain(steps().map(|step| if step % 2 == 0 { low + step } else { high - step }));
    let inputs = vec![rows.map(|value| value as u64).collect()];
    Operands { function, types, shape: vec![4, len as i64], axis: 1, inputs }
}

#[test]
fn differences_of_integers_are_exact() {
    for function in Function::FORWARD {
        for &types in function.types().iter().filter(|types| !types[0].is_float()) {
            for len in [2, 21, 261] {
                each_backend(|_| extreme_integers(function, types, len).check());
            }
        }
    }
}

#[test]
fn differences_of_integers_are_exact_in_large_rows() {
    for (function, types) in [(Function::Softmax, [U32, F32]), (Function::LogSoftmax, [I64, F64])] {
        let mut operands = extreme_integers(function, types, 140_001);
        // The last two rows, with the greatest element at the very end.
        operands.inputs[0].drain(..2 * 140_001);
        operands.inputs[0].iter_mut().rev().skip(1).for_each(|bits| *bits &= !8);
        operands.shape[0] = 2;
        let expected = operands.model();
        each_backend(|_| operands.expect(&expected, &Arrangement::PAIRS[..2]));
    }
}

#[test]
fn neighbours_at_the_top_of_64_bits_differ_by_1() {
    let low = 1.0 / (1.0 + std::f64::consts::E);
    let want = [low, 1.0 - low].map(|y| Expected::Near(y, 1e-14));
    each_backend(|_| {
        for (dtype, top) in [(I64, i64::MAX as u64), (U64, u64::MAX)] {
            let operands = Operands::seeded(Function::Softmax, [dtype, F64], &[2], 0);
            let operands = Operands { inputs: vec![vec![top - 1, top]], ..operands };
            operands.expect(&want, &Arrangement::PAIRS);
        }
    });
}

#[test]
fn any_byte_but_0_is_a_true_bool() {
    let bytes = Vec::from_iter((0..=255).map(f64::from));
    let ones = Vec::from_iter(bytes.iter().map(|byte| byte.min(1.0)));
    each_backend(|_| {
        for function in Function::FORWARD {
            let want = Operands::new(function, [U8, F32], &[256], 0, std::slice::from_ref(&ones));
            let got = Operands::new(function, [Bool, F32], &[256], 0, std::slice::from_ref(&bytes));
            got.expect(&want.model(), &Arrangement::PAIRS);
        }
    });
}

/// The model's bound is far below a 16-bit step, so it leaves one right answer nearly everywhere.
#[test]
fn results_round_once_down_to_subnormals_zero_and_minus_infinity() {
    for (dtype, step) in [(F16, 0.02), (Bf16, 0.1)] {
        let rows = (0..1000).map(|index| vec![0.3, -step * f64::from(index), -0.9]);
        // The second element of this row's logarithm is out of range.
        let rows =
            Vec::from_iter(rows.chain([vec![dtype.greatest() / 64.0, -dtype.greatest(), 0.0]]));
        each_backend(|_| {
            for function in Function::FORWARD {
                Operands::rows(function, [dtype; 2], &rows).check();
            }
        });
    }
}

/// From `even` on, `dtype` holds only even numbers. The logarithm of [1, x] is [0, x - 1] there.
fn check_ties(dtype: Dtype, even: f64) {
    let x = (0..40).map(|index| -even - 2.0 * f64::from(index));
    let rows = Vec::from_iter(x.clone().map(|x| vec![1.0, x]));
    let want = Vec::from_iter(x.flat_map(|x| [0.0, if x % 4.0 == 0.0 { x } else { x - 2.0 }]));
    each_backend(|_| {
        for layouts in Arrangement::PAIRS {
            let output = Operands::rows(Function::LogSoftmax, [dtype; 2], &rows).run(layouts);
            assert_eq!(output.values(), want, "{output:?}");
        }
    });
}

#[test]
fn bf16_ties_go_to_even() {
    check_ties(Bf16, 256.0);
}

#[test]
fn binary16_ties_go_to_even() {
    check_ties(F16, 2048.0);
}
