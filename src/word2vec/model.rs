//! A whole model: a corpus file goes in, and vectors and neighbours come out.

use std::ffi::CStr;
use std::path::Path;

use super::batch::{Architecture, Model, Tree};
use super::vocabulary::Vocabulary;
use super::{HuffmanTree, Noise, Random, neighbours, trainer};
use crate::runtime::{AlignedBuffer, Error, Result, require, try_zeroed};
use crate::view::Matrix;

/// The settings of a [`Word2Vec`]. The defaults are gensim's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Word2VecOptions {
    /// The floats in a vector, at most 65,536.
    pub vector_size: u32,
    /// The most context words on either side.
    pub window: u32,
    /// Rarer words are left out.
    pub min_count: u32,
    /// The passes over the corpus in one call to [`Word2Vec::train`].
    pub epochs: u32,
    /// The negative samples per step; 0 switches negative sampling off.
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
        }
    }
}

impl Word2VecOptions {
    fn validate(&self) -> Result<()> {
        let &Self { vector_size: size, alpha, min_alpha, sample, ns_exponent: exponent, .. } = self;
        require!((1..=65_536).contains(&size), "vector_size", size, "lie in 1 to 65536");
        require!(self.window >= 1, "window", self.window, "be at least 1");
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
        Ok(())
    }
}

/// A word near another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The word's number.
    pub word: u32,
    /// The cosine of the angle between the two vectors.
    pub similarity: f32,
}

/// Word vectors and what it takes to train them. Words are numbered from 0 by falling count.
///
/// A corpus is a UTF-8 file with a sentence per line and white space between words.
pub struct Word2Vec {
    options: Word2VecOptions,
    vocabulary: Vocabulary,
    vectors: AlignedBuffer,
    inverse_norms: Vec<f32>,
    thresholds: Option<Vec<u32>>,
    /// With the output vectors of each objective that is in use.
    tree: Option<(HuffmanTree, AlignedBuffer)>,
    noise: Option<(Vec<u32>, AlignedBuffer)>,
    random: Random,
}

impl Word2Vec {
    /// Builds the vocabulary of a corpus, and gives each word a random vector.
    pub fn new(options: Word2VecOptions, corpus: &Path) -> Result<Self> {
        options.validate()?;
        let vocabulary = Vocabulary::read(corpus, options.min_count.into())?;
        let (words, size) = (vocabulary.counts().len(), options.vector_size as usize);
        let matrix = || AlignedBuffer::zeroed(words.saturating_mul(size));
        let mut seeds = fastrand::Rng::with_seed(options.seed);
        let mut model = Self {
            vectors: matrix()?,
            inverse_norms: try_zeroed(words)?,
            thresholds: None,
            tree: None,
            noise: None,
            random: Random(seeds.u64(..1 << 48)),
            vocabulary,
            options,
        };
        let (options, vocabulary) = (&model.options, &model.vocabulary);
        if options.sample > 0.0 {
            model.thresholds = Some(vocabulary.keep_thresholds(options.sample)?);
        }
        if options.hierarchical_softmax {
            model.tree = Some((HuffmanTree::new(vocabulary.counts())?, matrix()?));
        }
        if options.negative > 0 {
            model.noise = Some((vocabulary.cumulative_weights(options.ns_exponent)?, matrix()?));
        }
        model.vectors.fill_with(|| (2.0 * seeds.f32() - 1.0) / size as f32);
        model.refresh_norms();
        Ok(model)
    }

    /// Trains on a corpus, on the calling thread; a second call goes on from the first. The same
    /// corpus and options give the same vectors on one machine.
    pub fn train(&mut self, corpus: &Path) -> Result<()> {
        let (options, words, size) = (&self.options, self.word_count(), self.vector_size());
        let model = Model {
            architecture: if options.skip_gram {
                Architecture::SkipGram
            } else {
                Architecture::Cbow { mean: options.cbow_mean }
            },
            window: options.window,
            inputs: Matrix::dense(&mut self.vectors[..], words, size),
            locks: &[1.0],
            thresholds: self.thresholds.as_deref(),
            tree: self.tree.as_mut().map(|(HuffmanTree { offsets, nodes, bits }, outputs)| Tree {
                outputs: Matrix::dense(&mut outputs[..], words, size),
                offsets,
                nodes,
                bits,
            }),
            noise: self.noise.as_mut().map(|(cumulative, outputs)| Noise {
                draws: options.negative as usize,
                cumulative,
                outputs: Matrix::dense(&mut outputs[..], words, size),
            }),
        };
        let outcome = trainer::train(corpus, &self.vocabulary, model, options, &mut self.random);
        self.refresh_norms();
        outcome
    }

    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.vocabulary.counts().len()
    }

    /// The floats in a vector.
    pub fn vector_size(&self) -> usize {
        self.options.vector_size as usize
    }

    /// The word with a number, as UTF-8.
    pub fn word(&self, number: u32) -> Result<&CStr> {
        let rule = format_args!("be below the number of words, {}", self.word_count());
        self.vocabulary.word(number as usize).ok_or_else(|| Error::invalid("word", number, rule))
    }

    /// A word's number.
    pub fn find(&self, word: &str) -> Option<u32> {
        self.vocabulary.find(word)
    }

    /// All vectors, a row per word.
    pub fn vectors(&self) -> &[f32] {
        &self.vectors
    }

    /// Up to `count` other words with the greatest cosine similarity to `word`, the best first.
    pub fn nearest(&self, word: u32, count: usize) -> Result<Vec<Neighbour>> {
        self.word(word)?;
        let vectors = Matrix::dense(self.vectors(), self.word_count(), self.vector_size());
        neighbours::nearest(vectors, &self.inverse_norms, word as usize, count)
    }

    fn refresh_norms(&mut self) {
        let vectors = Matrix::dense(&self.vectors[..], self.word_count(), self.vector_size());
        neighbours::inverse_norms(vectors, &mut self.inverse_norms);
    }
}
