//! Empty tensors, extreme scores and the options.

use std::ptr::null;

use lanekit::ffi::attention::*;

use super::{Attention, ROUTES, Shape};
use crate::support::tensor::*;
use crate::support::*;

const SMALL: Shape = Shape { heads: [4, 2], queries: 3, keys: 5, sizes: [4, 6] };

#[test]
fn no_keys_give_zeros() {
    each_backend(|_| {
        for [layout, of_output] in Arrangement::PAIRS {
            for queries in [1, 9] {
                let call =
                    Attention::seeded(Shape { queries, keys: 0, ..SMALL }, Dtype::F16, layout);
                let masked = call.clone().masked(Dtype::Bool, &[4, queries, 0], |_| true);
                for call in [call.clone().causal(), call, masked] {
                    call.check_into(&call.output(Dtype::F32, of_output));
                }
            }
        }
        // The empty start of a cache has the strides of the whole.
        let full = Attention::dense(SMALL);
        Attention::of([full.q, full.k.slice(1, 0..0), full.v.slice(1, 0..0)]).check();
    });
}

#[test]
fn an_empty_output_is_accepted() {
    let shapes = [
        Shape { queries: 0, ..SMALL },
        Shape { heads: [0, 2], ..SMALL },
        Shape { heads: [0, 0], ..SMALL },
        Shape { sizes: [4, 0], ..SMALL },
    ];
    let no_items = SMALL.of_inputs().map(|[heads, tokens, size]| {
        Strided::unwritten(Dtype::F32, &[0, heads, tokens, size], Arrangement::IMPLICIT)
    });
    for call in shapes.map(Attention::dense).into_iter().chain([Attention::of(no_items)]) {
        assert_ok(call.status(&call.output(Dtype::F32, Arrangement::IMPLICIT)));
    }
}

#[test]
fn scores_far_from_zero_overflow_nothing() {
    // With one key in the lead by so much, the result is exactly its value.
    each_backend(|_| {
        for (queries, leader) in [(1, 0), (1, 200), (7, 129), (7, 299)] {
            for [lead, rest] in [[1e38, -1e38], [2e4, 1e4], [-1e30, -2e30]] {
                let shape = Shape { heads: [1, 1], queries, keys: 300, sizes: [4, 16] };
                let [q, k, _] = shape.of_inputs();
                let keys = (0..300).flat_map(|key| [if key == leader { lead } else { rest }; 4]);
                let call = Attention {
                    q: Strided::filled(Dtype::F32, &q, Arrangement::IMPLICIT, 0.5),
                    k: Strided::dense(Dtype::F32, &k, &Vec::<f64>::from_iter(keys)),
                    ..Attention::dense(shape)
                };
                let want = call.v.slice(1, leader..leader + 1).values().repeat(queries as usize);
                assert_eq!(call.run().values(), want, "{lead:e} at key {leader}");
            }
        }
    });
}

#[test]
fn sharp_and_flat_weights_match_the_model() {
    each_backend(|_| {
        for shape in ROUTES {
            for scale in [1e-30, 3.0, -40.0] {
                Attention { scale, ..Attention::dense(shape) }.check();
            }
        }
    });
}

#[test]
fn null_options_are_the_defaults() {
    let LkAttentionOptions { struct_size, causal, scale } =
        default_options(lk_attention_options_init);
    assert_eq!((struct_size, causal, scale), (size_of::<LkAttentionOptions>(), 0, 0.0));
    each_backend(|_| {
        let call = Attention { scale: 0.5, ..Attention::dense(SMALL) };
        let out = call.output(Dtype::F32, Arrangement::IMPLICIT);
        assert_ok(call.status_with(null(), &out));
        assert_eq!(out.bits(), call.run().bits());
    });
}

#[test]
fn options_can_grow() {
    let call = Attention::dense(SMALL);
    let out = call.output(Dtype::F32, Arrangement::IMPLICIT);
    check_options_can_grow(lk_attention_options_init, |options| call.status_with(options, &out));
}
