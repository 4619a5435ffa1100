//! word2vec: gensim's kernels, and the `lk_word2vec_*` handle.

mod call;
mod callbacks;
mod model;
pub mod owned;
mod random;
mod tally;

mod batches;
mod blas;
mod config;
mod fasttext_files;
mod files;
mod handle;
mod loading;
mod memory;
mod ngrams;
mod progress;
mod queries;
mod recorded;
mod refusals;
mod rust;
mod sampler;
mod saving;
mod sentences;
mod shared_negatives;
mod spaced_words;
mod steps;
pub mod streams;
mod tables;
mod training;
mod workers;
