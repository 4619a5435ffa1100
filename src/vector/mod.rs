//! Operations on one or two vectors, shared by ML.NET's routines, BLAS level 1, and word2vec's
//! scores and queries.
//!
//! The functions here take contiguous spans and inline into their caller's kernel; [`blas`]
//! offers them for any stride. An output may be the very span of an input. Sums follow the element
//! index, never the address.

pub mod blas;
mod cosine;
mod double;
mod reduce;
pub mod sparse;
mod sum;
mod update;

pub use cosine::cosine_distance;
pub use double::dot_f64;
pub use reduce::*;
pub use sum::{CompensatedSum, sums};
pub use update::*;
