//! Which keys a query sees.

use super::{Attention, ROUTES, Shape};
use crate::support::tensor::*;
use crate::support::*;

const MASKS: [Dtype; 4] = [Dtype::Bool, Dtype::F32, Dtype::F16, Dtype::Bf16];

/// The same tensor, with `value` throughout the tokens that are `chosen`.
fn with_tokens(tensor: &Strided, chosen: impl Fn(i64) -> bool, value: f64) -> Strided {
    let (&[_, tokens, size], mut values) = (tensor.shape().last_chunk().unwrap(), tensor.values());
    for (row, token) in values.chunks_mut(size as usize).zip((0..tokens).cycle()) {
        if chosen(token) {
            row.fill(value);
        }
    }
    Strided::dense(tensor.dtype, tensor.shape(), &values)
}

/// The same call, with `value` in the keys and the values that are `chosen`.
fn poisoned(call: &Attention, chosen: impl Fn(i64) -> bool, value: f64) -> Attention {
    let [k, v] = [&call.k, &call.v].map(|tensor| with_tokens(tensor, &chosen, value));
    Attention { k, v, ..call.clone() }
}

#[test]
fn the_last_causal_query_sees_the_last_key() {
    // Equal scores give the mean of the values that a query sees.
    let run = |queries: i64| {
        let zeros =
            |tokens| Strided::filled(Dtype::F32, &[1, tokens, 1], Arrangement::IMPLICIT, 0.0);
        let v = Strided::dense(Dtype::F32, &[1, 2, 1], &[2.0, 6.0]);
        Attention::of([zeros(queries), zeros(2), v]).causal().run().values()
    };
    each_backend(|_| {
        assert_eq!([1, 2, 4].map(run), [&[4.0][..], &[2.0, 4.0], &[0.0, 0.0, 2.0, 4.0]]);
    });
}

#[test]
fn causal_queries_before_the_first_key_give_zeros() {
    each_backend(|_| {
        for (queries, keys) in [(3, 1), (30, 17), (350, 130)] {
            Attention::dense(Shape { heads: [2, 1], queries, keys, sizes: [4, 3] })
                .causal()
                .check();
        }
    });
}

#[test]
fn causal_has_the_bits_of_its_mask() {
    each_backend(|_| {
        for shape @ Shape { queries, keys, .. } in ROUTES {
            let sees = |index| index % keys <= index / keys + keys - queries;
            let masked = Attention::dense(shape).masked(Dtype::Bool, &[queries, keys], sees);
            let want = Attention::dense(shape).causal().run().floats();
            assert_same_bits(&masked.run().floats(), &want, format_args!("{shape:?}"));
        }
    });
}

#[test]
fn windows_single_keys_and_queries_that_see_nothing() {
    each_backend(|_| {
        for (shape @ Shape { heads, queries, keys, .. }, dtype) in ROUTES.into_iter().zip(MASKS) {
            let windows = [0..0, 0..1, keys - 1..keys, 128..129, 100..131, 0..keys];
            for turn in 0..windows.len() {
                let window = |row: i64| &windows[(turn + row as usize) % windows.len()];
                let sees = |index| window(index / keys).contains(&(index % keys));
                Attention::dense(shape).masked(dtype, &[heads[0], queries, keys], sees).check();
            }
            let blind = Attention::dense(shape).masked(dtype, &[], |_| false);
            poisoned(&blind, |_| true, f64::NAN).check();
        }
    });
}

#[test]
fn any_byte_but_zero_is_true() {
    let shape = Shape { heads: [1, 1], queries: 1, keys: 256, sizes: [4, 3] };
    let bytes = Vec::from_iter(0..256);
    let mask = Some(Strided::from_bits(Dtype::Bool, &[256], Arrangement::IMPLICIT, &bytes));
    each_backend(|_| Attention { mask: mask.clone(), ..Attention::dense(shape) }.check());
}

#[test]
fn the_lowest_float_outweighs_any_ordinary_score() {
    each_backend(|_| {
        for shape in ROUTES {
            let sees = |key| key >= 130 || key % 50 == 49;
            let hidden = Attention::dense(shape).masked(Dtype::Bool, &[shape.keys], sees);
            let added = (0..shape.keys).map(|key| if sees(key) { 0.0 } else { f32::MIN });
            let mask = Some(Strided::dense(Dtype::F32, &[shape.keys], &Vec::from_iter(added)));
            let got = Attention { mask, ..hidden.clone() }.run().floats();
            assert_same_bits(&got, &hidden.run().floats(), format_args!("{shape:?}"));
        }
    });
}

