//! The field-aware factorization machine (Juan et al., 2016).
//!
//! [`layout`] draws the weights and names their parts. [`forward()`] and [`update()`] are ML.NET's
//! two kernels, which take one example and whole rows of weights. [`Ffm`] is a whole model with an
//! intercept. It cuts the same work into [`tiles`], which threads take a batch at a time in a
//! [`round`].

mod deal;
mod examples;
mod feature_index;
mod file;
mod forward;
mod indexing;
mod init;
mod layout;
mod learner;
mod libffm;
mod loss;
mod model;
mod options;
mod pace;
mod paired_blocks;
mod progress;
mod responses;
mod round;
mod rows;
mod shrinkage;
mod store;
mod tiles;
mod trainer;
mod update;

pub use examples::{FfmExamples, FfmLabelled};
pub use forward::forward;
pub use layout::{Entries, Parameters, Shape};
pub use libffm::FfmData;
pub use model::Ffm;
pub use options::FfmOptions;
pub use progress::FfmProgress;
pub use update::{Step, update};
