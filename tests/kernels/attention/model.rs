//! Attention in float64, with a bound on what f32 loses.

use std::iter::zip;

use super::Attention;
use crate::support::U;
use crate::support::tensor::{Dtype, Expected, Strided, count};

/// A key that a query sees.
struct Seen<'a> {
    score: f64,
    /// The most that rounding moves the score.
    error: f64,
    value: &'a [f64],
}

/// The elements of the output, in row-major order. What the queries see must be finite.
pub fn expected(call: &Attention) -> Vec<Expected> {
    let (batch, &[heads, queries, size]) = call.q.shape().split_last_chunk().unwrap();
    let &[key_heads, keys, value_size] = call.v.shape().last_chunk().unwrap();
    let whole = |tensor: &Strided, last: i64| {
        tensor.broadcast_to(&[batch, &[key_heads, keys, last]].concat()).values()
    };
    let (q, k, v) = (call.q.values(), whole(&call.k, size), whole(&call.v, value_size));
    let added = additive_mask(call, keys);
    let scale = if call.scale == 0.0 { (size as f64).sqrt().recip() } else { call.scale.into() };
    let row_of = |len: i64, row: i64| (row * len) as usize..((row + 1) * len) as usize;

    let mut expected = Vec::new();
    for row in 0..count(batch) as i64 * heads * queries {
        let (group, position) = (row / queries / (heads / key_heads), row % queries);
        let horizon = if call.causal { position + keys - queries + 1 } else { keys };
        let seen = (0..horizon).filter_map(|key| {
            let (added, token) = (added[(row * keys + key) as usize], group * keys + key);
            let terms = zip(&q[row_of(size, row)], &k[row_of(size, token)]);
            let terms = terms.map(|(q, k)| scale * q * k);
            let score = terms.clone().sum::<f64>() + added;
            let magnitude: f64 = terms.map(f64::abs).sum();
            let error = U * ((size + 4) as f64 * magnitude + 3.0 * added.abs());
            let value = &v[row_of(value_size, token)];
            (added != f64::NEG_INFINITY).then_some(Seen { score, error, value })
        });
        expected.extend(weighted_mean(&Vec::from_iter(seen), value_size as usize));
    }
    expected
}

/// What is added to each score.
fn additive_mask(call: &Attention, keys: i64) -> Vec<f64> {
    let shape = call.shape_ending_in(keys);
    let Some(mask) = &call.mask else { return vec![0.0; count(&shape)] };
    let values = mask.broadcast_to(&shape).values().into_iter();
    values.map(|value| if mask.dtype == Dtype::Bool { value.ln() } else { value }).collect()
}

fn weighted_mean(seen: &[Seen], value_size: usize) -> Vec<Expected> {
    if seen.is_empty() {
        return vec![Expected::Exactly(0.0); value_size];
    }
    let peak = seen.iter().fold(f64::MIN, |peak, key| peak.max(key.score));
    let total: f64 = seen.iter().map(|key| (key.score - peak).exp()).sum();
    // A chain has up to 128 additions, and each block adds an exponential and a merge.
    let roundings = (seen.len().min(128) + 8 * seen.len().div_ceil(128) + 16) as f64;
    let (mut sums, mut total_error) = (vec![[0.0; 3]; value_size], 0.0);
    for key in seen {
        let weight = (key.score - peak).exp() / total;
        let error = weight * (key.error + U * (2.0 * (peak - key.score) + roundings));
        total_error += error;
        for ([mean, magnitude, bound], value) in zip(&mut sums, key.value) {
            *mean += weight * value;
            *magnitude += weight * value.abs();
            // A weight below the normal floats may become 0.
            *bound += (error + 2e-38) * value.abs();
        }
    }
    let near =
        |[mean, magnitude, bound]: [f64; 3]| Expected::Near(mean, bound + total_error * magnitude);
    sums.into_iter().map(near).collect()
}
