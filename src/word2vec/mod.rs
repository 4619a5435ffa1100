//! word2vec (Mikolov et al., 2013), with the random stream and the sigmoid table of gensim.
//!
//! | Module       | Job                                                | Uses                         |
//! |--------------|----------------------------------------------------|------------------------------|
//! | [`ngrams`]   | Hashes FastText's character n-grams                |                              |
//! | [`kernel`]   | Trains and scores batches of word numbers          | `ngrams`                     |
//! | [`corpus`]   | Reads text, counts its words and numbers them      | `kernel`                     |
//! | `inference`  | Finds Doc2Vec's vectors for new documents          | `kernel`, `corpus`           |
//! | [`parallel`] | Shares the steps among threads, with the same bits | `ngrams`, `kernel`, `corpus` |
//! | [`vectors`]  | Saves and loads vectors, and finds neighbours      | `ngrams`, `corpus`           |
//! | [`train`]    | Runs the epochs of a training                      | All but `inference`          |
//!
//! [`Word2Vec`] does the whole job with these.

pub mod corpus;
#[cfg(feature = "bindings")]
pub mod inference;
pub mod kernel;
mod model;
mod nearest_batch;
pub mod ngrams;
pub mod parallel;
mod progress;
pub mod train;
pub mod vectors;

pub use corpus::{Corpus, TokenStream};
pub use model::Word2Vec;
pub use progress::Word2VecProgress;
pub use train::Word2VecOptions;
pub use vectors::{Neighbour, Word2VecFormat, Word2VecQueries};
