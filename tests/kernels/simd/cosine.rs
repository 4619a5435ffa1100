//! `SimdCosineDistance32f`.

use lanekit::ffi::simd::SimdCosineDistance32f;
use proptest::prelude::*;

use crate::products::dot;
use crate::support::*;

pub fn distance(a: &[f32], b: &[f32], placement: Placement) -> f32 {
    let [a, b, distance] = [a, b, &[7.0]].map(|array| Guarded::new(array, placement));
    unsafe { SimdCosineDistance32f(a.ptr(), b.ptr(), a.len(), distance.ptr()) };
    assert_accepted();
    distance[0]
}

#[track_caller]
fn check(a: &[f32], b: &[f32], placement: Placement) {
    let sum = |x: &[f32], y: &[f32]| dot(x.iter().copied().zip(y.iter().copied())).0;
    let want = 1.0 - sum(a, b) / (sum(a, a) * sum(b, b)).sqrt();
    let got = distance(a, b, placement);
    let starts = (a.first(), b.first());
    assert!(Type::F32.accepts(got, want, 2e-6), "{} from {starts:?}: {got}, not {want}", a.len());
}

#[test]
fn any_size_and_angle_matches_the_model() {
    each_backend(|_| {
        proptest!(seeded(200), |((size, likeness, placement) in (1..300usize, -9.0..9f32, placements()))| {
            let a = floats(1, size);
            let b: Vec<f32> = a.iter().zip(floats(2, size)).map(|(a, b)| likeness * a + b).collect();
            check(&a, &b, placement);
        });
    });
}

#[test]
fn long_vectors_do_not_drift() {
    let size = 1_000_003;
    let (positive, constant) = (floats_around(1.0, 0.9, 1, size), vec![0.3; size]);
    each_backend(|_| {
        check(&positive, &constant, Placement::End);
        check(&constant, &vec![-1.7; size], Placement::End);
    });
}

#[test]
fn any_scale_keeps_the_bound() {
    // At 1.5e-20 only the sum of the squares is a normal float. At the ends not even that is.
    let scales = [1e-42, 1e-30, 1.5e-20, 1e-13, 1.0, 1e10, 1.5e18, 1e25, 2e38];
    each_backend(|_| {
        for scale in scales {
            check(&[scale; 100], &[scale; 100], Placement::End);
            for other in scales {
                let a = floats_around(scale, scale / 2.0, 1, 100);
                check(&a, &floats_around(-other, other / 2.0, 2, 100), Placement::End);
                check(&[scale; 100], &[other; 100], Placement::End);
            }
        }
    });
}

#[test]
fn a_zero_vector_or_nan_gives_nan() {
    each_backend(|_| {
        for size in [0, 1, 37] {
            let (zeros, ones) = (vec![0.0; size], vec![1.0; size]);
            for (a, b) in [(&zeros, &ones), (&ones, &zeros), (&zeros, &zeros)] {
                assert!(distance(a, b, Placement::End).is_nan());
            }
        }
        for place in [0, 36] {
            let mut a = [1.0; 37];
            a[place] = f32::NAN;
            assert!(distance(&a, &[1.0; 37], Placement::End).is_nan());
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    check_pointers(["a", "b", "distance"], |[a, b, distance]| unsafe {
        SimdCosineDistance32f(a, b, 5, distance);
    });
    check_refusal("`size` is", |x| unsafe { SimdCosineDistance32f(x, x, usize::MAX, x) });
}
