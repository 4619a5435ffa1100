//! `SimdSynetEltwiseLayerForward`.

use std::ptr::{null, null_mut};

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use crate::products::dot;
use crate::support::*;

const PRODUCT: i32 = 0;
const SUM: i32 = 1;
const MAX: i32 = 2;
const MIN: i32 = 3;

pub fn call(operation: i32, src: &[*const f32], weights: *const f32, size: usize, dst: *mut f32) {
    let operation = SimdSynetEltwiseOperationType(operation);
    unsafe { SimdSynetEltwiseLayerForward(src.as_ptr(), weights, src.len(), size, operation, dst) };
}

/// Combines `arrays` into a new one, and asserts that the first, second or last can take its place.
pub fn combine(
    operation: i32,
    arrays: &[Vec<f32>],
    weights: Option<&[f32]>,
    placement: Placement,
) -> Vec<f32> {
    let (size, weights) = (arrays[0].len(), Optional::new(weights, placement));
    let [apart, first, second, last] =
        [None, Some(0), Some(1), Some(arrays.len() - 1)].map(|target| {
            let arrays: Vec<_> =
                arrays.iter().map(|array| Guarded::new(array, placement)).collect();
            let src: Vec<_> = arrays.iter().map(|array| array.ptr().cast_const()).collect();
            let new = Guarded::new(&vec![f32::NAN; size], placement);
            let dst = target.map_or(&new, |index| &arrays[index]);
            call(operation, &src, weights.ptr(), size, dst.ptr());
            assert_accepted();
            dst.to_vec()
        });
    assert_same_bits(&first, &apart, "into src[0]");
    assert_same_bits(&second, &apart, "into src[1]");
    assert_same_bits(&last, &apart, "into the last array");
    apart
}

#[track_caller]
fn check(operation: i32, arrays: &[Vec<f32>], placement: Placement) {
    let weights = floats_around(0.0, 2.0, 99, arrays.len());
    let given = (operation == SUM).then_some(&weights[..]);
    for (at, got) in combine(operation, arrays, given, placement).into_iter().enumerate() {
        let terms = arrays.iter().map(|array| array[at]);
        let (want, bound) = match operation {
            PRODUCT => {
                let product: f64 = terms.map(f64::from).product();
                (product, arrays.len() as f64 * U * product.abs())
            }
            SUM => dot(terms.zip(weights.iter().copied())),
            MAX => (terms.fold(f32::NEG_INFINITY, f32::max).into(), 0.0),
            _ => (terms.fold(f32::INFINITY, f32::min).into(), 0.0),
        };
        assert!(Type::F32.accepts(got, want, bound), "{operation} at {at}: {got}, not {want}");
    }
}

fn seeded_arrays(count: u64, size: usize) -> Vec<Vec<f32>> {
    (0..count).map(|seed| floats_around(0.0, 3.0, seed, size)).collect()
}

#[test]
fn any_count_and_size_matches_the_model() {
    each_backend(|_| {
        let inputs = (PRODUCT..=MIN, 2..8u64, 0..150usize, placements());
        proptest!(seeded(120), |((operation, count, size, placement) in inputs)| {
            check(operation, &seeded_arrays(count, size), placement);
        });
    });
}

#[test]
fn many_arrays_and_long_ones_match_the_model() {
    each_backend(|_| {
        for operation in PRODUCT..=MIN {
            check(operation, &seeded_arrays(40, 37), Placement::End);
            check(operation, &seeded_arrays(3, 10_007), Placement::End);
        }
    });
}

#[test]
fn special_values_stay_in_their_place() {
    each_backend(|_| {
        for operation in PRODUCT..=MIN {
            let mut arrays = seeded_arrays(3, 37);
            for (index, array) in arrays.iter_mut().enumerate() {
                (array[index], array[36 - index]) = (f32::INFINITY, f32::NEG_INFINITY);
                // Maximum and minimum leave NaN unspecified.
                if operation <= SUM {
                    (array[5 + index], array[33 - index]) = (f32::NAN, f32::NAN);
                }
            }
            check(operation, &arrays, Placement::End);
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    check_pointers(["src[0]", "src[1]", "src[2]", "weight", "dst"], |[a, b, c, weights, dst]| {
        call(SUM, &[a, b, c], weights, 5, dst);
    });
    check_refusal("`src` is NULL", |x| unsafe {
        SimdSynetEltwiseLayerForward(null(), x, 2, 5, SimdSynetEltwiseOperationSum, x);
    });
    check_refusal("`count` is 0", |x| call(SUM, &[], x, 5, x));
    check_refusal("`count` is 1", |x| call(SUM, &[x], x, 5, x));
    check_refusal("`size` is", |x| call(SUM, &[x.cast_const(); 2], x, usize::MAX, x));
    for operation in [-1, 4] {
        check_refusal(&format!("`type` is {operation}"), |x| {
            call(operation, &[x.cast_const(); 2], x, 5, x)
        });
    }
    call(MAX, &[null(); 2], null(), 0, null_mut());
    assert_accepted();
}
