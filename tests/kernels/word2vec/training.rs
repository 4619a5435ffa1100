//! Real training, which is too slow for an emulator.

use fastrand::Rng;
use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::call::{MODES, Negative, SkipGram};
use super::owned::{Embedding, defaults};
use crate::support::{TextFile, each_backend};

const MEANINGS: u32 = 20;

/// Walks over meanings, each of which has three successors. A meaning is spelt `a7` or `b7` at
/// random, so these two have the same contexts, and no other word has.
fn corpus_with_synonyms() -> TextFile {
    let mut rng = Rng::with_seed(1);
    let mut text = String::new();
    for _ in 0..2000 {
        let mut meaning = rng.u32(0..MEANINGS);
        for _ in 0..10 {
            text += &format!("{}{meaning} ", rng.char('a'..='b'));
            meaning = (meaning + [1, 4, 11][rng.usize(0..3)]) % MEANINGS;
        }
        text.push('\n');
    }
    TextFile::new(text)
}

#[test]
fn planted_synonyms_are_nearest_neighbours() {
    let corpus = corpus_with_synonyms();
    each_backend(|_| {
        for mode in MODES {
            let options = LkWord2VecOptions {
                skip_gram: (mode.0 == SkipGram).into(),
                hierarchical_softmax: (mode.1 != Negative).into(),
                negative: if mode.1 == Negative { 5 } else { 0 },
                vector_size: 24,
                window: 2,
                sample: 0.0,
                ..defaults()
            };
            let embedding = Embedding::trained(&options, &corpus);
            for meaning in 0..MEANINGS {
                let [a, b] = ['a', 'b'].map(|letter| embedding.find(&format!("{letter}{meaning}")));
                let nearest = [a, b].map(|word| embedding.nearest(word, 1)[0].0);
                assert_eq!(nearest, [b, a], "meaning {meaning} under {mode:?}");
            }
        }
    });
}
