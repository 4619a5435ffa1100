//! Scaled dot-product attention, softmax(scale Q Kᵀ + mask) V, without the matrix of all scores.
//!
//! It follows FlashAttention (Dao et al., 2022), with an order of operations that gives a query the
//! same bits in any call. The keys are cut into *blocks* of [`BLOCK`], counted from the first key.
//! For one query and one block:
//!
//! 1. Each score is one chain of multiply-adds along the head's size.
//! 2. Each weight is 2^(score - the block's greatest score), as the queries were multiplied by
//!    log2(e). A masked key's weight is exactly 0.
//! 3. The weights are added in sixteen lanes, and the weighted values in one chain along the keys.
//! 4. Those sums are merged into the query's [`state`], block after block.
//!
//! Steps 1 to 3 need no other block, so threads can share one query. A weight of 0 changes no sum,
//! so neither do the masked keys that follow.
//!
//! | File | Does |
//! |---|---|
//! | [`operation`] | Checks the arguments |
//! | [`schedule`] | Cuts the queries into bands, and shares those or the blocks among the threads |
//! | [`band`] | Takes one band through the blocks |
//! | [`scores`], [`weights`], [`product`] | The kernels of steps 1 to 3 |
//! | [`tiny`] | All steps at once, for a few keys and short heads |

mod band;
mod operation;
mod prefetch;
mod problem;
mod product;
mod schedule;
mod scores;
mod state;
mod tiny;
mod weights;

pub use operation::{AttentionOptions, attention};

/// The keys in a block. It decides the order of the additions, so it is the same on every machine.
const BLOCK: usize = 128;

/// The floats that the kernels take at a time. The rows of their buffers are padded to this.
const LANES: usize = 16;

/// The most queries that share their loads of a key or a value.
const TILE_ROWS: usize = 6;

/// Up to this many queries read the keys and the values where they lie. More repay a copy.
const FEW_ROWS: usize = 2 * SHORT_TILE_ROWS;

/// The most queries in a tile of those few.
const SHORT_TILE_ROWS: usize = 4;
