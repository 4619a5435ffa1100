//! Single training steps.

use std::ffi::{c_int, c_ulonglong};

use crate::ffi::support::arguments::{
    at_least, matrix, reference, reference_mut, sizes, slice, span,
};
use crate::ffi::support::or_neutral;
use crate::runtime::Result;
use crate::view::MatrixMut;
use crate::word2vec::kernel::{
    Context, Input, Names, NegativeSampling, Objective, Random, SingleStep, Targets,
};

/// The steps have a shorter name for one argument than the batches have.
const NAMES: Names = Names { locks_len: "lockf_len", ..super::model::NAMES };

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
    let common =
        CommonArguments { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    or_neutral("w2v_fast_sentence_sg_hs", (), || {
        let objective =
            common.tree(word_point, word_code, at_least(0, "codelen", codelen)?, syn1)?;
        common.step(Input::Word(word2_index), objective)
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
    let common =
        CommonArguments { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    or_neutral("w2v_fast_sentence_sg_neg", next_random, || {
        let sampling = negative_sampling(
            negative,
            cum_table,
            cum_table_len,
            syn1neg,
            word_index as usize + 1,
            common.size()?,
        )?;
        common.negative_step(Input::Word(word2_index), word_index, sampling, next_random)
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
    let common =
        CommonArguments { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    or_neutral("w2v_fast_sentence_cbow_hs", (), || {
        let codelen = at_least(0, "codelens[i]", element("codelens", codelens, i)?)?;
        let objective = common.tree(word_point, word_code, codelen, syn1)?;
        common.step(common.context(indexes, [i, j, k], cbow_mean, neu1)?, objective)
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
    let common =
        CommonArguments { syn0, size, alpha, work, words_lockf, lockf_len, compute_loss, loss };
    or_neutral("w2v_fast_sentence_cbow_neg", next_random, || {
        let word = element("indexes", indexes, i)?;
        let sampling = negative_sampling(
            negative,
            cum_table,
            cum_table_len,
            syn1neg,
            word as usize + 1,
            common.size()?,
        )?;
        common.negative_step(
            common.context(indexes, [i, j, k], cbow_mean, neu1)?,
            word,
            sampling,
            next_random,
        )
    })
}

/// The arguments that all four steps take.
#[derive(Clone, Copy)]
struct CommonArguments {
    syn0: *mut f32,
    size: c_int,
    alpha: f32,
    work: *mut f32,
    words_lockf: *mut f32,
    lockf_len: u32,
    compute_loss: c_int,
    loss: *mut f32,
}

/// # Safety
/// For each unsafe method, the arrays have the sizes stated, and the matrices have every row named.
impl CommonArguments {
    #[inline(always)]
    fn size(self) -> Result<usize> {
        at_least(1, "size", self.size)
    }

    /// The steps are not told the size of a matrix, so its view ends with the last row named.
    #[inline(always)]
    unsafe fn rows<'a>(
        self,
        name: &str,
        start: *mut f32,
        named: impl Iterator<Item = u32>,
    ) -> Result<MatrixMut<'a>> {
        let rows = named.max().map_or(0, |last| last as usize + 1);
        matrix(name, start, rows, self.size()?)
    }

    #[inline(always)]
    unsafe fn tree<'a>(
        self,
        point: *const u32,
        code: *const u8,
        len: usize,
        syn1: *mut f32,
    ) -> Result<Objective<'a>> {
        let path = Targets {
            rows: slice("word_point", point, len)?,
            bits: slice("word_code", code, len)?,
        };
        Ok(Objective::Tree(self.rows("syn1", syn1, path.rows.iter().copied())?, path))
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
        let (words, hidden) = (slice("indexes", indexes, k)?, span("neu1", neu1, self.size()?)?);
        Ok(Input::Context(Context::around(words, j, i, mean != 0), hidden))
    }

    #[inline(always)]
    unsafe fn negative_step(
        self,
        input: Input,
        word: u32,
        sampling: NegativeSampling,
        state: u64,
    ) -> Result<u64> {
        let mut random = Random(state);
        self.step(input, Objective::Negative(word, sampling, &mut random))?;
        Ok(random.0)
    }

    #[inline(always)]
    unsafe fn step(self, input: Input, objective: Objective) -> Result<()> {
        let loss =
            (self.compute_loss == 1).then(|| reference_mut("loss", self.loss)).transpose()?;
        let work = span("work", self.work, self.size()?)?;
        let inputs = match input {
            Input::Word(word) => self.rows("syn0", self.syn0, [word].into_iter())?,
            Input::Context(context, _) => self.rows("syn0", self.syn0, context.words())?,
        };
        let locks = slice("words_lockf", self.words_lockf, self.lockf_len as usize)?;
        SingleStep { inputs, locks, alpha: self.alpha, work, loss }.train(input, objective, &NAMES)
    }
}

/// # Safety
/// `array` has the element `i`.
#[inline(always)]
unsafe fn element<T: Copy>(name: &str, array: *const T, i: c_int) -> Result<T> {
    let index = at_least(0, "i", i)?;
    reference(name, if array.is_null() { array } else { array.wrapping_add(index) }).copied()
}

/// The negative sampling of a model with at least `words` words. Without draws, no table is needed.
///
/// # Safety
/// The table has `len` entries, and `syn1neg` a row for each of them and for each word.
#[inline(always)]
unsafe fn negative_sampling<'a>(
    negative: c_int,
    table: *const u32,
    len: u64,
    syn1neg: *mut f32,
    words: usize,
    size: usize,
) -> Result<NegativeSampling<'a>> {
    let draws = at_least(0, "negative", negative)?;
    let len = if draws == 0 { 0 } else { len as usize };
    sizes([("cum_table_len", len)])?;
    let cumulative = slice("cum_table", table, len)?;
    let outputs = matrix("syn1neg", syn1neg, words.max(cumulative.len()), size)?;
    Ok(NegativeSampling { draws, cumulative, outputs })
}
