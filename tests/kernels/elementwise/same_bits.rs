//! Calls with the work of several threads are right, and have the same bits on any number.

use super::{Backward, Call, Form, Operation};
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;

#[track_caller]
fn check(call: Call, dtype: Dtype, [shape, of_b]: [&[i64]; 2], [from, to]: [Arrangement; 2]) {
    let [a, b] = &[(shape, 1), (of_b, 2)].map(|(it, seed)| Strided::seeded(dtype, it, from, seed));
    let old = Strided::seeded(dtype, shape, to, 3);
    assert_right_on_any_threads(call.name(), [(&old, call.model([a, b, &old]))], |[c]| {
        call.status([a, b, c])
    });
}

#[test]
fn large_calls() {
    let [dense, _, transposing, ..] = Arrangement::PAIRS;
    let div = |form, axis| Operation::Div.call(form, axis);
    // With alpha, an element that two threads both took would show.
    check(div(Form::Plain, 0).scaled(0.3), F32, [&[1_500_007]; 2], dense);
    check(div(Form::Plain, 0).scaled(0.3), F32, [&[1_000_003], &[7]], dense);
    check(div(Form::Dim, 1), Bf16, [&[250_007, 4], &[4]], dense);
    check(Operation::Multiply.call(Form::Plain, 1), F32, [&[3, 1111, 301], &[3, 5, 301]], dense);
    check(Operation::Sub.call(Form::Dim, 0), F32, [&[801, 1251], &[801]], transposing);
}

#[test]
fn large_gradients() {
    let table: [(Backward, &[i64]); 4] = [
        (Backward::Div, &[1_000_003]),
        (Backward::DivDim(1), &[1_000_003, 1]),
        (Backward::DivDim(1), &[3331, 301]),
        (Backward::DivDim(1), &[67, 7, 2141]),
    ];
    for (backward, shape) in table {
        let [a, b, dc, da, db] = &backward.seeded(F32, shape, Arrangement::PAIRS[0]);
        let [new_da, new_db] = backward.model([a, b, dc], [Some(da), Some(db)]);
        let what = format!("{backward:?} of {shape:?}");
        assert_right_on_any_threads(what, [(da, new_da), (db, new_db)], |outputs| {
            backward.status([a, b, dc], outputs.map(Some))
        });
    }
}