#[test]
fn the_lowest_float_hides_no_key() {
    // It swallows every score, so the weights are even.
    let call = Attention::dense(Shape { heads: [1, 1], queries: 1, keys: 2, sizes: [4, 1] });
    let v = Strided::dense(Dtype::F32, &[1, 2, 1], &[2.0, 6.0]);
    let mask = Some(Strided::dense(Dtype::F32, &[], &[f32::MIN]));
    let call = Attention { v, mask, ..call };
    each_backend(|_| assert_eq!(call.run().values(), [4.0]));
}

#[test]
fn hidden_keys_and_values_may_hold_anything() {
    let hides = |key| key % 5 == 0 || (120..131).contains(&key);
    each_backend(|_| {
        for (index, shape) in ROUTES.into_iter().enumerate() {
            for (turn, value) in [f64::NAN, f64::INFINITY, -3e38].into_iter().enumerate() {
                let (cache, mask) = (Dtype::COMPUTED_IN_F32[turn], MASKS[(index + turn) % 4]);
                let clean = Attention::seeded(shape, cache, Arrangement::IMPLICIT);
                let clean = clean.masked(mask, &[shape.keys], |key| !hides(key));
                let (call, what) =
                    (poisoned(&clean, hides, value), format!("{value} in {clean:?}"));
                assert_same_bits(&call.run().floats(), &clean.run().floats(), &what);
                assert_same_when_shared(&what, || call.run().floats());
            }
        }
    });
}

#[test]
fn a_nan_in_a_token_reaches_only_the_causal_queries_from_there_on() {
    each_backend(|_| {
        for (queries, keys) in [(4, 130), (20, 140)] {
            let clean = Attention::dense(Shape { heads: [1, 1], queries, keys, sizes: [8, 16] });
            let (clean, position) = (clean.causal(), queries / 2);
            let spoil =
                |tensor| with_tokens(tensor, |it| it == keys - queries + position, f64::NAN);
            let mut want = clean.run().floats();
            want[16 * position as usize..].fill(f32::NAN);
            for call in [
                Attention { k: spoil(&clean.k), ..clean.clone() },
                Attention { v: spoil(&clean.v), ..clean.clone() },
            ] {
                assert_same_bits(&call.run().floats(), &want, format_args!("{queries} queries"));
            }
        }
    });
}

#[test]
fn a_nan_in_a_query_or_in_its_mask_reaches_no_other() {
    each_backend(|_| {
        for (queries, keys) in [(3, 130), (20, 140)] {
            let clean = Attention::dense(Shape { heads: [1, 1], queries, keys, sizes: [8, 16] });
            let clean = clean.masked(Dtype::F32, &[1, queries, keys], |_| true);
            let spoil = |tensor| with_tokens(tensor, |query| query == 1, f64::NAN);
            let mut want = clean.run().floats();
            want[16..32].fill(f32::NAN);
            for call in [
                Attention { q: spoil(&clean.q), ..clean.clone() },
                Attention { mask: clean.mask.as_ref().map(spoil), ..clean.clone() },
            ] {
                assert_same_bits(&call.run().floats(), &want, format_args!("{queries} queries"));
            }
        }
    });
}

#[test]
fn a_nan_in_a_value_that_is_seen_shows_however_small_its_weight() {
    let column = |values: &[f64]| Strided::dense(Dtype::F32, &[1, values.len() as i64, 1], values);
    let call = Attention::of([column(&[1.0]), column(&[0.0, -200.0]), column(&[1.0, f64::NAN])]);
    each_backend(|_| assert!(call.run().floats()[0].is_nan()));
}

#[test]
fn a_mask_of_zeros_changes_no_infinite_score() {
    let column = |values: &[f64]| Strided::dense(Dtype::F32, &[1, values.len() as i64, 1], values);
    let plain = Attention::of([column(&[1.0]), column(&[f64::NEG_INFINITY]), column(&[3.0])]);
    let masked = Attention { mask: Some(column(&[0.0])), ..plain.clone() };
    each_backend(|_| assert_eq!([plain.run().values(), masked.run().values()], [[0.0]; 2]));
}
