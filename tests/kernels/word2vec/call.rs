//! The arguments of the steps, the batches and the scores.

use lanekit::ffi::word2vec::*;

use crate::support::{Array, bits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Architecture {
    SkipGram,
    Cbow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objective {
    Hierarchical,
    Negative,
}

pub type Mode = (Architecture, Objective);

pub use {Architecture::*, Objective::*};

pub const ARCHITECTURES: [Architecture; 2] = [SkipGram, Cbow];
pub const MODES: [Mode; 4] =
    [(SkipGram, Hierarchical), (SkipGram, Negative), (Cbow, Hierarchical), (Cbow, Negative)];

/// The scalars of a `W2vModel`.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub hs: i32,
    pub negative: i32,
    pub sample: i32,
    pub cbow_mean: i32,
    pub window: i32,
    pub shrink_windows: i32,
    pub size: i32,
    pub vocab_len: u32,
}

/// The owner of a `W2vModel`.
pub struct Network {
    pub settings: Settings,
    pub syn0: Array<f32>,
    pub syn1: Array<f32>,
    pub syn1neg: Array<f32>,
    pub words_lockf: Array<f32>,
    pub cum_table: Array<u32>,
    pub sample_int: Array<u32>,
    pub code_offsets: Array<u64>,
    pub codes: Array<u8>,
    pub points: Array<u32>,
}

/// What any of the four steps takes besides a network.
pub struct Step {
    pub mode: Mode,
    pub word_point: Array<u32>,
    pub word_code: Array<u8>,
    pub codelen: i32,
    pub codelens: Array<i32>,
    pub word_index: u32,
    pub word2_index: u32,
    pub indexes: Array<u32>,
    pub i: i32,
    pub j: i32,
    pub k: i32,
    pub alpha: f32,
    pub next_random: u64,
    pub compute_loss: i32,
    pub loss: Array<f32>,
    pub work: Array<f32>,
    pub neu1: Array<f32>,
}

/// What a batch takes besides a network.
pub struct Batch {
    pub architecture: Architecture,
    pub tokens: Array<i32>,
    pub offsets: Array<u64>,
    pub reduced_windows: Array<u32>,
    pub alpha: f32,
    pub next_random: Array<u64>,
    pub loss: Array<f64>,
}

impl Network {
    pub fn raw(&self) -> W2vModel {
        let Settings { hs, negative, sample, cbow_mean, window, shrink_windows, size, vocab_len } =
            self.settings;
        W2vModel {
            hs,
            negative,
            sample,
            cbow_mean,
            window,
            shrink_windows,
            workers: 1,
            size,
            vocab_len,
            words_lockf_len: self.words_lockf.len() as u32,
            syn0: self.syn0.ptr(),
            syn1: self.syn1.ptr(),
            syn1neg: self.syn1neg.ptr(),
            words_lockf: self.words_lockf.ptr(),
            cum_table: self.cum_table.ptr(),
            cum_table_len: self.cum_table.len() as u64,
            sample_int: self.sample_int.ptr(),
            code_offsets: self.code_offsets.ptr(),
            codes: self.codes.ptr(),
            points: self.points.ptr(),
            next_random: 0,
            running_training_loss: 0.0,
        }
    }

    pub fn matrices(&self) -> [(&str, &Array<f32>); 3] {
        [("syn0", &self.syn0), ("syn1", &self.syn1), ("syn1neg", &self.syn1neg)]
    }

    pub fn bits(&self) -> [Vec<u32>; 3] {
        self.matrices().map(|(_, matrix)| bits(matrix))
    }

    pub fn is_untouched(&self) -> bool {
        self.matrices().iter().all(|(_, matrix)| matrix.is_untouched())
    }

    /// Takes a step, and returns the random state after it.
    #[rustfmt::skip]
    pub fn step(&self, step: &Step) -> u64 {
        let W2vModel {
            negative, cbow_mean, size, syn0, syn1, syn1neg, words_lockf: lockf,
            words_lockf_len: lockf_len, cum_table, cum_table_len, ..
        } = self.raw();
        let Step {
            codelen, word_index, word2_index, i, j, k, alpha, next_random, compute_loss, ..
        } = *step;
        let (point, code) = (step.word_point.ptr(), step.word_code.ptr());
        let (codelens, indexes) = (step.codelens.ptr(), step.indexes.ptr());
        let (work, neu1, loss) = (step.work.ptr(), step.neu1.ptr(), step.loss.ptr());
        unsafe {
            match step.mode {
                (SkipGram, Hierarchical) => w2v_fast_sentence_sg_hs(
                    point, code, codelen, syn0, syn1, size, word2_index, alpha, work,
                    lockf, lockf_len, compute_loss, loss,
                ),
                (Cbow, Hierarchical) => w2v_fast_sentence_cbow_hs(
                    point, code, codelens, neu1, syn0, syn1, size, indexes, alpha, work,
                    i, j, k, cbow_mean, lockf, lockf_len, compute_loss, loss,
                ),
                (SkipGram, Negative) => return w2v_fast_sentence_sg_neg(
                    negative, cum_table, cum_table_len, syn0, syn1neg, size, word_index,
                    word2_index, alpha, work, next_random, lockf, lockf_len, compute_loss, loss,
                ),
                (Cbow, Negative) => return w2v_fast_sentence_cbow_neg(
                    negative, cum_table, cum_table_len, codelens, neu1, syn0, syn1neg, size,
                    indexes, alpha, work, i, j, k, cbow_mean, next_random,
                    lockf, lockf_len, compute_loss, loss,
                ),
            }
        }
        next_random
    }

    /// Trains on a batch, and returns the number of words kept.
    pub fn train(&self, batch: &Batch) -> i64 {
        let train = match batch.architecture {
            SkipGram => w2v_train_batch_sg,
            Cbow => w2v_train_batch_cbow,
        };
        let (tokens, offsets) = (batch.tokens.ptr(), batch.offsets.ptr());
        let (sentences, reductions) = (batch.offsets.len() as u64 - 1, batch.reduced_windows.ptr());
        let (state, loss) = (batch.next_random.ptr(), batch.loss.ptr());
        unsafe {
            train(&self.raw(), tokens, offsets, sentences, reductions, batch.alpha, state, loss)
        }
    }

    /// What `w2v_count_kept` says of the batch's sentences, before any call.
    pub fn count_kept(&self, batch: &Batch) -> i64 {
        let (first, end) = (batch.offsets[0], *batch.offsets.last().unwrap());
        let tokens = batch.tokens.ptr().wrapping_add(first as usize);
        unsafe { w2v_count_kept(&self.raw(), tokens, end - first, batch.next_random.before()[0]) }
    }

    pub fn score(&self, architecture: Architecture, tokens: &Array<i32>) -> f64 {
        let score = match architecture {
            SkipGram => w2v_score_sentence_sg,
            Cbow => w2v_score_sentence_cbow,
        };
        unsafe { score(&self.raw(), tokens.ptr(), tokens.len() as u64) }
    }
}
