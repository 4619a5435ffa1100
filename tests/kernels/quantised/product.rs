//! The product against the model in integers.

use std::array::from_fn;
use std::iter::zip;

use super::Format;
use super::model::{self, Block};
use crate::linear::call::Linear;
use crate::products::{Operands, is_small};
use crate::support::activation::Activation;
use crate::support::*;

/// Asserts that a layer with these blocks has the bits of the model.
#[track_caller]
fn check(format: Format, blocks: &[u8], operands: &Operands, backend: &str) {
    assert!(!is_small(operands.sizes[1], operands.sizes[2]), "such a layer computes in f32");
    let want = model::outputs(operands, &format.decode(blocks), is_fused(backend));
    let layer = Linear::from_blocks(format.storage(), blocks, operands);
    let got = layer.forward(&operands.a, None, Placement::End);
    assert_same_bits(&got, &want, format_args!("{format:?} of {:?} on {backend}", operands.sizes));
}

/// Blocks that the reference quantiser would not make: with any code, also after the last input,
/// and with scales of either sign, some of which are subnormal.
fn foreign(format: Format, [_, n, k]: [usize; 3]) -> Vec<u8> {
    let mut bytes = vec![0; n * k.div_ceil(32) * format.block_bytes()];
    fastrand::Rng::with_seed(5).fill(&mut bytes);
    bytes.chunks_mut(format.block_bytes()).for_each(|block| block[1] &= 0x8F);
    bytes
}

#[test]
fn every_tile_matches_the_model() {
    each_backend(|backend| {
        for m in (1..=9).chain([13]) {
            for sizes in [16, 17, 31, 48, 85, 133].map(|n| [m, n, if n < 32 { 4128 } else { 416 }])
            {
                for format in Format::ALL {
                    check(format, &foreign(format, sizes), &Operands::seeded(sizes), backend);
                }
            }
        }
    });
}

#[test]
fn every_length_of_the_last_block_matches_the_model() {
    each_backend(|backend| {
        for sizes in (1..=66).chain([1537, 6143, 6144]).map(|k| [1 + k % 5, 33 + 65_536 / k, k]) {
            let operands = Operands::seeded(sizes);
            for format in Format::ALL {
                check(format, &format.quantise(&operands), &operands, backend);
                check(format, &foreign(format, sizes), &operands, backend);
            }
        }
    });
}

#[test]
fn extreme_codes_saturate_no_sum() {
    // Each is all of one extreme, or changes after every 1, 2, 4, 8 or 16 codes.
    let patterns: [[usize; 32]; 12] = from_fn(|it| from_fn(|i| ((i >> (it / 2)) + it) % 2));
    each_backend(|backend| {
        for format in Format::ALL {
            let block = |pattern: &[usize; 32]| {
                let codes = pattern.map(|side| format.extremes()[side]);
                format.encode(&Block { scale: 1.0, codes }).repeat(13)
            };
            let blocks = Vec::from_iter(patterns.iter().flat_map(block)).repeat(3);
            let rows = patterns.map(|pattern| pattern.map(|side| [-127.0, 127.0][side]).repeat(13));
            for m in 1..=6 {
                for rows in rows.chunks_exact(m) {
                    let operands = Operands { a: rows.concat(), ..Operands::seeded([m, 36, 416]) };
                    check(format, &blocks, &operands, backend);
                }
            }
        }
    });
}

#[test]
fn halfway_inputs_go_to_even_codes() {
    let halves = Vec::from_iter((-127..127).map(|code| code as f32 + 0.5));
    let row = |part: &[f32]| from_fn::<_, 32, _>(|i| *part.get(i).unwrap_or(&127.0));
    let a = Vec::from_iter(halves.chunks(31).flat_map(row));
    let operands = Operands { a, ..Operands::seeded([9, 528, 32]) };
    each_backend(|backend| {
        for format in Format::ALL {
            check(format, &foreign(format, operands.sizes), &operands, backend);
        }
    });
}

#[test]
fn subnormal_scales_keep_their_values_in_fast_mode() {
    let operands = Operands::seeded([3, 235, 70]);
    each_backend(|backend| {
        for format in Format::ALL {
            let blocks = foreign(format, operands.sizes);
            in_fast_mode(|| check(format, &blocks, &operands, backend));
        }
    });
}

