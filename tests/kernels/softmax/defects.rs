//! The right values where hpt 0.1.3 is wrong. An axis out of range is among the refusals.

use super::{Function, Operands};
use crate::support::each_backend;
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;

/// Asserts that the softmax of `x` on axis 0 is `want` to within `bound`, in every layout.
#[track_caller]
fn check(types: [Dtype; 2], shape: &[i64], x: &[f64], want: &[f64], bound: f64) {
    let want = Vec::from_iter(want.iter().map(|&y| Expected::Near(y, bound)));
    let operands = Operands::new(Function::Softmax, types, shape, 0, &[x.into()]);
    each_backend(|_| operands.expect(&want, &Arrangement::PAIRS));
}

#[test]
fn a_transposed_view_is_written_whole() {
    let want = [0.090, 0.016, 0.245, 0.117, 0.665, 0.867];
    check([F32; 2], &[3, 2], &[0.0, 3.0, 1.0, 5.0, 2.0, 7.0], &want, 5e-4);
}

#[test]
fn unsigned_and_bool_input_does_not_wrap() {
    for dtype in [U8, Bool] {
        check([dtype, F16], &[3], &[1.0, 0.0, 1.0], &[0.4223, 0.1554, 0.4223], 5e-5);
    }
}

#[test]
fn signed_input_does_not_wrap() {
    check([I32, F32], &[2], &[i32::MIN.into(), i32::MAX.into()], &[0.0, 1.0], 0.0);
}

#[test]
fn sums_of_16_bits_do_not_stall() {
    for dtype in [F16, Bf16] {
        check([dtype; 2], &[4096, 2], &[0.0; 8192], &[1.0 / 4096.0; 8192], 0.0);
    }
}

#[test]
fn a_large_row_sums_to_1_on_either_axis() {
    let mut rows = vec![vec![0.0; 500_009]; 2];
    rows.iter_mut().for_each(|row| row[70_000] = 2.3);
    let operands = Operands::rows(Function::Softmax, [F32; 2], &rows);
    each_backend(|_| {
        for &layouts in &Arrangement::PAIRS[..2] {
            for row in operands.run(layouts).values().chunks(500_009) {
                let sum = accurate_sum(row.iter().copied());
                assert!((sum - 1.0).abs() < 69.0 * F32.unit(), "{sum} in {layouts:?}");
            }
        }
    });
}

#[test]
fn an_infinity_makes_its_whole_row_nan() {
    check([F32; 2], &[5], &[2.5, 7.0, f64::INFINITY, -1.0, 0.5], &[f64::NAN; 5], 0.0);
}
