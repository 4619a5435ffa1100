//! Batches of sentences, and scores.

use std::ffi::c_ulonglong;
use std::fmt::Formatter;

use super::model::{NAMES, W2vModel};
use crate::ffi::support::arguments::{
    offsets, reference, reference_mut, sizes, slice, unless_null,
};
use crate::ffi::support::or_neutral;
use crate::runtime::{Result, trace};
use crate::word2vec::kernel::{
    self, Architecture, CheckedBatch, Random, ReducedWindows, Sentences,
};

const SKIP_GRAM: Architecture = Architecture::SkipGram { shared: false };

/// The number of tokens that a batch would keep from the state `next_random`, or -1 if refused. A
/// token is a word's number below V, or negative for an unknown word, which drops out. With
/// `sample`, each known word w takes a draw, and stays if that is at most `sample_int[w]`.
///
/// # Safety
/// `m` is true to `W2vModel`, and `tokens` has `n_tokens` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_count_kept(
    m: *const W2vModel,
    tokens: *const i32,
    n_tokens: c_ulonglong,
    next_random: c_ulonglong,
) -> i64 {
    or_neutral("w2v_count_kept", -1, || {
        sizes([("n_tokens", n_tokens as usize)])?;
        let (m, tokens) = (reference("m", m)?, slice("tokens", tokens, n_tokens as usize)?);
        let (words, random) = (m.vocab_len as usize, Random(next_random));
        Ok(kernel::count_kept(tokens, words, m.thresholds()?, random, &NAMES)? as i64)
    })
}

/// Trains skip-gram on a batch. Sentence s is `tokens` from `offsets[s]` up to `offsets[s + 1]`.
/// Three phases share the state `*next_random`, and each covers the whole batch before the next:
///
/// 1. K words are kept, as in `w2v_count_kept`, and close ranks within their sentences.
/// 2. With `shrink_windows`, kept word p has its window cut by `reduced_windows[p]`, which is below
///    `window`; or, if that array is NULL, by one draw mod `window`.
/// 3. For each kept word and each word of its context from left to right, the step of hierarchical
///    softmax and then that of negative sampling, as far as the model has them.
///
/// It returns K, stores the last state, and adds the loss to `*loss` unless that is NULL. If
/// refused, it returns -1 and changes nothing.
///
/// # Safety
/// `m` is true to `W2vModel`, `offsets` has `n_sentences + 1` elements that lie within `tokens`,
/// and `reduced_windows` has K.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_train_batch_sg(
    m: *const W2vModel,
    tokens: *const i32,
    offsets: *const c_ulonglong,
    n_sentences: c_ulonglong,
    reduced_windows: *const u32,
    alpha: f32,
    next_random: *mut c_ulonglong,
    loss: *mut f64,
) -> i64 {
    let batch =
        Batch { m, tokens, offsets, n_sentences, reduced_windows, alpha, next_random, loss };
    batch.train("w2v_train_batch_sg", |_| SKIP_GRAM)
}

/// `w2v_train_batch_sg` for CBOW: each kept word takes the step of hierarchical softmax and then
/// that of negative sampling, each from its whole context.
///
/// # Safety
/// As for `w2v_train_batch_sg`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_train_batch_cbow(
    m: *const W2vModel,
    tokens: *const i32,
    offsets: *const c_ulonglong,
    n_sentences: c_ulonglong,
    reduced_windows: *const u32,
    alpha: f32,
    next_random: *mut c_ulonglong,
    loss: *mut f64,
) -> i64 {
    let batch =
        Batch { m, tokens, offsets, n_sentences, reduced_windows, alpha, next_random, loss };
    batch.train("w2v_train_batch_cbow", W2vModel::cbow)
}

/// The log-likelihood of a sentence under skip-gram, or NaN if refused. It needs `hs`, and writes
/// nothing. Unknown words drop out; no word is thinned and no window cut. A target whose dot
/// product is out of range adds 0.
///
/// # Safety
/// As for `w2v_count_kept`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_score_sentence_sg(
    m: *const W2vModel,
    tokens: *const i32,
    n_tokens: c_ulonglong,
) -> f64 {
    score("w2v_score_sentence_sg", m, tokens, n_tokens, |_| SKIP_GRAM)
}

/// `w2v_score_sentence_sg` for CBOW.
///
/// # Safety
/// As for `w2v_count_kept`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_score_sentence_cbow(
    m: *const W2vModel,
    tokens: *const i32,
    n_tokens: c_ulonglong,
) -> f64 {
    score("w2v_score_sentence_cbow", m, tokens, n_tokens, W2vModel::cbow)
}

/// The arguments of a training call.
struct Batch {
    m: *const W2vModel,
    tokens: *const i32,
    offsets: *const u64,
    n_sentences: u64,
    reduced_windows: *const u32,
    alpha: f32,
    next_random: *mut u64,
    loss: *mut f64,
}

impl Batch {
    /// # Safety
    /// As for `w2v_train_batch_sg`.
    unsafe fn train(&self, function: &str, architecture: fn(&W2vModel) -> Architecture) -> i64 {
        or_neutral(function, -1, || {
            let m = reference("m", self.m)?;
            let (model, sentences) = (m.for_training(architecture(m))?, self.sentences()?);
            let batch = CheckedBatch::new(model, sentences, &NAMES)?;
            // SAFETY: `Random` is a transparent wrapper of a `u64`.
            let random = reference_mut("next_random", self.next_random.cast::<Random>())?;
            let loss = unless_null(self.loss, || reference_mut("loss", self.loss))?;
            let reduced = if m.shrink_windows == 0 {
                ReducedWindows::None
            } else if self.reduced_windows.is_null() {
                ReducedWindows::Drawn
            } else {
                let count = batch.count_kept(*random);
                ReducedWindows::Given(slice("reduced_windows", self.reduced_windows, count)?)
            };
            let shape =
                |f: &mut Formatter| write!(f, "tokens={} size={}", sentences.all().len(), m.size);
            let work = || batch.train(reduced, self.alpha, random, loss);
            trace(function, shape, work).map(|count| count as i64)
        })
    }

    /// # Safety
    /// As for `w2v_train_batch_sg`.
    unsafe fn sentences(&self) -> Result<Sentences<'_>> {
        sizes([("n_sentences", self.n_sentences as usize)])?;
        let offsets = offsets("offsets", self.offsets, self.n_sentences as usize)?;
        let len = offsets.last().map_or(0, |&end| end as usize);
        Ok(Sentences { tokens: slice("tokens", self.tokens, len)?, offsets })
    }
}

/// # Safety
/// As for `w2v_count_kept`.
unsafe fn score(
    function: &str,
    m: *const W2vModel,
    tokens: *const i32,
    n_tokens: u64,
    architecture: fn(&W2vModel) -> Architecture,
) -> f64 {
    or_neutral(function, f64::NAN, || {
        sizes([("n_tokens", n_tokens as usize)])?;
        let (m, tokens) = (reference("m", m)?, slice("tokens", tokens, n_tokens as usize)?);
        let model = m.for_scoring(architecture(m))?;
        let shape = |f: &mut Formatter| write!(f, "tokens={n_tokens} size={}", m.size);
        trace(function, shape, || kernel::score(model, tokens, &NAMES))
    })
}
