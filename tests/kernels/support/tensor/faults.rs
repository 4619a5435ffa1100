//! Descriptors that every tensor call refuses.

use std::ptr::{null, null_mut};

use lanekit::ffi::lanekit::*;

use super::{Strided, writing_only};
use crate::support::{assert_ok, assert_status};

/// Asserts that `call` is refused with `status` and `words`, and changes no byte of `tensors`.
#[track_caller]
pub fn assert_refuses(
    tensors: &[&Strided],
    status: LkStatus,
    words: &str,
    call: impl FnOnce() -> LkStatus,
) {
    let got = writing_only(&[], tensors, call);
    assert_eq!(got, status, "expected {words:?} for {tensors:?}");
    assert_status(got, status, words);
}

/// Asserts that `call` takes `tensors`, which have two axes longer than 1. With each fault in each
/// descriptor, it must name `function` and that argument, and write nothing. The last `outputs` of
/// the tensors are written, and are `optional` if NULL is no fault there.
#[track_caller]
pub fn check_descriptors(
    function: &str,
    names: &[&str],
    tensors: &[&Strided],
    (outputs, optional): (usize, bool),
    call: impl Fn(&[*const LkTensor]) -> LkStatus,
) {
    let good = Vec::from_iter(tensors.iter().map(|tensor| tensor.descriptor()));
    let good_pointers = Vec::from_iter(good.iter().map(std::ptr::from_ref));
    for (index, name) in names.iter().enumerate() {
        let refuses = |bad: *const LkTensor, status, words: &str| {
            let mut pointers = good_pointers.clone();
            pointers[index] = bad;
            let words = format!("{function}: `{name}{words}");
            assert_refuses(tensors, status, &words, || call(&pointers));
        };
        for (bad, words) in invalid(good[index]) {
            refuses(&bad, LK_INVALID_ARGUMENT, words);
        }
        for (bad, words) in unsupported(good[index]) {
            refuses(&bad, LK_UNSUPPORTED, words);
        }
        let is_output = index >= names.len() - outputs;
        if is_output {
            let repeating = LkTensor { strides: pair(&[0, 1]), ..good[index] };
            refuses(&repeating, LK_INVALID_ARGUMENT, "->strides[0]` is 0");
            let crowded = LkTensor { strides: pair(&[1, 1]), ..good[index] };
            refuses(&crowded, LK_INVALID_ARGUMENT, "->strides` is [1, 1]");
        }
        if !(is_output && optional) {
            refuses(null(), LK_INVALID_ARGUMENT, "` is NULL");
        }
    }
    assert_ok(call(&good_pointers));
}

fn pair(values: &'static [i64; 2]) -> *mut i64 {
    values.as_ptr().cast_mut()
}

/// Variants of a `good` descriptor, with what the message says after the descriptor's name.
fn invalid(good: LkTensor) -> [(LkTensor, &'static str); 11] {
    let half_an_element = u64::from(good.dtype.bits / 16);
    [
        (LkTensor { ndim: 33, ..good }, "->ndim` is 33"),
        (LkTensor { ndim: -1, ..good }, "->ndim` is -1"),
        (LkTensor { shape: null_mut(), ..good }, "->shape` is NULL"),
        (LkTensor { shape: pair(&[2, -3]), ..good }, "->shape[1]` is -3"),
        (
            LkTensor { shape: pair(&[1 << 32, 1 << 31]), ..good },
            "->shape` is [4294967296, 2147483648]",
        ),
        (
            LkTensor { strides: pair(&[i64::MAX, 1]), ..good },
            "->strides` is [9223372036854775807, 1]",
        ),
        (LkTensor { shape: pair(&[1 << 23, (1 << 23) + 1]), ..good }, "->shape` is [8388608, "),
        (LkTensor { strides: pair(&[1 << 46, 1]), ..good }, "->strides` is [70368744177664, 1]"),
        (LkTensor { byte_offset: u64::MAX - 7, ..good }, "->byte_offset` is 18446744073709551608"),
        (LkTensor { data: null_mut(), ..good }, "->data` is NULL"),
        (LkTensor { byte_offset: half_an_element, ..good }, "->data + byte_offset` is 0x"),
    ]
}

fn unsupported(good: LkTensor) -> [(LkTensor, &'static str); 6] {
    let dtype = |code, bits, lanes| LkTensor { dtype: LkDataType { code, bits, lanes }, ..good };
    let gpu = LkDevice { device_type: 2, device_id: 0 };
    [
        (LkTensor { device: gpu, ..good }, "->device.device_type` is 2"),
        (dtype(LK_DTYPE_FLOAT, 32, 4), "->dtype` is "),
        (dtype(LK_DTYPE_FLOAT, 8, 1), "->dtype` is "),
        (dtype(LK_DTYPE_BFLOAT, 32, 1), "->dtype` is "),
        (dtype(LK_DTYPE_BOOL, 16, 1), "->dtype` is "),
        // A complex number.
        (dtype(5, 64, 1), "->dtype` is "),
    ]
}
