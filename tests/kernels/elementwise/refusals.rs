//! A refusal names its argument and writes nothing.

use lanekit::ffi::lanekit::*;

use super::Form::*;
use super::{Backward, Call};
use crate::support::tensor::*;

fn tensor(dtype: Dtype, shape: &[i64]) -> Strided {
    Strided::filled(dtype, shape, Arrangement::ROW_MAJOR, 7.0)
}

#[track_caller]
fn refuses(call: Call, tensors: [&Strided; 3], status: LkStatus, words: &str) {
    assert_refuses(&tensors, status, words, || call.status(tensors));
}

#[track_caller]
fn backward_refuses(backward: Backward, tensors: [&Strided; 5], status: LkStatus, words: &str) {
    let [a, b, dc, da, db] = tensors;
    assert_refuses(&tensors, status, words, || backward.status([a, b, dc], [Some(da), Some(db)]));
}

#[test]
fn faulty_descriptors() {
    for dtype in Dtype::FLOATS {
        // As a vector, b has two axes too.
        let shape_of_b = |is_vector| if is_vector { [2, 3] } else { [6, 2] };
        for call in Call::all(0) {
            let [a, b, c] =
                &[false, call.form == Dim, false].map(|it| tensor(dtype, &shape_of_b(it)));
            if call.form == Me {
                let run = |it: &[_]| call.call([it[1], it[0], it[1]]);
                check_descriptors(&call.name(), &["b", "a"], &[b, a], (1, false), run);
            } else {
                let run = |it: &[_]| call.call(it.try_into().unwrap());
                check_descriptors(&call.name(), &["a", "b", "c"], &[a, b, c], (1, false), run);
            }
        }
        for (backward, vector) in [(Backward::Div, false), (Backward::DivDim(0), true)] {
            let tensors =
                [false, vector, false, false, vector].map(|it| tensor(dtype, &shape_of_b(it)));
            let (names, run) =
                (["a", "b", "dc", "da", "db"], |it: &[_]| backward.call(it.try_into().unwrap()));
            check_descriptors(backward.name(), &names, &tensors.each_ref(), (2, true), run);
        }
    }
}

/// Asserts that each of `calls` refuses each row's shapes with its words.
#[track_caller]
fn check_shapes(calls: impl Iterator<Item = Call>, table: &[([&[i64]; 3], &str)]) {
    for call in calls {
        for (shapes, words) in table {
            let tensors = shapes.map(|shape| tensor(Dtype::F32, shape));
            refuses(call, tensors.each_ref(), LK_INVALID_ARGUMENT, words);
        }
    }
}

fn calls(axis: i32, cyclic: bool, form: super::Form) -> impl Iterator<Item = Call> {
    Call::all(axis).filter(move |call| call.operation.is_cyclic() == cyclic && call.form == form)
}

#[test]
fn a_leading_axis_out_of_range() {
    for form in [Plain, Me, Auto] {
        for axis in [2, -3, i32::MIN, i32::MAX] {
            let words = format!("`leadingDim` is {axis}; it must lie in -2 to 1");
            check_shapes(
                calls(axis, true, form),
                &[([&[2, 3]; 3], &words), ([&[0, 3]; 3], &words)],
            );
        }
    }
    let without_axes = calls(1, true, Plain).chain(calls(-2, true, Me));
    check_shapes(without_axes, &[([&[]; 3], "it must lie in -1 to 0")]);
}

#[test]
fn shapes_that_do_not_repeat_to_the_output() {
    check_shapes(
        calls(0, true, Plain).chain(calls(0, true, Me)),
        &[
            ([&[2, 3], &[2, 1], &[2, 3]], "`b->shape` is [2, 1]"),
            ([&[2, 3], &[0, 3], &[2, 3]], "`b->shape` is [0, 3]"),
            ([&[2, 3], &[3, 3], &[2, 3]], "`b->shape` is [3, 3]"),
            ([&[2, 3], &[3], &[2, 3]], "`b->shape` is [3]"),
            ([&[2, 3], &[], &[2, 3]], "`b->shape` is []"),
            ([&[0, 3], &[1, 3], &[0, 3]], "`b->shape` is [1, 3]"),
        ],
    );
    check_shapes(calls(0, true, Plain), &[([&[2, 3], &[1, 3], &[1, 3]], "`a->shape` is [2, 3]")]);
    check_shapes(calls(0, true, Me), &[([&[1, 3], &[2, 3], &[2, 3]], "`a->shape`, [1, 3]")]);
}

