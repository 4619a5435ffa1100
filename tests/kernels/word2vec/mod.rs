//! word2vec: gensim's kernels, and the `lk_word2vec_*` handle.

mod call;
mod model;
mod owned;
mod random;

mod batches;
mod blas;
mod config;
mod files;
mod handle;
mod recorded;
mod refusals;
mod steps;
mod tables;
mod training;
