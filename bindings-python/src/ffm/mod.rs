//! The factorization machine, on examples that `lanekit.ffm` has encoded.

mod examples;
mod model;
mod options;
mod strings;
mod watch;

pub use model::Ffm;
pub use strings::factorize_strings;
