//! Training and scoring of gensim's `Word2Vec` models.

mod attributes;
mod batch;
mod claim;
mod corpus_file;
mod file_batches;
mod file_pass;
mod generator;
mod jobs;
mod lexicon;
mod model;
mod paths;
mod pinned;
mod scorer;
mod trainer;
mod words;
mod workers;

pub use jobs::Job;
pub use scorer::Scorer;
pub use trainer::Trainer;
pub use workers::Workers;
