//! Block-quantised weights, in GGUF's formats Q8_0 and Q4_0.
//!
//! Each 32 weights of a column share a scale, and each weight is a small integer, its *code*. A row
//! of A is quantised in the same blocks, to 8 bits. A block's 32 products are then added exactly, as
//! integers, and only their sum is scaled and rounded:
//!
//! ```text
//! sum += (Σ weight code × input code) × weight scale × input scale      for each block, in order
//! ```
//!
//! So the result is the same whichever instructions have added the integers.

mod formats;
mod inputs;
mod tile;

/// The values that share a scale.
const BLOCK: usize = 32;
