//! The whole trainer.

use std::ffi::c_char;
use std::ptr;

use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{
    self, create, destroy, output, reference, reference_mut, slice_mut,
};
use crate::ffi::support::{options, or_neutral, with_status};
use crate::runtime::{Error, trace};
use crate::word2vec::{Word2Vec, Word2VecOptions};

/// Word vectors and what it takes to train them. Words are numbered from 0 by falling count.
/// Functions that take a `const` model may run on many threads at once.
pub struct LkWord2Vec(Word2Vec);

/// The settings of a model. Fill them with `lk_word2vec_options_init`, and then change what you
/// need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkWord2VecOptions {
    /// The size of this struct, so that later releases can add fields.
    pub struct_size: usize,
    /// Seeds the initial vectors and every draw. Default 1.
    pub seed: u64,
    /// Words above this share of the corpus are thinned; from 1 on it is a count, and 0 keeps all.
    /// Default 0.001.
    pub sample: f64,
    /// Negative samples follow the counts to this power, from -10 to 10. Default 0.75.
    pub ns_exponent: f64,
    /// The learning rate at the start, above 0. Default 0.025.
    pub alpha: f32,
    /// The learning rate at the end, from 0 to `alpha`. Default 0.0001.
    pub min_alpha: f32,
    /// The floats in a vector, from 1 to 65536. Default 100.
    pub vector_size: u32,
    /// The most context words on either side, at least 1. Default 5.
    pub window: u32,
    /// Rarer words are left out. Default 5.
    pub min_count: u32,
    /// The passes over the corpus in one call to `lk_word2vec_train`, at least 1. Default 5.
    pub epochs: u32,
    /// The negative samples per step. It may be 0 only with `hierarchical_softmax`. Default 5.
    pub negative: u32,
    /// Unless 0, hierarchical softmax is trained. Default 0.
    pub hierarchical_softmax: u8,
    /// 0 for CBOW, and else skip-gram. Default 0.
    pub skip_gram: u8,
    /// Unless 0, CBOW takes the mean of the context rather than its sum. Default 1.
    pub cbow_mean: u8,
    /// Unless 0, each word's window is shortened at random. Default 1.
    pub shrink_windows: u8,
}

/// A word near another.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LkWord2VecNeighbour {
    /// The word's number.
    pub word: u32,
    /// The cosine of the angle between the two vectors.
    pub similarity: f32,
}

/// Fills `options` with the defaults, which are gensim's. `size` is `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_options_init(
    options: *mut LkWord2VecOptions,
    size: usize,
) -> LkStatus {
    let default = Word2VecOptions::default();
    let defaults = LkWord2VecOptions {
        struct_size: size,
        seed: default.seed,
        sample: default.sample,
        ns_exponent: default.ns_exponent,
        alpha: default.alpha,
        min_alpha: default.min_alpha,
        vector_size: default.vector_size,
        window: default.window,
        min_count: default.min_count,
        epochs: default.epochs,
        negative: default.negative,
        hierarchical_softmax: default.hierarchical_softmax.into(),
        skip_gram: default.skip_gram.into(),
        cbow_mean: default.cbow_mean.into(),
        shrink_windows: default.shrink_windows.into(),
    };
    // SAFETY: the caller vouches for the bytes.
    with_status("lk_word2vec_options_init", || unsafe { options::init(options, size, defaults) })
}

impl From<&LkWord2VecOptions> for Word2VecOptions {
    fn from(options: &LkWord2VecOptions) -> Self {
        Self {
            vector_size: options.vector_size,
            window: options.window,
            min_count: options.min_count,
            epochs: options.epochs,
            negative: options.negative,
            hierarchical_softmax: options.hierarchical_softmax != 0,
            skip_gram: options.skip_gram != 0,
            cbow_mean: options.cbow_mean != 0,
            shrink_windows: options.shrink_windows != 0,
            alpha: options.alpha,
            min_alpha: options.min_alpha,
            sample: options.sample,
            ns_exponent: options.ns_exponent,
            seed: options.seed,
        }
    }
}

/// Builds the vocabulary of the file `corpus`, gives each word a random vector, and stores the
/// model in `*model`. NULL `options` are the defaults.
///
/// A corpus is UTF-8, with a sentence per line and white space of any script between words, which
/// are taken as they are. Blank lines and byte-order marks are dropped, and any line ending counts.
/// A line is cut into sentences of 10000 words. Other encodings, a word above 65535 bytes and a
/// file without words are `LK_MALFORMED_FILE`. A `min_count` that leaves no word is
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
    // SAFETY: the caller vouches for all three pointers.
    with_status("lk_word2vec_new", || unsafe {
        let options = options::read(options)?.map(Word2VecOptions::from).unwrap_or_default();
        let corpus = arguments::path("corpus", corpus)?;
        create("model", model, || Word2Vec::new(options, corpus).map(LkWord2Vec))
    })
}

