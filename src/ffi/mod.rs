//! The C ABI, with a module per header.
//!
//! An entry point converts its pointers, calls an operation, and reports an error as a status. It
//! holds no maths and chooses no route. Only these modules know the originals' names, and their
//! documentation becomes the headers' comments.

// The originals fix the names and the signatures.
#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]
// What a C caller must ensure is stated once for each function, under "Safety". Its body only passes
// that duty on, so it has no `unsafe` block of its own.
#![allow(unsafe_op_in_unsafe_fn)]

// The unit tests call no export, and leaving most out spares them a minute of compiling.
#[cfg(not(test))]
pub mod attention;
#[cfg(not(test))]
pub mod ffm;
#[cfg(all(feature = "hpt", not(test)))]
pub mod hpt;
pub mod lanekit;
pub mod linear;
#[cfg(all(feature = "mlnet", not(test)))]
pub mod mlnet;
#[cfg(all(feature = "niutensor", not(test)))]
pub mod niutensor;
#[cfg(all(feature = "simd", not(test)))]
pub mod simd;
#[cfg(all(feature = "simd", not(test)))]
pub mod simd7;
pub(crate) mod support;
#[cfg(not(test))]
pub mod word2vec;
