//! Trained vectors: their files, and the search for a word's neighbours.

mod files;
mod neighbours;

pub use files::{MAX_SIZE, Word2VecFormat, load, save};
pub use neighbours::{Neighbour, Query, VectorSpace, inverse_norm};
