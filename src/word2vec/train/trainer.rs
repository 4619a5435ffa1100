//! The epochs of training. The calling thread streams the corpus in batches, and gives each its
//! learning rate and its random state; workers train on them without locks.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::divergence::{Sample, require_convergence};
use super::huffman::HuffmanTree;
use super::options::Word2VecOptions;
use crate::isa::LINE;
use crate::runtime::{
    AlignedBuffer, Error, Result, TryGrow, require, require_headroom, try_copy, workers,
};
use crate::view::{Matrix, MatrixMut, Shared};
use crate::word2vec::corpus::{
    Corpus, Lexicon, Vocabulary, corpus_error, count_words, for_each_batch,
};
use crate::word2vec::kernel::{
    Architecture, Model, NegativeSampling, Random, ReducedWindows, Sentences, Tree, train_unchecked,
};
use crate::word2vec::progress::{Observer, Word2VecProgress};

/// What training needs besides the words and their vectors.
pub struct Trainer {
    options: Word2VecOptions,
    weights: Weights,
    seeds: fastrand::Rng,
    /// The loss of each epoch that the latest call has finished.
    pub losses: Vec<f64>,
}

/// The subsampling thresholds, and the table and the output vectors of each objective. What the
/// options switch off is `None`.
struct Weights {
    thresholds: Option<Vec<u32>>,
    tree: Option<(HuffmanTree, AlignedBuffer)>,
    negative: Option<(Vec<u32>, AlignedBuffer)>,
}

/// A batch on its way to a worker.
struct Job {
    tokens: Vec<i32>,
    offsets: Vec<u64>,
    alpha: f32,
    random: Random,
}

impl Trainer {
    /// A trainer for the vocabulary, and a random vector for each word.
    pub fn new(options: Word2VecOptions, vocabulary: &Vocabulary) -> Result<(Self, AlignedBuffer)> {
        let (counts, size) = (vocabulary.counts(), options.vector_size as usize);
        let matrix = |stride| -> Result<_> {
            let matrix = AlignedBuffer::zeroed(counts.len().saturating_mul(stride))?;
            matrix.prefer_huge_pages();
            Ok(matrix)
        };
        let outputs = || matrix(output_stride(size));
        let mut weights = Weights { thresholds: None, tree: None, negative: None };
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
        let (mut vectors, mut seeds) = (matrix(size)?, fastrand::Rng::with_seed(options.seed));
        vectors.fill_with(|| (2.0 * seeds.f32() - 1.0) / size as f32);
        Ok((Self { options, weights, seeds, losses: vec![] }, vectors))
    }

    /// Trains for all epochs. The learning rate falls with the share of the words that is read.
    pub fn train(
        &mut self,
        lexicon: &Lexicon,
        vectors: MatrixMut,
        corpus: &mut dyn Corpus,
        observer: Observer,
    ) -> Result<()> {
        let words = check_and_count(corpus, lexicon, observer)?;
        let Self { options, weights, seeds, losses } = self;
        let model = weights.model(options, vectors);
        let reduced =
            if options.shrink_windows { ReducedWindows::Drawn } else { ReducedWindows::None };
        let workers = workers::count(options.workers)?;

        let words_total = words.saturating_mul(options.epochs.into());
        let progress = Mutex::new(Word2VecProgress { words_total, ..Default::default() });
        let progress = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        #[allow(unsafe_code)]
        // SAFETY: the workers race only on the weights.
        let shared = unsafe { Shared::lock_free(model) };
        let work = |Job { tokens, offsets, alpha, mut random }| {
            let (sentences, mut loss) = (Sentences { tokens: &tokens, offsets: &offsets }, 0.0);
            train_unchecked(shared.get(), sentences, reduced, alpha, &mut random, Some(&mut loss))?;
            let mut progress = progress();
            progress.words_done += tokens.len() as u64;
            progress.loss += loss;
            Ok(())
        };

        losses.clear();
        let start = Instant::now();
        for epoch in 0..options.epochs {
            let mut report = |epoch_done| {
                let (done, elapsed) = (*progress(), start.elapsed());
                workers::check_cancelled(observer(&Word2VecProgress {
                    elapsed,
                    epoch,
                    epoch_done,
                    ..done
                }))
            };
            let (mut read, mut sample) = (0, Sample::default());
            let produce = |submit: &mut dyn FnMut(Job) -> Result<()>| {
                for_each_batch(corpus, lexicon, |sentences| {
                    let alpha = options.alpha_at(epoch, read as f64 / words as f64);
                    let (tokens, offsets) =
                        (try_copy(sentences.all())?, try_copy(sentences.offsets)?);
                    // Only the last epoch is sampled. A high loss in an earlier one may still fall
                    // as the learning rate does.
                    if epoch + 1 == options.epochs {
                        sample.extend(sentences, read..read + tokens.len() as u64, words)?;
                    }
                    read += tokens.len() as u64;
                    progress().alpha = alpha;
                    submit(Job { tokens, offsets, alpha, random: Random(seeds.u64(..1 << 48)) })
                })
            };
            progress().loss = 0.0;
            workers::run(workers, work, produce, || report(false))?;
            if read == 0 {
                let problem = format!("no word is left for epoch {epoch}; each pass starts anew");
                return Err(corpus_error(corpus, &problem));
            }
            require_convergence(model, &sample, epoch, options.alpha)?;
            losses.try_push(progress().loss)?;
            report(true)?;
        }
        Ok(())
    }
}

/// Counts the words of the corpus. Reading all of it also finds any error before a weight changes.
fn check_and_count(corpus: &mut dyn Corpus, lexicon: &Lexicon, observer: Observer) -> Result<u64> {
    if let Some(path) = corpus.path() {
        require_headroom()?;
        let kind = path.metadata().map_err(|error| Error::reading(path, error))?.file_type();
        // A folder passes here, and gets the system's own error when it is read.
        let rereadable = kind.is_file() || kind.is_dir();
        require!(
            rereadable,
            "corpus",
            path.display(),
            "be a regular file, to be read several times"
        );
    }
    let mut any_known = false;
    let words = count_words(corpus, observer, |word| {
        any_known = any_known || lexicon.find(word).is_some();
        Ok(())
    })?;
    if any_known { Ok(words) } else { Err(corpus_error(corpus, "no word is in the vocabulary")) }
}

/// Output rows start on cache lines. Then no SIMD access straddles two lines, and no two rows share
/// one.
fn output_stride(size: usize) -> usize {
    size.next_multiple_of(LINE)
}

impl Weights {
    fn model<'a>(&'a mut self, options: &Word2VecOptions, inputs: MatrixMut<'a>) -> Model<'a> {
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
