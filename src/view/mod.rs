//! Bounds-checked views of elements that may alias.
//!
//! C callers work in place, interleave views of one buffer, and update the same rows from several
//! threads without locks. A `&[f32]` beside a `&mut [f32]` would be undefined behaviour there, so
//! kernels take these pointer-and-length types, and stay safe code.
//!
//! A view promises the compiler nothing about other access to its elements. Like a `Cell`, it stays
//! on its thread, unless it is wrapped in a [`Shared`].

#[allow(unsafe_code)]
mod any;
mod axis;
mod bounds;
#[allow(unsafe_code)]
mod chunk;
mod columns;
mod convert;
mod copy;
mod dtype;
mod element;
mod load_store;
mod map;
#[allow(unsafe_code)]
mod matrix;
mod prefetch;
#[allow(unsafe_code)]
mod shared;
#[allow(unsafe_code)]
mod sharing;
#[allow(unsafe_code)]
mod span;
#[allow(unsafe_code)]
mod span_table;
#[allow(unsafe_code)]
mod streaming;
#[allow(unsafe_code)]
mod strided;

pub use any::{AnyMatrix, AnyMatrixMut};
pub use axis::Axis;
pub(crate) use chunk::for_each_chunk;
pub use chunk::{Chunk, blocks, even_blocks, for_few_chunks};
pub use columns::copy_columns;
pub(crate) use columns::for_width;
pub use convert::{narrow, widen};
pub use copy::copy;
pub(crate) use dtype::with_float;
pub use dtype::{Bf16, Dtype, F16, Typed};
pub use element::{Element, RoundedToBf16, Stored, Working};
pub(crate) use map::{dispatch_map, map};
pub use matrix::{Matrix, MatrixMut};
pub use shared::Shared;
#[cfg(feature = "bindings")]
pub use sharing::ReadOnly;
pub use sharing::{Exclusive, LockFree, Sharing};
pub use span::{Span, SpanMut};
pub use span_table::SpanTable;
pub use streaming::Streaming;

/// The most elements of an array, with its gaps, as a power of 2. That many floats exceed the
/// address space of a process, and no arithmetic on such sizes overflows.
pub const ELEMENT_BITS: u32 = if usize::BITS == 64 { 46 } else { usize::BITS - 5 };
pub const MAX_ELEMENTS: usize = 1 << ELEMENT_BITS;

/// Whether an array may have `len` elements.
#[inline(always)]
pub fn fits(len: usize) -> bool {
    len <= MAX_ELEMENTS
}

/// Marks a view that only reads.
#[derive(Clone, Copy)]
pub enum Read {}

/// Marks a view that reads and writes.
#[derive(Clone, Copy)]
pub enum Write {}
