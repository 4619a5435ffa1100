//! Single operations bit for bit, the scalars, and the rounding to 16 bits.

use super::{Call, Form, Operation};
use crate::support::each_backend;
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;

/// Zeros, both ends of the subnormals and normals, infinities, NaN and ordinary values.
fn landmarks(dtype: Dtype) -> Vec<f64> {
    let normal = dtype.encode(2.0) - dtype.encode(1.0);
    let small = [0, 1, normal - 1, normal].map(|bits| dtype.decode(bits));
    let large = [0.3, 1.0, 41.0, dtype.greatest(), f64::INFINITY];
    small.into_iter().chain(large).flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
}

/// Each call whose result is one IEEE operation, or a copy.
fn exact_calls(form: Form) -> impl Iterator<Item = Call> {
    Operation::ALL.into_iter().flat_map(move |operation| {
        let scalars = if operation.is_cyclic() { 2 } else { 4 };
        let scalars = [0.0, -0.0, 1.0, -1.0].into_iter().take(scalars);
        scalars.map(move |scalar| operation.call(form, 0).scaled(scalar))
    })
}

/// Checks `call` on each pair of `values`, with b as a matrix or as a vector. The old c is NaN.
#[track_caller]
fn check_pairs(call: Call, dtype: Dtype, values: &[f64]) {
    let shape = [values.len() as i64; 2];
    let across = values.repeat(values.len());
    let down = Vec::from_iter(values.iter().flat_map(|&value| vec![value; values.len()]));
    let (a, b) = match (call.form, call.axis) {
        (Form::Dim, 0) => (&across, values),
        (Form::Dim, _) => (&down, values),
        _ => (&across, &down[..]),
    };
    for [from, to] in [Arrangement::PAIRS[0], Arrangement::PAIRS[5]] {
        let b = Strided::new(dtype, &call.shape_of_b(&shape), from, b);
        call.check([
            &Strided::new(dtype, &shape, from, a),
            &b,
            &Strided::unwritten(dtype, &shape, to),
        ]);
    }
}

#[test]
fn each_pair_of_landmarks_gives_the_ieee_result() {
    each_backend(|_| {
        for dtype in Dtype::FLOATS {
            let on_rows = exact_calls(Form::Dim).map(|call| Call { axis: 1, ..call });
            let calls = [Form::Plain, Form::Me, Form::Dim].into_iter().flat_map(exact_calls);
            calls.chain(on_rows).for_each(|call| check_pairs(call, dtype, &landmarks(dtype)));

            let a = Strided::dense(dtype, &[19], &landmarks(dtype));
            for divisor in landmarks(dtype) {
                let c = Strided::unwritten(dtype, &[19], Arrangement::IMPLICIT);
                Operation::Div.call(Form::Auto, 0).check([
                    &a,
                    &Strided::dense(dtype, &[], &[divisor]),
                    &c,
                ]);
            }
        }
    });
}

#[test]
fn random_bits_give_the_ieee_result() {
    each_backend(|_| {
        for dtype in Dtype::FLOATS {
            let bits = spread(7, 70).into_iter().map(|x| (x.abs() * 2f64.powi(64)) as u64);
            let values =
                Vec::from_iter(bits.map(|bits| dtype.decode(bits >> (64 - 8 * dtype.size()))));
            for operation in Operation::ALL {
                for (form, axis) in [(Form::Plain, 0), (Form::Dim, 0), (Form::Dim, 1)] {
                    check_pairs(operation.call(form, axis), dtype, &values);
                }
            }
        }
    });
}

