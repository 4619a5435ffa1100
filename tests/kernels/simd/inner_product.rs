//! The FP32 inner product and its activations.

use std::ffi::c_void;
use std::ptr;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;
use proptest::prelude::*;

use super::dot;
use crate::common::vectors;
use crate::support::*;

/// A context, with the sizes M, N and K.
pub struct Context(*mut c_void, [usize; 3]);

// Several threads may run one context.
unsafe impl Sync for Context {}

fn or_null(floats: Option<&Guarded<f32>>) -> *const f32 {
    floats.map_or(ptr::null(), |floats| floats.ptr())
}

impl Context {
    pub fn new([m, n, k]: [usize; 3], transposed: bool, activation: i32) -> Self {
        let activation = SimdConvolutionActivationType(activation);
        let context =
            SimdSynetInnerProduct32fInit(m, k, n, SimdBool(transposed.into()), activation);
        assert!(!context.is_null(), "{}", last_error());
        Self(context, [m, n, k])
    }

    /// The arrays are unmapped afterwards, so a context that kept a pointer would fault.
    pub fn with(self, weights: &[f32], bias: Option<&[f32]>, params: Option<&[f32]>) -> Self {
        let [weights, bias, params] = [Some(weights), bias, params]
            .map(|array| array.map(|array| Guarded::new(array, Placement::End)));
        let [weights, bias, params] =
            [&weights, &bias, &params].map(|array| or_null(array.as_ref()));
        let mut internal = SimdFalse;
        unsafe { SimdSynetInnerProduct32fSetParams(self.0, weights, &mut internal, bias, params) };
        assert_accepted();
        assert_eq!(internal, SimdTrue);
        assert!(
            unsafe { SimdSynetInnerProduct32fInternalBufferSize(self.0) } >= self.1[1] * self.1[2]
        );
        self
    }

    pub fn forward_into(&self, input: &[f32], output: &mut [f32]) {
        unsafe { SimdSynetInnerProduct32fForward(self.0, input.as_ptr(), output.as_mut_ptr()) };
    }

    pub fn forward(&self, input: &[f32], placement: Placement) -> Vec<f32> {
        let mut output = Guarded::new(&vec![f32::NAN; self.1[0] * self.1[1]], placement);
        self.forward_into(&Guarded::new(input, placement), &mut output);
        assert_accepted();
        output.to_vec()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { SimdRelease(self.0) };
    }
}

pub fn layer_forward(
    input: &[f32],
    weights: &[f32],
    bias: Option<&[f32]>,
    count: usize,
    placement: Placement,
) -> Vec<f32> {
    let guarded = |array: &[f32]| Guarded::new(array, placement);
    let (input, weights, bias) = (guarded(input), guarded(weights), bias.map(guarded));
    let (output, bias) = (guarded(&vec![f32::NAN; count]), or_null(bias.as_ref()));
    unsafe {
        SimdSynetInnerProductLayerForward(
            input.ptr(),
            weights.ptr(),
            bias,
            count,
            input.len(),
            output.ptr(),
        )
    };
    assert_accepted();
    output.to_vec()
}

/// Checks `got` against input · weights + bias.
#[track_caller]
fn check(
    [_, n, k]: [usize; 3],
    transposed: bool,
    [input, weights]: [&[f32]; 2],
    bias: Option<&[f32]>,
    got: &[f32],
) {
    for (at, &got) in got.iter().enumerate() {
        let (i, j) = (at / n, at % n);
        let (sum, bound) = dot((0..k)
            .map(|p| (input[i * k + p], weights[if transposed { j * k + p } else { p * n + j }])));
        let want = sum + bias.map_or(0.0, |bias| bias[j].into());
        assert!(
            (f64::from(got) - want).abs() <= bound + U * want.abs(),
            "at {i}, {j}: {got}, not {want}"
        );
    }
}

