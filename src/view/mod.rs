//! Bounds-checked views of elements that may alias.
//!
//! C callers work in place, interleave views of one buffer, and update the same rows from several
//! threads without locks. A `&[f32]` beside a `&mut [f32]` would be undefined behaviour there, so
//! kernels take these pointer-and-length types, and stay safe code.
//!
//! A view promises the compiler nothing about other access to its elements. It can be sent to
//! another thread; whoever sends it keeps the threads' elements apart, unless the contract accepts
//! lost updates.

#[allow(unsafe_code)]
mod any;
mod axis;
#[allow(unsafe_code)]
mod chunk;
mod convert;
mod copy;
mod dtype;
mod element;
mod load_store;
mod map;
#[allow(unsafe_code)]
mod matrix;
#[allow(unsafe_code)]
mod span;
#[allow(unsafe_code)]
mod streaming;

pub use any::{AnyMatrix, AnyMatrixMut};
pub use axis::Axis;
pub(crate) use chunk::for_each_chunk;
pub use chunk::{Chunk, blocks, even_blocks, for_few_chunks};
pub use copy::copy;
pub(crate) use dtype::with_float;
pub use dtype::{Dtype, Typed};
pub use element::{Bf16, Element, F16, RoundedToBf16, Stored, Working};
pub(crate) use map::{dispatch_map, map};
pub use matrix::{Matrix, MatrixMut};
pub use span::{Span, SpanMut};
pub use streaming::Streaming;

/// Marks a view that only reads.
#[derive(Clone, Copy)]
pub enum Read {}

/// Marks a view that reads and writes.
#[derive(Clone, Copy)]
pub enum Write {}
