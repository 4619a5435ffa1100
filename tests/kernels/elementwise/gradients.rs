//! The gradients at the ends of the range, and in long sums.

use super::Backward;
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;
use crate::support::{assert_ok, each_backend};

/// Checks the gradients for each of `triples` of a, b and dc, in every form. They start at 0.
#[track_caller]
fn check_triples(dtype: Dtype, triples: &[[f64; 3]]) {
    let len = triples.len() as i64;
    let column = |input: usize| Vec::from_iter(triples.iter().map(|triple| triple[input]));
    // With a vector for b, a second row with an a of 0 makes each db a sum.
    let [a, dc] =
        [[column(0), vec![0.0; triples.len()]], [column(2), column(2)]].map(|it| it.concat());
    each_backend(|_| {
        for (backward, rows) in
            [(Backward::Div, 1), (Backward::DivDim(1), 1), (Backward::DivDim(1), 2)]
        {
            let shape = [rows, len];
            for [from, to] in Arrangement::PAIRS {
                let input =
                    |values: &[f64]| Strided::new(dtype, &shape, from, &values[..count(&shape)]);
                let b = Strided::new(dtype, &[1, len], from, &column(1));
                let [da, db] =
                    [shape, [1, len]].map(|shape| Strided::filled(dtype, &shape, to, 0.0));
                backward.check_both(&[input(&a), b, input(&dc), da, db]);
            }
        }
    });
}

#[test]
fn a_term_is_accurate_wherever_its_quotients_are_normal() {
    for dtype in [F32, F64, Bf16] {
        let limit = -dtype.smallest_normal().log2() - 4.0;
        let exponents = spread(1, 6000).into_iter().map(|x| (limit * x).round());
        let exponents = Vec::from_iter(exponents);
        let normal = |&&[a, b, dc]: &&[f64; 3]| {
            [dc - b, a - b, a - 2.0 * b, dc + a - 2.0 * b].iter().all(|power| power.abs() <= limit)
        };
        let triples = exponents.as_chunks().0.iter().filter(normal);
        let triples = triples.map(|[a, b, dc]| [1.3 * a.exp2(), -1.7 * b.exp2(), 1.1 * dc.exp2()]);
        let triples = Vec::from_iter(triples);
        let overflows = |product: f64| dtype.round(product).is_infinite();
        assert!(triples.iter().any(|[a, b, dc]| overflows(b * b) && overflows(a * dc)));
        check_triples(dtype, &triples);
    }
}

#[test]
fn zeros_infinities_and_nan_follow_ieee() {
    let values = [0.0, -0.0, 2.0, -0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let triples = Vec::from_iter((0..343).map(|at| [at / 49, at / 7, at].map(|at| values[at % 7])));
    Dtype::FLOATS.into_iter().for_each(|dtype| check_triples(dtype, &triples));
}

/// Checks a db whose terms are all equal, on which a running sum errs the same way each time.
fn check_drift(dtype: Dtype, shape: &[i64], n: i32, layouts: &[[Arrangement; 2]]) {
    let backward = Backward::DivDim(n);
    let of_b = backward.shape_of_b(shape);
    for &[from, to] in layouts {
        let [a, dc] = [0.7, 0.1].map(|value| Strided::filled(dtype, shape, from, value));
        let b = Strided::filled(dtype, &of_b, from, 1.3);
        let db = || Strided::filled(dtype, &of_b, to, 0.5);
        let [_, expected] = backward.model([&a, &b, &dc], [None, Some(&db())]);
        each_backend(|_| {
            let db = db();
            assert_ok(backward.status([&a, &b, &dc], [None, Some(&db)]));
            assert_matches(&db, &expected, format_args!("{backward:?} of {a:?}"));
        });
    }
}

#[test]
fn sums_do_not_drift_or_stall() {
    for dtype in Dtype::FLOATS {
        check_drift(dtype, &[5001, 3], 1, &Arrangement::PAIRS);
    }
}

#[test]
fn large_sums_do_not_drift() {
    for dtype in [F32, F64] {
        check_drift(dtype, &[300_001, 1], 1, &Arrangement::PAIRS[..1]);
        check_drift(dtype, &[40_001, 2], 1, &Arrangement::PAIRS);
        check_drift(dtype, &[4001, 35], 1, &Arrangement::PAIRS[..2]);
        check_drift(dtype, &[4001, 2, 17], 1, &Arrangement::PAIRS[..2]);
    }
}