#[test]
fn sums_of_different_counts() {
    check_shapes(
        calls(0, false, Plain).chain(calls(0, false, Me)),
        &[
            ([&[2, 3], &[1, 3], &[2, 3]], "`b->shape`"),
            ([&[2, 3], &[], &[2, 3]], "`b->shape`"),
            ([&[0, 3], &[3], &[0, 3]], "`b->shape`"),
        ],
    );
    // Even where b has no effect.
    let copies = calls(0, false, Plain).map(|call| call.scaled(0.0));
    check_shapes(copies, &[([&[6], &[7], &[6]], "`b->shape`"), ([&[6], &[6], &[5]], "`c->shape`")]);
}

#[test]
fn shapes_that_fit_no_vector() {
    check_shapes(
        Call::all(0).filter(|call| call.form == Dim),
        &[
            ([&[], &[], &[]], "`a->ndim` is 0"),
            ([&[2, 3], &[3], &[2, 3]], "`b->shape` is [3]; it must have 2 elements"),
            ([&[0, 3], &[3], &[0, 3]], "`b->shape` is [3]"),
            ([&[2, 3], &[2], &[6]], "`c->shape` is [6]"),
            ([&[2, 3], &[2], &[2, 2]], "`c->shape` is [2, 2]"),
        ],
    );
    check_shapes(
        calls(0, true, Auto),
        &[
            ([&[2, 3], &[3], &[3, 2]], "`c->shape` is [3, 2]"),
            ([&[6, 1], &[3, 1], &[6, 1]], "`b->shape` is [3, 1]"),
        ],
    );
}

#[test]
fn shapes_that_do_not_fit_the_gradients() {
    for backward in Backward::ALL {
        let good = backward.seeded(Dtype::F32, &[2, 3], Arrangement::PAIRS[0]);
        for (index, name) in [(1, "b"), (2, "dc"), (3, "da"), (4, "db")] {
            // Only the vector may have any shape with its number of elements.
            let is_vector = index == 1 && backward != Backward::Div;
            let same_count = [&[1], good[index].shape()].concat();
            for shape in [&same_count[..], &[5], &[1, 1]].into_iter().skip(is_vector.into()) {
                let (mut tensors, bad) = (good.each_ref(), tensor(Dtype::F32, shape));
                tensors[index] = &bad;
                backward_refuses(
                    backward,
                    tensors,
                    LK_INVALID_ARGUMENT,
                    &format!("`{name}->shape`"),
                );
            }
        }
    }
    let scalars = Backward::Div.seeded(Dtype::F32, &[], Arrangement::PAIRS[0]);
    backward_refuses(
        Backward::DivDim(0),
        scalars.each_ref(),
        LK_INVALID_ARGUMENT,
        "`a->ndim` is 0",
    );
}

#[test]
fn integers_and_mixed_types_with_or_without_elements() {
    for shape in [[3], [0]] {
        let tensors = Dtype::ALL.map(|dtype| tensor(dtype, &shape));
        for (most, odd) in
            tensors.iter().flat_map(|most| tensors.iter().map(move |odd| (most, odd)))
        {
            if most.dtype.is_float() == (most.dtype == odd.dtype) {
                continue;
            }
            for index in 0..5 {
                let mut mixed = [most; 5];
                mixed[index] = odd;
                for backward in [Backward::Div, Backward::DivDim(0)] {
                    backward_refuses(backward, mixed, LK_UNSUPPORTED, "->dtype` is ");
                }
                for call in Call::all(0).filter(|call| index < if call.form == Me { 2 } else { 3 })
                {
                    refuses(call, [mixed[0], mixed[1], mixed[2]], LK_UNSUPPORTED, "->dtype` is ");
                }
            }
        }
    }
}
