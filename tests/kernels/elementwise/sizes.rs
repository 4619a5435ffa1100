//! Both sides of each size at which a call changes its route, in every pair of layouts.

use std::num::NonZero;

use lanekit::internals::{force_cache_bytes, force_num_threads, force_sharing};

use super::{Backward, Call, Form, Operation};
use crate::support::tensor::*;
use crate::support::{TINY_CACHES, each_backend};

const ROWS: [i64; 15] = [1, 2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 255, 256, 257];

/// Checks `call` on seeded tensors of `shapes`, in every pair of layouts.
#[track_caller]
fn check(call: Call, dtype: Dtype, shapes: [&[i64]; 3]) {
    for layouts in Arrangement::PAIRS {
        check_in(layouts, call, dtype, shapes);
    }
}

/// The same in one layout of the inputs and one of the output.
#[track_caller]
fn check_in([from, to]: [Arrangement; 2], call: Call, dtype: Dtype, shapes: [&[i64]; 3]) {
    let tensors =
        [0, 1, 2].map(|at| Strided::seeded(dtype, shapes[at], [from, from, to][at], at as u64 + 1));
    call.check(tensors.each_ref());
}

#[test]
fn rows_of_each_length() {
    each_backend(|_| {
        for (turn, len) in ROWS.into_iter().enumerate() {
            let shape = [if len < 32 { 37 } else { 3 }, len];
            for (index, operation) in Operation::ALL.into_iter().enumerate() {
                for (form, axis) in [(Form::Plain, 0), (Form::Dim, 0), (Form::Dim, 1)] {
                    let call = operation.call(form, axis);
                    let shapes = [&shape[..], &call.shape_of_b(&shape), &shape];
                    check(call, Dtype::F32, shapes);
                    check(call.scaled(0.3), Dtype::FLOATS[(turn + index) % 4], shapes);
                }
            }
        }
    });
}

#[test]
fn periods_that_do_and_do_not_divide_a_vector() {
    let call = Operation::Div.call(Form::Plain, 1);
    each_backend(|_| {
        for (turn, period) in ROWS.into_iter().enumerate() {
            for len in [period + 1, 290] {
                let (whole, part) = ([2, len], [2, period]);
                check(call, Dtype::F32, [&whole, &part, &whole]);
                let dtype = Dtype::FLOATS[turn % 4];
                check(call.scaled(0.3), dtype, [&part, &[2, len.min(6)], &whole]);
            }
            // A period of rows, each of which is shorter than a vector.
            check(call, Dtype::F32, [&[1, 260, 2], &[1, period, 2], &[1, 260, 2]]);
        }
    });
}

#[test]
fn a_vector_along_a_middle_axis() {
    each_backend(|_| {
        for inner in [2, 3, 4, 15, 16, 17, 33] {
            for len in [2, 4, 9] {
                let shape = [5, len, inner];
                check(Operation::Div.call(Form::Dim, 1), Dtype::F32, [&shape, &[len], &shape]);
                for layouts in Arrangement::PAIRS {
                    Backward::DivDim(1).check_both(&Backward::DivDim(1).seeded(
                        Dtype::F32,
                        &shape,
                        layouts,
                    ));
                }
            }
        }
    });
}

#[test]
fn a_vector_along_each_axis_of_a_small_tensor() {
    let shapes = [[1, 4, 4], [2, 16, 3], [3, 11, 2], [32, 5, 1], [33, 5, 1], [33, 16, 1]];
    each_backend(|_| {
        for (turn, shape) in shapes.iter().enumerate() {
            for axis in 0..3 {
                let call = Operation::ALL[(turn + axis) % 4].call(Form::Dim, axis as i32);
                check(call, Dtype::F32, [shape, &[shape[axis]], shape]);
                check(call.scaled(0.3), Dtype::FLOATS[turn % 4], [shape, &[shape[axis]], shape]);
            }
        }
    });
}

/// Such outputs are written past the caches, by whole aligned vectors.
#[test]
fn large_outputs_that_exceed_the_caches() {
    each_backend(|_| {
        force_cache_bytes(TINY_CACHES);
        for (turn, shape) in [[3, 22_001], [257, 257], [259, 255]].iter().enumerate() {
            for (index, (form, axis)) in
                [(Form::Plain, 0), (Form::Dim, 0), (Form::Dim, 1)].into_iter().enumerate()
            {
                let call = Operation::ALL[(turn + index) % 4].call(form, axis);
                let dtype = Dtype::FLOATS[(turn + 2 * index) % 4];
                check(call, dtype, [shape, &call.shape_of_b(shape), shape]);
            }
        }
    });
}