#[test]
fn several_blocks_of_k_are_near_the_model() {
    for sizes @ [_, n, _] in [[1, 17, 6145], [7, 35, 6200], [2, 16, 12_401]] {
        let operands = Operands { bias: None, ..Operands::seeded(sizes) };
        for format in Format::ALL {
            let blocks = foreign(format, sizes);
            let terms = model::terms(&operands, &format.decode(&blocks));
            each_backend(|backend| {
                let layer = Linear::from_blocks(format.storage(), &blocks, &operands);
                let got = layer.forward(&operands.a, None, Placement::End);
                for (at, (got, terms)) in zip(got, &terms).enumerate() {
                    let terms = terms.iter().map(|it| it.map(f64::from).iter().product::<f64>());
                    let magnitude: f64 = terms.clone().map(f64::abs).sum();
                    let (bound, want) = ((terms.len() + 2) as f64 * U * magnitude, terms.sum());
                    assert!(
                        Type::F32.accepts(got, want, bound),
                        "{format:?} of {sizes:?} on {backend} at {}, {}: {got}, not {want}",
                        at / n,
                        at % n
                    );
                }
            });
        }
    }
}

#[test]
fn a_small_layer_is_the_f32_layer_of_its_rounded_weights() {
    for sizes @ [_, n, k] in [[5, 1, 1], [7, 35, 70], [20, 3, 1100], [3, 64, 256], [2, 42, 384]] {
        for format in Format::ALL {
            let (blocks, mut operands) = (foreign(format, sizes), Operands::seeded(sizes));
            let decoded = format.decode(&blocks);
            for (at, weight) in operands.weights.iter_mut().enumerate() {
                let Block { scale, codes } = &decoded[at % n * k.div_ceil(32) + at / n / 32];
                *weight = scale * codes[at / n % 32] as f32;
            }
            each_backend(|_| {
                let layer = Linear::from_blocks(format.storage(), &blocks, &operands);
                let [got, want] = [&layer, &Linear::new(false, Type::F32, &operands)]
                    .map(|layer| layer.forward(&operands.a, None, Placement::End));
                assert_same_bits(&got, &want, format_args!("{format:?} of {sizes:?}"));
                assert!(layer.blocks(Placement::End) == blocks, "{format:?} of {sizes:?}");
            });
        }
    }
}

/// Asserts that the bias, the activation and the residual follow the plain product, in that order.
fn check_last_steps(format: Format, sizes @ [m, n, _]: [usize; 3], activations: Vec<Activation>) {
    let (operands, residual) = (Operands::seeded(sizes), floats(7, m * n));
    let (x, blocks) = (&operands.a, format.quantise(&operands));
    let layer = |operands| Linear::from_blocks(format.storage(), &blocks, &operands);
    let plain = layer(Operands { bias: None, ..operands.clone() }).forward(x, None, Placement::End);
    for activation in activations {
        let what = format!("{format:?} of {sizes:?} with activation {}", activation.number);
        let layer = layer(Operands { activation: activation.clone(), ..operands.clone() });
        let activated = layer.forward(x, None, Placement::End);
        for (at, (&got, sum)) in zip(&activated, &plain).enumerate() {
            let sum = sum + operands.bias.as_ref().unwrap()[at % n];
            assert!(activation.accepts(Type::F32, sum, at % n, got), "{what}: {got} for {sum}");
        }
        let want = Vec::from_iter(zip(activated, &residual).map(|(y, residual)| y + residual));
        assert_same_bits(&layer.forward(x, Some(&residual), Placement::End), &want, &what);
        let y = Guarded::new(&residual, Placement::End);
        assert_ok(layer.call(m, (x.as_ptr(), 0), (y.ptr(), 0), (y.ptr(), 0)));
        assert_same_bits(&y, &want, &what);
    }
}

#[test]
fn every_activation_and_a_residual_follow() {
    each_backend(|_| {
        for format in Format::ALL {
            check_last_steps(format, [1, 37, 5], Activation::all(37));
            check_last_steps(format, [7, 18, 131], Activation::all(18));
            check_last_steps(format, [7, 18, 391], Activation::all(18));
            check_last_steps(format, [5, 18, 6200], vec![Activation::exact_prelu(18)]);
        }
    });
}
