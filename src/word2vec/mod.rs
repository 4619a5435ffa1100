//! word2vec (Mikolov et al., 2013), with the random stream and the sigmoid table of gensim.
//!
//! [`learn`] is the kernel. A [`step`] applies it to a word and its context, and a [`batch`] takes
//! the steps for some sentences. Callers may train the same rows from several threads without
//! locks, so all weights are reached through views. Large models are bound by memory, which the
//! [`lookahead`] and the [`sampler`] address.
//!
//! [`Word2Vec`] does the whole job on top: its [`trainer`] makes batches from a [`corpus`].

pub mod batch;
mod context;
mod learn;
mod lookahead;
mod negatives;
mod random;
mod sampler;
mod score;
mod shared;
mod sigmoid;
pub mod step;
mod targets;
mod windows;

mod corpus;
mod divergence;
mod files;
mod huffman;
mod lexicon;
mod model;
mod neighbours;
mod options;
mod progress;
mod trainer;
mod vocabulary;

pub use context::Context;
#[cfg(feature = "bindings")]
pub use corpus::Numbers;
pub use corpus::{Corpus, checked_word};
pub use files::Word2VecFormat;
pub use huffman::HuffmanTree;
pub use lexicon::Lexicon;
pub use model::Word2Vec;
pub use negatives::Noise;
pub use neighbours::{Neighbour, Query};
pub use options::Word2VecOptions;
pub use progress::Word2VecProgress;
pub use random::Random;
pub use score::score;
pub use sigmoid::SIGMOID;
pub use targets::Targets;
#[cfg(feature = "internals")]
pub use vocabulary::Vocabulary;
pub use windows::{Cuts, Sentences, count_kept};
pub use {learn::Lesson, lookahead::Lookahead};
