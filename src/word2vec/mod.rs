//! word2vec (Mikolov et al., 2013), with the random stream and the sigmoid table of gensim.
//!
//! | Module       | Job                                                  | Uses               |
//! |--------------|------------------------------------------------------|--------------------|
//! | [`kernel`]   | Trains and scores batches of word numbers            |                    |
//! | [`corpus`]   | Reads text, counts its words and numbers them        | `kernel`           |
//! | [`parallel`] | Shares the steps among threads, with the same bits   | `kernel`, `corpus` |
//! | [`vectors`]  | Saves and loads vectors, and finds neighbours        | `corpus`           |
//! | [`train`]    | Runs the epochs of a training                        | All the others     |
//!
//! [`Word2Vec`] does the whole job with these.

pub mod corpus;
#[cfg(feature = "bindings")]
pub mod inference;
pub mod kernel;
mod model;
pub mod ngrams;
pub mod parallel;
mod progress;
pub mod train;
pub mod vectors;

pub use corpus::{Corpus, TokenStream};
pub use model::Word2Vec;
pub use progress::Word2VecProgress;
pub use train::Word2VecOptions;
pub use vectors::{Neighbour, Word2VecFormat};
