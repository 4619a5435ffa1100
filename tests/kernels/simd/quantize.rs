//! `SimdSynetQuantizeLinear` and `SimdSynetDequantizeLinear`.

use std::ptr::{null, null_mut};

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use crate::common::vectors;
use crate::support::Placement::End;
use crate::support::*;

/// The byte of a scaled value. In `f64` the sum is exact wherever it does not saturate, and the
/// cast saturates, and turns NaN into 0.
pub fn to_byte(value: f32, zero: i32) -> u8 {
    (f64::from(value).round_ties_even() + f64::from(zero)) as u8
}

fn quantize(src: &[f32], norm: f32, zero: i32, placement: Placement) -> Vec<u8> {
    let (src, dst) =
        (Guarded::new(src, placement), Guarded::new(&vec![0x5A; src.len()], placement));
    unsafe { SimdSynetQuantizeLinear(src.ptr(), src.len(), &norm, zero, dst.ptr()) };
    assert_accepted();
    dst.to_vec()
}

fn dequantize(src: &[u8], bias: i32, norm: f32, placement: Placement) -> Vec<f32> {
    let dst = Guarded::new(&vec![f32::NAN; src.len()], placement);
    let src = Guarded::new(src, placement);
    unsafe { SimdSynetDequantizeLinear(src.ptr(), src.len(), bias, &norm, dst.ptr()) };
    assert_accepted();
    dst.to_vec()
}

#[track_caller]
fn check_quantize(src: &[f32], norm: f32, zero: i32, placement: Placement) {
    for (got, x) in quantize(src, norm, zero, placement).into_iter().zip(src) {
        assert_eq!(got, to_byte(x * norm, zero), "{x:e} times {norm:e}, plus {zero}");
    }
}

#[test]
fn the_recorded_cases_are_replayed() {
    let [to_bytes, to_floats] = ["SimdSynetQuantizeLinear", "SimdSynetDequantizeLinear"]
        .map(|function| vectors::of_function("simd-quantized", function));
    assert_eq!([to_bytes.len(), to_floats.len()], [5, 3]);
    each_backend(|_| {
        for case in &to_bytes {
            let got =
                quantize(&case.array("src"), case.float("norm") as f32, case.int("zero"), End);
            assert_eq!(got, case.array::<u8>("out"), "{}", case.name);
        }
        for case in &to_floats {
            let norm = case.float("norm") as f32;
            let got = dequantize(&case.array("src"), case.int("bias"), norm, End);
            assert_same_bits(&got, &case.array("out"), &case.name);
        }
    });
}

#[test]
fn any_size_matches_the_model() {
    each_backend(|_| {
        let inputs = (0..300usize, -300.0..300.0f32, -100..400i32, placements());
        proptest!(seeded(200), |((size, norm, zero, placement) in inputs)| {
            check_quantize(&floats(size as u64, size), norm, zero, placement);
        });
    });
}

#[test]
fn every_zero_point_is_added_after_rounding_and_exactly() {
    let near_powers =
        (0..=31).flat_map(|bits| [-255, -2, -1, 0, 1, 130].map(|d| (1i64 << bits) + d));
    let zeros = near_powers.flat_map(|zero| [zero, -zero]).filter_map(|it| it.try_into().ok());
    let zeros: Vec<i32> = zeros.collect();
    each_backend(|_| {
        for &zero in &zeros {
            // Each half from below the first byte to above the last, and the floats beside it.
            let halves = (-600..1100).map(|half| (f64::from(half) / 2.0 - f64::from(zero)) as f32);
            let src = Vec::from_iter(halves.flat_map(|x| [x.next_down(), x, x.next_up()]));
            check_quantize(&src, 1.0, zero, End);
        }
    });
}

#[test]
fn values_beyond_32_bits_saturate_at_their_own_end() {
    let src = [3e9, f32::MAX, f32::INFINITY, -3e9, f32::MIN, f32::NEG_INFINITY, f32::NAN];
    each_backend(|_| {
        for zero in [0, -1, 1, 255, i32::MAX, i32::MIN] {
            let want = [255, 255, 255, 0, 0, 0, 0].repeat(41);
            assert_eq!(quantize(&src.repeat(41), 1.0, zero, End), want, "plus {zero}");
        }
        let nans = [0x7F80_0001, 0x7FC0_00FF, 0xFFFF_FFFF].map(f32::from_bits).repeat(50);
        assert_eq!(quantize(&nans, 1.0, 7, End), [0; 150]);
    });
}

#[test]
fn dequantize_wraps_and_rounds_twice() {
    each_backend(|_| {
        let biases = prop_oneof![-255..=0i32, any::<i32>(), i32::MAX - 255..=i32::MAX];
        let inputs = (0..300usize, biases, -3.0..3.0f32, placements());
        proptest!(seeded(200), |((size, bias, norm, placement) in inputs)| {
            let src = Vec::from_iter((0..size).map(|at| (at * 77) as u8));
            let want = src.iter().map(|&x| (i64::from(x) + i64::from(bias)) as i32 as f32 * norm);
            assert_same_bits(&dequantize(&src, bias, norm, placement), &Vec::from_iter(want), bias);
        });
        assert_eq!(dequantize(&[0, 1], i32::MAX, 1.0, End), [2147483648.0, -2147483648.0]);
    });
}

#[test]
fn size_0_needs_no_pointer() {
    unsafe { SimdSynetQuantizeLinear(null(), 0, null(), 0, null_mut()) };
    unsafe { SimdSynetDequantizeLinear(null(), 0, 0, null(), null_mut()) };
    assert_accepted();
}
