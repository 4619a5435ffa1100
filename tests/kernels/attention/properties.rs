//! Shapes, types, layouts and masks against the model.

use std::array::from_fn;

use proptest::prelude::*;
use proptest::sample::select;

use super::{Attention, Shape};
use crate::support::tensor::*;
use crate::support::*;

fn any_shape() -> impl Strategy<Value = Shape> {
    let queries = prop_oneof![3 => 1..3i64, 2 => 3..15i64];
    let keys = prop_oneof![1..20i64, 120..140i64, 20..300i64];
    let size = || prop_oneof![1..20i64, select(vec![4, 16, 32, 80])];
    (1..3i64, 1..4i64, queries, keys, [size(), size()]).prop_map(
        |(key_heads, group, queries, keys, sizes)| Shape {
            heads: [key_heads * group, key_heads],
            queries,
            keys,
            sizes,
        },
    )
}

/// `shape` with an extent of 1 on the axes whose bits are set in `axes`.
fn thinned(shape: &[i64], axes: u8) -> Vec<i64> {
    let extent = |(axis, &extent)| if (axes >> axis) & 1u8 == 1 { 1 } else { extent };
    shape.iter().enumerate().map(extent).collect()
}

#[test]
fn any_call_matches_the_model() {
    let batches = select(vec![vec![], vec![], vec![2], vec![2, 1], vec![2, 3]]);
    let types = prop::array::uniform4(select(&Dtype::COMPUTED_IN_F32[..]));
    let masks = select(vec![Dtype::Bool, Dtype::F32, Dtype::F16, Dtype::Bf16]);
    let masks = prop::option::of((masks, 0..32u8, 0..4usize));
    let options = (any::<bool>(), select(vec![0.0, 0.0, 1.0, -0.3, 20.0]));
    let inputs = (any_shape(), batches, [0..4u8, 0..4u8], types, layouts::<5>(4), masks, options);
    each_backend(|_| {
        proptest!(seeded(300), |(case in &inputs)| {
            let (shape, batch, shared, types, layouts, mask, options) = case;
            let tensors = from_fn(|index| {
                let batch = thinned(&batch, [0, shared[0], shared[1]][index]);
                let shape = [&batch[..], &shape.of_inputs()[index]].concat();
                Strided::seeded(types[index], &shape, layouts[index], index as u64)
            });
            let mut call = Attention::of(tensors);
            (call.causal, call.scale) = options;
            if let Some((dtype, repeated, missing)) = mask {
                let shape = thinned(&call.shape_ending_in(shape.keys), repeated);
                call = call.masked(dtype, &shape[missing..], |index| index * index % 7 != 1);
                call.mask = call.mask.map(|mask| mask.arranged(layouts[3]));
            }
            call.check_into(&call.output(types[3], layouts[4]));
        });
    });
}

#[test]
fn every_tile_matches_the_model() {
    each_backend(|_| {
        for queries in 1..=13 {
            // A few queries read a cache of each type where it lies.
            for &cache in &Dtype::COMPUTED_IN_F32[..if queries <= 4 { 3 } else { 1 }] {
                let shape = Shape { heads: [1, 1], queries, keys: 117, sizes: [20, 112] };
                Attention::seeded(shape, cache, Arrangement::WINDOW).check();
            }
        }
    });
}

#[test]
fn every_number_of_keys_matches_the_model() {
    each_backend(|_| {
        for keys in (1..=66).chain(126..=146).chain(255..=258) {
            for queries in [1, 7] {
                Attention::dense(Shape { heads: [1, 1], queries, keys, sizes: [4, 16] }).check();
            }
        }
    });
}

#[test]
fn several_bands_of_queries_match_the_model() {
    // 5 x 61 queries are two bands, of which the second starts within a position's heads.
    let call = Attention::dense(Shape { heads: [5, 1], queries: 61, keys: 140, sizes: [5, 3] });
    each_backend(|_| {
        call.check();
        call.clone().causal().masked(Dtype::F32, &[5, 61, 140], |index| index % 11 > 0).check();
    });
}

#[test]
fn a_large_prompt_and_a_long_context_match_the_model() {
    for (queries, keys) in [(500, 500), (1, 20_000)] {
        let shape = Shape { heads: [3, 1], queries, keys, sizes: [64; 2] };
        let call = Attention::seeded(shape, Dtype::F16, Arrangement::IMPLICIT).causal();
        let out = call.output(Dtype::F32, Arrangement::IMPLICIT);
        let outputs = [(&out, super::model::expected(&call))];
        assert_right_on_any_threads(format_args!("{shape:?}"), outputs, |[out]| call.status(out));
    }
}
