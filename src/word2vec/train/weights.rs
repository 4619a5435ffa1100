//! What a model needs for training besides its words and their vectors.

use super::huffman::HuffmanTree;
use super::options::Word2VecOptions;
use crate::isa::LINE;
use crate::runtime::{AlignedBuffer, Result, Team};
use crate::view::{Matrix, MatrixMut};
use crate::word2vec::corpus::Vocabulary;
use crate::word2vec::kernel::{Architecture, Family, Model, NegativeSampling, Tree, mix};

/// The subsampling thresholds, and the table and the output vectors of each objective. What the
/// options switch off is `None`.
pub struct Weights {
    thresholds: Option<Vec<u32>>,
    tree: Option<(HuffmanTree, AlignedBuffer)>,
    negative: Option<(Vec<u32>, AlignedBuffer)>,
}

impl Weights {
    /// The output vectors start as zeros.
    pub fn new(options: &Word2VecOptions, vocabulary: &Vocabulary) -> Result<Self> {
        let counts = vocabulary.counts();
        let outputs = || zeros(counts.len(), output_stride(options.vector_size as usize));
        let mut weights = Self { thresholds: None, tree: None, negative: None };
        if options.sample > 0.0 {
            weights.thresholds = Some(vocabulary.keep_thresholds(options.sample)?);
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

    /// The kernel's view of the model.
    pub fn model<'a>(&'a mut self, options: &Word2VecOptions, inputs: MatrixMut<'a>) -> Model<'a> {
        let (words, size) = (inputs.rows(), inputs.cols());
        let matrix = |outputs: &'a mut AlignedBuffer| {
            Matrix::with_stride(outputs[..].as_mut().into(), words, size, output_stride(size))
        };
        Model {
            architecture: if options.skip_gram {
                Architecture::SkipGram { shared: options.share_negatives }
            } else {
                Architecture::Cbow { mean: options.cbow_mean }
            },
            family: Family::Word2Vec,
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

/// Gives the input vectors their first values, which are uniform within 1 / size of 0.
pub fn randomise(team: &mut Team, vectors: &mut [f32], options: &Word2VecOptions) -> Result<()> {
    let (seed, size) = (mix(options.seed, 0), options.vector_size as f32);
    team.for_each_part(vectors.chunks_mut(AlignedBuffer::PART).zip(0..), |(floats, index)| {
        let mut random = fastrand::Rng::with_seed(mix(seed, *index));
        floats.fill_with(|| (2.0 * random.f32() - 1.0) / size);
    })
}

/// Output rows start on cache lines. Then no SIMD access straddles two lines, and no two rows share
/// one.
fn output_stride(size: usize) -> usize {
    size.next_multiple_of(LINE)
}
