//! The field-aware factorization machine (Juan et al., 2016).
//!
//! [`layout`] draws the weights and names their parts. [`forward()`] and [`update()`] are the two
//! kernels. [`Ffm`] is a whole model over them, which adds an intercept to their response.

mod examples;
mod feature_index;
mod file;
mod forward;
mod init;
mod layout;
mod learner;
mod libffm;
mod model;
mod options;
mod paired_blocks;
mod pass;
mod progress;
mod rows;
mod shrinkage;
mod store;
mod trainer;
mod update;
mod workspace;

pub use examples::{FfmExamples, FfmLabelled};
pub use forward::forward;
pub use layout::{Entries, Parameters, Shape};
pub use libffm::FfmData;
pub use model::Ffm;
pub use options::FfmOptions;
pub use progress::FfmProgress;
pub use update::{Step, update};
