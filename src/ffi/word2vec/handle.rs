//! Making a model, and training it.

use std::ffi::{c_char, c_void};
use std::fmt::Formatter;

use super::callbacks::{CallbackCorpus, LkWord2VecProgressFn, LkWord2VecSentenceFn, observer};
use super::options::LkWord2VecOptions;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, create, destroy, output, reference, reference_mut};
use crate::ffi::support::{options, or_neutral, with_status};
use crate::runtime::{Result, trace};
use crate::word2vec::{Corpus, Word2Vec};

/// Word vectors and what it takes to train them. Words are numbered from 0 by falling count.
/// There are fewer than 2^31 distinct ones, rare ones included. Functions that take a `const` model
/// may run on many threads at once.
pub struct LkWord2Vec {
    pub(super) inner: Word2Vec,
    pub(super) progress: LkWord2VecProgressFn,
    pub(super) progress_context: *mut c_void,
}

/// Builds the vocabulary of the file `corpus`, gives each word a random vector, and stores the
/// model in `*model`. NULL `options` are the defaults.
///
/// A corpus is UTF-8, with a sentence per line and white space of any script between words, which
/// are taken as they are. Blank lines and byte-order marks are dropped, and lines end in LF, CRLF
/// or CR. A line is cut into sentences of 10000 words. Other encodings, a word above 65535 bytes
/// and a file without words are `LK_MALFORMED_FILE`. A `min_count` that leaves no word is
/// `LK_INVALID_ARGUMENT`.
///
/// # Safety
/// `options` came from `lk_word2vec_options_init`, `corpus` is a C string, and `model` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_new(
    options: *const LkWord2VecOptions,
    corpus: *const c_char,
    model: *mut *mut LkWord2Vec,
) -> LkStatus {
    with_status("lk_word2vec_new", || {
        new(options, Corpus::File(arguments::path("corpus", corpus)?), model)
    })
}

/// `lk_word2vec_new` on one pass over the sentences that `next` supplies.
///
/// # Safety
/// As for `lk_word2vec_new`, and `next` is true to its type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_new_from_sentences(
    options: *const LkWord2VecOptions,
    next: LkWord2VecSentenceFn,
    context: *mut c_void,
    model: *mut *mut LkWord2Vec,
) -> LkStatus {
    with_status("lk_word2vec_new_from_sentences", || {
        new(options, Corpus::Tokens(&mut CallbackCorpus::new(next, context)?), model)
    })
}

/// # Safety
/// As for `lk_word2vec_new`.
unsafe fn new(
    options: *const LkWord2VecOptions,
    corpus: Corpus,
    model: *mut *mut LkWord2Vec,
) -> Result<()> {
    let options = options::read(options)?;
    let LkWord2VecOptions { progress, progress_context, .. } = options;
    create("model", model, || {
        let observer = observer(progress, progress_context);
        let inner = Word2Vec::new_with_progress(options.try_into()?, corpus, observer)?;
        Ok(LkWord2Vec { inner, progress, progress_context })
    })
}

/// Frees a model, and ignores NULL.
///
/// # Safety
/// `model` is a live model, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_free(model: *mut LkWord2Vec) {
    destroy(model)
}

/// Trains on the file `corpus`, which is streamed once per epoch. So a pipe is refused. Unless it is
/// the corpus that the model counted last, it is first read to be checked and counted before a
/// weight changes. Words outside the vocabulary drop out, and a file without any other is
/// `LK_MALFORMED_FILE`.
///
/// A run has diverged if an epoch leaves a weight at 1000 or NaN, or if its last leaves 16 times an
/// untrained model's loss on a sample of the corpus. That ends the call with `LK_INVALID_ARGUMENT`,
/// and takes a new model with a lower `alpha`.
///
/// A second call goes on from the first. The same corpus and options give the same bits for any
/// number of workers, and on AVX2, AVX-512 and NEON. The exception is hierarchical softmax on
/// several workers.
///
/// # Safety
/// `corpus` is a C string, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_train(
    model: *mut LkWord2Vec,
    corpus: *const c_char,
) -> LkStatus {
    const NAME: &str = "lk_word2vec_train";
    with_status(NAME, || train(NAME, model, Corpus::File(arguments::path("corpus", corpus)?)))
}

/// `lk_word2vec_train` on the sentences that `next` supplies. They give the same vectors as a file
/// with those sentences.
///
/// They are checked and counted first, unless the model is untrained and they start like those of
/// its vocabulary. If they then have another number of words, the model goes back to its first
/// weights, and the training starts anew with a count. So do its reports.
///
/// # Safety
/// `next` is true to its type, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_train_on_sentences(
    model: *mut LkWord2Vec,
    next: LkWord2VecSentenceFn,
    context: *mut c_void,
) -> LkStatus {
    const NAME: &str = "lk_word2vec_train_on_sentences";
    with_status(NAME, || {
        train(NAME, model, Corpus::Tokens(&mut CallbackCorpus::new(next, context)?))
    })
}

/// # Safety
/// As for `lk_word2vec_train`.
unsafe fn train(function: &str, model: *mut LkWord2Vec, corpus: Corpus) -> Result<()> {
    let model = reference_mut("model", model)?;
    // SAFETY: the options promised that the function lasts until the model's last training.
    let observer = observer(model.progress, model.progress_context);
    let (words, size) = (model.inner.word_count(), model.inner.vector_size());
    let shape = |f: &mut Formatter| write!(f, "words={words} size={size}");
    trace(function, shape, || model.inner.train_with_progress(corpus, observer))
}

/// The epochs that the latest training has finished, not counting a training that was refused.
/// Cancelling can make them fewer than were asked for. It is 0 before training.
///
/// # Safety
/// `model` is a live model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_epoch_count(model: *const LkWord2Vec) -> u32 {
    or_neutral("lk_word2vec_epoch_count", 0, || {
        Ok(reference("model", model)?.inner.losses().len() as u32)
    })
}

/// Stores the loss of an epoch from 0 to below `lk_word2vec_epoch_count`. It is the sum over all
/// steps, as gensim defines it. Shared negatives use the exact sigmoid, and clamp products to 6.
///
/// # Safety
/// `model` is a live model, and `loss` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_loss(
    model: *const LkWord2Vec,
    epoch: u32,
    loss: *mut f64,
) -> LkStatus {
    with_status("lk_word2vec_loss", || {
        let value = reference("model", model)?.inner.loss(epoch)?;
        output("loss", loss)?.write(value);
        Ok(())
    })
}
