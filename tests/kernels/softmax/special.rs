//! The table of special values, at each place in a row.

use std::ops::Range;

use super::{Function, Operands};
use crate::support::each_backend;
use crate::support::tensor::Expected::*;
use crate::support::tensor::*;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// `len` ordinary logits, with `value` at `places`.
fn row(len: usize, places: Range<usize>, value: f64) -> Vec<f64> {
    let mut row = spread(places.start as u64, len);
    row[places].fill(value);
    row
}

/// For each place and special value, a row with it there, and one that it fills up to there. An
/// ordinary row follows each value's, to show that it is not affected.
fn rows(dtype: Dtype, len: usize, places: &[usize]) -> Vec<Vec<f64>> {
    let mut rows = Vec::new();
    for &place in places {
        for value in [-INF, INF, NAN, -dtype.greatest(), dtype.greatest()] {
            rows.push(row(len, place..place + 1, value));
            if value < 0.0 {
                rows.push(row(len, 0..place + 1, value));
            }
        }
        rows.push(row(len, 0..0, 0.0));
    }
    rows
}

fn check_forward(types: &[[Dtype; 2]], len: usize, places: &[usize]) {
    for function in Function::FORWARD {
        for &types in types {
            let operands = Operands::rows(function, types, &rows(types[0], len, places));
            each_backend(|_| operands.check());
        }
    }
}

#[test]
fn each_row_of_the_table_has_its_stated_result() {
    let (half, log) = (Near(0.5, 0.0), Near(-std::f64::consts::LN_2, 4e-6));
    let [zero, one, none, nan] = [0.0, 1.0, -INF, NAN].map(|value| Near(value, 0.0));
    for types in Function::Softmax.float_types() {
        let max = types[0].greatest();
        // The difference of two f16 is still an f32.
        let lowest = Near(-2.0 * max, 0.0);
        let table: [(&[f64], &[Expected], &[Expected]); 13] = [
            (&[3.0, -INF, 3.0], &[half, zero, half], &[log, none, log]),
            (&[-INF; 3], &[nan; 3], &[nan; 3]),
            (&[1.0, INF, 2.0], &[nan; 3], &[nan; 3]),
            (&[-INF, INF], &[nan; 2], &[nan; 2]),
            (&[1.0, 2.0, NAN], &[nan; 3], &[nan; 3]),
            (&[NAN, -INF], &[nan; 2], &[nan; 2]),
            (&[-3.0], &[one], &[zero]),
            (&[max], &[one], &[zero]),
            (&[INF], &[nan], &[nan]),
            (&[-INF], &[nan], &[nan]),
            (&[NAN], &[nan], &[nan]),
            (&[-max, max], &[zero, one], &[lowest, zero]),
            (&[-max, -max], &[half; 2], &[log; 2]),
        ];
        each_backend(|_| {
            for (row, softmax, log_softmax) in table {
                for (function, want) in Function::FORWARD.into_iter().zip([softmax, log_softmax]) {
                    let operands = Operands::rows(function, types, &vec![row.to_vec(); 17]);
                    operands.expect(&want.repeat(17), &Arrangement::PAIRS);
                }
            }
        });
    }
}

#[test]
fn they_hold_at_each_place_of_a_short_row() {
    let types = Vec::from_iter(Function::Softmax.float_types());
    for len in [1, 2, 5, 16, 19] {
        check_forward(&types, len, &Vec::from_iter(0..len));
    }
    check_forward(&types[..2], 59, &Vec::from_iter(0..59));
}

#[test]
fn they_hold_at_the_edges_of_blocks() {
    check_forward(&Dtype::FLOATS.map(|dtype| [dtype; 2]), 275, &[0, 255, 256, 274]);
}

#[test]
fn they_hold_in_each_piece_of_a_large_row() {
    let len = 2 * 32_768 + 5;
    let rows = [
        row(len, 0..len - 1, -INF),
        row(len, 1..len, -INF),
        row(len, 0..len, -INF),
        row(len, 0..40_000, f32::MIN.into()),
        row(len, 40_000..40_001, INF),
        row(len, len - 1..len, NAN),
        // A piece whose only element besides the mask is a NaN.
        [vec![NAN], row(len - 1, 0..40_000, -INF)].concat(),
    ];
    for (function, dtype) in [(Function::Softmax, Dtype::F32), (Function::LogSoftmax, Dtype::F64)] {
        let operands = Operands::rows(function, [dtype; 2], &rows);
        let expected = operands.model();
        each_backend(|_| operands.expect(&expected, &Arrangement::PAIRS[..2]));
    }
}

#[test]
fn those_of_the_gradients_follow_from_the_formulas() {
    for (function, mask) in Function::BACKWARD.into_iter().zip([0.0, -INF]) {
        let changes = [(0, mask), (0, NAN), (0, INF), (1, INF), (1, -INF), (1, NAN), (1, 0.0)];
        for (len, step) in [(1, 1), (5, 1), (19, 1), (275, 137)] {
            let places = Vec::from_iter((0..len).step_by(step));
            let rows = places.len() * changes.len();
            let mut values = function.seeded_values(rows * len, len as i64, 1.0);
            for row in 0..rows {
                let (input, value) = changes[row % changes.len()];
                values[input][row * len + places[row / changes.len()]] = value;
            }
            for &types in function.types() {
                let operands =
                    Operands::new(function, types, &[rows as i64, len as i64], 1, &values);
                each_backend(|_| operands.check());
            }
        }
    }
}

#[test]
fn a_masked_place_has_a_gradient_of_0_or_of_dy() {
    let dy = vec![3.0, 0.5, -7.0];
    let cases = [(vec![0.0, 1.0, 0.0], [0.0; 3]), (vec![-INF, 0.0, -INF], [3.0, 4.0, -7.0])];
    each_backend(|_| {
        for (function, (y, dx)) in Function::BACKWARD.into_iter().zip(&cases) {
            for &types in function.types() {
                let operands = Operands::new(function, types, &[3], 0, &[y.clone(), dy.clone()]);
                operands.expect(&dx.map(|dx| Near(dx, 0.0)), &Arrangement::PAIRS);
            }
        }
    });
}