/// Frees a model, and ignores NULL.
///
/// # Safety
/// `model` came from `lk_word2vec_new`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_free(model: *mut LkWord2Vec) {
    // SAFETY: the caller hands the model back.
    unsafe { destroy(model) }
}

/// Trains on the file `corpus`, which is streamed once per epoch, on the calling thread. Words
/// outside the vocabulary drop out. A second call goes on from the first. The same corpus and
/// options give the same vectors on one machine.
///
/// The file is checked before a weight changes. A pipe is refused, as it cannot be read again. One
/// without any word of the vocabulary is `LK_MALFORMED_FILE`.
///
/// # Safety
/// `corpus` is a C string, and nothing else uses `model` meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_train(
    model: *mut LkWord2Vec,
    corpus: *const c_char,
) -> LkStatus {
    const NAME: &str = "lk_word2vec_train";
    // SAFETY: the caller vouches for both pointers.
    with_status(NAME, || unsafe {
        let (model, corpus) =
            (&mut reference_mut("model", model)?.0, arguments::path("corpus", corpus)?);
        let (words, size) = (model.word_count(), model.vector_size());
        trace(NAME, || format!("words={words} size={size}"), || model.train(corpus))
    })
}

/// The number of words, or 0 if refused.
///
/// # Safety
/// `model` came from `lk_word2vec_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_word_count(model: *const LkWord2Vec) -> usize {
    // SAFETY: the caller vouches for the model.
    or_neutral("lk_word2vec_word_count", 0, || unsafe {
        Ok(reference("model", model)?.0.word_count())
    })
}

/// The floats in a vector, or 0 if refused.
///
/// # Safety
/// `model` came from `lk_word2vec_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_vector_size(model: *const LkWord2Vec) -> usize {
    // SAFETY: the caller vouches for the model.
    or_neutral("lk_word2vec_vector_size", 0, || unsafe {
        Ok(reference("model", model)?.0.vector_size())
    })
}

/// All vectors, a row per word, or NULL if refused. The model owns them, and training changes them.
///
/// # Safety
/// `model` came from `lk_word2vec_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_vectors(model: *const LkWord2Vec) -> *const f32 {
    // SAFETY: the caller vouches for the model.
    or_neutral("lk_word2vec_vectors", ptr::null(), || unsafe {
        Ok(reference("model", model)?.0.vectors().as_ptr())
    })
}

/// The text of a word, which the model owns, or NULL if refused.
///
/// # Safety
/// `model` came from `lk_word2vec_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_word(model: *const LkWord2Vec, word: u32) -> *const c_char {
    // SAFETY: the caller vouches for the model.
    or_neutral("lk_word2vec_word", ptr::null(), || unsafe {
        Ok(reference("model", model)?.0.word(word)?.as_ptr())
    })
}

/// Stores the number of the word `text` in `*word`. A word outside the vocabulary is refused.
///
/// # Safety
/// `model` came from `lk_word2vec_new`, `text` is a C string, and `word` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_find(
    model: *const LkWord2Vec,
    text: *const c_char,
    word: *mut u32,
) -> LkStatus {
    // SAFETY: the caller vouches for all three pointers.
    with_status("lk_word2vec_find", || unsafe {
        let (model, text) = (reference("model", model)?, arguments::text("text", text)?);
        let unknown = || Error::invalid("text", format_args!("{text:?}"), "be in the vocabulary");
        output("word", word)?.write(model.0.find(text).ok_or_else(unknown)?);
        Ok(())
    })
}

/// Writes the `capacity` other words with the greatest cosine similarity to `word`, the best first,
/// and stores their number in `*found`. It is less only if the vocabulary has no more.
///
/// # Safety
/// `model` came from `lk_word2vec_new`, `neighbours` has room for `capacity`, and `found` is
/// writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_nearest(
    model: *const LkWord2Vec,
    word: u32,
    neighbours: *mut LkWord2VecNeighbour,
    capacity: usize,
    found: *mut usize,
) -> LkStatus {
    // SAFETY: the caller vouches for all three pointers.
    with_status("lk_word2vec_nearest", || unsafe {
        let (model, found) = (reference("model", model)?, output("found", found)?);
        let neighbours = slice_mut("neighbours", neighbours, capacity)?;
        let nearest = model.0.nearest(word, capacity)?;
        found.write(nearest.len());
        for (slot, near) in neighbours.iter_mut().zip(nearest) {
            *slot = LkWord2VecNeighbour { word: near.word, similarity: near.similarity };
        }
        Ok(())
    })
}
