//! Scratch stays under 2 MB at any size, unless views really overlap.

use super::{Backward, Form, Operation};
use crate::support::heap::assert_small_scratch;
use crate::support::tensor::*;
use crate::support::*;

/// Makes a call of each form on each set of `views`, which are a, b, dc, da and db. c is da.
fn check(views: impl Fn([i64; 2]) -> Vec<[Geometry; 5]>) {
    let views = OVER_2_MB.map(views).concat();
    let buffer = Strided::zeros(Dtype::F64, room(views.as_flattened()));
    let _settings = lock_settings();
    for (index, [a, b, dc, da, db]) in views.iter().enumerate() {
        let view = |view: &Geometry| buffer.view_as(Dtype::FLOATS[(index + index / 3) % 4], view);
        let shortened = Geometry { shape: vec![b.shape[0], b.shape[1] - 1], ..b.clone() };
        let [row_of_b, row_of_db] = [b, db].map(|it| view(&it.line(1)));
        let [a, b, dc, da, db] = &[a, b, dc, da, db].map(view);
        let mut calls = vec![(Operation::Sum.call(Form::Plain, 0), b.clone())];
        let mut gradients = vec![(Backward::Div, b, db)];
        // In place, a part of the output is a real overlap.
        if b.geometry != da.geometry {
            calls.push((Operation::Div.call(Form::Plain, 1).scaled(0.5), view(&shortened)));
            calls.push((Operation::Multiply.call(Form::Dim, 1), row_of_b.clone()));
            gradients.push((Backward::DivDim(1), &row_of_b, &row_of_db));
        }
        for (call, b) in &calls {
            let what = format!("{call:?} of {:?}", [a, b, da]);
            assert_small_scratch(what, || assert_ok(call.status([a, b, da])));
        }
        for (backward, b, db) in gradients {
            let what = format!("{backward:?} of {:?}", [a, b, dc, da, db]);
            assert_small_scratch(what, || {
                assert_ok(backward.status([a, b, dc], [Some(da), Some(db)]))
            });
        }
    }
}

#[test]
fn large_views_in_any_layout_and_type() {
    check(apart);
}

#[test]
fn large_views_in_place() {
    check(in_place);
}

#[test]
fn large_interleaved_views() {
    check(interleaved);
}

#[test]
fn large_views_that_pair_by_position_alone() {
    let _settings = lock_settings();
    for layout in [Arrangement::COLUMN_MAJOR, Arrangement::WINDOW] {
        let [a, b, c] = &[[1009, 601], [601, 1009], [601, 1009]]
            .map(|shape| Strided::filled(Dtype::F32, &shape, layout, 1.0));
        let vector = Strided::filled(Dtype::F32, &[601], layout, 1.0);
        for (call, b) in
            [(Operation::Sub.call(Form::Plain, 0), b), (Operation::Div.call(Form::Dim, 1), &vector)]
        {
            let what = format!("{call:?} of {:?}", [a, b, c]);
            assert_small_scratch(what, || assert_ok(call.status([a, b, c])));
        }
    }
}
