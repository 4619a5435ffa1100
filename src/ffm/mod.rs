//! The field-aware factorization machine (Juan et al., 2016).
//!
//! [`layout`] draws the weights and names their parts. [`forward()`] and [`update()`] are ML.NET's
//! two kernels, which take one example and whole rows of weights. [`Ffm`] is a whole model with an
//! intercept. It cuts the same work into [`tiles`], which threads take a batch at a time in a
//! [`round`].
//!
//! A fit reads its [`request`] into a [`dataset`], while [`indexing`] gives each feature a row. The
//! [`trainer`] then runs the epochs of a [`learner`], and checks the result.

mod arrays;
mod cache;
mod dataset;
mod deal;
mod evaluation;
mod examples;
mod feature_index;
mod file;
mod fitted;
mod forward;
mod indexing;
mod init;
mod layout;
mod learner;
mod libffm;
mod loss;
mod lots;
mod model;
mod objective;
mod options;
mod pace;
mod paired_blocks;
mod penalty;
mod prediction;
mod progress;
mod request;
mod responses;
mod round;
mod rows;
mod scores;
mod shrinkage;
mod store;
mod summary;
mod tiles;
mod trainer;
mod update;

pub use examples::{FfmExamples, FfmLabelled};
pub use forward::forward;
pub use layout::{Entries, Parameters, Shape};
pub use libffm::FfmData;
pub use model::Ffm;
pub use objective::{FfmMetric, FfmObjective};
pub use options::FfmOptions;
pub use progress::FfmProgress;
pub use request::{FfmInput, FfmRequest};
pub use scores::FfmScores;
pub use update::{Step, update};
