//! CPU kernels for machine learning, with run-time choice of SIMD.
//!
//! | Work | Start at |
//! |---|---|
//! | Softmax, its logarithm and their gradients | [`softmax()`] |
//! | Element-wise arithmetic and its gradients | [`divide`], [`Arithmetic`], [`divide_backward`] |
//! | A dense layer | [`Linear`] |
//! | The rest of a transformer | [`attention()`], [`rms_norm`], [`rotary`], [`gated_activation`] |
//! | exp, log, tanh and erf | [`Elementary`] |
//! | Training and using models | [`Ffm`], [`Word2Vec`] |
//!
//! The first four take a [`TensorView`] of each input, and a [`TensorViewMut`] of the output:
//!
//! ```
//! use lanekit::{TensorView, TensorViewMut};
//!
//! let (logits, mut probabilities) = ([1.0f32, 1.0, 0.0, 0.0], [0.0f32; 4]);
//! let x = TensorView::new(&logits, &[2, 2])?;
//! lanekit::softmax(x, TensorViewMut::new(&mut probabilities, &[2, 2])?, &[-1])?;
//! assert_eq!(probabilities, [0.5; 4]);
//! # Ok::<(), lanekit::Error>(())
//! ```
//!
//! [`ffi`] is the C ABI over the same operations.

#![deny(unsafe_code)]
// A build without some original's names leaves the kernels behind them unused.
#![cfg_attr(
    not(all(
        feature = "hpt",
        feature = "mlnet",
        feature = "niutensor",
        feature = "simd",
        feature = "word2vec",
        not(test)
    )),
    allow(dead_code, unused_imports, unused_macros)
)]

// The layers, from the top. A module uses only those in the groups below its own, but that a kernel
// may use another kernel.
#[allow(unsafe_code)]
pub mod ffi;

mod attention;
mod dense;
mod elementwise;
mod ffm;
mod softmax;
mod word2vec;

mod gemm;
mod math;
mod tensor;
mod vector;

mod runtime;

mod view;

#[allow(unsafe_code)]
mod isa;

#[allow(unsafe_code)]
mod system;

pub use attention::{AttentionOptions, attention};
pub use dense::{
    Activation, Function, Linear, LinearOptions, RotaryLayout, WeightLayout, gated_activation,
    rms_norm, rotary, rotary_tables,
};
pub use elementwise::{Arithmetic, Gradient, add, divide, divide_backward, multiply, subtract};
pub use ffm::{
    Ffm, FfmData, FfmExamples, FfmInput, FfmLabelled, FfmMetric, FfmObjective, FfmOptions,
    FfmProgress, FfmRequest, FfmScores,
};
pub use gemm::Format as WeightStorage;
pub use math::Elementary;
pub use runtime::text::Token;
pub use runtime::{Error, Refusal, Result, num_threads, set_num_threads};
pub use softmax::{log_softmax, log_softmax_backward, softmax, softmax_backward, softmax_types};
pub use tensor::{TensorView, TensorViewMut};
pub use view::{Bf16, Dtype, F16, Typed};
pub use word2vec::{
    Corpus, Neighbour, TokenStream, Word2Vec, Word2VecFormat, Word2VecOptions, Word2VecProgress,
    Word2VecQueries,
};

/// Runs the samples of the manual's page as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

/// The back end in use: "avx512", "avx2", "sse2", "neon" or "portable".
pub fn isa() -> &'static str {
    isa::level().name().to_str().expect("the names are ASCII")
}

/// Unstable parts for this project's Python package.
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod bindings {
    pub use crate::dense::ActivationKind;
    pub use crate::isa::prefetch;
    pub use crate::runtime::epochs::{
        Driver, MAX_WORKERS, Progress, Schedule, Tally, start_workers,
    };
    pub use crate::runtime::gzip::Content;
    pub use crate::runtime::text::{for_each_space, is_space};
    pub use crate::runtime::{Notation, Source, Team, TryGrow, make_huge_room, trace};

    /// word2vec's operations on arrays that the caller owns.
    pub mod word2vec {
        use crate::view::{Matrix, MatrixMut, Span};
        pub use crate::word2vec::corpus::{BATCH_WORDS, Lexicon, Lookups, Numbered};
        pub use crate::word2vec::corpus::{cumulative_weights, keep_chances, keep_thresholds};
        pub use crate::word2vec::inference::Inference;
        pub use crate::word2vec::kernel::{
            Architecture, CheckedBatch, Documents, Family, InputRows, Model, Names,
            NegativeSampling, Random, ReducedWindows, Sentences, Subsampled, Subwords, Tree, mix,
            score,
        };
        pub use crate::word2vec::ngrams::{NgramTable, Ngrams};
        pub use crate::word2vec::parallel::{Batch, Rounds};
        pub use crate::word2vec::train::HuffmanTree;
        pub use crate::word2vec::train::{Counts, Epoch, EpochSettings};
        pub use crate::word2vec::vectors::{VectorSpace, subword_means};

        /// A row-major matrix of weights.
        ///
        /// # Safety
        /// For `'a`, `start` points to `rows * cols` aligned floats that no Rust reference covers.
        /// A matrix that is trained is writable, and no other call trains any of its floats at the
        /// same time. It may overlap another matrix of its model only if no [`Rounds::new`] trains
        /// them, whose threads own the rows of each matrix separately.
        #[allow(unsafe_code)]
        pub unsafe fn weights<'a>(start: *mut f32, rows: usize, cols: usize) -> MatrixMut<'a> {
            // SAFETY: the span covers exactly those floats.
            Matrix::dense(unsafe { Span::from_raw_mut(start, rows * cols) }, rows, cols)
        }
    }
}

/// Unstable hooks for this project's tests and benchmarks.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::bindings::*;
    pub use crate::ffi::support::listen_to_calls;
    pub use crate::isa::cpu::force_cache_bytes;
    pub use crate::isa::{Level, dot_products, force_level, level};
    pub use crate::runtime::{HEADROOM, force_num_threads, force_sharing};
    pub use crate::word2vec::corpus::{Passes, Vocabulary};
    pub use crate::word2vec::train::HuffmanTree;
}
