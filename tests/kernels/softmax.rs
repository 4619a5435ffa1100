//! `hpt_softmax`.

use lanekit::ffi::hpt::hpt_softmax;
use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::{SimdFalse, SimdGetFastMode, SimdSetFastMode, SimdTrue};
use proptest::prelude::*;

use crate::common::vectors;
use crate::support::tensor::{Arrangement, Geometry, Strided, arrangements, count, faulty};
use crate::support::*;

/// Between them, these reach each kernel directly and through each kind of copy.
const LAYOUTS: [Arrangement; 3] =
    [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED];

#[track_caller]
pub fn softmax(input: LkTensor, output: LkTensor, axis: i64) {
    assert_eq!(unsafe { hpt_softmax(&input, &output, axis) }, LK_OK, "{}", last_error());
}

/// For each element of a row-major array, its distance from its lane's maximum and its softmax.
pub fn model(len: usize, inner: usize, x: &[f32]) -> Vec<(f64, f64)> {
    let mut results = vec![(0.0, 0.0); x.len()];
    for first in (0..x.len()).filter(|index| (index / inner).is_multiple_of(len)) {
        let lane = || (0..len).map(|index| first + index * inner);
        let max = lane().map(|at| f64::from(x[at])).fold(f64::NEG_INFINITY, f64::max);
        let sum: f64 = lane().map(|at| (f64::from(x[at]) - max).exp()).sum();
        for at in lane() {
            let d = f64::from(x[at]) - max;
            results[at] = (d, d.exp() / sum);
        }
    }
    results
}

/// Asserts that `y` is the softmax of `x` within the header's bound. Both are row-major.
#[track_caller]
fn check(shape: &[i64], axis: usize, x: &[f32], y: &[f32]) {
    let (len, inner) = (shape[axis] as usize, count(&shape[axis + 1..]));
    for (at, (d, want)) in model(len, inner, x).into_iter().enumerate() {
        let got = f64::from(y[at]);
        let right = if want.is_nan() {
            got.is_nan()
        } else if want == 0.0 {
            got == 0.0
        } else if want < 2.0 * f64::from(f32::MIN_POSITIVE) {
            (0.0..=2.0 * want).contains(&got) || got == f64::from(want as f32)
        } else {
            (got - want).abs() <= (64.0 + 2.0 * d.abs()) * U * want
        };
        assert!(right, "{shape:?} on axis {axis}, element {at}: got {got:e}, want {want:e}");
    }
}

/// Runs and checks every pair of [`LAYOUTS`].
#[track_caller]
fn check_all_layouts(shape: &[i64], axis: usize, x: &[f32]) {
    for from in LAYOUTS {
        let input = Strided::new(shape, from, x);
        for to in LAYOUTS {
            let output = Strided::unwritten(shape, to);
            softmax(input.descriptor(), output.descriptor(), axis as i64);
            check(shape, axis, x, &output.values());
        }
    }
}

#[test]
fn recorded_vectors() {
    let mut cases = vectors::of_function("hpt", "hpt_softmax");
    cases.retain(|case| case.text("dtype") == "f32");
    assert!(cases.len() >= 10);
    each_backend(|_| {
        for case in &cases {
            let list = |key| serde_json::from_value(case.metadata[key].clone()).unwrap();
            let view = Geometry {
                shape: list("shape"),
                strides: list("strides"),
                offset: case.int("offset"),
            };
            let input = Guarded::new(&case.array("in"), Placement::End);
            let output = Strided::unwritten(&view.shape, Arrangement::ROW_MAJOR);
            softmax(view.describe(input.ptr()), output.descriptor(), case.int("axis"));
            case.check("out", &output.values());
        }
    });
}

#[test]
fn any_shape_and_layout_matches_the_model() {
    let shapes = prop_oneof![
        prop::collection::vec(0..7i64, 1..=4),
        prop::collection::vec(1..40i64, 1..=2),
        (1..4i64, 1..300i64).prop_map(|(a, b)| vec![a, b]),
        (1..300i64, 1..20i64).prop_map(|(a, b)| vec![a, b]),
    ];
    each_backend(|_| {
        let inputs = (shapes.clone(), 0..4usize, arrangements(true), arrangements(false), 0..3i32);
        proptest!(seeded(400), |((shape, axis, from, to, magnitude) in inputs)| {
            let axis = axis % shape.len();
            let mut x = floats(1, count(&shape));
            x.iter_mut().for_each(|x| *x *= 8f32.powi(magnitude));
            let (input, output) = (Strided::new(&shape, from, &x), Strided::unwritten(&shape, to));
            softmax(input.descriptor(), output.descriptor(), axis as i64 - shape.len() as i64);
            check(&shape, axis, &input.values(), &output.values());

            let in_place = Strided::new(&shape, to, &input.values());
            softmax(in_place.descriptor(), in_place.descriptor(), axis as i64);
            prop_assert_eq!(bits(&in_place.values()), bits(&output.values()));
        });
    });
}

#[test]
fn special_values_stay_in_their_lane_wherever_they_sit() {
    let specials = [f32::NEG_INFINITY, f32::INFINITY, f32::NAN, f32::MIN, f32::MAX];
    each_backend(|_| {
        for len in [1, 5, 16, 41] {
            let mut x = Vec::new();
            for special in specials {
                for place in [0, len / 2, len - 1] {
                    let mut lane = floats(2, len);
                    lane[place] = special;
                    x.extend(lane);
                }
                // A whole lane of it, and a lane that it masks up to the last element.
                x.extend(vec![special; 2 * len - 1]);
                x.push(0.5);
            }
            check_all_layouts(&[(x.len() / len) as i64, len as i64], 1, &x);
        }
    });
}

