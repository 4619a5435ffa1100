//! A query has the same bits whatever else is in the call, and however that is computed.

use super::{Attention, ROUTES, Shape};
use crate::support::tensor::*;
use crate::support::*;

#[test]
fn alone_in_a_chunk_and_in_the_whole_prompt() {
    each_backend(|_| {
        let sizes = [[8, 16], [4, 32], [5, 3]];
        for (cache, sizes) in Dtype::COMPUTED_IN_F32.into_iter().zip(sizes) {
            let shape = Shape { heads: [2, 1], queries: 270, keys: 270, sizes };
            let prompt = Attention::seeded(shape, cache, Arrangement::IMPLICIT).causal();
            let whole = prompt.run();
            for chunk in [1, 2, 7, 100] {
                for start in (0..270).step_by(chunk as usize) {
                    let end = shape.keys.min(start + chunk);
                    let [k, v] = [&prompt.k, &prompt.v].map(|cache| cache.slice(1, 0..end));
                    let part = Attention::of([prompt.q.slice(1, start..end), k, v]).causal().run();
                    let what = format_args!("queries {start} to {end} of {prompt:?}");
                    assert_same_bits(&part.floats(), &whole.slice(1, start..end).floats(), what);
                }
            }
        }
    });
}

#[test]
fn without_the_other_heads_and_queries() {
    let shape = Shape { heads: [6, 2], queries: 5, keys: 150, sizes: [12, 16] };
    let call =
        Attention::dense(shape).masked(Dtype::F32, &[6, 5, 150], |index| index % 150 < index / 25);
    each_backend(|_| {
        let whole = call.run();
        for (head, query) in (0..30).map(|row| (row / 5, row % 5)) {
            let own = |it: &Strided| it.slice(0, head..head + 1).slice(1, query..query + 1);
            let [k, v] = [&call.k, &call.v].map(|it| it.slice(0, head / 3..head / 3 + 1));
            let mask = call.mask.as_ref().map(own);
            let alone = Attention { mask, ..Attention::of([own(&call.q), k, v]) }.run();
            assert_same_bits(
                &alone.floats(),
                &own(&whole).floats(),
                format_args!("{head}, {query}"),
            );
        }
    });
}

#[test]
fn whatever_hidden_keys_follow() {
    each_backend(|_| {
        for shape in ROUTES {
            let call = Attention::dense(shape);
            for seen in [1, 15, 16, 17, 127, 128, 129] {
                let [k, v] = [&call.k, &call.v].map(|cache| cache.slice(1, 0..seen));
                let want = Attention::of([call.q.clone(), k, v]).run().floats();
                let added = (0..shape.keys).map(|key| f64::from(key < seen).ln());
                let floats = Strided::dense(Dtype::F16, &[shape.keys], &Vec::from_iter(added));
                for masked in [
                    call.clone().masked(Dtype::Bool, &[shape.keys], |key| key < seen),
                    Attention { mask: Some(floats), ..call.clone() },
                ] {
                    let what = format_args!("{seen} keys of {masked:?}");
                    assert_same_bits(&masked.run().floats(), &want, what);
                }
            }
        }
    });
}

#[test]
fn in_any_layout_and_from_any_type_with_the_same_values() {
    each_backend(|_| {
        for shape in ROUTES {
            for cache in [Dtype::F16, Dtype::Bf16] {
                let narrow = Attention::seeded(shape, cache, Arrangement::IMPLICIT);
                let inputs = [&narrow.q, &narrow.k, &narrow.v];
                let wide = inputs.map(|it| Strided::dense(Dtype::F32, it.shape(), &it.values()));
                let want = Attention::of(wide).run().floats();
                for [layout, of_output] in Arrangement::PAIRS {
                    let call = Attention::of(inputs.map(|it| it.arranged(layout)));
                    let out = call.output(Dtype::F32, of_output);
                    assert_ok(call.status(&out));
                    assert_same_bits(&out.floats(), &want, format_args!("{call:?}"));
                }
            }
        }
    });
}

#[test]
fn where_threads_take_bands_or_blocks() {
    let bands = [
        Shape { heads: [5, 1], queries: 61, keys: 140, sizes: [5, 3] },
        Shape { heads: [30, 30], queries: 1, keys: 130, sizes: [4, 16] },
    ];
    each_backend(|_| {
        for shape in ROUTES.into_iter().chain(bands) {
            let call = Attention::dense(shape);
            // The first block is hidden from every second query.
            let sees = |index| index % shape.keys >= index / shape.keys % 2 * 128;
            let masked = call.clone().masked(Dtype::F32, &[shape.queries, shape.keys], sees);
            for call in [call.clone().causal(), call, masked] {
                assert_same_when_shared(format_args!("{call:?}"), || call.run().floats());
            }
        }
    });
}

/// A wave has 65,536 floats for the sums of its blocks. These calls need 14,592 and 7,392 for each
/// block, so their nine blocks take three waves and two.
#[test]
fn where_threads_take_blocks_in_several_waves() {
    let band = Attention::dense(Shape { heads: [1, 1], queries: 90, keys: 1100, sizes: [4, 145] });
    let shapes = [[7, 2, 2, 4], [1, 1, 1100, 4], [1, 1, 1100, 256]];
    let few =
        [0, 1, 2].map(|it| Strided::seeded(Dtype::F16, &shapes[it], Arrangement::IMPLICIT, 1));
    let calls = [band.causal(), Attention::of(few)];
    each_backend(|_| {
        for call in &calls {
            assert_same_when_shared(format_args!("{call:?}"), || call.run().floats());
        }
    });
}

/// Many queries on a few keys take a SIMD lane each, and a single one does not.
#[test]
fn on_a_few_keys_alone_and_among_many() {
    each_backend(|_| {
        for keys in 1..=5 {
            let dense =
                Attention::dense(Shape { heads: [1, 1], queries: 37, keys, sizes: [13, 3] });
            let masked = |dtype| dense.clone().masked(dtype, &[1, 37, keys], |index| index % 3 > 0);
            for call in [dense.clone(), masked(Dtype::Bool), masked(Dtype::F32)] {
                let whole = call.run();
                for query in 0..37 {
                    let own = |it: &Strided| it.slice(1, query..query + 1);
                    let (mask, k, v) =
                        (call.mask.as_ref().map(own), call.k.clone(), call.v.clone());
                    let alone = Attention { mask, ..Attention::of([own(&call.q), k, v]) }.run();
                    assert_same_bits(
                        &alone.floats(),
                        &own(&whole).floats(),
                        format_args!("{query} of {call:?}"),
                    );
                }
            }
        }
    });
}

/// Short values have a route of their own, which longer ones with the same first columns do not take.
#[test]
fn on_a_few_keys_with_short_values_and_long_ones() {
    each_backend(|_| {
        for (keys, queries) in (1..=4).flat_map(|keys| [(keys, 3), (keys, 37)]) {
            let dense = Attention::dense(Shape { heads: [6, 2], queries, keys, sizes: [5, 13] });
            let masked =
                |dtype| dense.clone().masked(dtype, &[queries, keys], |index| index % 3 > 0);
            for call in
                [dense.clone(), dense.clone().causal(), masked(Dtype::Bool), masked(Dtype::F32)]
            {
                let short = Attention { v: call.v.slice(2, 0..3), ..call.clone() };
                assert_same_bits(
                    &short.run().floats(),
                    &call.run().slice(2, 0..3).floats(),
                    format_args!("{call:?}"),
                );
            }
        }
    });
}
