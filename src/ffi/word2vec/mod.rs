//! word2vec: a whole trainer (`lk_word2vec_*`), and the kernels of gensim's `word2vec_inner`.
//!
//! In the kernels, `syn0` (input vectors), `syn1` (tree nodes) and `syn1neg` (output vectors) are
//! row-major matrices of `size` columns. They, `work`, `neu1` and the loss do not overlap; `work`
//! and `neu1` are scratch of `size` floats. Each call runs on the calling thread and keeps no
//! state. Several threads may train the same matrices without locks.
//!
//! A step learns an input h from a list of targets, each a row o and a label y. With f = h . o:
//!
//! ```text
//! unless -6 < f < 6: nothing, also for NaN
//! g = (y - S[floor(83 (f + 6))]) alpha      S is w2v_exp_table
//! e += g o;  o += g h;  loss -= ln S[floor(83 ((2y - 1) f + 6))]
//! ```
//!
//! Hierarchical softmax has a target in `syn1` for each node of the word's path, with the label 1 -
//! code. Negative sampling has the word's row of `syn1neg` with label 1. Then each of `negative`
//! draws r gives, with label 0, the first row t with `cum_table[t]` >= r mod the table's last
//! entry, unless that is the word. Input row c then grows by e times
//! `words_lockf[c mod lockf_len]`.

mod callbacks;
mod files;
mod handle;
mod options;
mod queries;
mod query_batches;

#[cfg(feature = "word2vec")]
mod batch;
#[cfg(feature = "word2vec")]
mod blas;
#[cfg(feature = "word2vec")]
mod config;
#[cfg(feature = "word2vec")]
mod model;
#[cfg(feature = "word2vec")]
mod sampling;
#[cfg(feature = "word2vec")]
mod steps;

#[cfg(feature = "word2vec")]
pub use {batch::*, blas::*, config::*, model::W2vModel, sampling::*, steps::*};
pub use {callbacks::*, files::*, handle::*, options::*, queries::*, query_batches::*};
