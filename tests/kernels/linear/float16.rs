//! Weights in binary16.

use half::f16;
use lanekit::ffi::linear::*;

use super::call::Linear;
use crate::products::Operands;
use crate::support::activation::Activation;
use crate::support::*;

fn assert_same_as_f32(operands: Operands) {
    let sizes @ [m, n, _] = operands.sizes;
    let round = |&weight: &f32| f16::from_f32(weight).to_f32();
    let weights = operands.weights.iter().map(round).collect();
    let (rounded, residual) = (Operands { weights, ..operands.clone() }, floats(7, m * n));
    let run = |layer: Linear| layer.forward(&operands.a, Some(&residual), Placement::End);
    let want = run(Linear::stored_as(LK_STORE_F32, true, &rounded));
    for transposed in [false, true] {
        let got = run(Linear::stored_as(LK_STORE_F16, transposed, &operands));
        assert_same_bits(&got, &want, format_args!("{sizes:?}"));
    }
}

#[test]
fn a_layer_has_the_bits_of_f32_with_rounded_weights() {
    each_backend(|_| {
        let tiles = (1..=7).map(|m| [m, 15 * 16 + 5, 11]);
        for sizes in tiles.chain([[1, 1, 1], [13, 81, 50], [5, 10, 333], [8, 17, 1600]]) {
            let activation = Activation::exact_prelu(sizes[1]);
            assert_same_as_f32(Operands { activation, ..Operands::seeded(sizes) }.without_ties());
        }
    });
}

#[test]
fn subnormal_weights_keep_their_values_in_fast_mode() {
    let mut operands = Operands { bias: None, ..Operands::seeded([3, 35, 70]) };
    operands.weights.iter_mut().for_each(|weight| *weight *= 5e-5);
    let operands = operands.without_ties();
    each_backend(|_| in_fast_mode(|| assert_same_as_f32(operands.clone())));
}

#[test]
fn binary16_ties_go_to_even() {
    // From 2,048 to 4,096, binary16 has the even numbers.
    let weights = vec![2049.0, 2051.0, 2049.01, -2050.99, 65504.0];
    let operands = Operands { weights, bias: None, ..Operands::seeded([1, 5, 1]) };
    let want = [2048.0, 2052.0, 2050.0, -2050.0, 65504.0].map(|weight| 2049.0 * weight);
    each_backend(|_| {
        let layer = Linear::stored_as(LK_STORE_F16, true, &operands);
        assert_eq!(layer.forward(&[2049.0], None, Placement::End), want);
    });
}
