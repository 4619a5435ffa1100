//! The right values where NiuTensor is wrong. The drift of db is among the gradients, and a bad
//! `leadingDim` among the refusals.

use super::{Backward, Call, Form, Operation};
use crate::support::tensor::*;
use crate::support::{assert_ok, each_backend};

fn tensor(shape: &[i64], values: &[f32]) -> Strided {
    Strided::dense(Dtype::F32, shape, values)
}

/// Asserts what `call` makes of a 2 by 2 matrix `a`, some `b`, and a c full of `old`.
#[track_caller]
fn check(call: Call, a: [f32; 4], b: Strided, old: f32, want: [f32; 4]) {
    each_backend(|_| {
        let tensors = [&tensor(&[2, 2], &a), &b, &tensor(&[2, 2], &[old; 4])];
        assert_eq!(call.run(tensors).floats(), want);
    });
}

const A: [f32; 4] = [2.0, 4.0, 6.0, 8.0];

fn auto() -> Call {
    Operation::Div.call(Form::Auto, 0)
}

#[test]
fn a_zero_alpha_hides_the_old_output_of_a_cyclic_call() {
    for old in [f32::NAN, f32::INFINITY] {
        let row = || tensor(&[1, 2], &[1.0, 2.0]);
        check(Operation::Div.call(Form::Plain, 0), A, row(), old, [2.0, 2.0, 6.0, 4.0]);
        check(Operation::Multiply.call(Form::Plain, 0), A, row(), old, [2.0, 8.0, 6.0, 16.0]);
    }
}

#[test]
fn a_zero_beta_hides_b() {
    for operation in [Operation::Sum, Operation::Sub] {
        check(operation.call(Form::Plain, 0).scaled(0.0), A, tensor(&[4], &[f32::NAN; 4]), 0.0, A);
    }
}

#[test]
fn a_row_divides_each_row_and_a_column_each_column() {
    check(auto(), A, tensor(&[1, 2], &[1.0, 2.0]), 0.0, [2.0, 2.0, 6.0, 4.0]);
    check(auto(), A, tensor(&[2, 1], &[1.0, 2.0]), 0.0, [2.0, 4.0, 3.0, 4.0]);
}

#[test]
fn alpha_scales_the_callers_output() {
    check(auto().scaled(0.5), A, tensor(&[2, 2], &A), 10.0, [6.0; 4]);
}

#[test]
fn a_scalar_is_not_inverted_first() {
    for value in [41.0, 1e-39] {
        check(auto(), [value; 4], tensor(&[], &[value]), f32::NAN, [1.0; 4]);
    }
}

#[test]
fn a_matrix_is_divided_by_its_first_row_as_it_was() {
    each_backend(|_| {
        for (form, axis) in [(Form::Plain, 0), (Form::Me, 0), (Form::Dim, 1), (Form::Auto, 0)] {
            let a = tensor(&[2, 2], &A);
            let tensors = [&a, &a.view(&Geometry::row_major(&[1, 2])), &a];
            assert_eq!(Operation::Div.call(form, axis).run(tensors).floats(), [1.0, 1.0, 3.0, 2.0]);
        }
    });
}

#[test]
fn db_needs_no_square_of_b_and_no_stand_in_for_0() {
    let table = [
        (1e25, 1e25, [1e-25, -1e-25]),
        (1e-22, 1e-22, [1e22, -1e22]),
        (2.0, 0.0, [f64::INFINITY, f64::NEG_INFINITY]),
    ];
    each_backend(|_| {
        for backward in [Backward::Div, Backward::DivDim(0)] {
            for (a, b, want) in table {
                let [a, b, dc, da, db] = [a, b, 1.0, 0.0, 0.0].map(|value| tensor(&[1], &[value]));
                assert_ok(backward.status([&a, &b, &dc], [Some(&da), Some(&db)]));
                for (got, want) in [da, db].iter().zip(want) {
                    let want = Expected::Near(want, 8.0 * Dtype::F32.unit() * want.abs());
                    assert_matches(got, &[want], backward.name());
                }
            }
        }
    });
}
