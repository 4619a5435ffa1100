//! The factorization machine, on examples that `lanekit.ffm` has encoded.

mod examples;
mod model;
mod options;
mod watch;

pub use model::Ffm;
