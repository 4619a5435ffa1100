//! The activations of whole arrays.

use std::ptr::{null, null_mut};

use lanekit::ffi::simd::*;

use crate::support::activation::*;
use crate::support::*;

/// Each function, with the number of its formula and the names of its parameters.
pub const FUNCTIONS: [(&str, i32, &[&str]); 11] = [
    ("SimdSynetRelu32f", LEAKY_RELU, &["slope"]),
    ("SimdSynetRestrictRange32f", CLAMP, &["lower", "upper"]),
    ("SimdSynetElu32f", ELU, &["alpha"]),
    ("SimdSynetHswish32f", HARD_SWISH, &["shift", "scale"]),
    ("SimdSynetMish32f", MISH, &["threshold"]),
    ("SimdSynetHardSigmoid32f", HARD_SIGMOID, &["scale", "shift"]),
    ("SimdSynetSwish32f", SWISH, &["slope"]),
    ("SimdSynetGelu32f", GELU, &[]),
    ("SimdSynetSigmoid32f", SIGMOID, &["slope"]),
    ("SimdSynetTanh32f", TANH, &["slope"]),
    ("SimdSynetSoftplus32f", SOFTPLUS, &["beta", "threshold"]),
];

/// Calls the function of a formula, with as many of the two parameters as it takes.
pub fn call(number: i32, src: *const f32, size: usize, [p, q]: [*const f32; 2], dst: *mut f32) {
    unsafe {
        match number {
            LEAKY_RELU => SimdSynetRelu32f(src, size, p, dst),
            CLAMP => SimdSynetRestrictRange32f(src, size, p, q, dst),
            ELU => SimdSynetElu32f(src, size, p, dst),
            HARD_SWISH => SimdSynetHswish32f(src, size, p, q, dst),
            MISH => SimdSynetMish32f(src, size, p, dst),
            HARD_SIGMOID => SimdSynetHardSigmoid32f(src, size, p, q, dst),
            SWISH => SimdSynetSwish32f(src, size, p, dst),
            GELU => SimdSynetGelu32f(src, size, dst),
            SIGMOID => SimdSynetSigmoid32f(src, size, p, dst),
            TANH => SimdSynetTanh32f(src, size, p, dst),
            SOFTPLUS => SimdSynetSoftplus32f(src, size, p, q, dst),
            _ => panic!("no function for activation {number}"),
        }
    }
}

pub fn apply(activation: &Activation, values: &[f32], placement: Placement) -> Vec<f32> {
    let params = [0, 1].map(|at| Optional::new(activation.params.get(at..=at), Placement::End));
    let params = params.each_ref().map(|param| param.ptr().cast_const());
    apart_and_in_place(Type::F32, values, placement, |src, dst| {
        call(activation.number, src.ptr(), values.len(), params, dst.ptr());
    })
}

/// The activations that have a function, plain ReLU among them.
pub fn activations() -> Vec<Activation> {
    let mut all = Activation::all(1);
    all.retain(|activation| FUNCTIONS.iter().any(|function| function.1 == activation.number));
    all.push(Activation::new(LEAKY_RELU, &[0.0]));
    all
}

#[track_caller]
fn check(activation: &Activation, values: &[f32], placement: Placement) {
    for (&x, got) in values.iter().zip(apply(activation, values, placement)) {
        let unspecified =
            x.is_nan() && [LEAKY_RELU, CLAMP, HARD_SIGMOID].contains(&activation.number);
        assert!(
            unspecified || activation.accepts(Type::F32, x, 0, got),
            "{activation:?} of {x:e}: {got:e}, not {:e}",
            activation.of(x.into(), 0)
        );
    }
}

#[test]
fn the_bound_holds_over_the_whole_range() {
    let extremes = vec![f32::MAX, f32::MIN, 1e-42, -1e-42, -0.0];
    let values = [whole_range(), floats_around(0.0, 110.0, 1, 2000), extremes].concat();
    each_backend(|_| {
        for activation in activations() {
            check(&activation, &values, Placement::End);
        }
    });
}

#[test]
fn a_value_has_the_same_bits_at_any_length_and_place() {
    let values = floats_around(0.0, 8.0, 1, 140);
    each_backend(|_| {
        for activation in activations() {
            let all = apply(&activation, &values, Placement::End);
            for len in (0..=35).chain([63, 64, 65, 127, 129]) {
                let placement =
                    if len % 3 == 0 { Placement::Start(len % 16) } else { Placement::End };
                let some = apply(&activation, &values[5..5 + len], placement);
                assert_same_bits(&some, &all[5..5 + len], format_args!("{activation:?}"));
            }
        }
    });
}

#[test]
fn nan_stays_nan_in_the_body_and_the_tail() {
    let values = [f32::NAN, 0.5, -f32::NAN].repeat(25);
    each_backend(|_| {
        for activation in activations() {
            check(&activation, &values, Placement::End);
        }
    });
}

#[test]
fn infinity_follows_the_formula() {
    each_backend(|_| {
        for activation in activations() {
            // Swish with a negative slope is infinity over infinity.
            if !activation.of(f64::INFINITY, 0).is_nan() {
                check(&activation, &[f32::INFINITY; 19], Placement::End);
            }
        }
    });
}

#[test]
fn only_values_above_a_threshold_pass_unchanged() {
    let values = [1f32.next_down(), 1.0, 1f32.next_up()].repeat(25);
    each_backend(|_| {
        for activation in [Activation::new(MISH, &[1.0]), Activation::new(SOFTPLUS, &[0.5, 1.0])] {
            check(&activation, &values, Placement::End);
            for (&x, got) in values.iter().zip(apply(&activation, &values, Placement::End)) {
                assert_eq!(got == x, x > 1.0, "{activation:?} of {x}");
            }
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    for (_, number, params) in FUNCTIONS {
        let call = |src, p: *mut f32, q: *mut f32, dst| call(number, src, 5, [p, q], dst);
        let none = null_mut();
        match *params {
            [p, q] => check_pointers(["src", p, q, "dst"], |[x, p, q, y]| call(x, p, q, y)),
            [p] => check_pointers(["src", p, "dst"], |[x, p, y]| call(x, p, none, y)),
            _ => check_pointers(["src", "dst"], |[x, y]| call(x, none, none, y)),
        }
        check_refusal("`size` is", |x| self::call(number, x, usize::MAX, [x; 2], x));
        self::call(number, null(), 0, [&1.0; 2], null_mut());
        assert_accepted();
    }
}
