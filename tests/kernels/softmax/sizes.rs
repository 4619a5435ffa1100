//! Both sides of each size at which a call changes its route.

use super::{Function, Operands};
use crate::support::each_backend;
use crate::support::tensor::Arrangement;
use crate::support::tensor::Dtype::{self, *};

/// Checks all four functions on each `[rows, length]`.
fn check(dtype: Dtype, shapes: impl IntoIterator<Item = [i64; 2]>) {
    for shape in shapes {
        for function in Function::ALL {
            let operands = Operands::seeded(function, [dtype; 2], &shape, 1);
            let expected = operands.model();
            // These three still have both kernels, and a copy on either side.
            let few = [0, 1, 5].map(|pair| Arrangement::PAIRS[pair]);
            let layouts = if expected.len() > 30_000 { &few[..] } else { &Arrangement::PAIRS };
            each_backend(|_| operands.expect(&expected, layouts));
        }
    }
}

fn grid(counts: &[i64], lengths: &[i64]) -> Vec<[i64; 2]> {
    counts.iter().flat_map(|&rows| lengths.iter().map(move |&len| [rows, len])).collect()
}

#[test]
fn every_short_length() {
    check(F32, (1..=66).map(|len| [19, len]));
    for dtype in [F64, F16, Bf16] {
        check(dtype, grid(&[19], &[1, 2, 3, 8, 15, 16, 17, 55, 56, 57]));
    }
}

#[test]
fn lengths_around_a_block() {
    for dtype in Dtype::FLOATS {
        check(dtype, grid(&[1, 9], &[255, 256, 257]));
    }
}

#[test]
fn counts_of_rows_around_a_group() {
    check(F32, grid(&[1, 2, 7, 8, 9, 15, 16, 17, 79, 80, 81], &[3, 17, 57]));
    check(F32, grid(&[1023, 1024, 1025], &[3]));
    for dtype in [F64, F16, Bf16] {
        check(dtype, grid(&[7, 8, 9, 16, 17, 80, 81], &[18]));
    }
}

/// Side by side, these rows put all their elements into two sets of L1.
#[test]
fn large_counts_of_rows_that_crowd_the_cache() {
    check(F32, [[512, 21], [512, 70]]);
    check(F64, [[256, 21]]);
}

#[test]
fn large_counts_of_rows() {
    check(F32, [[1024, 17], [1025, 57]]);
    check(F64, [[1025, 17]]);
    check(Bf16, [[1025, 17]]);
}

#[test]
fn large_rows_around_a_piece() {
    check(F32, [[1, 32_767], [1, 32_768], [2, 32_769]]);
    check(F64, [[1, 32_769]]);
    check(F16, [[1, 32_768], [1, 32_769]]);
}

#[test]
fn large_groups_around_the_size_of_the_buffer() {
    check(F32, [[1, 131_073], [16, 8193]]);
    check(F64, [[1, 65_537], [81, 821]]);
    check(Bf16, [[1024, 129]]);
}

/// Side by side, these rows go through each pass in pieces.
#[test]
fn large_rows_around_a_piece_of_positions() {
    check(F32, [[9, 1024], [9, 1025], [16, 2049], [131, 1027]]);
    check(F64, [[9, 1025], [70, 2050]]);
    check(Bf16, [[12, 1025], [131, 1027]]);
}

#[test]
fn sixteen_bit_rows_of_every_tail() {
    for dtype in [F16, Bf16] {
        check(dtype, (57..=97).map(|len| [10, len]).chain([[1, 5], [4, 64], [1, 257], [3, 2100]]));
    }
}
