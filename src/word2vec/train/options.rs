//! The settings of a model.

use crate::runtime::epochs::check_workers;
use crate::runtime::{Result, require};
use crate::word2vec::ngrams::Ngrams;
use crate::word2vec::vectors::{MAX_N, MAX_SIZE};

const MAX_NEGATIVE: u32 = 1000;
const MAX_BUCKET: u64 = i32::MAX as u64;

/// The settings of a [`Word2Vec`](crate::Word2Vec). The defaults are gensim's, but for `workers`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Word2VecOptions {
    /// The floats in a vector, at most 65,536.
    pub vector_size: u32,
    /// The most context words on either side.
    pub window: u32,
    /// Rarer words are left out.
    pub min_count: u32,
    /// The passes over the corpus in one call that trains.
    pub epochs: u32,
    /// The negative samples per step, at most 1000; 0 switches negative sampling off.
    pub negative: u32,
    /// Whether to train hierarchical softmax.
    pub hierarchical_softmax: bool,
    /// Skip-gram, or else CBOW.
    pub skip_gram: bool,
    /// Whether CBOW takes the mean of the context, or else its sum.
    pub cbow_mean: bool,
    /// Whether each word's window is shortened at random.
    pub shrink_windows: bool,
    /// The learning rate at the start.
    pub alpha: f32,
    /// The learning rate at the end.
    pub min_alpha: f32,
    /// Words above this share of the corpus are thinned; from 1 on it is a count, and 0 keeps all.
    pub sample: f64,
    /// Negative samples follow the counts to this power, from -10 to 10.
    pub ns_exponent: f64,
    /// Seeds the initial vectors and every draw.
    pub seed: u64,
    /// The threads that train, at most 1024; 0 means [`num_threads`](crate::num_threads). Their number
    /// changes no bit, unless `hierarchical_softmax` is set.
    pub workers: u32,
    /// Whether skip-gram draws one set of negatives for several pairs of words, which is faster.
    pub share_negatives: bool,
    /// The fewest characters of an n-gram, from 1 to `max_n`.
    pub min_n: u32,
    /// The most, up to 255; 0 switches n-grams off. FastText's usual value is 6.
    pub max_n: u32,
    /// The rows that the n-grams share, from 1 to 2^31 - 1.
    pub bucket: u64,
}

impl Default for Word2VecOptions {
    fn default() -> Self {
        Self {
            vector_size: 100,
            window: 5,
            min_count: 5,
            epochs: 5,
            negative: 5,
            hierarchical_softmax: false,
            skip_gram: false,
            cbow_mean: true,
            shrink_windows: true,
            alpha: 0.025,
            min_alpha: 0.0001,
            sample: 1e-3,
            ns_exponent: 0.75,
            seed: 1,
            workers: 0,
            share_negatives: false,
            min_n: 3,
            max_n: 0,
            bucket: 2_000_000,
        }
    }
}

impl Word2VecOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        let &Self { vector_size: size, alpha, min_alpha, sample, ns_exponent: exponent, .. } = self;
        require!(
            (1..=MAX_SIZE as u32).contains(&size),
            "vector_size",
            size,
            "lie in 1 to {MAX_SIZE}"
        );
        check_workers(self.workers)?;
        require!(self.window >= 1, "window", self.window, "be at least 1");
        require!(
            self.negative <= MAX_NEGATIVE,
            "negative",
            self.negative,
            "be at most {MAX_NEGATIVE}"
        );
        require!(self.epochs >= 1, "epochs", self.epochs, "be at least 1");
        require!(
            self.negative >= 1 || self.hierarchical_softmax,
            "negative",
            self.negative,
            "be at least 1 unless `hierarchical_softmax` is set"
        );
        require!(alpha > 0.0 && alpha.is_finite(), "alpha", alpha, "be finite and above 0");
        require!((0.0..=alpha).contains(&min_alpha), "min_alpha", min_alpha, "lie in 0 to `alpha`");
        require!(sample >= 0.0 && sample.is_finite(), "sample", sample, "be finite and at least 0");
        require!(exponent.abs() <= 10.0, "ns_exponent", exponent, "lie in -10 to 10");
        let &Self { min_n, max_n, bucket, .. } = self;
        if max_n > 0 {
            require!(max_n <= MAX_N, "max_n", max_n, "be at most {MAX_N}");
            require!((1..=max_n).contains(&min_n), "min_n", min_n, "lie in 1 to `max_n`, {max_n}");
            require!(
                (1..=MAX_BUCKET).contains(&bucket),
                "bucket",
                bucket,
                "lie in 1 to {MAX_BUCKET}"
            );
        }
        Ok(())
    }

    /// The n-grams of valid options, unless they are switched off.
    pub(crate) fn ngrams(&self) -> Option<Ngrams> {
        let &Self { min_n, max_n, bucket, .. } = self;
        (max_n > 0).then_some(Ngrams { min_n, max_n, buckets: bucket as u32 })
    }
}
