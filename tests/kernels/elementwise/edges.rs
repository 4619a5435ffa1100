//! Tensors without axes or elements, with the most axes, and with strides that mean nothing.

use std::ptr::{from_ref, null_mut};

use lanekit::ffi::lanekit::LkTensor;

use super::{Backward, Call, Form};
use crate::support::tensor::*;
use crate::support::*;

fn seeded(dtype: Dtype, shapes: [&[i64]; 3], layout: Arrangement) -> [Strided; 3] {
    [0, 1, 2].map(|at| Strided::seeded(dtype, shapes[at], layout, at as u64 + 1))
}

#[test]
fn a_tensor_without_axes_has_one_element() {
    each_backend(|_| {
        for dtype in Dtype::FLOATS {
            for call in Call::all(0).chain(Call::all(-1)).map(|call| call.scaled(0.5)) {
                // Only a and c of a `Dim` form need an axis.
                let shape: &[i64] = if call.form == Form::Dim { &[1] } else { &[] };
                let tensors = seeded(dtype, [shape, &[], shape], Arrangement::IMPLICIT);
                let [a, b, c] = call.select(tensors.each_ref());
                let expected = call.model([a, b, c]);
                let without_shape = LkTensor { shape: null_mut(), ..b.descriptor() };
                assert_ok(call.call([&a.descriptor(), &without_shape, &c.descriptor()]));
                assert_matches(c, &expected, format_args!("{call:?} in {dtype:?}"));
            }
            Backward::Div.check_both(&Backward::Div.seeded(dtype, &[], Arrangement::PAIRS[0]));
        }
    });
}

#[test]
fn a_tensor_without_elements_needs_no_data() {
    let shapes: [&[i64]; 4] = [&[0], &[3, 0], &[0, 3], &[i64::MAX, 0, i64::MAX]];
    for dtype in Dtype::FLOATS {
        for shape in shapes {
            let geometry = Geometry::new(shape, &vec![0; shape.len()], 0);
            let empty = geometry.describe(dtype, null_mut());
            let axis = shape.iter().position(|&extent| extent == 0).unwrap() as i32;
            Call::all(axis).for_each(|call| assert_ok(call.call([from_ref(&empty); 3])));
            for backward in [Backward::Div, Backward::DivDim(axis)] {
                assert_ok(backward.call([from_ref(&empty); 5]));
            }
        }
    }
}

#[test]
fn a_vector_may_lie_along_a_tensor_without_elements() {
    for dtype in Dtype::FLOATS {
        let tensors = seeded(dtype, [&[0, 3], &[3], &[0, 3]], Arrangement::ROW_MAJOR);
        for call in Call::all(1).filter(|call| matches!(call.form, Form::Dim | Form::Auto)) {
            call.run(tensors.each_ref());
        }
        // An empty sum adds nothing to db, whatever b is.
        let [a, _, dc, da, db] = &Backward::DivDim(1).seeded(dtype, &[0, 3], Arrangement::PAIRS[0]);
        let b = Strided::dense(dtype, &[3], &[0.0, f64::NAN, 1.0]);
        assert_ok(writing_only(&[], &[db], || {
            Backward::DivDim(1).status([a, &b, dc], [Some(da), Some(db)])
        }));
    }
}

#[test]
fn gradients_that_are_both_null_leave_nothing_to_do() {
    for backward in Backward::ALL {
        let [a, b, dc, ..] = &backward.seeded(Dtype::F32, &[2, 3], Arrangement::PAIRS[0]);
        backward.check([a, b, dc], [None; 2]);
    }
}

#[test]
fn a_tensor_may_have_32_axes() {
    let mut shape = [1; 32];
    [0, 3, 9, 14, 18, 21, 30, 31].into_iter().for_each(|axis| shape[axis] = 2);
    shape[14] = 5;
    each_backend(|_| {
        for layouts in &Arrangement::PAIRS[..4] {
            for axis in [0, 14, 31] {
                for call in Call::all(axis) {
                    let mut of_b = call.shape_of_b(&shape);
                    if call.operation.is_cyclic() && matches!(call.form, Form::Plain | Form::Me) {
                        of_b[axis as usize] = 2;
                    }
                    let [a, b, c] = seeded(Dtype::F32, [&shape, &of_b, &shape], layouts[0]);
                    call.check([&a, &b, &c.arranged(layouts[1])]);
                }
                for backward in [Backward::Div, Backward::DivDim(axis)] {
                    backward.check_both(&backward.seeded(Dtype::F32, &shape, *layouts));
                }
            }
        }
    });
}

#[test]
fn the_stride_of_an_extent_of_1_is_ignored() {
    let shape = [1, 5, 1, 18];
    each_backend(|_| {
        for (axis, stride) in [(0, 0), (1, i64::MIN), (2, i64::MAX), (3, -7)] {
            let odd = |tensor: Strided| {
                let mut geometry = tensor.geometry.clone();
                let axes = geometry.strides.iter_mut().zip(tensor.shape());
                axes.filter(|(_, extent)| **extent == 1).for_each(|(it, _)| *it = stride);
                tensor.view(&geometry)
            };
            for call in Call::all(axis) {
                let shapes = [&shape[..], &call.shape_of_b(&shape), &shape];
                call.check(seeded(Dtype::F32, shapes, Arrangement::ROW_MAJOR).map(odd).each_ref());
            }
            for backward in [Backward::Div, Backward::DivDim(axis)] {
                backward.check_both(
                    &backward.seeded(Dtype::F32, &shape, Arrangement::PAIRS[0]).map(odd),
                );
            }
        }
    });
}