#[test]
fn recorded_vectors() {
    // The activations were recorded through version 7's calls, which compute the same function.
    let v6 = (
        "SimdSynetInnerProduct32fForward",
        ["batch", "output", "input"],
        "transpose",
        ["src", "weight"],
    );
    let v7 = ("SimdSynetInnerProduct32fForwardV7", ["M", "N", "K"], "transB", ["A", "B"]);
    each_backend(|_| {
        for (function, sizes, transposed, [input, weights]) in [v6, v7] {
            for case in vectors::of_function("simd", function) {
                let context = Context::new(
                    sizes.map(|key| case.int(key)),
                    case.int::<i32>(transposed) != 0,
                    case.int("activation"),
                );
                let (bias, params) = (case.optional("bias"), case.optional("params"));
                let context =
                    context.with(&case.array(weights), bias.as_deref(), params.as_deref());
                case.check("out", &context.forward(&case.array(input), Placement::End));
            }
        }
        for case in vectors::of_function("simd", "SimdSynetInnerProductLayerForward") {
            let (input, weights, bias) =
                (case.array("src"), case.array("weight"), case.optional("bias"));
            case.check(
                "out",
                &layer_forward(
                    &input,
                    &weights,
                    bias.as_deref(),
                    case.int("count"),
                    Placement::End,
                ),
            );
        }
    });
}

#[test]
fn any_size_and_alignment_matches_the_model() {
    each_backend(|_| {
        let (wide, narrow, deep) = (
            [1..15usize, 1..100, 1..50],
            [1..10usize, 1..14, 30..450],
            [1..9usize, 13..20, 1530..1545],
        );
        let inputs =
            (prop_oneof![12 => wide, 6 => narrow, 1 => deep], any::<[bool; 2]>(), placements());
        proptest!(seeded(300), |((sizes, [transposed, biased], placement) in inputs)| {
            let [m, n, k] = sizes;
            let (input, weights, bias) = (floats(1, m * k), floats(2, n * k), floats(3, n));
            let bias = biased.then_some(&bias[..]);
            let context = Context::new(sizes, transposed, 0).with(&weights, bias, None);
            check(sizes, transposed, [&input, &weights], bias, &context.forward(&input, placement));
            let row = layer_forward(&input[..k], &weights, bias, n, placement);
            check(sizes, true, [&input, &weights], bias, &row);
        });
    });
}

/// The formulas of the header.
fn activation_model(activation: i32, x: f64, p0: f64, p1: f64) -> f64 {
    match activation {
        0 => x,
        1 => x.max(0.0),
        2 | 4 => {
            if x > 0.0 {
                x
            } else {
                p0 * x
            }
        }
        3 => x.max(p0).min(p1),
        5 => {
            if x >= 0.0 {
                x
            } else {
                p0 * x.exp_m1()
            }
        }
        6 => (x.min(p0) + p0).max(0.0) * p1 * x,
        7 => {
            if x > p0 {
                x
            } else {
                x * x.exp().ln_1p().tanh()
            }
        }
        8 => (x * p0 + p1).clamp(0.0, 1.0),
        9 => x / (1.0 + (-p0 * x).exp()),
        _ => x * (1.0 + libm::erf(x / 2f64.sqrt())) / 2.0,
    }
}

#[test]
fn activations_keep_their_bound_over_the_whole_range() {
    let mut xs: Vec<f32> = (-1280..=1280).map(|step| step as f32 / 64.0).collect();
    xs.extend((-126..127).flat_map(|exponent| [1.3, -1.3].map(|x| x * 2f32.powi(exponent))));
    xs.push(f32::NAN);
    let table: [(i32, &[f32]); 15] = [
        (0, &[]),
        (1, &[]),
        (2, &[0.1]),
        (2, &[-1.5]),
        (3, &[-1.0, 6.0]),
        (4, &[0.25]),
        (5, &[1.7]),
        (5, &[1e6]),
        (6, &[3.0, 1.0 / 6.0]),
        (7, &[1.0]),
        (7, &[100.0]),
        (8, &[0.2, 0.5]),
        (9, &[1.0]),
        (9, &[-1.7]),
        (10, &[]),
    ];
    each_backend(|_| {
        for (activation, params) in table {
            // With one weight of 1, each row is the activation of its input.
            let given = Some(params).filter(|params| !params.is_empty());
            let context =
                Context::new([xs.len(), 1, 1], false, activation).with(&[1.0], None, given);
            let [p0, p1] = [0, 1].map(|index| params.get(index).map_or(f64::NAN, |&p| p.into()));
            for (&x, got) in xs.iter().zip(context.forward(&xs, Placement::End)) {
                let want = activation_model(activation, x.into(), p0, p1);
                let close = (f64::from(got) - want).abs() <= 2e-6 + 4e-6 * want.abs();
                assert!(
                    if x.is_nan() { got.is_nan() } else { close },
                    "{activation} of {x}: {got}, not {want}"
                );
            }
        }
    });
}

