//! The tables that follow from the words' counts.

use crate::runtime::{Result, try_zeroed};

/// For subsampling: the chance that an occurrence of each word is kept. A `sample` below 1 is a
/// share of the corpus. From 1 on, it is the count above which words are thinned.
pub fn keep_chances(counts: &[u64], sample: f64) -> impl ExactSizeIterator<Item = f64> {
    let total = counts.iter().sum::<u64>() as f64;
    let target = match sample {
        0.0 => total,
        ..1.0 => sample * total,
        _ => (sample * (3.0 + 5f64.sqrt()) / 2.0).floor(),
    };
    let chance = move |count: f64| (((count / target).sqrt() + 1.0) * (target / count)).min(1.0);
    counts.iter().map(move |&count| chance(count as f64))
}

/// [`keep_chances`] as integers: a word is kept if a random draw is at most its threshold.
pub fn keep_thresholds(counts: &[u64], sample: f64) -> Result<Vec<u32>> {
    table(keep_chances(counts, sample).map(|chance| (f64::from(u32::MAX) * chance) as u32))
}

/// For negative sampling: the cumulative sums of `weight(count)`, scaled to end at 2^31 - 1.
pub fn cumulative_weights(counts: &[u64], weight: impl Fn(f64) -> f64) -> Result<Vec<u32>> {
    // Equal counts are usually neighbours, and then share one call.
    let mut latest = (f64::NAN, 0.0);
    let mut weight_of = |&count: &u64| {
        if count as f64 != latest.0 {
            latest = (count as f64, weight(count as f64));
        }
        latest.1
    };
    let total: f64 = counts.iter().map(&mut weight_of).sum();
    let mut sum = 0.0;
    table(counts.iter().map(|count| {
        sum += weight_of(count);
        (sum / total * f64::from(i32::MAX)).round_ties_even() as u32
    }))
}

fn table(entries: impl ExactSizeIterator<Item = u32>) -> Result<Vec<u32>> {
    let mut table = try_zeroed(entries.len())?;
    table.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = entry);
    Ok(table)
}
