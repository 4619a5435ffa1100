//! Trainings of word2vec: their vectors, losses and neighbours.

use lanekit::ffi::word2vec::LkWord2VecOptions;

use super::groups::Group;
use crate::support::{TextFile, assert_ok};
use crate::word2vec::owned::{Embedding, quick};
use crate::word2vec::streams::Stream;

/// They are small, for the sake of the emulators, but most have words enough for several parts.
pub const GROUPS: &[Group] = &[
    ("word2vec_cbow", |_| train(1500, options(0))),
    ("word2vec_cbow_sum", |_| {
        train(1500, LkWord2VecOptions { cbow_mean: 0, negative: 8, ..options(0) })
    }),
    ("word2vec_few_words", |_| train(50, options(1))),
    ("word2vec_ngrams_cbow", |_| train(1500, ngrams(0))),
    ("word2vec_ngrams_shared", |_| {
        train(1500, LkWord2VecOptions { share_negatives: 1, ..ngrams(1) })
    }),
    ("word2vec_ngrams_skip_gram", |_| train(1500, ngrams(1))),
    ("word2vec_ngrams_tree", |_| {
        train(50, LkWord2VecOptions { hierarchical_softmax: 1, workers: 1, ..ngrams(1) })
    }),
    ("word2vec_shared", |_| train(1500, LkWord2VecOptions { share_negatives: 1, ..options(1) })),
    ("word2vec_skip_gram", |_| train(1500, options(1))),
    // Hierarchical softmax repeats only on one worker.
    ("word2vec_tree", |_| {
        train(50, LkWord2VecOptions { hierarchical_softmax: 1, workers: 1, ..options(0) })
    }),
];

fn options(skip_gram: u8) -> LkWord2VecOptions {
    LkWord2VecOptions { skip_gram, vector_size: 27, window: 3, sample: 0.01, alpha: 0.1, ..quick() }
}

fn ngrams(skip_gram: u8) -> LkWord2VecOptions {
    LkWord2VecOptions { min_n: 2, max_n: 4, bucket: 2000, ..options(skip_gram) }
}

fn train(items: usize, options: LkWord2VecOptions) -> Vec<f32> {
    let corpus = TextFile::new(Stream::new(items, 4000).text());
    let model = Embedding::new(&options, &corpus);
    assert_ok(model.train(corpus.ptr()));
    let mut results = model.vectors().concat();
    results.extend(model.losses().iter().flat_map(|loss| loss.to_le_bytes().map(f32::from)));
    let neighbours = [model.nearest(3, 20), model.analogy([1, 20, 7], 20)].concat();
    results.extend(neighbours.into_iter().flat_map(|(word, cosine)| [word as f32, cosine]));
    if options.max_n > 0 {
        results.extend(model.text_vector("123456é"));
    }
    results
}
