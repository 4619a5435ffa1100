//! Single training steps.

use std::ffi::{c_int, c_ulonglong};

use crate::ffi::support::arguments::{
    at_least, matrix, reference, reference_mut, sizes, slice, span,
};
use crate::ffi::support::or_neutral;
use crate::runtime::{Result, require};
use crate::view::MatrixMut;
use crate::word2vec::step::{self, Input, Learner, Objective};
use crate::word2vec::{Context, Lesson, Lookahead, Noise, Random, Targets};

/// One skip-gram step with hierarchical softmax. The input is row `word2_index` of `syn0`, and the
/// path has `codelen` nodes. `*loss` is touched only if `compute_loss` is 1.
///
/// # Safety
/// The arrays have the sizes stated, and the matrices have every row named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_fast_sentence_sg_hs(
    word_point: *const u32,
    word_code: *const u8,
    codelen: c_int,
    syn0: *mut f32,
    syn1: *mut f32,
    size: c_int,
    word2_index: u32,
    alpha: f32,
    work: *mut f32,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
) {
    let shared = Shared { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    // SAFETY: the caller vouches for every array.
    or_neutral("w2v_fast_sentence_sg_hs", (), || unsafe {
        let objective =
            shared.tree(word_point, word_code, at_least(0, "codelen", codelen)?, syn1)?;
        shared.step(Input::Word(word2_index), objective)
    });
}

/// One skip-gram step with negative sampling, which predicts `word_index` from row `word2_index` of
/// `syn0`. It returns the state after `negative` draws, or `next_random` if refused. `*loss` is
/// touched only if `compute_loss` is 1.
///
/// # Safety
/// The arrays have the sizes stated, and `syn1neg` has a row for each entry of `cum_table`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_fast_sentence_sg_neg(
    negative: c_int,
    cum_table: *mut u32,
    cum_table_len: c_ulonglong,
    syn0: *mut f32,
    syn1neg: *mut f32,
    size: c_int,
    word_index: u32,
    word2_index: u32,
    alpha: f32,
    work: *mut f32,
    next_random: c_ulonglong,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
) -> c_ulonglong {
    let shared = Shared { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    // SAFETY: the caller vouches for every array.
    or_neutral("w2v_fast_sentence_sg_neg", next_random, || unsafe {
        let noise = noise(
            negative,
            cum_table,
            cum_table_len,
            syn1neg,
            word_index as usize + 1,
            shared.size()?,
        )?;
        shared.step_with_noise(Input::Word(word2_index), word_index, noise, next_random)
    })
}

/// One CBOW step with hierarchical softmax, on a path of `codelens[i]` nodes. The context is
/// `indexes[m]` for m from `j` up to `k`, without `i`. If `cbow_mean` is set, the input is the mean
/// of its rows, and each gets e. Otherwise it is their sum, and each gets e over their number.
/// `*loss` is touched only if `compute_loss` is 1.
///
/// # Safety
/// The arrays have the sizes stated, and the matrices have every row named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_fast_sentence_cbow_hs(
    word_point: *const u32,
    word_code: *const u8,
    codelens: *mut c_int,
    neu1: *mut f32,
    syn0: *mut f32,
    syn1: *mut f32,
    size: c_int,
    indexes: *const u32,
    alpha: f32,
    work: *mut f32,
    i: c_int,
    j: c_int,
    k: c_int,
    cbow_mean: c_int,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
) {
    let shared = Shared { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    // SAFETY: the caller vouches for every array.
    or_neutral("w2v_fast_sentence_cbow_hs", (), || unsafe {
        let codelen = at_least(0, "codelens[i]", element("codelens", codelens, i)?)?;
        let objective = shared.tree(word_point, word_code, codelen, syn1)?;
        shared.step(shared.context(indexes, [i, j, k], cbow_mean, neu1)?, objective)
    });
}

/// `w2v_fast_sentence_cbow_hs` with negative sampling, which predicts `indexes[i]`. `codelens` is
/// not read. It returns the state after `negative` draws, or `next_random` if refused.
///
/// # Safety
/// The arrays have the sizes stated, and `syn1neg` has a row for each entry of `cum_table`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn w2v_fast_sentence_cbow_neg(
    negative: c_int,
    cum_table: *mut u32,
    cum_table_len: c_ulonglong,
    codelens: *mut c_int,
    neu1: *mut f32,
    syn0: *mut f32,
    syn1neg: *mut f32,
    size: c_int,
    indexes: *const u32,
    alpha: f32,
    work: *mut f32,
    i: c_int,
    j: c_int,
    k: c_int,
    cbow_mean: c_int,
    next_random: c_ulonglong,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
) -> c_ulonglong {
    let _ = codelens;
    let shared = Shared { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    // SAFETY: the caller vouches for every array.
    or_neutral("w2v_fast_sentence_cbow_neg", next_random, || unsafe {
        let word = element("indexes", indexes, i)?;
        let noise =
            noise(negative, cum_table, cum_table_len, syn1neg, word as usize + 1, shared.size()?)?;
        shared.step_with_noise(
            shared.context(indexes, [i, j, k], cbow_mean, neu1)?,
            word,
            noise,
            next_random,
        )
    })
}

/// The arguments that all four steps take. The safety of its methods is that of the steps.
#[derive(Clone, Copy)]
struct Shared {
    syn0: *mut f32,
    size: c_int,
    alpha: f32,
    work: *mut f32,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
}

impl Shared {
    #[inline(always)]
    fn size(self) -> Result<usize> {
        at_least(1, "size", self.size)
    }

    /// A matrix with just enough rows for those named.
    #[inline(always)]
    unsafe fn rows<'a>(
        self,
        name: &str,
        start: *mut f32,
        named: impl Iterator<Item = u32>,
    ) -> Result<MatrixMut<'a>> {
        let rows = named.max().map_or(0, |last| last as usize + 1);
        // SAFETY: the caller vouches for the rows that it names.
        unsafe { matrix(name, start, rows, self.size()?) }
    }

    #[inline(always)]
    unsafe fn tree<'a>(
        self,
        point: *const u32,
        code: *const u8,
        len: usize,
        syn1: *mut f32,
    ) -> Result<Objective<'a>> {
        // SAFETY: the caller vouches for the path and its rows.
        unsafe {
            let path = Targets {
                rows: slice("word_point", point, len)?,
                bits: slice("word_code", code, len)?,
            };
            Ok(Objective::Tree(self.rows("syn1", syn1, path.rows.iter().copied())?, path))
        }
    }

    #[inline(always)]
    unsafe fn context<'a>(
        self,
        indexes: *const u32,
        [i, j, k]: [c_int; 3],
        mean: c_int,
        neu1: *mut f32,
    ) -> Result<Input<'a>> {
        let (i, j) = (at_least(0, "i", i)?, at_least(0, "j", j)?);
        let k = at_least(0, "k", k)?;
        // SAFETY: the caller vouches for the indexes and the scratch.
        let (words, hidden) =
            unsafe { (slice("indexes", indexes, k)?, span("neu1", neu1, self.size()?)?) };
        let before = words.get(j..i.min(k)).unwrap_or_default();
        let after = words.get(j.max(i + 1)..).unwrap_or_default();
        Ok(Input::Context(Context { before, after, mean: mean != 0 }, hidden))
    }

    #[inline(always)]
    unsafe fn step_with_noise(
        self,
        input: Input,
        word: u32,
        noise: Noise,
        state: u64,
    ) -> Result<u64> {
        let mut random = Random(state);
        // SAFETY: the caller vouches for the arrays.
        unsafe { self.step(input, Objective::Noise(word, noise, &mut random)) }?;
        Ok(random.0)
    }

    #[inline(always)]
    unsafe fn step(self, input: Input, objective: Objective) -> Result<()> {
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            let loss =
                if self.compute_loss == 1 { Some(reference_mut("loss", self.loss)?) } else { None };
            let work = span("work", self.work, self.size()?)?;
            let lookahead = Lookahead::new(self.work);
            let mut learner = Learner {
                inputs: match input {
                    Input::Word(word) => self.rows("syn0", self.syn0, [word].into_iter())?,
                    Input::Context(context, _) => self.rows("syn0", self.syn0, context.words())?,
                },
                locks: locks(self.words_lockf, "lockf_len", self.lockf_len)?,
                lesson: Lesson {
                    alpha: self.alpha,
                    loss: loss.as_deref().map(|&loss| loss.into()),
                    work,
                    lookahead,
                },
            };
            step::single(&mut learner, input, objective);
            if let Some((loss, total)) = loss.zip(learner.lesson.loss) {
                *loss = total as f32;
            }
        }
        Ok(())
    }
}

