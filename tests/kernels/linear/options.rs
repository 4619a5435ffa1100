//! The options of a layer, and their defaults.

use std::ptr::null;

use lanekit::ffi::lanekit::LK_OK;
use lanekit::ffi::linear::*;

use super::call::{Linear, STORAGES};
use crate::products::Operands;
use crate::support::activation::*;
use crate::support::*;

#[test]
fn the_defaults_are_pytorchs_layout_in_f32_without_an_activation() {
    let defaults = default_options(lk_linear_options_init);
    assert_eq!((defaults.struct_size, defaults.reserved), (size_of::<LkLinearOptions>(), 0));
    assert!(defaults.params.is_null());
    let weights = [1.0, 2.0, 3.0, -257.0, 0.0, 0.0];
    for options in [&raw const defaults, null()] {
        let layer = Linear::try_new([3, 2], weights.as_ptr(), null(), options).unwrap();
        assert_eq!(
            unsafe { [lk_linear_inputs(layer.ptr()), lk_linear_outputs(layer.ptr())] },
            [3, 2]
        );
        assert_eq!(layer.forward(&[1.0, 10.0, 100.0], None, Placement::End), [321.0, -257.0]);
    }
}

#[test]
fn the_constants_have_their_numbers() {
    let activations = [
        LK_IDENTITY,
        LK_RELU,
        LK_LEAKY_RELU,
        LK_CLAMP,
        LK_PRELU,
        LK_ELU,
        LK_HARD_SWISH,
        LK_MISH,
        LK_HARD_SIGMOID,
        LK_SWISH,
        LK_GELU,
        LK_SIGMOID,
        LK_TANH,
        LK_SOFTPLUS,
    ];
    assert_eq!(activations.map(|activation| activation.0)[..], Vec::from_iter(IDENTITY..=SOFTPLUS));
    assert_eq!([LK_OUTPUTS_BY_INPUTS.0, LK_INPUTS_BY_OUTPUTS.0], [0, 1]);
    assert_eq!(STORAGES.map(|storage| storage.0), [0, 1, 2, 3, 4]);
}

#[test]
fn null_params_are_the_usual_values() {
    let usual: [(i32, &[f32]); 10] = [
        (LEAKY_RELU, &[0.01]),
        (CLAMP, &[0.0, 6.0]),
        (ELU, &[1.0]),
        (HARD_SWISH, &[3.0, 1.0 / 6.0]),
        (MISH, &[20.0]),
        (HARD_SIGMOID, &[1.0 / 6.0, 0.5]),
        (SWISH, &[1.0]),
        (SIGMOID, &[1.0]),
        (TANH, &[1.0]),
        (SOFTPLUS, &[1.0, 20.0]),
    ];
    let xs = whole_range();
    each_backend(|_| {
        for (number, params) in usual {
            let [absent, given] = [&[], params].map(|params| {
                let (weights, activation) = (vec![1.0], Activation::new(number, params));
                let operands =
                    Operands { weights, bias: None, activation, ..Operands::seeded([1; 3]) };
                Linear::new(true, Type::F32, &operands).forward(&xs, None, Placement::End)
            });
            assert_same_bits(&absent, &given, format_args!("activation {number}"));
        }
    });
}

#[test]
fn bf16_storage_rounds_only_the_weights_and_ties_to_even() {
    // From 256 to 512, bfloat16 has the even numbers.
    let (weights, bias) = (vec![257.0, 259.0, 257.01, -258.99], Some(vec![257.0; 4]));
    let operands = Operands { weights, bias, ..Operands::seeded([1, 4, 1]) };
    let want = [256.0, 260.0, 258.0, -258.0].map(|weight| 257.0 * weight + 257.0);
    each_backend(|_| {
        for transposed in [false, true] {
            let layer = Linear::new(transposed, Type::Bf16, &operands);
            assert_eq!(layer.forward(&[257.0], None, Placement::End), want);
        }
    });
}

#[test]
fn options_can_grow() {
    check_options_can_grow(lk_linear_options_init, |options| {
        Linear::try_new([1, 1], &1.0, null(), options).err().unwrap_or(LK_OK)
    });
}
