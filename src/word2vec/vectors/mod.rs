//! Trained vectors: their files, and the search for a word's neighbours.

mod batch;
mod files;
mod neighbours;
mod queries;
mod ranking;

pub use files::{MAX_SIZE, Word2VecFormat, load, save};
pub use neighbours::{Neighbour, Query, VectorSpace, inverse_norm};
pub use queries::Word2VecQueries;
