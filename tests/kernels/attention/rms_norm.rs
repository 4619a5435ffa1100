//! `lk_rms_norm`.

use std::iter::zip;
use std::ptr::{from_ref, null};

use lanekit::ffi::attention::lk_rms_norm;
use lanekit::ffi::lanekit::*;
use proptest::prelude::*;
use proptest::sample::select;

use super::seeded_f32;
use crate::support::tensor::*;
use crate::support::*;

pub fn status(x: &Strided, weight: Option<&Strided>, epsilon: f32, out: &Strided) -> LkStatus {
    let weight = weight.map(Strided::descriptor);
    let weight = weight.as_ref().map_or(null(), from_ref);
    unsafe { lk_rms_norm(&x.descriptor(), weight, epsilon, &out.descriptor()) }
}

fn expected(x: &Strided, weight: Option<&Strided>, epsilon: f32) -> Vec<Expected> {
    let (values, len) = (x.values(), x.shape().last().map_or(1, |&len| len as usize));
    let weights = weight.map_or(vec![1.0; values.len()], |it| it.broadcast_to(x.shape()).values());
    // The squares are added in 32 lanes, and the root halves their error.
    let error = U * (6.0 + len.min(4096) as f64 / 64.0);
    let row = |(x, weights): (&[f64], &[f64])| {
        let mean = x.iter().map(|x| x * x).sum::<f64>() / len as f64;
        let y = zip(x, weights).map(|(x, weight)| x / (mean + f64::from(epsilon)).sqrt() * weight);
        Vec::from_iter(y.map(|y| Expected::Near(y, error * y.abs() + 2e-45)))
    };
    zip(values.chunks(len), weights.chunks(len)).flat_map(row).collect()
}

#[track_caller]
fn check(x: &Strided, weight: Option<&Strided>, epsilon: f32, out: &Strided) {
    let expected = expected(x, weight, epsilon);
    let tensors = Vec::from_iter([x, out].into_iter().chain(weight));
    assert_ok(writing_only(&[out], &tensors, || status(x, weight, epsilon, out)));
    assert_matches(out, &expected, format_args!("{tensors:?} with {epsilon:e}"));
}

#[test]
fn any_call_matches_the_model() {
    let types = prop::array::uniform3(select(&Dtype::COMPUTED_IN_F32[..]));
    let weights = prop::option::weighted(0.8, (0..7usize, 0..6usize));
    let inputs = (shapes(), types, layouts::<3>(2), weights, select(vec![0.0, 1e-5, 2.0]));
    each_backend(|_| {
        proptest!(seeded(300), |((shape, types, layouts, weight, epsilon) in &inputs)| {
            let x = Strided::seeded(types[0], &shape, layouts[0], 1);
            let weight = weight.map(|(axes, repeated)| {
                let mut own = shape[shape.len().saturating_sub(axes)..].to_vec();
                own.iter_mut().skip(repeated).take(1).for_each(|extent| *extent = 1);
                Strided::seeded(types[1], &own, layouts[1], 2)
            });
            check(&x, weight.as_ref(), epsilon, &Strided::unwritten(types[2], &shape, layouts[2]));
            let x = x.arranged(layouts[2]);
            check(&x, weight.as_ref(), epsilon, &x);
        });
    });
}

#[test]
fn rows_of_every_magnitude_and_rows_that_are_not_finite() {
    let radii = [0.0, 1e-44, 1e-38, 1e-22, 1e-16, 1e-14, 1.0, 1e18, 1e20, f32::MAX];
    each_backend(|_| {
        for len in [1, 3, 6, 19, 70] {
            let mut rows = radii.map(|radius| floats_around(0.0, radius, 1, len)).concat();
            for special in [f32::NAN, f32::INFINITY] {
                rows.extend(floats(2, len - 1).into_iter().chain([special]));
            }
            let rows = rows.repeat(3);
            let (shape, weight) = ([36, len as i64], seeded_f32(&[len as i64], 3));
            for epsilon in [0.0, 1e-45, 1e-6, f32::MAX] {
                for weight in [None, Some(&weight)] {
                    let x = Strided::dense(Dtype::F32, &shape, &rows);
                    let by_columns = x.arranged(Arrangement::COLUMN_MAJOR);
                    check(&x, weight, epsilon, &x);
                    let weights = seeded_f32(&shape, 4).arranged(Arrangement::COLUMN_MAJOR);
                    check(&by_columns, Some(&weights), epsilon, &weights);
                    check(&by_columns, weight, epsilon, &by_columns);
                }
            }
        }
    });
}

