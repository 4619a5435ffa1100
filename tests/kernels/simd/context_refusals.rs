//! What the FP32 and 16b inner products refuse.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;

use super::context::{Context, Setup};
use crate::support::activation::{IDENTITY, LEAKY_RELU};
use crate::support::*;

const SETUPS: [Setup; 4] = [Setup::V6, Setup::V7, Setup::V6_16B, Setup::V7_16B];

fn is_v6_fp32(setup: Setup) -> bool {
    !setup.v7 && setup.types.is_none()
}

/// A context of 2 x 2 x 2 that has its parameters.
fn ready(setup: Setup) -> Context {
    Context::new(setup, [2; 3], IDENTITY).with(&[1.0; 4], None, None)
}

#[test]
fn init_refuses_sizes() {
    for setup in SETUPS {
        let [m, n, k] =
            if is_v6_fp32(setup) { ["batch", "output", "input"] } else { ["M", "N", "K"] };
        for (sizes, status, words) in [
            ([0, 1, 1], LK_INVALID_ARGUMENT, format!("`{m}` is 0")),
            ([1, 0, 1], LK_INVALID_ARGUMENT, format!("`{n}` is 0")),
            ([1, 1, 0], LK_INVALID_ARGUMENT, format!("`{k}` is 0")),
            ([usize::MAX, 1, 2], LK_INVALID_ARGUMENT, format!("`{m} * {k}`")),
            ([1 << 32, 1 << 32, 1], LK_INVALID_ARGUMENT, format!("`{m} * {n}`")),
            ([1, 1 << 32, 1 << 32], LK_INVALID_ARGUMENT, format!("`{k} * {n}`")),
            ([1, 1 << 23, (1 << 23) + 1], LK_INVALID_ARGUMENT, format!("`{k} * {n}`")),
            ([1, 1 << 23, 1 << 23], LK_OUT_OF_MEMORY, "cannot allocate".to_owned()),
        ] {
            assert!(setup.init(sizes, IDENTITY).is_null(), "{setup:?}: {words}");
            assert_refused(status, &words);
        }
    }
}

#[test]
fn init_refuses_activations_that_simd_lacks() {
    for setup in [Setup::V6, Setup::V7, Setup::V7_16B] {
        for activation in [-1, 11, 13] {
            assert!(setup.init([1; 3], activation).is_null());
            assert_refused(LK_INVALID_ARGUMENT, &format!("`activation` is {activation}"));
        }
    }
}

#[test]
fn init_of_16b_refuses_other_types() {
    let (yes, identity) = (SimdTrue, SimdConvolutionActivationIdentity);
    for (index, name) in ["typeA", "typeB", "typeC"].into_iter().enumerate() {
        for number in [-1, 1, 2, 3, 4, 5, 6, 8, 9] {
            let mut types = [SimdTensorData16b; 3];
            types[index] = SimdTensorDataType(number);
            let ([a, b, c], words) = (types, format!("`{name}` is {number}"));
            assert!(SimdSynetInnerProduct16bInit(1, 1, 1, a, b, c, yes, yes, yes).is_null());
            assert_refused(LK_UNSUPPORTED, &words);
            let v7 = SimdSynetInnerProduct16bInitV7(1, 1, 1, a, b, c, yes, yes, yes, identity);
            assert!(v7.is_null());
            assert_refused(LK_UNSUPPORTED, &words);
        }
    }
}

#[test]
fn a_refused_set_params_keeps_the_old_parameters() {
    for setup in [Setup::V6, Setup::V7, Setup::V7_16B] {
        let context = Context::new(setup, [1; 3], LEAKY_RELU);
        check_pointers(["weight", "params"], |[weights, params]| {
            context.set_params([weights, null_mut(), params], null_mut());
        });
        let context = context.with(&[-4.0], Some(&[2.0]), Some(&[0.5]));
        let mut internal = SimdFalse;
        check_refusal("`weight` is NULL", |x| {
            context.set_params([null_mut(), x, x], &mut internal)
        });
        check_refusal("`params` is NULL", |x| {
            context.set_params([x, x, null_mut()], &mut internal)
        });
        check_refusal("`bias` is 0x", |x| {
            context.set_params([x, x.wrapping_byte_add(1), x], &mut internal);
        });
        assert_eq!((context.forward(&[1.0], &[]), internal), (vec![-1.0], SimdFalse));
    }
}

