//! How the contexts of the FP32 and 16b inner products treat their arguments.

use std::ffi::CStr;
use std::ptr::null_mut;

use lanekit::ffi::simd::*;

use super::context::{Context, Setup};
use crate::products::{Operands, Route};
use crate::support::Type::{Bf16, F32};
use crate::support::activation::*;
use crate::support::*;

/// Version 7 of both inner products, with and without constant weights.
fn setups() -> [Setup; 4] {
    let [f32, b16] = [Setup::V7, Setup::V7_16B];
    [f32, b16, Setup { constant: false, ..f32 }, Setup { constant: false, ..b16 }]
}

#[test]
fn new_parameters_replace_all_old_ones() {
    for setup in setups().into_iter().chain([Setup::V6]) {
        let context = Context::new(Setup { transposed: true, ..setup }, [1, 2, 1], LEAKY_RELU)
            .with(&[1.0, 2.0], Some(&[10.0, 20.0]), Some(&[0.5]))
            .with(&[3.0, -4.0], None, Some(&[0.25]));
        assert_eq!(context.forward(&[1.0], &[3.0, -4.0]), [3.0, -1.0], "{setup:?}");
    }
}

#[test]
fn fp32_follows_the_bias_pointer_and_16b_needs_the_flag_too() {
    for setup in setups().into_iter().chain([Setup::V6_16B]) {
        for (biased, bias) in [(false, None), (false, Some(8.0)), (true, None), (true, Some(8.0))] {
            let setup = Setup { biased, ..setup };
            let context = Context::new(setup, [1, 1, 1], IDENTITY).with(
                &[3.0],
                bias.as_ref().map(std::slice::from_ref),
                None,
            );
            let added = bias.filter(|_| biased || setup.types.is_none()).unwrap_or(0.0);
            assert_eq!(context.forward(&[2.0], &[3.0]), [6.0 + added], "{setup:?}");
        }
    }
}

#[test]
fn the_unused_one_of_weight_and_b_is_never_read() {
    let unreadable = Guarded::<f32>::new(&[], Placement::End);
    for setup in setups() {
        let (mut a, mut weight, mut c) = (2.0, 3.0, f32::NAN);
        let (used, unused) = (&raw mut weight, unreadable.ptr());
        let [weights, b] = if setup.constant { [used, unused] } else { [unused, used] };
        let context = Context::new(setup, [1, 1, 1], IDENTITY);
        context.set_params([weights, null_mut(), null_mut()], null_mut());
        context.call([&raw mut a, b, null_mut(), &raw mut c]);
        assert_accepted();
        assert_eq!(c, 6.0, "{setup:?}");
    }
}

#[test]
fn each_call_takes_its_own_b() {
    each_backend(|_| {
        for setup in [Setup::V7, Setup::V6_16B] {
            let setup = Setup { constant: false, transposed: true, ..setup };
            let context = Context::new(setup, [1, 2, 2], IDENTITY).with(&[], None, None);
            assert_eq!(context.forward(&[1.0, 2.0], &[1.0, 2.0, 3.0, 4.0]), [5.0, 11.0]);
            assert_eq!(context.forward(&[1.0, 2.0], &[0.0, -1.0, 5.0, 0.5]), [-2.0, 6.0]);
        }
    });
}

#[test]
fn a_context_of_one_version_takes_the_calls_of_the_other() {
    for setup in [Setup::V6, Setup::V7, Setup::V6_16B, Setup::V7_16B] {
        let mut context = Context::new(setup, [1, 2, 1], IDENTITY);
        context.setup.v7 = !setup.v7;
        let context = context.with(&[3.0, -4.0], Some(&[1.0, 2.0]), None);
        assert_eq!(context.forward(&[2.0], &[]), [7.0, -6.0], "{setup:?}");
    }
}

#[test]
fn buf_of_the_external_size_changes_no_bit() {
    let ([m, n, k], end) = ([19, 35, 41], Placement::End);
    let [a, b] = [floats(1, m * k), floats(2, k * n)].map(|values| Guarded::new(&values, end));
    each_backend(|_| {
        for setup in setups() {
            let context = Context::new(setup, [m, n, k], IDENTITY).with(&b, None, None);
            let buf = Guarded::new(&vec![0xFF_u8; context.external_bytes()], end);
            let c = Stored::unwritten(F32, m * n, end);
            context.call([a.ptr(), b.ptr(), buf.ptr().cast(), c.ptr()]);
            assert_same_bits(&c.values(), &context.forward(&a, &b), format_args!("{setup:?}"));
        }
    });
}

#[test]
fn operands_and_results_of_16b_round_ties_to_even() {
    // From 256 to 512, bfloat16 has the even numbers.
    let (values, rounded) = ([257.0, 259.0, 257.01, -258.99], [256.0, 260.0, 258.0, -258.0]);
    each_backend(|_| {
        for constant in [true, false] {
            let product = |c, sizes, a: &[f32], b: &[f32], bias| {
                let setup = Setup { types: Some([F32, F32, c]), constant, ..Setup::V6_16B };
                Context::new(setup, sizes, IDENTITY).with(b, bias, None).forward(a, b)
            };
            assert_eq!(product(F32, [4, 1, 1], &values, &[1.0], None), rounded);
            assert_eq!(product(F32, [1, 4, 1], &[1.0], &values, None), rounded);
            assert_eq!(product(F32, [1, 4, 1], &[0.0], &values, Some(&values)), values);
            assert_eq!(product(Bf16, [1, 4, 1], &[0.0], &values, Some(&values)), rounded);
        }
    });
}

#[test]
fn the_activation_of_16b_applies_without_a_bias() {
    let activation = Activation::new(RELU, &[]);
    let operands = Operands { bias: None, activation, ..Operands::integers([10, 16, 32]) };
    let route = Route::Context(Setup { biased: false, ..Setup::V7_16B });
    assert!(operands.exact_sums().iter().any(|&sum| sum < 0.0));
    each_backend(|_| operands.check_exact(&[route]));
}

#[test]
fn info_lasts_as_long_as_its_context() {
    let context = Context::new(Setup::V6_16B, [2, 3, 4], IDENTITY);
    let info = unsafe { SimdSynetInnerProduct16bInfo(context.ptr) };
    assert!(!info.is_null());
    let text = || unsafe { CStr::from_ptr(info) }.to_str().unwrap().to_owned();
    let first = text();
    let context = context.with(&[1.0; 12], None, None);
    context.forward(&[1.0; 8], &[]);
    assert!(!first.is_empty() && text() == first);
}
