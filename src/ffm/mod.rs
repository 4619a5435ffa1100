//! The field-aware factorization machine (Juan et al., 2016).
//!
//! With m fields and d latent dimensions, each feature j has a weight w[j] and a row V[j] of m
//! *blocks* of d floats: the vector that it shows to each field. The kernels also keep sums Q, in
//! which row f is the sum of x V[j] over the entries of field f. A whole model adds an intercept to
//! the kernels' response.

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