/// # Safety
/// `array` has the element `i`.
#[inline(always)]
unsafe fn element<T: Copy>(name: &str, array: *const T, i: c_int) -> Result<T> {
    let index = at_least(0, "i", i)?;
    // SAFETY: the caller vouches for the element, and NULL stays NULL.
    unsafe {
        reference(name, if array.is_null() { array } else { array.wrapping_add(index) }).copied()
    }
}

/// # Safety
/// `locks` has `len` floats.
#[inline(always)]
pub(super) unsafe fn locks<'a>(locks: *const f32, len_name: &str, len: u32) -> Result<&'a [f32]> {
    require!(len >= 1, len_name, len, "be at least 1");
    // SAFETY: the caller vouches for the floats.
    unsafe { slice("words_lockf", locks, len as usize) }
}

/// The noise of a model with at least `words` words.
///
/// # Safety
/// The table has `len` entries, and `syn1neg` a row for each of them and for each word.
#[inline(always)]
pub(super) unsafe fn noise<'a>(
    negative: c_int,
    table: *const u32,
    len: u64,
    syn1neg: *mut f32,
    words: usize,
    size: usize,
) -> Result<Noise<'a>> {
    let draws = at_least(0, "negative", negative)?;
    let len = if draws == 0 { 0 } else { len as usize };
    sizes([("cum_table_len", len)])?;
    // SAFETY: the caller vouches for the table.
    let cumulative = unsafe { slice("cum_table", table, len) }?;
    if draws > 0 {
        require!(len >= 1, "cum_table_len", len, "be at least 1");
        require!(
            cumulative.last() != Some(&0),
            format!("cum_table[{}]", len - 1),
            0,
            "be at least 1"
        );
    }
    // SAFETY: the caller vouches for the rows.
    let outputs = unsafe { matrix("syn1neg", syn1neg, words.max(cumulative.len()), size) }?;
    Ok(Noise { draws, cumulative, outputs })
}
