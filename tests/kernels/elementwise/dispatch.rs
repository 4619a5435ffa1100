//! `nts_GetDivDimIndex`, and the rules of `nts_DivAuto`.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::niutensor::nts_GetDivDimIndex;

use super::model::vector_axis;
use super::{Form, Operation};
use crate::support::tensor::*;
use crate::support::*;

/// The answer for tensors without data, which it must not need.
pub fn index(a: &[i64], b: &[i64]) -> i32 {
    let geometries = [a, b].map(Geometry::row_major);
    let [a, b] = geometries.each_ref().map(|it| it.describe(Dtype::F32, null_mut()));
    let index = unsafe { nts_GetDivDimIndex(&a, &b) };
    assert_accepted();
    index
}

#[test]
fn the_index_follows_the_shapes() {
    let table: [(&[i64], &[i64], i32); 13] = [
        (&[3, 5], &[5], 1),
        (&[3, 5], &[3], 0),
        (&[3, 5], &[1, 5], 1),
        (&[3, 5], &[3, 1], 0),
        (&[5, 5], &[1, 5], 1),
        (&[5, 5], &[5, 1], 0),
        (&[5, 5, 2], &[5], 1),
        (&[4, 6], &[2, 6], -1),
        (&[4, 6], &[7], -1),
        (&[4, 6], &[1, 1], -1),
        (&[4, 6], &[], -1),
        (&[1, 6], &[1, 6], -1),
        (&[6], &[1, 6], -1),
    ];
    for (a, b, want) in table {
        assert_eq!(index(a, b), want, "{a:?} by {b:?}");
    }
}

#[test]
fn the_index_takes_any_type_and_is_minus_1_for_an_invalid_descriptor() {
    let geometries = [&[3, 5][..], &[5]].map(Geometry::row_major);
    for dtype in Dtype::ALL {
        let [a, b] = geometries.each_ref().map(|it| it.describe(dtype, null_mut()));
        assert_eq!(unsafe { nts_GetDivDimIndex(&a, &b) }, 1, "{dtype:?}");
        assert_accepted();
        assert_eq!(unsafe { nts_GetDivDimIndex(null(), &b) }, -1);
        assert_refused(LK_INVALID_ARGUMENT, "`a` is NULL");
        assert_eq!(unsafe { nts_GetDivDimIndex(&a, &LkTensor { ndim: 33, ..b }) }, -1);
        assert_refused(LK_INVALID_ARGUMENT, "`b->ndim` is 33");
    }
}

#[test]
fn every_pair_of_small_shapes_is_divided_by_its_rule_or_refused() {
    let shape =
        |ndim, code: i64| Vec::from_iter((0..ndim).map(|axis| 1 + code / 3i64.pow(axis) % 3));
    let shapes = (0..=3).flat_map(|ndim| (0..3i64.pow(ndim)).map(move |code| shape(ndim, code)));
    let tensors = |seed| {
        Vec::from_iter(
            shapes.clone().map(|it| Strided::seeded(Dtype::F32, &it, Arrangement::IMPLICIT, seed)),
        )
    };
    let (dividends, divisors, outputs) = (tensors(1), tensors(2), tensors(3));
    each_backend(|_| {
        for (a, c) in dividends.iter().zip(&outputs) {
            for b in &divisors {
                let axis = vector_axis(a.shape(), b.shape());
                assert_eq!(index(a.shape(), b.shape()), axis.map_or(-1, |axis| axis as i32));
                let auto = |leading_dim| Operation::Div.call(Form::Auto, leading_dim);
                if b.shape().is_empty() || axis.is_some() {
                    // Only equal shapes look at `leadingDim`.
                    auto(99).check([a, b, c]);
                } else if a.shape() == b.shape() {
                    auto(-1).check([a, b, c]);
                } else {
                    let call = || auto(0).status([a, b, c]);
                    assert_refuses(&[a, b, c], LK_INVALID_ARGUMENT, "`b->shape`", call);
                }
            }
        }
    });
}