#[test]
fn the_bound_holds_down_to_underflow_in_either_float_mode() {
    let x: Vec<f32> = (0..2000).flat_map(|step| [0.0, -0.05 * step as f32]).collect();
    each_backend(|_| {
        for fast in [SimdTrue, SimdFalse] {
            let lanes = Strided::dense(&[2000, 2], &x);
            SimdSetFastMode(fast);
            softmax(lanes.descriptor(), lanes.descriptor(), 1);
            assert_eq!(SimdGetFastMode(), fast);
            SimdSetFastMode(SimdFalse);
            check(&[2000, 2], 1, &x, &lanes.values());
        }
    });
}

#[test]
fn long_lanes_do_not_drift() {
    each_backend(|_| {
        // Too long for the buffer of a strided output, too.
        let mut lane = vec![0.0; 100_009];
        lane[70_000] = 2.3;
        check_all_layouts(&[lane.len() as i64], 0, &lane);

        let mut lanes = vec![0.0; 20_001 * 8];
        lanes[..8].fill(2.3);
        let tensor = Strided::dense(&[20_001, 8], &lanes);
        softmax(tensor.descriptor(), tensor.descriptor(), 0);
        check(&[20_001, 8], 0, &lanes, &tensor.values());
    });
}

#[test]
fn more_lanes_than_one_group_takes() {
    each_backend(|_| {
        check_all_layouts(&[1100, 3], 1, &floats(3, 3300));
        check_all_layouts(&[34, 1030], 1, &floats(3, 34 * 1030));
    });
}

#[test]
fn a_row_has_the_same_bits_alone_and_among_others() {
    each_backend(|_| {
        for len in 1..=70 {
            let x = floats(4, 19 * len);
            let all = Strided::dense(&[19, len as i64], &x);
            softmax(all.descriptor(), all.descriptor(), 1);
            for (row, want) in x.chunks(len).zip(all.values().chunks(len)) {
                let one = Strided::dense(&[len as i64], row);
                softmax(one.descriptor(), one.descriptor(), 0);
                assert_eq!(bits(&one.values()), bits(want));
            }
        }
    });
}

#[test]
fn overlapping_views_read_the_input_first() {
    let view = |strides: [i64; 2], offset| Geometry {
        shape: vec![20, 20],
        strides: strides.into(),
        offset,
    };
    let shifted = (view([20, 1], 0), view([20, 1], 3));
    let transposed = (view([1, 20], 0), view([20, 1], 0));
    let interleaved = (view([40, 2], 0), view([40, 2], 1));
    let repeated = (view([0, 1], 40), view([20, 1], 0));
    each_backend(|_| {
        for (from, to) in [&shifted, &transposed, &interleaved, &repeated] {
            for axis in [0, 1] {
                let buffer = Guarded::new(&floats(5, 800), Placement::End);
                let x = from.read(&buffer);
                softmax(from.describe(buffer.ptr()), to.describe(buffer.ptr()), axis as i64);
                check(&from.shape, axis, &x, &to.read(&buffer));
            }
        }
    });
}

#[test]
fn a_tensor_without_axes_or_elements_is_valid() {
    let scalar = Strided::dense(&[], &[-3.0]);
    let descriptor = LkTensor { shape: std::ptr::null_mut(), ..scalar.descriptor() };
    for axis in [0, -1] {
        softmax(descriptor, descriptor, axis);
        assert_eq!(scalar.values(), [1.0]);
    }
    let empty = Geometry { shape: vec![i64::MAX, 0, i64::MAX], strides: vec![0; 3], offset: 0 };
    softmax(empty.describe(std::ptr::null_mut()), empty.describe(std::ptr::null_mut()), 1);
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    let (x, y) = (Strided::dense(&[2, 3], &[1.0; 6]), Strided::dense(&[2, 3], &[7.0; 6]));
    let (input, output) = (x.descriptor(), y.descriptor());
    let refuses = |input: *const LkTensor, output: *const LkTensor, axis, status, words: &str| {
        assert_eq!(unsafe { hpt_softmax(input, output, axis) }, status, "{words}");
        assert_refused(status, &format!("hpt_softmax: `{words}"));
        assert_eq!(y.values(), [7.0; 6]);
    };
    for (bad, status, words) in faulty(input) {
        refuses(&bad, &output, 0, status, &format!("in{words}"));
    }
    for (bad, status, words) in faulty(output) {
        refuses(&input, &bad, 0, status, &format!("out{words}"));
    }
    for axis in [2, -3, 1 << 32, i64::MIN] {
        refuses(
            &input,
            &output,
            axis,
            LK_INVALID_ARGUMENT,
            &format!("axis` is {axis}; it must lie in -2 to 1"),
        );
    }
    refuses(std::ptr::null(), &output, 0, LK_INVALID_ARGUMENT, "in` is NULL");
    let (other_shape, repeating) =
        (Geometry::row_major(&[3, 2]), Geometry { strides: vec![0, 1], ..y.geometry.clone() });
    refuses(
        &input,
        &other_shape.describe(y.buffer.ptr()),
        0,
        LK_INVALID_ARGUMENT,
        "out->shape` is [3, 2]",
    );
    refuses(
        &input,
        &repeating.describe(y.buffer.ptr()),
        0,
        LK_INVALID_ARGUMENT,
        "out->strides[0]` is 0",
    );
}
