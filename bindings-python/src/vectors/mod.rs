//! The files and the neighbours of gensim's `KeyedVectors`.

pub mod neighbours;
pub mod reading;
pub mod writing;
