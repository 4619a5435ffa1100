//! What `lk_linear_*` refuses.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::linear::*;

use super::call::Linear;
use crate::products::Operands;
use crate::support::*;

/// The status of making a layer, which is then freed.
fn create(
    sizes: [usize; 2],
    weights: *const f32,
    bias: *const f32,
    options: *const LkLinearOptions,
) -> LkStatus {
    Linear::try_new(sizes, weights, bias, options).err().unwrap_or(LK_OK)
}

/// A layer of three inputs and two outputs.
fn layer() -> Linear {
    Linear::new(true, Type::F32, &Operands::seeded([1, 2, 3]))
}

#[test]
fn new_refuses_sizes_and_pointers() {
    let weights = [1.0f32; 8];
    let (x, odd) = (weights.as_ptr(), weights.as_ptr().wrapping_byte_add(1));
    assert_invalid(create([0, 2], x, x, null()), "`inputs` is 0");
    assert_invalid(create([2, 0], x, x, null()), "`outputs` is 0");
    assert_invalid(create([1 << 32; 2], x, x, null()), "is of size");
    assert_invalid(create([2, 2], null(), x, null()), "`weights` is NULL");
    assert_invalid(create([2, 2], odd, x, null()), "`weights` is 0x");
    assert_invalid(create([2, 2], x, odd, null()), "`bias` is 0x");
    assert_invalid(unsafe { lk_linear_new(2, 2, x, x, null(), null_mut()) }, "`layer` is NULL");
}

#[test]
fn new_refuses_options() {
    let faults: [Fault<LkLinearOptions>; 9] = [
        ("layout` is 2", |options| options.layout = LkWeightLayout(2)),
        ("layout` is -1", |options| options.layout = LkWeightLayout(-1)),
        ("storage` is 5", |options| options.storage = LkWeightStorage(5)),
        ("storage` is -1", |options| options.storage = LkWeightStorage(-1)),
        ("activation` is 14", |options| options.activation = LkActivation(14)),
        ("activation` is -1", |options| options.activation = LkActivation(-1)),
        ("reserved` is 1", |options| options.reserved = 1),
        ("params` is NULL", |options| options.activation = LK_PRELU),
        ("params` is 0x", |options| {
            (options.activation, options.params) = (LK_ELU, std::ptr::without_provenance(1));
        }),
    ];
    for (words, fault) in faults {
        let mut options = default_options(lk_linear_options_init);
        fault(&mut options);
        assert_invalid(create([1, 1], &1.0, null(), &options), words);
    }
}

#[test]
fn forward_refuses_pointers_and_strides() {
    let layer = layer();
    check_pointers(["x", "y"], |[x, y]| _ = layer.call(2, (x, 0), (null(), 0), (y, 0)));
    for (words, rows, [x_stride, residual_stride, y_stride]) in [
        ("`x_stride` is 2", 2, [2, 0, 0]),
        ("`residual_stride` is 1", 2, [0, 1, 0]),
        ("`y_stride` is 1", 2, [0, 0, 1]),
        ("`rows` is", usize::MAX, [0; 3]),
        ("`residual_stride` is 18446744073709551615", 3, [0, usize::MAX, 0]),
        ("`y_stride` is 18446744073709551615", 3, [0, 0, usize::MAX]),
    ] {
        check_refusal(words, |x| {
            let status = layer.call(rows, (x, x_stride), (x, residual_stride), (x, y_stride));
            assert_eq!(status, LK_INVALID_ARGUMENT, "{words}");
        });
    }
    check_refusal("`residual` is 0x", |x| {
        _ = layer.call(2, (x, 0), (x.wrapping_byte_add(1), 0), (x, 0));
    });
}

#[test]
fn no_rows_need_no_arrays_and_one_row_needs_no_strides() {
    let (layer, x, residual, mut y) = (layer(), [1.0, 2.0, 3.0], [4.0, 5.0], [f32::NAN; 2]);
    assert_ok(layer.call(0, (null(), 0), (null(), 0), (null_mut(), 0)));
    assert_ok(layer.call(1, (x.as_ptr(), 1), (residual.as_ptr(), 1), (y.as_mut_ptr(), 1)));
    assert_eq!(y[..], layer.forward(&x, Some(&residual), Placement::End));
}

#[test]
fn only_free_takes_a_null_layer() {
    check_refusal("`layer` is NULL", |x| {
        let status = unsafe { lk_linear_forward(null(), 1, x, 0, x, 0, x, 0) };
        assert_eq!(status, LK_INVALID_ARGUMENT);
    });
    for query in [lk_linear_inputs, lk_linear_outputs, lk_linear_bytes, lk_linear_blocks_size] {
        check_refusal("`layer` is NULL", |_| assert_eq!(unsafe { query(null()) }, 0));
    }
    unsafe { lk_linear_free(null_mut()) };
    assert_accepted();
}
