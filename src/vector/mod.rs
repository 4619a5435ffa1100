//! Operations on one or two vectors, shared by ML.NET's routines, BLAS level 1, and word2vec's
//! scores and queries.
//!
//! The functions here take contiguous spans, and are inlined into their caller's kernel.
//! [`blas`] offers some of them for any stride. An output may be the same span as an input. The
//! order of a sum depends on the elements' indices, never on their addresses.
//!
//! `elementwise` can add and multiply arrays too. These loops serve calls of a few nanoseconds,
//! which cannot afford its choice of types and layouts.

pub mod blas;
mod cosine;
mod double;
pub mod quantise;
mod reduce;
pub mod sparse;
mod sum;
mod update;

pub use cosine::cosine_distance;
pub use double::dot_f64;
pub use reduce::*;
pub use sum::{CompensatedSum, sums};
pub use update::*;
