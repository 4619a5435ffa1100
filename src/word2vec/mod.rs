//! word2vec (Mikolov et al., 2013), with the random stream and the sigmoid table of gensim.
//!
//! [`learn`] is the one kernel. A [`step`] applies it to a word and its context, a [`batch`] takes
//! the steps for some sentences, and [`Word2Vec`] makes batches from a file. Callers may train the
//! same rows from several threads without locks, so all weights are reached through views.

pub mod batch;
mod huffman;
mod learn;
mod model;
mod neighbours;
mod random;
mod sampler;
mod sigmoid;
pub mod step;
mod trainer;
mod vocabulary;
mod windows;

pub use huffman::HuffmanTree;
pub use model::{Neighbour, Word2Vec, Word2VecOptions};
pub use random::Random;
pub use sampler::{Negatives, Noise};
pub use sigmoid::SIGMOID;
#[cfg(feature = "internals")]
pub use vocabulary::Vocabulary;
pub use windows::{Cuts, Sentences, kept};
