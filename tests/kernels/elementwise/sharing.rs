//! Views of one buffer. The result is as if every input were read before any output is written.

use super::{Backward, Form, Operation, divisors};
use crate::support::tensor::*;
use crate::support::*;

const SHAPE: [i64; 2] = [9, 35];

/// `views` of one new buffer.
fn tensors<const N: usize>(dtype: Dtype, views: [&Geometry; N]) -> [Strided; N] {
    let len = room(&views.map(Geometry::clone));
    let buffer = Strided::dense(dtype, &[len], &divisors(len as usize));
    views.map(|view| buffer.view(view))
}

/// Checks a call of each form on `views`, of which b shrinks to what the form takes.
#[track_caller]
fn check(dtype: Dtype, [a, b, c]: [&Geometry; 3]) {
    let two_rows = Geometry { shape: vec![2, b.shape[1]], ..b.clone() };
    let calls = [
        (Operation::Div.call(Form::Plain, 0), b),
        (Operation::Sub.call(Form::Plain, 0), b),
        (Operation::Sum.call(Form::Plain, 0).scaled(0.0), b),
        (Operation::Multiply.call(Form::Plain, 0).scaled(0.3), &two_rows),
        (Operation::Sum.call(Form::Dim, 0), &b.line(0)),
        (Operation::Div.call(Form::Dim, 1).scaled(0.3), &b.line(1)),
        (Operation::Div.call(Form::Auto, 0), &Geometry::new(&[], &[], b.offset)),
    ];
    for (call, b) in calls {
        call.check(tensors(dtype, [a, b, c]).each_ref());
    }
}

/// Checks each form on `views`, of which b and db shrink to what the form takes.
#[track_caller]
fn check_gradients(dtype: Dtype, [a, b, dc, da, db]: [&Geometry; 5]) {
    Backward::Div.check_both(&tensors(dtype, [a, b, dc, da, db]));
    for n in [0, 1] {
        Backward::DivDim(n as i32)
            .check_both(&tensors(dtype, [a, &b.line(n), dc, da, &db.line(n)]));
    }
}

fn each_type(mut test: impl FnMut(Dtype)) {
    each_backend(|_| Dtype::FLOATS.into_iter().for_each(&mut test));
}

#[test]
fn interleaved_views() {
    each_type(|dtype| {
        interleaved(SHAPE).iter().for_each(|views| check(dtype, views.each_ref()));
        interleaved(SHAPE).iter().for_each(|views| check_gradients(dtype, views.each_ref()));
    });
}

#[test]
fn the_output_may_be_either_input_or_both() {
    each_type(|dtype| {
        for [other, _, c] in &apart(SHAPE) {
            [[c, other, c], [other, c, c], [c; 3]].into_iter().for_each(|it| check(dtype, it));
        }
    });
}

#[test]
fn views_that_really_overlap() {
    each_type(|dtype| {
        for [input, c] in &overlapping(SHAPE) {
            let elsewhere = Geometry { offset: 1000, ..Geometry::row_major(&SHAPE) };
            check(dtype, [input, &elsewhere, c]);
            check(dtype, [c, input, c]);
        }
    });
}

#[test]
fn a_sum_in_place_may_see_its_output_in_another_shape() {
    let views = [&[35, 9][..], &[315], &SHAPE].map(Geometry::row_major);
    let transposed = Arrangement::COLUMN_MAJOR.of(&[35, 9]);
    each_type(|dtype| {
        for a in [&views[0], &transposed] {
            let tensors = tensors(dtype, [a, &views[1], &views[2]]);
            Operation::Sum.call(Form::Plain, 0).scaled(0.3).check(tensors.each_ref());
        }
    });
}

#[test]
fn either_gradient_may_be_any_input_or_overlap_it() {
    let own =
        [1, 2, 3, 4, 5].map(|at| Geometry { offset: 700 * at, ..Geometry::row_major(&SHAPE) });
    let same = [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR]
        .map(|it| [it.of(&SHAPE), it.of(&SHAPE)]);
    each_backend(|_| {
        for (turn, [read, written]) in
            same.iter().chain(&same).chain(&overlapping(SHAPE)).enumerate()
        {
            for (input, output) in (0..3).flat_map(|input| [(input, 3), (input, 4)]) {
                let mut views = own.each_ref();
                (views[input], views[output]) = (read, written);
                check_gradients(Dtype::FLOATS[turn % 4], views);
            }
        }
    });
}

#[test]
fn both_gradients_may_replace_inputs_at_once() {
    each_type(|dtype| {
        for [a, b, dc] in &apart(SHAPE) {
            for [da, db] in [[a, b], [b, a], [dc, a], [b, dc]] {
                check_gradients(dtype, [a, b, dc, da, db]);
            }
        }
    });
}

#[test]
fn one_view_for_both_gradients_receives_both() {
    each_type(|dtype| {
        for layouts in Arrangement::PAIRS {
            for (backward, shape) in [(Backward::Div, SHAPE), (Backward::DivDim(1), [1, 300])] {
                let [a, b, dc, both, _] = &Backward::Div.seeded(dtype, &shape, layouts);
                backward.check([a, b, dc], [Some(both); 2]);
                // The graph of x / x, and then with the gradient in place of dc.
                backward.check([b, b, dc], [Some(both); 2]);
                backward.check([a, b, both], [Some(both); 2]);
            }
        }
    });
}

#[test]
fn large_views_that_overlap() {
    let [input, output] = &overlapping([2, 70_001])[0];
    let elsewhere = Geometry { offset: 150_000, ..input.clone() };
    each_backend(|_| {
        let views = tensors(Dtype::F32, [input, &elsewhere, output]);
        Operation::Div.call(Form::Plain, 0).check(views.each_ref());
        let views = [input, &output.line(1), input, output, &elsewhere.line(1)];
        Backward::DivDim(1).check_both(&tensors(Dtype::Bf16, views));
    });
}

/// A store that rewrote a gap with its old bytes would undo a neighbour's work.
#[test]
fn threads_may_write_interleaved_views_at_once() {
    let call = Operation::Div.call(Form::Plain, 0);
    each_type(|dtype| {
        let [a, b] =
            &[1, 2].map(|seed| Strided::seeded(dtype, &[400, 5], Arrangement::ROW_MAJOR, seed));
        let expected = call.model([a, b, a]);
        for views in interleaved::<4>([400, 5]) {
            let outputs = tensors(dtype, views.each_ref());
            concurrently(|thread| assert_ok(call.status([a, b, &outputs[thread as usize]])));
            outputs.iter().for_each(|it| assert_matches(it, &expected, format_args!("{it:?}")));
        }
    });
}
