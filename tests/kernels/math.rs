//! Each approximation against `f64`, within the bound that the library states for it.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;

use lanekit::Elementary::{self, Erf, Exp, Log, Tanh};
use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;

use crate::support::*;

/// Checks every `step`-th of the floats that `domain` accepts. `error` takes an input, the result
/// and the exact result.
fn sweep(
    step: usize,
    domain: fn(&f32) -> bool,
    apply: impl Fn(&mut [f32]),
    exact: impl Fn(f64) -> f64,
    error: impl Fn(f32, f32, f64) -> f64,
    (name, bound): (&str, f32),
) {
    let mut worst = BTreeMap::new();
    let mut all = (0..=u32::MAX).step_by(step).map(f32::from_bits).filter(domain).peekable();
    while all.peek().is_some() {
        let xs: Vec<f32> = all.by_ref().take(65_539).collect();
        let wanted: Vec<f64> = xs.iter().map(|&x| exact(x.into())).collect();
        let mut results = Vec::new();
        each_backend(|backend| {
            let mut ys = xs.clone();
            apply(&mut ys);
            results.push((backend.to_owned(), ys));
        });
        for (backend, ys) in results {
            let worst: &mut (f64, f32) = worst.entry(backend).or_default();
            for ((&x, y), &want) in xs.iter().zip(ys).zip(&wanted) {
                let error = error(x, y, want);
                assert!(!error.is_nan(), "{name}({x:e}) is {y:e}, not {want:e}");
                *worst = if error > worst.0 { (error, x) } else { *worst };
            }
        }
    }
    for (backend, (error, x)) in &worst {
        println!("{name} on {backend}: {error:.3e} at {x:e}; the bound is {bound:e}");
    }
    assert!(!worst.is_empty() && worst.values().all(|&(error, _)| error <= bound.into()));
}

/// The distance from `got` to `want`, in units in the last place of `want` as a float.
fn ulps(_: f32, got: f32, want: f64) -> f64 {
    let rounded = want as f32;
    if got == rounded || (got.is_nan() && want.is_nan()) {
        return 0.0;
    }
    let magnitude = rounded.abs().min(f32::MAX.next_down());
    (f64::from(got) - want).abs() / f64::from(magnitude.next_up() - magnitude)
}

fn elementary(step: usize, function: Elementary, exact: fn(f64) -> f64) {
    let bound = (&*format!("{function:?}"), function.max_ulps());
    sweep(step, |_| true, |values| function.apply(values), exact, ulps, bound);
}

/// `call` takes `src`, `size` and `dst`.
fn activation(
    step: usize,
    bound: (&str, f32),
    call: fn(*const f32, usize, *mut f32),
    exact: fn(f64) -> f64,
) {
    let apply = |values: &mut [f32]| {
        let (len, values) = (values.len(), values.as_mut_ptr());
        call(values, len, values);
    };
    let error = |_, got: f32, want: f64| (f64::from(got) - want).abs() / want.abs().max(1.0);
    sweep(step, |x| x.is_finite(), apply, exact, error, bound);
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// The share of each x in a softmax with 0, which takes every exponent that a lane can have.
fn softmax(step: usize) {
    let apply = |values: &mut [f32]| {
        let mut lanes = [values, &vec![0.0; values.len()][..]].concat();
        let both = lanes.as_mut_ptr();
        unsafe { SimdSynetSoftmax32f(both, 1, 2, values.len(), both) };
        values.copy_from_slice(&lanes[..values.len()]);
    };
    let error = |x: f32, got: f32, want: f64| {
        let flushed = got == 0.0 && want < 2f64.powi(-125);
        if flushed { 0.0 } else { (f64::from(got) / want - 1.0).abs() - 2.0 * U * f64::from(-x) }
    };
    sweep(step, |&x| x <= 0.0, apply, sigmoid, error, ("softmax", LK_SOFTMAX_MAX_ERROR));
}

/// Defines two tests for each function of `step`: on a sample, and off by default on every float.
macro_rules! sweeps {
    ($($name:ident: |$step:ident| $check:expr;)*) => {
        mod on_a_sample {
            use super::*;
            $(#[test] fn $name() { let $step = 65_521; $check })*
        }
        mod on_every_float {
            use super::*;
            $(#[test] #[ignore = "takes a minute or two"] fn $name() { let $step = 1; $check })*
        }
    };
}

sweeps! {
    exp: |step| elementary(step, Exp, f64::exp);
    log: |step| elementary(step, Log, f64::ln);
    tanh: |step| elementary(step, Tanh, f64::tanh);
    erf: |step| elementary(step, Erf, libm::erf);
    softmax_of_two: |step| softmax(step);
    elu_activation: |step| activation(
        step,
        ("ELU", LK_ELU_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetElu32f(src, size, &1.0, dst) },
        |x| if x < 0.0 { x.exp_m1() } else { x },
    );
    gelu_activation: |step| activation(
        step,
        ("GELU", LK_GELU_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetGelu32f(src, size, dst) },
        |x| x * libm::erfc(-x * FRAC_1_SQRT_2) / 2.0,
    );
    mish_activation: |step| activation(
        step,
        ("Mish", LK_MISH_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetMish32f(src, size, &f32::INFINITY, dst) },
        |x| x * softplus(x).tanh(),
    );
    sigmoid_activation: |step| activation(
        step,
        ("sigmoid", LK_SIGMOID_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetSigmoid32f(src, size, &1.0, dst) },
        sigmoid,
    );
    softplus_activation: |step| activation(
        step,
        ("softplus", LK_SOFTPLUS_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetSoftplus32f(src, size, &1.0, &f32::INFINITY, dst) },
        softplus,
    );
    swish_activation: |step| activation(
        step,
        ("Swish", LK_SWISH_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetSwish32f(src, size, &1.0, dst) },
        |x| x * sigmoid(x),
    );
    tanh_activation: |step| activation(
        step,
        ("tanh", LK_TANH_MAX_ERROR),
        |src, size, dst| unsafe { SimdSynetTanh32f(src, size, &1.0, dst) },
        f64::tanh,
    );
}

#[test]
fn special_values_are_exact() {
    let inputs = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MIN];
    each_backend(|_| {
        for (function, want) in [
            (Exp, "[1.0, 1.0, inf, 0.0, NaN, 0.0]"),
            (Log, "[-inf, -inf, inf, NaN, NaN, NaN]"),
            (Tanh, "[0.0, -0.0, 1.0, -1.0, NaN, -1.0]"),
            (Erf, "[0.0, -0.0, 1.0, -1.0, NaN, -1.0]"),
        ] {
            let mut values = Guarded::new(&inputs, Placement::End);
            function.apply(&mut values);
            assert_eq!(format!("{:?}", &*values), want);
        }
    });
}

#[test]
fn tanh_never_exceeds_one_and_reaches_it() {
    let near_the_end = (7f32.to_bits()..10f32.to_bits()).step_by(7).map(f32::from_bits);
    let xs: Vec<f32> = near_the_end.flat_map(|x| [x, -x]).collect();
    each_backend(|_| {
        let mut ys = xs.clone();
        Tanh.apply(&mut ys);
        assert!(ys.iter().all(|y| y.abs() <= 1.0) && ys.ends_with(&[1.0, -1.0]));
    });
}