#[test]
fn set_params_of_version_6_cannot_serve_an_activation_with_parameters() {
    let mut context = Context::new(Setup::V7_16B, [1; 3], LEAKY_RELU);
    context.setup.v7 = false;
    check_refusal("`params` is NULL", |x| context.set_params([x; 3], null_mut()));
}

#[test]
fn forward_comes_after_set_params() {
    for setup in SETUPS {
        let context = Context::new(setup, [2; 3], IDENTITY);
        check_refusal("SetParams first", |x| context.call([x, x, null_mut(), x]));
    }
}

#[test]
fn forward_refuses_bad_pointers() {
    for setup in SETUPS {
        let context = ready(setup);
        let names = if is_v6_fp32(setup) { ["src", "dst"] } else { ["A", "C"] };
        check_pointers(names, |[a, c]| context.call([a, null_mut(), null_mut(), c]));
    }
    let narrow = Setup { types: Some([Type::Bf16; 3]), ..Setup::V7_16B };
    for setup in [Setup::V7, Setup::V6_16B, narrow] {
        let context = ready(Setup { constant: false, ..setup });
        check_pointers(["A", "B", "C"], |[a, b, c]| context.call([a, b, null_mut(), c]));
    }
}

#[test]
fn forward_of_version_6_needs_constant_weights() {
    let context = ready(Setup { constant: false, ..Setup::V7 });
    check_refusal("`context`", |x| unsafe { SimdSynetInnerProduct32fForward(context.ptr, x, x) });
}

#[test]
fn a_context_that_a_simd_7_binary_may_have_made_is_refused_after_a_call_of_version_7() {
    for const_b in [0, 1] {
        let context = Context::new(Setup::V6, [2; 3], const_b).with(&[1.0; 4], None, None);
        check_refusal("make simd7", |_| assert_eq!(context.external_bytes(), 0));
        check_refusal("ExternalBufferSize", |x| context.set_params([x; 3], x.cast()));
        check_refusal("ExternalBufferSize", |x| context.call([x, x, null_mut(), x]));
    }
    let context = Context::new(Setup::V6, [1; 3], LEAKY_RELU);
    assert_eq!(context.external_bytes(), 0);
    assert_eq!(context.with(&[-4.0], None, Some(&[0.5])).forward(&[1.0], &[]), [-2.0]);
}

/// Asserts that each call of the context's setup refuses it with `words`.
#[track_caller]
pub fn check_unusable(context: &Context, words: &str) {
    check_refusal(words, |x| context.set_params([x; 3], x.cast()));
    check_refusal(words, |x| context.call([x, x, null_mut(), x]));
    check_refusal(words, |_| assert_eq!(context.internal_bytes(), 0));
    check_refusal(words, |_| assert_eq!(context.external_bytes(), 0));
    if context.setup.types.is_some() {
        check_refusal(words, |_| {
            assert!(unsafe { SimdSynetInnerProduct16bInfo(context.ptr) }.is_null());
        });
    }
}

#[test]
fn a_context_of_the_other_kind_is_refused_and_stays_usable() {
    for (made, used) in SETUPS.into_iter().zip(SETUPS.into_iter().rev()) {
        let mut context = ready(made);
        context.setup = used;
        check_unusable(&context, "`context`");
        context.setup = made;
        assert_eq!(context.forward(&[1.0, 2.0, 3.0, 4.0], &[]), [3.0, 3.0, 7.0, 7.0]);
    }
}

#[test]
fn only_release_takes_a_null_context() {
    for setup in SETUPS {
        let mut context = ready(setup);
        unsafe { SimdRelease(std::mem::take(&mut context.ptr)) };
        check_unusable(&context, "`context` is NULL");
        drop(context);
        assert_accepted();
    }
}

#[test]
fn layer_forward_refuses_bad_pointers() {
    check_pointers(["src", "weight", "dst"], |[src, weight, dst]| unsafe {
        SimdSynetInnerProductLayerForward(src, weight, null(), 2, 3, dst);
    });
}
