//! Awkward weights get the blocks of the reference quantiser.

use std::array::from_fn;

use super::Format;
use crate::products::{Operands, transposed};
use crate::support::*;

/// A layer with a block for each output.
fn operands(blocks: &[[f32; 32]]) -> Operands {
    let weights = transposed(blocks.as_flattened(), blocks.len(), 32);
    Operands { weights, bias: None, ..Operands::seeded([1, blocks.len(), 32]) }
}

#[track_caller]
fn check(format: Format, operands: &Operands) {
    let (want, size) = (format.quantise(operands), format.block_bytes());
    each_backend(|backend| {
        let got = format.layer(operands).blocks(Placement::End);
        assert_eq!(got.len(), want.len());
        for (at, (got, want)) in got.chunks(size).zip(want.chunks(size)).enumerate() {
            assert_eq!(got, want, "block {at} in {format:?} on {backend}");
        }
    });
}

#[test]
fn the_model_writes_ggufs_layout() {
    let block = |extreme, rest: [f32; 3]| {
        let mut block = [0.0; 32];
        (block[0], block[1], block[2], block[17]) = (extreme, rest[0], rest[1], rest[2]);
        operands(&[block])
    };
    // Both scales are 2, which is 0x4000.
    let q8 = Format::Q8_0.quantise(&block(-254.0, [5.0, -5.0, 6.0]));
    assert_eq!((&q8[..6], q8[19], q8.len()), (&[0, 0x40, 0x81, 3, 0xFD, 0][..], 3, 34));
    let q4 = Format::Q4_0.quantise(&block(-16.0, [16.0, -5.0, 6.0]));
    assert_eq!((&q4[..6], q4.len()), (&[0, 0x40, 0x80, 0xBF, 0x86, 0x88][..], 18));
}

#[test]
fn weights_at_and_beside_each_halfway_point() {
    for (format, most) in [(Format::Q8_0, 127), (Format::Q4_0, 8)] {
        let halves = (-most..most).map(|code| code as f32 + 0.5);
        let near = Vec::from_iter(halves.flat_map(|it| [it.next_down(), it, it.next_up()]));
        let with_extreme = |part: &[f32]| {
            [most as f32, -most as f32].map(|extreme| from_fn(|i| *part.get(i).unwrap_or(&extreme)))
        };
        check(format, &operands(&Vec::from_iter(near.chunks(31).flat_map(with_extreme))));
    }
}

#[test]
fn zeros_and_extremes_of_both_signs() {
    let mut blocks = vec![[0.0; 32], [0.75; 32], [-0.75; 32]];
    for first in 0..32 {
        let sign = if first % 2 == 0 { 1.0 } else { -1.0 };
        blocks.push(from_fn(|i| if i == first { sign } else { 0.0 }));
        // In Q4_0, the first of two such weights decides the sign of the scale.
        blocks.push(from_fn(|i| [0.3, sign, -sign][(i + 1).saturating_sub(first).min(2)]));
    }
    for format in Format::ALL {
        check(format, &operands(&blocks));
    }
}

#[test]
fn scales_of_every_magnitude() {
    let scaled = |exponent: i32| {
        floats_around(0.0, 2f32.powi(exponent), exponent as u64, 32).try_into().unwrap()
    };
    let operands = operands(&Vec::from_iter((-100..=18).map(scaled))).without_ties();
    for format in Format::ALL {
        check(format, &operands);
    }
}

#[test]
fn binary16_ties_of_a_scale_go_to_even() {
    for (format, divisor) in [(Format::Q8_0, 127.0), (Format::Q4_0, 8.0)] {
        check(format, &operands(&[2049.0, 2051.0].map(|scale| [scale * divisor; 32])));
    }
}

#[test]
fn weights_too_small_for_a_reciprocal_count_as_zeros() {
    let operands = operands(&[1e-37, -1e-38, 1e-40, 1e-45].map(|weight| [weight; 32]));
    each_backend(|_| {
        for format in Format::ALL {
            assert_eq!(
                format.layer(&operands).forward(&[1e30; 32], None, Placement::End),
                [0.0; 4]
            );
        }
    });
}
