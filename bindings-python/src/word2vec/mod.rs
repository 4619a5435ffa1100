//! Training and scoring of gensim's `Word2Vec` models.

mod attributes;
mod batch;
mod corpus_file;
mod file_epoch;
mod generator;
mod lexicon;
mod model;
mod paths;
mod pinned;
mod schedule;
mod scorer;
mod trainer;
mod words;

pub use file_epoch::FileEpoch;
pub use scorer::Scorer;
pub use trainer::Trainer;
