//! What a model needs for training besides its words and their vectors.

use super::huffman::HuffmanTree;
use super::options::Word2VecOptions;
use crate::isa::LINE;
use crate::runtime::{AlignedBuffer, Result, Team};
use crate::view::Matrix;
use crate::word2vec::corpus::{Lexicon, Vocabulary};
use crate::word2vec::kernel::{Architecture, Family, Model, NegativeSampling, Subwords, Tree, mix};
use crate::word2vec::ngrams::{NgramTable, Ngrams};
use crate::word2vec::vectors::SubwordRows;

/// The subsampling thresholds, the rows of n-grams, and the table and the output vectors of each
/// objective. What the options switch off is `None`.
pub struct Weights {
    thresholds: Option<Vec<u32>>,
    subwords: Option<(NgramTable, SubwordRows)>,
    tree: Option<(HuffmanTree, AlignedBuffer)>,
    negative: Option<(Vec<u32>, AlignedBuffer)>,
}

impl Weights {
    /// All rows start as zeros.
    pub fn new(options: &Word2VecOptions, vocabulary: &Vocabulary) -> Result<Self> {
        let counts = vocabulary.counts();
        let outputs = || zeros(counts.len(), output_stride(options.vector_size as usize));
        let mut weights = Self { thresholds: None, subwords: None, tree: None, negative: None };
        if options.sample > 0.0 {
            weights.thresholds = Some(vocabulary.keep_thresholds(options.sample)?);
        }
        if let Some(ngrams) = options.ngrams() {
            let size = options.vector_size as usize;
            weights.subwords = Some(subwords(ngrams, size, &vocabulary.lexicon)?);
        }
        if options.hierarchical_softmax {
            weights.tree = Some((HuffmanTree::new(counts)?, outputs()?));
        }
        if options.negative > 0 {
            weights.negative =
                Some((vocabulary.cumulative_weights(options.ns_exponent)?, outputs()?));
        }
        Ok(weights)
    }

    /// Sets the output vectors back to zeros.
    pub fn forget(&mut self) {
        self.tree.iter_mut().for_each(|(_, outputs)| outputs.fill(0.0));
        self.negative.iter_mut().for_each(|(_, outputs)| outputs.fill(0.0));
    }

    /// Gives the input rows their first values. Without n-grams they are the words' `vectors`.
    pub fn randomise(
        &mut self,
        team: &mut Team,
        vectors: &mut [f32],
        options: &Word2VecOptions,
    ) -> Result<()> {
        // The epochs take the counters between these two.
        let [word_seed, bucket_seed] = [0, u64::MAX].map(|counter| mix(options.seed, counter));
        let size = options.vector_size;
        let Some((_, rows)) = &mut self.subwords else {
            return randomise(team, vectors, size, word_seed);
        };
        randomise(team, &mut rows.words, size, word_seed)?;
        randomise(team, &mut rows.buckets, size, bucket_seed)
    }

    /// Brings the words' `vectors` up to date with the input rows, if those are not the same.
    pub fn compose(&self, team: &mut Team, lexicon: &Lexicon, vectors: &mut [f32]) -> Result<()> {
        let word = |number| lexicon.word(number as u32).as_bytes();
        self.subword_rows().map_or(Ok(()), |rows| rows.compose_all(team, &word, vectors))
    }

    /// The input rows of a model with n-grams.
    pub fn subword_rows(&self) -> Option<&SubwordRows> {
        self.subwords.as_ref().map(|(_, rows)| rows)
    }

    /// The output vectors of negative sampling, or else those of the tree, and their stride.
    pub fn outputs(&self, options: &Word2VecOptions) -> (&[f32], usize) {
        let outputs = self.negative.as_ref().map(|it| &it.1).or(self.tree.as_ref().map(|it| &it.1));
        (outputs.expect("there is an objective"), output_stride(options.vector_size as usize))
    }

    /// The kernel's view of the model.
    pub fn model<'a>(&'a mut self, options: &Word2VecOptions, vectors: &'a mut [f32]) -> Model<'a> {
        let size = options.vector_size as usize;
        let words = vectors.len() / size;
        let (inputs, family) = match &mut self.subwords {
            None => (vectors, Family::Word2Vec),
            Some((table, SubwordRows { ngrams, words, buckets, .. })) => {
                let rows = Matrix::dense(&mut buckets[..], ngrams.buckets as usize, size);
                (&mut words[..], Family::FastText(Subwords { rows, locks: &[1.0], table }))
            }
        };
        let inputs = Matrix::dense(inputs, words, size);
        let matrix = |outputs: &'a mut AlignedBuffer| {
            Matrix::with_stride(outputs[..].as_mut().into(), words, size, output_stride(size))
        };
        Model {
            architecture: if options.skip_gram {
                Architecture::SkipGram { shared: options.share_negatives }
            } else {
                Architecture::Cbow { mean: options.cbow_mean }
            },
            family,
            window: options.window,
            inputs,
            locks: &[1.0],
            thresholds: self.thresholds.as_deref(),
            tree: self.tree.as_mut().map(|(HuffmanTree { offsets, nodes, bits }, outputs)| Tree {
                outputs: matrix(outputs),
                offsets,
                nodes,
                bits,
            }),
            negative: self.negative.as_mut().map(|(cumulative, outputs)| NegativeSampling {
                draws: options.negative as usize,
                cumulative,
                outputs: matrix(outputs),
            }),
        }
    }
}

/// A large matrix of zeros.
pub fn zeros(rows: usize, stride: usize) -> Result<AlignedBuffer> {
    let matrix = AlignedBuffer::zeroed(rows.saturating_mul(stride))?;
    matrix.prefer_huge_pages();
    Ok(matrix)
}

/// The buckets of each word, and input rows of zeros.
fn subwords(ngrams: Ngrams, size: usize, lexicon: &Lexicon) -> Result<(NgramTable, SubwordRows)> {
    let (words, buckets) = (zeros(lexicon.count(), size)?, zeros(ngrams.buckets as usize, size)?);
    let (mut table, rows) = (NgramTable::default(), SubwordRows { ngrams, size, words, buckets });
    for number in 0..lexicon.count() as u32 {
        rows.with_buckets(lexicon.word(number).as_bytes(), |buckets| table.push(buckets))??;
    }
    Ok((table, rows))
}

/// Fills rows with values that are uniform within 1 / size of 0.
fn randomise(team: &mut Team, rows: &mut [f32], size: u32, seed: u64) -> Result<()> {
    let size = size as f32;
    team.for_each_part(rows.chunks_mut(AlignedBuffer::PART).zip(0..), |(floats, index)| {
        let mut random = fastrand::Rng::with_seed(mix(seed, *index));
        floats.fill_with(|| (2.0 * random.f32() - 1.0) / size);
    })
}

/// Output rows start on cache lines. Then no SIMD access straddles two lines, and no two rows share
/// one.
fn output_stride(size: usize) -> usize {
    size.next_multiple_of(LINE)
}
