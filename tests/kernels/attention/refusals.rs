//! The shapes, types and options that `lk_attention` refuses. The hosts spoil its descriptors.

use lanekit::ffi::attention::*;
use lanekit::ffi::lanekit::*;

use super::Attention;
use crate::support::tensor::*;
use crate::support::*;

const NAMES: [&str; 5] = ["q", "k", "v", "mask", "out"];
const SHAPES: [&[i64]; 5] = [&[2, 4, 3, 8], &[2, 2, 5, 8], &[2, 2, 5, 6], &[3, 5], &[2, 4, 3, 6]];

/// A valid call and its output, but that the tensor `name` has this type, and this shape if any.
fn arguments(name: &str, dtype: Dtype, shape: Option<&[i64]>) -> (Attention, Strided) {
    let [q, k, v, mask, out] = std::array::from_fn(|index| {
        let (dtype, shape) = if NAMES[index] == name { (dtype, shape) } else { (Dtype::F32, None) };
        Strided::filled(dtype, shape.unwrap_or(SHAPES[index]), Arrangement::IMPLICIT, index as f64)
    });
    (Attention { mask: Some(mask), ..Attention::of([q, k, v]) }, out)
}

#[test]
fn shapes_that_do_not_fit() {
    let faults: [(&str, &[i64], &str); 17] = [
        ("q", &[3, 8], "be (..., heads, queries, size)"),
        ("q", &[2, 4, 3, 0], "be (..., heads, queries, size), with a size of at least 1"),
        ("k", &[2, 5, 8], "have the axes of `q->shape`"),
        ("k", &[3, 2, 5, 8], "have the axes of `q->shape`"),
        ("k", &[2, 2, 5, 7], "have the last extent of `q->shape`"),
        ("k", &[2, 3, 5, 8], "have a number of heads that divides"),
        ("k", &[2, 8, 5, 8], "have a number of heads that divides"),
        ("k", &[2, 0, 5, 8], "have a number of heads that divides"),
        ("v", &[1, 2, 2, 5, 6], "have the axes of `q->shape`"),
        ("v", &[2, 1, 5, 6], "have the heads and the tokens of `k->shape`"),
        ("v", &[2, 2, 4, 6], "have the heads and the tokens of `k->shape`"),
        ("out", &[2, 4, 3, 8], "be [2, 4, 3, 6]"),
        ("out", &[1, 4, 3, 6], "be [2, 4, 3, 6]"),
        ("out", &[8, 3, 6], "be [2, 4, 3, 6]"),
        ("mask", &[5, 3], "broadcast to [2, 4, 3, 5]"),
        ("mask", &[2, 3, 5], "broadcast to"),
        ("mask", &[1, 2, 4, 3, 5], "broadcast to"),
    ];
    for (name, shape, rule) in faults {
        let (call, out) = arguments(name, Dtype::F32, Some(shape));
        let words = format!("lk_attention: `{name}->shape` is {shape:?}; it must {rule}");
        assert_refuses(&call.tensors(&out), LK_INVALID_ARGUMENT, &words, || call.status(&out));
    }
}

#[test]
fn other_types() {
    for name in NAMES {
        for dtype in Dtype::ALL {
            let (call, out) = arguments(name, dtype, None);
            if Dtype::COMPUTED_IN_F32.contains(&dtype) || (name, dtype) == ("mask", Dtype::Bool) {
                assert_ok(call.status(&out));
            } else {
                let words = format!("`{name}->dtype` is ");
                assert_refuses(&call.tensors(&out), LK_UNSUPPORTED, &words, || call.status(&out));
            }
        }
    }
}

#[test]
fn options() {
    let faults: [Fault<LkAttentionOptions>; 4] = [
        ("`options->causal` is 2", |options| options.causal = 2),
        ("`options->scale` is NaN", |options| options.scale = f32::NAN),
        ("`options->scale` is 3e38", |options| options.scale = 3e38),
        ("`options->scale` is -inf", |options| options.scale = f32::NEG_INFINITY),
    ];
    let (call, out) = arguments("q", Dtype::F32, None);
    for (words, fault) in faults {
        let mut options = default_options(lk_attention_options_init);
        fault(&mut options);
        assert_refuses(&[&out], LK_INVALID_ARGUMENT, words, || call.status_with(&options, &out));
    }
}
