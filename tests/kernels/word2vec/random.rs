//! Seeded arguments. The vocabulary is small, so that rows meet often.

use fastrand::Rng;
use proptest::prelude::*;

use super::call::{Architecture, Batch, Mode, Network, Settings, Step};
use crate::support::{Array, Placement, floats};

/// Every feature is on.
pub const SETTINGS: Settings = Settings {
    hs: 1,
    negative: 5,
    sample: 1,
    cbow_mean: 1,
    window: 3,
    shrink_windows: 1,
    size: 19,
    vocab_len: 12,
};

/// Any valid settings. A flag is on at any value but 0.
pub fn settings() -> impl Strategy<Value = Settings> {
    let flags = prop::array::uniform4(prop::sample::select(&[0, 0, 1, -2][..]));
    let negative = prop_oneof![3 => 0..=7, 1 => 8..=40];
    let size = prop_oneof![6 => 1..=40, 2 => 41..=140, 1 => Just(100), 1 => Just(300)];
    (flags, negative, 1..=4, size, 1..=24u32).prop_map(
        |([hs, sample, cbow_mean, shrink_windows], negative, window, size, vocab_len)| Settings {
            hs,
            negative,
            sample,
            cbow_mean,
            window,
            shrink_windows,
            size,
            vocab_len,
        },
    )
}

/// A random state, which is above 2^48 half of the time.
fn state(rng: &mut Rng) -> u64 {
    rng.u64(..) >> if rng.bool() { 16 } else { 0 }
}

/// The running totals of `parts`.
fn totals(parts: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    parts.scan(0, |total, part| {
        *total += part;
        Some(*total)
    })
}

impl Network {
    pub fn random(seed: u64, settings: Settings, at: Placement) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (words, size) = (settings.vocab_len as usize, settings.size as usize);
        // The product of two rows has a deviation of 2, so that some are out of range.
        let scale = (6.0 / (size as f32).sqrt()).sqrt();
        let [syn0, syn1, syn1neg] = [1, 2, 3].map(|stream| {
            let mut values = floats(seed ^ stream, words * size);
            // Adding 0 to a row that should be left alone would change these.
            values.iter_mut().skip(5).step_by(13).for_each(|value| *value = -0.0);
            Array::new(values.iter().map(|value| value * scale), at)
        });
        // Small weights make draws equal an entry, and large ones take the table beyond 2^31.
        let greatest = if rng.bool() { 2 } else { u64::from(u32::MAX) / words as u64 };
        let weights = (1..=words).map(|word| match rng.u8(0..4) {
            0 if word < words => 0,
            1 => rng.u64(1..=greatest),
            _ => greatest,
        });
        let cum_table = Array::new(totals(weights).map(|total| total as u32), at);
        let paths = Vec::from_iter((0..words).map(|_| {
            let mut nodes = Vec::from_iter(0..words as u32);
            rng.shuffle(&mut nodes);
            nodes.split_off(rng.usize(0..=words))
        }));
        let (points, lengths) = (paths.concat(), paths.iter().map(|path| path.len() as u64));
        let locks = [1.0, 0.0, 0.5, 1.25, 1.0];
        Self {
            settings,
            syn0,
            syn1,
            syn1neg,
            words_lockf: Array::new(locks[..rng.usize(1..=5)].to_vec(), at),
            cum_table,
            sample_int: Array::new((0..words).map(|_| rng.u32(1 << 31..)), at),
            code_offsets: Array::new(totals([0].into_iter().chain(lengths)), at),
            codes: Array::new(points.iter().map(|_| rng.u8(0..2)), at),
            points: Array::new(points, at),
        }
    }

    /// A step on a path through `nodes`. For CBOW, it predicts the fourth of seven words from all.
    pub fn random_step(&self, seed: u64, mode: Mode, nodes: &[u32], at: Placement) -> Step {
        let mut rng = Rng::with_seed(!seed);
        let Settings { size, vocab_len, .. } = self.settings;
        let (codelen, scratch) = (nodes.len() as i32, vec![f32::NAN; size as usize]);
        Step {
            mode,
            word_point: Array::new(nodes.to_vec(), at),
            word_code: Array::new(nodes.iter().map(|_| rng.u8(0..2)), at),
            codelen,
            codelens: Array::new([-1, -1, -1, codelen, -1, -1, -1], at),
            word_index: rng.u32(0..vocab_len),
            word2_index: rng.u32(0..vocab_len),
            indexes: Array::new((0..7).map(|_| rng.u32(0..vocab_len)), at),
            i: 3,
            j: 0,
            k: 7,
            alpha: 0.05,
            next_random: state(&mut rng),
            compute_loss: 1,
            loss: Array::new([1.5], at),
            work: Array::new(scratch.clone(), at),
            neu1: Array::new(scratch, at),
        }
    }

    /// A batch that draws its windows. About one token in eight is unknown. Two tokens that no
    /// vocabulary has come before the first sentence.
    pub fn random_batch(
        &self,
        seed: u64,
        architecture: Architecture,
        lengths: &[u64],
        at: Placement,
    ) -> Batch {
        let mut rng = Rng::with_seed(!seed);
        let tokens = (0..lengths.iter().sum()).map(|_: u64| match rng.u8(0..16) {
            0 => -1,
            1 => i32::MIN,
            _ => rng.i32(0..self.settings.vocab_len as i32),
        });
        Batch {
            architecture,
            tokens: Array::new([i32::MAX; 2].into_iter().chain(tokens), at),
            offsets: Array::new(totals([2].iter().chain(lengths).copied()), at),
            reduced_windows: Array::optional(None),
            alpha: 0.025,
            next_random: Array::new([state(&mut rng)], at),
            loss: Array::new([1.5], at),
        }
    }
}
