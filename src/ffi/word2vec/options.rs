//! The settings of the trainer.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr;

use super::callbacks::LkWord2VecProgressFn;
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::{options, with_status};
use crate::runtime::{Error, Result, require};
use crate::word2vec::Word2VecOptions;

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
    /// The passes over the corpus in one call that trains, at least 1. Default 5.
    pub epochs: u32,
    /// The negative samples per step, at most 1000. It may be 0 only with `hierarchical_softmax`.
    /// Default 5.
    pub negative: u32,
    /// Unless 0, hierarchical softmax is trained. Default 0.
    pub hierarchical_softmax: u8,
    /// 0 for CBOW, and else skip-gram. Default 0.
    pub skip_gram: u8,
    /// Unless 0, CBOW takes the mean of the context rather than its sum. Default 1.
    pub cbow_mean: u8,
    /// Unless 0, each word's window is shortened at random. Default 1.
    pub shrink_windows: u8,
    /// NULL, or a function that hears of progress while the model is made and while it trains.
    /// The model keeps it and its context, which must last until its last training. Default NULL.
    pub progress: LkWord2VecProgressFn,
    /// What `progress` is called with. Default NULL.
    pub progress_context: *mut c_void,
    /// The threads that read and train, the caller's included, at most 1024. They end with the call,
    /// and their number changes no bit unless `hierarchical_softmax` is set. Default 0: what
    /// `lk_get_num_threads` then says.
    pub workers: u32,
    /// Unless 0, skip-gram draws one set of negatives for up to ten pairs of words. That is faster,
    /// but leaves gensim's algorithm. CBOW has one set per window anyway. Default 0.
    pub share_negatives: u8,
    /// Must be 0.
    pub reserved: [u8; 3],
    /// The fewest characters of an n-gram, from 1 to `max_n`. Default 3.
    pub min_n: u32,
    /// The most characters of an n-gram, up to 255. Unless it is 0, the model is FastText's, and has
    /// a vector for any word. The usual value is 6. Default 0, with which `min_n` and `bucket` do
    /// not count.
    pub max_n: u32,
    /// The rows that the n-grams share, from 1 to 2^31 - 1. Each has `vector_size` floats. Default
    /// 2000000.
    pub bucket: u64,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be NULL.
unsafe impl options::Options for LkWord2VecOptions {
    const FIRST_SIZE: usize = offset_of!(Self, reserved) + size_of::<[u8; 3]>();
}

/// Fills `options` with the defaults, which are gensim's but for `workers`. `size` is
/// `sizeof *options`.
///
/// # Safety
/// `options` points to `size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_word2vec_options_init(
    options: *mut LkWord2VecOptions,
    size: usize,
) -> LkStatus {
    let defaults = LkWord2VecOptions { struct_size: size, ..Default::default() };
    with_status("lk_word2vec_options_init", || options::init(options, size, defaults))
}

impl Default for LkWord2VecOptions {
    fn default() -> Self {
        let default = Word2VecOptions::default();
        Self {
            struct_size: size_of::<Self>(),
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
            progress: None,
            progress_context: ptr::null_mut(),
            workers: default.workers,
            share_negatives: default.share_negatives.into(),
            reserved: [0; 3],
            min_n: default.min_n,
            max_n: default.max_n,
            bucket: default.bucket,
        }
    }
}

impl TryFrom<LkWord2VecOptions> for Word2VecOptions {
    type Error = Error;

    fn try_from(options: LkWord2VecOptions) -> Result<Self> {
        let reserved = options.reserved;
        require!(reserved == [0; 3], "options->reserved", format_args!("{reserved:?}"), "be 0");
        Ok(Self {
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
            workers: options.workers,
            share_negatives: options.share_negatives != 0,
            min_n: options.min_n,
            max_n: options.max_n,
            bucket: options.bucket,
        })
    }
}