#[test]
fn many_short_rows_with_one_weight_or_their_own() {
    each_backend(|_| {
        for len in 1..=8 {
            let x = seeded_f32(&[300, len], 1);
            for weight in [seeded_f32(&[len], 2), seeded_f32(&[300, len], 3)] {
                let out = seeded_f32(&[300, len], 4);
                check(&x, Some(&weight), 1e-5, &out);
                let [x, weight, last] =
                    [&x, &weight.broadcast_to(&[300, len]), &out].map(|it| it.slice(0, 297..300));
                let few = seeded_f32(&[3, len], 5);
                assert_ok(status(&x, Some(&weight), 1e-5, &few));
                assert_same_bits(&few.floats(), &last.floats(), format_args!("rows of {len}"));
            }
        }
    });
}

#[test]
fn column_major_rows_of_each_length_have_the_bits_of_row_major_ones() {
    each_backend(|_| {
        for len in [7, 8, 16, 17, 32, 33, 65, 128, 129] {
            let (x, weight) = (seeded_f32(&[300, len], 1), seeded_f32(&[len], 2));
            let [by_rows, by_columns] =
                [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR].map(|layout| {
                    let out = Strided::unwritten(Dtype::F32, x.shape(), layout);
                    assert_ok(status(&x.arranged(layout), Some(&weight), 1e-5, &out));
                    out.floats()
                });
            assert_same_bits(&by_columns, &by_rows, format_args!("rows of {len}"));
        }
    });
}

#[test]
fn a_scalar_a_long_row_and_no_elements() {
    each_backend(|_| {
        for shape in [&[][..], &[2, 20_001]] {
            check(&seeded_f32(shape, 1), Some(&seeded_f32(shape, 2)), 0.1, &seeded_f32(shape, 3));
        }
        for shape in [[0, 5], [5, 0]] {
            let empty = seeded_f32(&shape, 1);
            assert_ok(status(&empty, Some(&seeded_f32(&shape[1..], 2)), 0.1, &empty));
        }
    });
}

#[test]
fn the_output_may_overlap_either_input() {
    each_backend(|_| {
        for views in overlapping([70, 45]) {
            let (buffer, other) = (seeded_f32(&[room(&views)], 1), seeded_f32(&[70, 45], 2));
            let [input, out] = views.each_ref().map(|view| buffer.view(view));
            check(&input, Some(&other), 1e-5, &out);
            check(&other, Some(&input), 1e-5, &out);
        }
    });
}

#[test]
fn a_row_has_the_same_bits_alone_in_any_layout_and_on_any_threads() {
    let (x, weight) = (seeded_f32(&[150, 100], 1), seeded_f32(&[100], 2));
    let run = |x: &Strided, layout| {
        let out = Strided::unwritten(Dtype::F32, x.shape(), layout);
        assert_ok(status(x, Some(&weight), 1e-5, &out));
        out.floats()
    };
    each_backend(|_| {
        let alone = (0..150).flat_map(|row| run(&x.slice(0, row..row + 1), Arrangement::IMPLICIT));
        let alone = Vec::from_iter(alone);
        for layouts @ [from, to] in Arrangement::PAIRS {
            let (x, what) = (x.arranged(from), format_args!("{layouts:?}"));
            assert_same_bits(&run(&x, to), &alone, what);
            assert_same_when_shared(what, || run(&x, to));
        }
    });
}

#[test]
fn refusals() {
    let (x, out) = (seeded_f32(&[2, 3], 1), seeded_f32(&[2, 3], 2));
    let refuses = |due, words, x, weight, epsilon, out| {
        assert_refuses(&[x, out], due, words, || status(x, weight, epsilon, out));
    };
    for epsilon in [-1e-9, f32::NAN, f32::INFINITY] {
        refuses(LK_INVALID_ARGUMENT, "`epsilon` is ", &x, None, epsilon, &out);
    }
    let others = [&[2][..], &[3, 2], &[1, 2, 3]].map(|shape| seeded_f32(shape, 3));
    for other in &others {
        refuses(LK_INVALID_ARGUMENT, "`weight->shape` is [", &x, Some(other), 0.0, &out);
        refuses(LK_INVALID_ARGUMENT, "`out->shape` is [", &x, None, 0.0, other);
    }
    let wide = Strided::seeded(Dtype::F64, &[2, 3], Arrangement::IMPLICIT, 3);
    refuses(LK_UNSUPPORTED, "`x->dtype` is f64", &wide, None, 0.0, &out);
    refuses(LK_UNSUPPORTED, "`weight->dtype` is f64", &x, Some(&wide), 0.0, &out);
    refuses(LK_UNSUPPORTED, "`out->dtype` is f64", &x, None, 0.0, &wide);
}
