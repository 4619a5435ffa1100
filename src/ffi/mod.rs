//! The C ABI, with a module per header.
//!
//! An entry point turns pointers into views, calls a kernel, and turns an error into a status. It
//! holds no maths. Only these modules know the originals' names, and their documentation becomes
//! the headers' comments.

// The originals fix the names and the signatures.
#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]

pub mod ffm;
#[cfg(feature = "hpt")]
pub mod hpt;
pub mod lanekit;
pub mod linear;
#[cfg(feature = "mlnet")]
pub mod mlnet;
#[cfg(feature = "niutensor")]
pub mod niutensor;
#[cfg(feature = "simd")]
pub mod simd;
#[cfg(feature = "simd")]
pub mod simd7;
pub(crate) mod support;
pub mod word2vec;
