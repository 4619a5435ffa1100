//! Views of one buffer. The result is as if every input were read before the output is written.

use super::{Function, Operands};
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;
use crate::support::*;

/// Checks a call whose first input, dy and output are `views` of one buffer, on both axes.
#[track_caller]
fn check(function: Function, dtype: Dtype, views: [&Geometry; 3]) {
    for axis in [0, 1] {
        let len = room(&views.map(Geometry::clone));
        let buffer = Strided::seeded(dtype, &[len], Arrangement::ROW_MAJOR, 5);
        let tensors = views.map(|view| buffer.view(view));
        function.check(&function.select(tensors.each_ref()), axis);
    }
}

fn each_call(mut test: impl FnMut(Function, Dtype)) {
    each_backend(|_| {
        for function in Function::ALL {
            Dtype::FLOATS.into_iter().for_each(|dtype| test(function, dtype));
        }
    });
}

#[test]
fn interleaved_views() {
    each_call(|function, dtype| {
        for [first, dy, output] in &interleaved([9, 61]) {
            check(function, dtype, [first, dy, output]);
        }
    });
}

#[test]
fn views_that_really_overlap() {
    each_call(|function, dtype| {
        for [input, output] in &overlapping([18, 21]) {
            check(function, dtype, [input, output, output]);
            if !function.is_forward() {
                check(function, dtype, [output, input, output]);
            }
        }
    });
}

#[test]
fn one_view_for_all_tensors() {
    each_call(|function, dtype| {
        for [_, layout] in Arrangement::PAIRS {
            check(function, dtype, [&layout.of(&[9, 61]); 3]);
        }
    });
}

#[test]
fn large_views_in_place_and_overlapping() {
    let (views, stepped) = (overlapping([2, 70_001]), Arrangement::STEPPED.of(&[1, 140_001]));
    each_backend(|_| {
        for (function, dtype) in Function::ALL.into_iter().zip([F16, F64, Bf16, F32]) {
            let buffer = Strided::seeded(dtype, &[280_002], Arrangement::ROW_MAJOR, 5);
            for [input, output] in [views[0].each_ref(), [&stepped; 2]] {
                let [input, output] = [input, output].map(|view| buffer.view(view));
                function.check(&function.select([&input, &output, &output]), 1);
            }
        }
    });
}

#[test]
fn an_output_of_another_type_at_the_address_of_the_input() {
    let view = Geometry::row_major(&[19, 61]);
    each_backend(|_| {
        for function in Function::FORWARD {
            for &[from, to] in function.types().iter().filter(|[from, to]| from != to) {
                for axis in [0, 1] {
                    let len = 19 * 61 * (to.size() / from.size()) as i64;
                    let operands = Operands::seeded(function, [from, to], &[len], 0);
                    let buffer = &operands.tensors([Arrangement::ROW_MAJOR; 2])[0];
                    function.check(&[&buffer.view(&view), &buffer.view_as(to, &view)], axis);
                }
            }
        }
    });
}

/// A store that rewrote a gap with its old bytes would undo a neighbour's work.
#[test]
fn threads_may_write_interleaved_views_at_once() {
    each_call(|function, dtype| {
        let input = Strided::seeded(dtype, &[40, 5], Arrangement::ROW_MAJOR, 1);
        let expected = function.model(&[&input; 2], 1);
        for views in interleaved::<4>([40, 5]) {
            let buffer = Strided::unwritten(dtype, &[room(&views)], Arrangement::ROW_MAJOR);
            let outputs = views.map(|view| buffer.view(&view));
            concurrently(|thread| {
                assert_ok(function.status(&[&input, &input, &outputs[thread as usize]], 1));
            });
            outputs.iter().for_each(|it| assert_matches(it, &expected, format_args!("{it:?}")));
        }
    });
}