/// The aligned part of each row starts at another place in the period. Threads share the rows of
/// the first shape, and the columns of the second.
#[test]
fn streamed_outputs_of_a_short_period_on_two_threads() {
    let call = Operation::Div.call(Form::Plain, 1);
    each_backend(|_| {
        force_cache_bytes(TINY_CACHES);
        force_num_threads(NonZero::new(2).unwrap());
        for whole in [[259, 259], [3, 22_003]] {
            for period in [1, 2, 4, 8, 16] {
                for dtype in Dtype::FLOATS {
                    let shapes = [&whole[..], &[whole[0], period], &whole];
                    let ((), busy) =
                        force_sharing(|| check_in([Arrangement::IMPLICIT; 2], call, dtype, shapes));
                    assert_eq!(busy, 2, "{whole:?} by a period of {period}");
                }
            }
        }
    });
}

#[test]
fn gradients_of_rows_of_each_length() {
    each_backend(|_| {
        for (turn, len) in ROWS.into_iter().enumerate() {
            let shape = [if len < 32 { 37 } else { 3 }, len];
            for backward in Backward::ALL {
                for layouts in Arrangement::PAIRS {
                    for dtype in [Dtype::F32, Dtype::FLOATS[1 + turn % 3]] {
                        backward.check_both(&backward.seeded(dtype, &shape, layouts));
                    }
                }
            }
        }
    });
}

#[test]
fn gradients_of_a_vector_of_several_axes() {
    let backward = Backward::DivDim(1);
    each_backend(|_| {
        for layouts @ [from, to] in Arrangement::PAIRS {
            let mut tensors = backward.seeded(Dtype::F32, &[3, 20, 7], layouts);
            for (index, layout) in [(1, from), (4, to)] {
                tensors[index] =
                    Strided::new(Dtype::F32, &[4, 5], layout, &tensors[index].values());
            }
            backward.check_both(&tensors);
        }
    });
}

#[test]
fn large_rows_and_periods_around_the_size_of_the_buffer() {
    each_backend(|_| {
        for (dtype, len) in [(Dtype::F16, 131_073), (Dtype::F64, 65_537)] {
            check(Operation::Multiply.call(Form::Plain, 0), dtype, [&[len], &[len - 2], &[len]]);
            let backward = Backward::DivDim(1);
            backward.check_both(&backward.seeded(dtype, &[2, len], Arrangement::PAIRS[4]));
        }
        // Shapes that no common set of axes describes.
        let shapes: [&[i64]; 3] = [&[331, 401], &[401, 331], &[331 * 401]];
        check(Operation::Sub.call(Form::Plain, 0), Dtype::F32, shapes);
    });
}

/// Vectors take these steps, and must leave the gaps alone.
#[test]
fn each_step_on_either_side_in_each_type() {
    let (call, steps) = (Operation::Div.call(Form::Plain, 0), [1, -1, 2, -2, 3, 4, 5]);
    let stepped = |step| Arrangement { steps: [1, step, 1, 1], ..Arrangement::WINDOW };
    each_backend(|_| {
        for (from, to) in steps.into_iter().flat_map(|from| steps.map(|to| (from, to))) {
            for dtype in Dtype::FLOATS {
                for len in [7, 8, 16, 45] {
                    check_in([from, to].map(stepped), call, dtype, [&[3, len]; 3]);
                }
            }
        }
    });
}

#[test]
fn many_short_axes_in_several_boxes() {
    let shape = [131, 7, 9, 3];
    each_backend(|_| {
        for (axis, dtype) in Dtype::FLOATS.into_iter().enumerate() {
            let call = Operation::ALL[axis].call(Form::Dim, axis as i32);
            check(call.scaled(0.3), dtype, [&shape, &[shape[axis]], &shape]);
            let backward = Backward::DivDim(axis as i32);
            for layouts in Arrangement::PAIRS {
                backward.check_both(&backward.seeded(dtype, &shape, layouts));
            }
        }
        let unlike: [&[i64]; 3] = [&[7, 131, 27], &[9, 3, 7, 131], &shape];
        check(Operation::Sub.call(Form::Plain, 0), Dtype::F32, unlike);
    });
}

#[test]
fn two_periods_in_several_boxes() {
    each_backend(|_| {
        for [outer, len, inner] in [[1, 20_011, 1], [3, 2003, 5], [40, 61, 7]] {
            for [first, second] in [[2, 3], [7, len - 1], [len / 2, 10]] {
                let shapes = [first, second, len].map(|period| [outer, period, inner]);
                let call = Operation::Div.call(Form::Plain, 1).scaled(0.3);
                check(call, Dtype::F32, shapes.each_ref().map(|shape| &shape[..]));
            }
        }
    });
}
