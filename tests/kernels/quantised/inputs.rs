//! What quantising the inputs does to a result, at every magnitude.

use std::iter::zip;

use super::Format;
use super::model::{Block, LEAST_PEAK, padded_blocks, peak};
use crate::products::Operands;
use crate::support::activation::*;
use crate::support::*;

/// An output with exact inputs, and the most that it may be off. Each input is off by up to 1/254
/// of its block's peak, and each block of the sum is rounded twice.
fn exact_and_bound(x: &[f32], weights: &[Block]) -> (f64, f64) {
    let (mut sum, mut bound) = (0.0, 0.0);
    for (x, Block { scale, codes }) in zip(padded_blocks(x), weights) {
        let step = f64::from(peak(&x)) / 254.0;
        for (x, &code) in zip(x.map(f64::from), codes) {
            let weight = f64::from(*scale) * f64::from(code);
            sum += x * weight;
            bound += weight.abs() * (step + (weights.len() + 5) as f64 * U * (x.abs() + step));
        }
        bound += f64::from(f32::from_bits(1));
    }
    (sum, bound)
}

/// Asserts the bound, and returns the greatest share of it that an output takes.
#[track_caller]
fn check_bound(format: Format, operands: &Operands) -> f64 {
    let (layer, [_, n, k]) = (format.layer(operands), operands.sizes);
    let weights = format.decode(&layer.blocks(Placement::End));
    let (got, mut share) = (layer.forward(&operands.a, None, Placement::End), 0f64);
    for (row, (x, got)) in zip(operands.a.chunks(k), got.chunks(n)).enumerate() {
        for (weights, &got) in zip(weights.chunks(k.div_ceil(32)), got) {
            let (want, bound) = exact_and_bound(x, weights);
            let error = (f64::from(got) - want).abs();
            assert!(error <= bound, "{format:?}, row {row}: {got:e}, not {want:e} ± {bound:e}");
            share = share.max(error / bound);
        }
    }
    share
}

fn unbiased(sizes: [usize; 3]) -> Operands {
    Operands { bias: None, ..Operands::seeded(sizes) }
}

#[test]
fn the_error_is_bounded_from_subnormal_inputs_to_huge_ones() {
    let peaks = [0.0, 1e-44, 1e-39, LEAST_PEAK / 9.0, LEAST_PEAK, 1e-30, 1e-9, 1.0, 1e9, 1e35];
    let mut operands = unbiased([peaks.len(), 243, 70]);
    for (row, peak) in zip(operands.a.chunks_mut(70), peaks) {
        row.iter_mut().for_each(|x| *x *= peak);
    }
    each_backend(|_| Format::ALL.into_iter().for_each(|it| _ = check_bound(it, &operands)));
}

#[test]
fn the_greatest_floats_overflow_nothing_that_fits() {
    let mut operands = unbiased([3, 419, 40]);
    operands.weights.iter_mut().for_each(|weight| *weight /= 64.0);
    operands.a.iter_mut().for_each(|x| *x *= f32::MAX);
    (operands.a[3], operands.a[79]) = (f32::MAX, f32::MIN);
    each_backend(|_| Format::ALL.into_iter().for_each(|it| _ = check_bound(it, &operands)));
}

#[test]
fn an_outlier_coarsens_only_its_own_block() {
    // The weights ignore the middle block, so it adds nothing to the bound.
    let mut operands = unbiased([2, 179, 96]);
    operands.weights[32 * 179..64 * 179].fill(0.0);
    operands.a[40] = 1e20;
    each_backend(|_| Format::ALL.into_iter().for_each(|it| _ = check_bound(it, &operands)));
}

#[test]
fn the_bound_is_tight() {
    let mut operands =
        Operands { a: vec![0.499; 32], weights: vec![1.0; 32 * 513], ..unbiased([1, 513, 32]) };
    operands.a[0] = 127.0;
    operands.weights[..513].fill(0.0);
    each_backend(|_| {
        Format::ALL.into_iter().for_each(|it| assert!(check_bound(it, &operands) > 0.99))
    });
}

#[test]
fn an_input_that_is_not_finite_makes_its_row_nan_and_no_other() {
    each_backend(|_| {
        for format in Format::ALL {
            for (sizes @ [m, n, k], number) in [([7, 235, 70], RELU), ([2, 17, 6200], IDENTITY)] {
                let activation = Activation::new(number, &[]);
                let mut operands = Operands { activation, ..Operands::seeded(sizes) };
                // It shows even where the weights are zeros.
                operands.weights.iter_mut().step_by(n).for_each(|weight| *weight = 0.0);
                let layer = format.layer(&operands);
                let clean = layer.forward(&operands.a, None, Placement::End);
                for bad in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                    for (row, col) in [(0, 0), (1, 31), (m / 2, 45), (m - 1, k - 1)] {
                        let (mut x, mut want) = (operands.a.clone(), clean.clone());
                        x[row * k + col] = bad;
                        want[row * n..][..n].fill(f32::NAN);
                        let what = format_args!("{format:?} of {sizes:?}, {bad} at {row}, {col}");
                        assert_same_bits(&layer.forward(&x, None, Placement::End), &want, what);
                    }
                }
            }
        }
    });
}
