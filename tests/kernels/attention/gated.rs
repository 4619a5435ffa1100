//! `lk_gated_activation`.

use std::iter::zip;

use lanekit::ffi::attention::lk_gated_activation;
use lanekit::ffi::lanekit::*;
use lanekit::ffi::linear::LkActivation;
use proptest::prelude::*;
use proptest::sample::select;

use super::seeded_f32;
use crate::support::activation::*;
use crate::support::tensor::*;
use crate::support::*;

/// The tensors are the gate, the other factor and the output.
pub fn status(tensors: [&Strided; 3], activation: &Activation) -> LkStatus {
    let [gate, up, out] = tensors.map(Strided::descriptor);
    let params = Optional::new(activation.params(), Placement::End);
    unsafe { lk_gated_activation(&gate, &up, LkActivation(activation.number), params.ptr(), &out) }
}

/// All but PReLU.
pub fn activations() -> Vec<Activation> {
    Activation::all(1).into_iter().filter(|it| it.number != PRELU).collect()
}

#[track_caller]
fn check(tensors @ [gate, up, out]: [&Strided; 3], activation: &Activation) {
    let element = |(gate, up): (f64, f64)| {
        let activated = activation.of(gate, 0);
        // The headers' bound for an approximation, or else one rounding.
        let error = if activation.number < PRELU { 0.0 } else { 2e-6 + 4e-6 * activated.abs() };
        let want = activated * up;
        Expected::Near(want, error * up.abs() + 2.0 * U * want.abs() + 3e-45)
    };
    let expected = Vec::from_iter(zip(gate.values(), up.values()).map(element));
    assert_ok(writing_only(&[out], &tensors, || status(tensors, activation)));
    assert_matches(out, &expected, format_args!("{activation:?} of {tensors:?}"));
}

#[test]
fn any_call_matches_the_model() {
    let types = prop::array::uniform3(select(&Dtype::COMPUTED_IN_F32[..]));
    let inputs = (shapes(), types, layouts::<3>(2), select(activations()));
    each_backend(|_| {
        proptest!(seeded(200), |((shape, types, layouts, activation) in &inputs)| {
            let [gate, up, out] =
                &[0, 1, 2].map(|it| Strided::seeded(types[it], &shape, layouts[it], it as u64));
            check([gate, up, out], &activation);
            // In place of either input.
            let [gate, up] = &[gate, up].map(|input| input.arranged(layouts[2]));
            check([gate, up, if shape[0] % 2 == 0 { gate } else { up }], &activation);
        });
    });
}

#[test]
fn every_activation_matches_the_model_over_the_whole_range() {
    let values = whole_range();
    let shape = [values.len() as i64];
    let (gate, up) = (Strided::dense(Dtype::F32, &shape, &values), seeded_f32(&shape, 1));
    each_backend(|_| {
        for activation in activations() {
            check([&gate, &up, &seeded_f32(&shape, 2)], &activation);
        }
    });
}

#[test]
fn null_params_make_swish_silu() {
    let [gate, up] = &[1, 2].map(|seed| seeded_f32(&[40], seed));
    each_backend(|_| {
        let [absent, given] = [&[][..], &[1.0]].map(|params| {
            let out = seeded_f32(&[40], 3);
            assert_ok(status([gate, up, &out], &Activation::new(SWISH, params)));
            out.bits()
        });
        assert_eq!(absent, given);
    });
}

#[test]
fn a_scalar_the_halves_of_one_projection_and_no_elements() {
    let silu = &Activation::new(SWISH, &[1.0]);
    each_backend(|_| {
        check([1, 2, 3].map(|seed| seeded_f32(&[], seed)).each_ref(), silu);
        let both = seeded_f32(&[3, 4200], 1);
        let [gate, up] = &[0..2100, 2100..4200].map(|half| both.slice(1, half));
        check([gate, up, gate], silu);
        for shape in [[0, 5], [5, 0]] {
            assert_ok(status([&seeded_f32(&shape, 1); 3], silu));
        }
    });
}

#[test]
fn the_output_may_overlap_either_input() {
    let gelu = &Activation::new(GELU, &[]);
    each_backend(|_| {
        for views in overlapping([70, 45]) {
            let (buffer, other) = (seeded_f32(&[room(&views)], 1), &seeded_f32(&[70, 45], 2));
            let [input, out] = &views.each_ref().map(|view| buffer.view(view));
            check([input, other, out], gelu);
            check([other, input, out], gelu);
        }
    });
}

#[test]
fn threads_change_no_bit() {
    each_backend(|_| {
        for ([from, to], shape) in zip(Arrangement::PAIRS, [[1, 7000], [70, 100]].repeat(3)) {
            let [gate, up] = &[1, 2].map(|seed| Strided::seeded(Dtype::F32, &shape, from, seed));
            assert_same_when_shared(format_args!("{gate:?}"), || {
                let out = Strided::unwritten(Dtype::F32, &shape, to);
                assert_ok(status([gate, up, &out], &Activation::new(SWISH, &[])));
                out.floats()
            });
        }
    });
}

#[test]
fn refusals() {
    let refuses = |due, words: &str, tensors: [&Strided; 3], number| {
        assert_refuses(&tensors, due, words, || status(tensors, &Activation::new(number, &[])));
    };
    let good @ [gate, up, out] = &[1, 2, 3].map(|seed| seeded_f32(&[2, 3], seed));
    for number in [PRELU, SOFTPLUS + 1, -1] {
        refuses(LK_INVALID_ARGUMENT, "`activation` is ", good.each_ref(), number);
    }
    let row = &seeded_f32(&[3], 4);
    refuses(LK_INVALID_ARGUMENT, "`up->shape` is [3]", [gate, row, out], SWISH);
    refuses(LK_INVALID_ARGUMENT, "`out->shape` is [3]", [gate, up, row], SWISH);
    let wide = Strided::seeded(Dtype::F64, &[2, 3], Arrangement::IMPLICIT, 4);
    for (index, name) in ["gate", "up", "out"].into_iter().enumerate() {
        let mut tensors = good.each_ref();
        tensors[index] = &wide;
        refuses(LK_UNSUPPORTED, &format!("`{name}->dtype` is f64"), tensors, SWISH);
    }
}
