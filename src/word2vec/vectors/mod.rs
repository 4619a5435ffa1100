//! Trained vectors: their files, and the search for a word's neighbours.

#[cfg(feature = "bindings")]
mod all_subwords;
pub mod fasttext;
mod files;
mod neighbours;
mod subword_rows;
mod subwords;

#[cfg(feature = "bindings")]
pub use all_subwords::subword_means;
pub use files::{MAX_SIZE, Word2VecFormat, load, save};
pub use neighbours::{Neighbour, Query, VectorSpace, inverse_norm};
pub use subword_rows::{MAX_N, SubwordRows};
pub use subwords::subword_mean;
