//! word2vec: gensim's kernels, and the `lk_word2vec_*` handle.

mod call;
mod model;
mod random;

mod batches;
mod blas;
mod config;
mod recorded;
mod refusals;
mod steps;
mod tables;