#[test]
fn the_documented_examples_hold() {
    let check = |call: Call, a: (&[i64], &[f64]), b: (&[i64], &[f64]), c: (&[i64], &[f64])| {
        for dtype in Dtype::FLOATS {
            let [a, b] = [a, b].map(|(shape, values)| Strided::dense(dtype, shape, values));
            let output = Strided::filled(dtype, c.0, Arrangement::IMPLICIT, 7.0);
            let want = Vec::from_iter(c.1.iter().map(|&value| Expected::Exactly(value)));
            assert_matches(call.run([&a, &b, &output]), &want, format_args!("{call:?} of {a:?}"));
        }
    };
    let (div, inf, nan) = (Operation::Div.call(Form::Plain, 0), f64::INFINITY, f64::NAN);
    each_backend(|_| {
        let cyclic = [12.0, 12.0, 4.0, 24.0, 6.0];
        check(div, (&[2], &[12.0, 24.0]), (&[3], &[1.0, 2.0, 3.0]), (&[5], &cyclic));
        let (a, b) = ([1.0, -1.0, 1.0, 0.0, inf], [0.0, 0.0, -0.0, 0.0, inf]);
        check(div, (&[5], &a), (&[5], &b), (&[5], &[inf, -inf, -inf, nan, nan]));
        for (operation, want) in Operation::ALL.into_iter().zip([17.0, 26.0, 10.0, 2.0]) {
            let call = operation.call(Form::Plain, 0).scaled(2.0);
            check(call, (&[1], &[6.0]), (&[1], &[2.0]), (&[1], &[want]));
        }
    });
}

#[test]
fn scalars_widen_exactly_and_subnormals_are_kept() {
    each_backend(|_| {
        for dtype in Dtype::FLOATS {
            let tiny = dtype.decode(1);
            for (index, operation) in Operation::ALL.into_iter().enumerate() {
                let check = |scalar: f32, values: [f64; 3], want: f64| {
                    let tensors =
                        values.map(|it| Strided::filled(dtype, &[19], Arrangement::IMPLICIT, it));
                    let call = operation.call(Form::Plain, 0).scaled(scalar);
                    let want = [Expected::Exactly(want); 19];
                    assert_matches(
                        call.run(tensors.each_ref()),
                        &want,
                        format_args!("{call:?} in {dtype:?}"),
                    );
                };
                check(0.1, [0.0, 1.0, 1.0], f64::from(0.1f32) * [1.0, 1.0, 1.0, -1.0][index]);
                let b = if operation.is_cyclic() { 2.0 } else { tiny };
                check(3.0, [8.0 * tiny, b, tiny], [7.0, 19.0, 11.0, 5.0][index] * tiny);
            }
        }
    });
}

/// Adds a share of the distance to the next value to values from all over the type's range. Past
/// the greatest lies infinity.
fn check_rounding(dtype: Dtype, share: f32, up: impl Fn(u64) -> bool) {
    let bits = Vec::from_iter((0..dtype.encode(f64::INFINITY)).rev().step_by(37));
    let (shape, greatest) = ([2, bits.len() as i64], bits[0]);
    let signed = |value: &dyn Fn(u64) -> f64| {
        Vec::from_iter(
            [1.0, -1.0].iter().flat_map(|sign| bits.iter().map(move |&it| sign * value(it))),
        )
    };
    let step = |bits: u64| dtype.decode(bits + 1) - dtype.decode(bits);
    let (a, b) = (signed(&|it| dtype.decode(it)), signed(&|it| step(it.min(greatest - 1))));
    let want = signed(&|it| dtype.decode(it + u64::from(up(it))));
    each_backend(|_| {
        for [from, to] in Arrangement::PAIRS {
            let [a, b] = [&a, &b].map(|values| Strided::new(dtype, &shape, from, values));
            let c = Strided::unwritten(dtype, &shape, to);
            Operation::Sum.call(Form::Plain, 0).scaled(share).run([&a, &b, &c]);
            assert!(c.values() == want, "{share} of a step in {c:?}");
        }
    });
}

#[test]
fn results_of_16_bits_are_rounded_once_to_the_nearest() {
    for dtype in [F16, Bf16] {
        // Either share would be a half if it, or its product, were rounded to 16 bits first.
        check_rounding(dtype, 0.5 + 1.0 / 4096.0, |_| true);
        check_rounding(dtype, 0.5 - 1.0 / 8192.0, |_| false);
    }
}

#[test]
fn bf16_ties_go_to_even() {
    check_rounding(Bf16, 0.5, |bits| bits % 2 == 1);
}

#[test]
fn binary16_ties_go_to_even() {
    check_rounding(F16, 0.5, |bits| bits % 2 == 1);
}