#[test]
fn prelu_has_a_slope_for_each_output() {
    let slopes = floats(1, 70);
    each_backend(|_| {
        let context = Context::new([2, 70, 1], false, 4).with(&[1.0; 70], None, Some(&slopes));
        let want: Vec<f32> = slopes.iter().map(|slope| -2.0 * slope).chain([3.0; 70]).collect();
        assert_eq!(context.forward(&[-2.0, 3.0], Placement::End), want);
    });
}

#[test]
fn a_row_has_the_same_bits_in_any_batch() {
    each_backend(|_| {
        for [n, k] in [[70, 33], [1, 100], [10, 400], [17, 1600]] {
            let (input, weights, bias) = (floats(1, 50 * k), floats(2, n * k), floats(3, n));
            let last_rows = |m| {
                let context = Context::new([m, n, k], false, 10).with(&weights, Some(&bias), None);
                bits(&context.forward(&input[(50 - m) * k..], Placement::End))
            };
            let all = last_rows(50);
            for m in 1..=13 {
                assert_eq!(last_rows(m), all[(50 - m) * n..], "M = {m}, N = {n}, K = {k}");
            }
        }
    });
}

#[test]
fn new_parameters_replace_all_old_ones() {
    let context =
        Context::new([1, 2, 1], true, 2).with(&[1.0, 2.0], Some(&[10.0, 20.0]), Some(&[0.5]));
    let context = context.with(&[3.0, -4.0], None, Some(&[0.25]));
    assert_eq!(context.forward(&[1.0], Placement::End), [3.0, -1.0]);
}

#[test]
fn threads_share_one_context() {
    each_backend(|_| {
        let context = Context::new([7, 40, 30], false, 0).with(&floats(0, 1200), None, None);
        let run = |seed| context.forward(&floats(seed, 210), Placement::End);
        std::thread::scope(|scope| {
            for seed in 1..5 {
                let want = run(seed);
                scope.spawn(move || (0..20).for_each(|_| assert_eq!(run(seed), want)));
            }
        });
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    for ([batch, input, output], activation, status, words) in [
        ([0, 1, 1], 0, LK_INVALID_ARGUMENT, "`batch` is 0"),
        ([1, 0, 1], 0, LK_INVALID_ARGUMENT, "`input` is 0"),
        ([1, 1, 0], 0, LK_INVALID_ARGUMENT, "`output` is 0"),
        ([1, 1, 1], 11, LK_INVALID_ARGUMENT, "`activation` is 11"),
        ([1, 1, 1], -1, LK_INVALID_ARGUMENT, "`activation` is -1"),
        ([usize::MAX, 2, 1], 0, LK_INVALID_ARGUMENT, "`batch * input`"),
        ([1, 1 << 32, 1 << 32], 0, LK_INVALID_ARGUMENT, "`input * output`"),
        ([1, 1 << 30, 1 << 30], 0, LK_OUT_OF_MEMORY, "cannot allocate"),
    ] {
        let activation = SimdConvolutionActivationType(activation);
        assert!(
            SimdSynetInnerProduct32fInit(batch, input, output, SimdFalse, activation).is_null()
        );
        assert_refused(status, words);
    }

    let (context, mut output, mut internal) = (Context::new([1, 1, 1], false, 2), [7.0], SimdFalse);
    let (one, none) = (ptr::from_ref(&1.0f32), ptr::null());
    let refused = |words| assert_refused(LK_INVALID_ARGUMENT, words);
    unsafe {
        SimdSynetInnerProduct32fSetParams(context.0, none, &mut internal, one, one);
        refused("`weight` is NULL");
        SimdSynetInnerProduct32fSetParams(context.0, one, &mut internal, one, none);
        refused("`params` is NULL");
        context.forward_into(&[1.0], &mut output);
        refused("SetParams first");
        let context = context.with(&[1.0], None, Some(&[1.0]));
        SimdSynetInnerProduct32fForward(context.0, none, output.as_mut_ptr());
        refused("`src` is NULL");
        SimdSynetInnerProduct32fForward(ptr::null_mut(), one, output.as_mut_ptr());
        refused("`context` is NULL");
        assert_eq!(SimdSynetInnerProduct32fInternalBufferSize(ptr::null()), 0);
        refused("`context` is NULL");
        SimdSynetInnerProductLayerForward(one, none, none, 1, 1, output.as_mut_ptr());
        refused("`weight` is NULL");
        SimdRelease(ptr::null_mut());
    }
    assert_accepted();
    assert_eq!((output, internal), ([7.0], SimdFalse));
}
