//! CPU kernels for machine learning behind a C ABI, with run-time choice of SIMD.
//!
//! [`ffi`] holds every exported function, and can be called from Rust too. The whole-job models,
//! [`Ffm`] and [`Word2Vec`], also have a safe interface.
//!
//! ```
//! let mut values = [0.0, 1.0];
//! lanekit::Elementary::Exp.apply(&mut values);
//! assert_eq!(values[0], 1.0);
//! assert!((values[1] - std::f32::consts::E).abs() < 1e-6);
//! ```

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

// The layers, from the top. A module uses only those in the groups below its own.
#[allow(unsafe_code)]
pub mod ffi;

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

pub use ffm::{Ffm, FfmData, FfmExamples, FfmLabelled, FfmOptions, FfmProgress};
pub use math::Elementary;
pub use runtime::text::Token;
pub use runtime::{Error, Result, num_threads, set_num_threads};
pub use word2vec::{
    Corpus, Neighbour, Word2Vec, Word2VecFormat, Word2VecOptions, Word2VecProgress,
};

/// Unstable parts for this project's Python package.
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod bindings {
    pub use crate::runtime::text::{for_each_space, is_space};

    /// word2vec's operations on arrays that the caller owns.
    pub mod word2vec {
        pub use crate::runtime::trace;
        use crate::view::{Matrix, MatrixMut, Span};
        pub use crate::word2vec::corpus::{Lexicon, Lookups};
        pub use crate::word2vec::kernel::{
            Architecture, CheckedBatch, Model, Names, NegativeSampling, Random, ReducedWindows,
            Sentences, Subsampled, Tree, score,
        };

        /// A row-major matrix of weights, which several threads may train without locks.
        ///
        /// # Safety
        /// For `'a`, `start` points to `rows * cols` aligned floats that no Rust reference covers.
        /// They are writable, unless the matrix is only passed to [`score`].
        #[allow(unsafe_code)]
        pub unsafe fn weights<'a>(start: *mut f32, rows: usize, cols: usize) -> MatrixMut<'a> {
            // SAFETY: the span covers exactly those floats.
            Matrix::dense(unsafe { Span::from_raw(start, rows * cols) }, rows, cols)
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
    pub use crate::isa::{Level, force_level, level, vnni};
    pub use crate::runtime::{HEADROOM, force_num_threads, force_sharing};
    pub use crate::word2vec::corpus::Vocabulary;
    pub use crate::word2vec::train::HuffmanTree;
}
