//! Counting the targets that an epoch learnt, from its loss alone.
//!
//! The output rows start at 0. At a negligible learning rate every product stays in the slot of 0,
//! so each target adds the same loss. Shared negatives use no table, and theirs is ln 2.

use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::model::sigmoid;
use super::owned::{Embedding, quick};
use crate::support::TextFile;

/// The words of the vocabulary, each half as frequent as the one before, down to two equal ones.
const WORDS: [&str; 7] = ["top", "a", "b", "c", "d", "e", "f"];

/// A model that learns next to nothing, on whole windows. All its negatives are `top`.
pub fn idle_model(options: LkWord2VecOptions) -> Embedding {
    let lines = WORDS.iter().zip([320, 16, 8, 4, 2, 1, 1]);
    let counts = String::from_iter(lines.map(|(word, count)| format!("{word}\n").repeat(count)));
    let LkWord2VecOptions { min_count, sample, .. } = quick();
    let options = LkWord2VecOptions {
        alpha: 1e-30,
        min_alpha: 0.0,
        ns_exponent: 10.0,
        shrink_windows: 0,
        min_count,
        sample,
        ..options
    };
    Embedding::new(&options, &TextFile::new(counts))
}

/// The loss of an [`idle_model`] in one pass over `corpus`.
fn loss(options: &LkWord2VecOptions, corpus: &str) -> f64 {
    let by_table = -f64::from(f64::from(sigmoid(498)).ln() as f32);
    let shares = options.skip_gram != 0 && options.share_negatives != 0;
    let of_sampled = if shares { std::f64::consts::LN_2 } else { by_table };
    let window = options.window as usize;
    let of_sentence = |sentence: &[&str]| -> f64 {
        let known = sentence.iter().filter_map(|text| WORDS.iter().position(|word| word == text));
        let words = Vec::from_iter(known);
        let of_word = |(place, &word): (usize, &usize)| {
            let contexts = place.min(window) + (words.len() - 1 - place).min(window);
            let path = if options.hierarchical_softmax != 0 { (word + 1).min(6) } else { 0 };
            let sampled = match options.negative as usize {
                0 => 0,
                _ if word == 0 => 1,
                negative => 1 + negative,
            };
            let inputs = if options.skip_gram != 0 { contexts } else { 1 };
            (path as f64 * by_table + sampled as f64 * of_sampled) * inputs as f64
        };
        words.iter().enumerate().map(of_word).sum()
    };
    let of_line = |line: &str| -> f64 {
        Vec::from_iter(line.split_whitespace()).chunks(10_000).map(of_sentence).sum()
    };
    corpus.lines().map(of_line).sum()
}

/// Asserts that each epoch of an [`idle_model`] has learnt as many targets as `corpus` has.
#[track_caller]
pub fn assert_every_target_once(model: &Embedding, options: &LkWord2VecOptions, corpus: &str) {
    let (want, got) = (loss(options, corpus), model.losses());
    // A target more or less would change the loss by 0.7.
    assert!(got.iter().all(|got| (got - want).abs() < 0.3), "{got:?}, not {want}: {options:?}");
    assert_eq!(got.len(), options.epochs as usize);
}

/// `count` words, some unknown, in lines of up to `longest`. The mixture of words drifts, so that
/// no part has the targets of another.
pub fn uneven_corpus(count: usize, longest: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut text, mut left) = (String::new(), longest);
    for place in 0..count {
        text += WORDS.get(rng.usize(0..=2 + 6 * place / count)).unwrap_or(&"unknown");
        left -= 1;
        text.push(if left == 0 { '\n' } else { ' ' });
        if left == 0 {
            left = rng.usize(1..=longest);
        }
    }
    text
}
