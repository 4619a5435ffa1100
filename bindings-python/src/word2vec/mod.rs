//! Training and scoring of gensim's `Word2Vec`, `FastText` and `Doc2Vec` models.

mod attributes;
mod batch;
mod claim;
mod corpus_file;
mod family;
mod file_batches;
mod file_pass;
mod first_vector;
mod generator;
mod inferrer;
mod jobs;
mod lexicon;
mod model;
mod paths;
mod pinned;
mod scorer;
mod tags;
mod trainer;
mod words;
mod workers;

pub use family::NgramRows;
pub use inferrer::Inferrer;
pub use jobs::Job;
pub use scorer::Scorer;
pub use trainer::Trainer;
pub use workers::Workers;
