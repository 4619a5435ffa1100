//! The bounds where they are hardest to keep: near underflow, and in long sums.

use super::{Function, Operands};
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;
use crate::support::*;

/// Rows whose second element falls from the first to well below where `exp` underflows.
fn falling(function: Function, dtype: Dtype) -> Operands {
    let step = 1.2 * dtype.smallest_normal().ln() / 2000.0;
    let rows = Vec::from_iter((0..2000).map(|index| vec![0.3, step * f64::from(index)]));
    Operands::rows(function, [dtype; 2], &rows)
}

#[test]
fn the_bounds_hold_down_to_underflow_in_either_float_mode() {
    for function in Function::FORWARD {
        for dtype in [F32, F64] {
            let operands = falling(function, dtype);
            let expected = operands.model();
            each_backend(|_| {
                operands.expect(&expected, &Arrangement::PAIRS[..2]);
                let output = in_fast_mode(|| operands.run(Arrangement::PAIRS[0]));
                assert_matches(&output, &expected, format_args!("{function:?} in fast mode"));
            });
        }
    }
}

#[test]
fn the_gradient_of_the_logarithm_keeps_the_digits_of_a_small_exponential() {
    for dtype in [F32, F64] {
        let step = 0.99 * dtype.smallest_normal().ln() / 1000.0;
        let y = Vec::from_iter((0..1000).map(|index| step * f64::from(index)));
        let mut dy = vec![0.0; 1000];
        dy[0] = 3.0;
        let operands =
            Operands::new(Function::LogSoftmaxBackward, [dtype; 2], &[1000], 0, &[y, dy]);
        each_backend(|_| operands.check());
    }
}

#[test]
fn the_gradients_take_y_as_it_is_and_keep_subnormals() {
    each_backend(|_| {
        for dtype in Dtype::FLOATS {
            let check = |function, y: [f64; 2], dy: [f64; 2], dx: [f64; 2]| {
                let operands = Operands::new(function, [dtype; 2], &[2], 0, &[y.into(), dy.into()]);
                operands.expect(&dx.map(Expected::Exactly), &Arrangement::PAIRS);
            };
            for unit in [1.0, dtype.decode(1)] {
                let times = |values: [f64; 2]| values.map(|value| value * unit);
                check(
                    Function::SoftmaxBackward,
                    [2.0, -3.0],
                    times([1.0, 2.0]),
                    times([10.0, -18.0]),
                );
                check(
                    Function::LogSoftmaxBackward,
                    [0.0; 2],
                    times([1.0, 2.0]),
                    times([-2.0, -1.0]),
                );
            }
        }
    });
}

/// Rows of equal terms after a greater one, on which a running sum errs the same way each time.
fn drifting(function: Function, dtype: Dtype, [rows, len]: [usize; 2]) -> Operands {
    let input = |first, rest| [vec![first], vec![rest; len - 1]].concat().repeat(rows);
    let values = match function {
        Function::Softmax | Function::LogSoftmax => vec![input(2.3, 0.0)],
        Function::SoftmaxBackward => vec![input(0.9, 0.003), input(0.0, 0.1)],
        Function::LogSoftmaxBackward => vec![input(-0.1, -3.0), input(0.0, 0.1)],
    };
    Operands::new(function, [dtype; 2], &[rows as i64, len as i64], 1, &values)
}

fn check_drift(dtype: Dtype, shape: [usize; 2], layouts: &[[Arrangement; 2]]) {
    for function in Function::ALL {
        let operands = drifting(function, dtype, shape);
        let expected = operands.model();
        each_backend(|_| operands.expect(&expected, layouts));
    }
}

#[test]
fn sums_do_not_drift() {
    for dtype in [F32, F64] {
        check_drift(dtype, [1, 9001], &Arrangement::PAIRS);
        check_drift(dtype, [9, 1501], &Arrangement::PAIRS[1..3]);
    }
}

#[test]
fn sums_of_large_rows_do_not_drift() {
    for dtype in [F32, F64] {
        check_drift(dtype, [1, 140_009], &[Arrangement::PAIRS[0], Arrangement::PAIRS[5]]);
        check_drift(dtype, [2, 33_001], &Arrangement::PAIRS[1..3]);
        check_drift(dtype, [17, 5001], &Arrangement::PAIRS[1..2]);
    }
}

/// A sum that is rescaled at each new maximum would gather an error each time.
#[test]
fn a_large_rising_row_keeps_the_bounds() {
    let row = Vec::from_iter((0..300_000).map(|index| 1e-5 * f64::from(index)));
    for (function, dtype) in [(Function::Softmax, F32), (Function::LogSoftmax, F64)] {
        let operands = Operands::rows(function, [dtype; 2], std::slice::from_ref(&row));
        let expected = operands.model();
        each_backend(|_| operands.expect(&expected, &Arrangement::PAIRS[..1]));
    }
}
