//! The kernels of [`Ffm`](super::Ffm), which work on one tile of the model at a time.
//!
//! A pair of entries in the fields f and g uses only two blocks: the one that the first feature has
//! for g, and the one that the second has for f. So cut the fields into *groups*, and each row of V
//! into a *segment* for each group. The pairs between two groups are a *tile*:
//!
//! ```text
//!                   segment for group 0   for group 1   for group 2
//! rows in group 0   |       (0, 0)      |    (0, 1)   |    (0, 2)   |
//! rows in group 1   |       (0, 1)      |    (1, 1)   |    (1, 2)   |
//! rows in group 2   |       (0, 2)      |    (1, 2)   |    (2, 2)   |
//! ```
//!
//! The linear weights and the intercept are one more tile. A response is the sum of the tiles'
//! *shares*. Unless a feature occurs in two groups, no weight belongs to two tiles, so a thread can
//! keep the weights of its tiles in its own cache.
//!
//! A tile adds up the gradients of a batch, and then takes one step on each segment that the batch
//! has used. Hot features occur many times in a batch, so that saves most of AdaGrad's roots.
//!
//! [`forms`] picks one of three inner loops for each example: [`blocks`] in general,
//! [`quads`] for the shortest blocks, and [`field_sums`] for many entries in each field.
//!
//! The steps are in [`adagrad`], and for the shortest blocks in [`quad_steps`].
//!
//! An example with few of many fields takes none of those, but the kernels of [`sparse`] and
//! [`block_sums`].
//!
//! Every back end with a fused multiply-add gives the same bits here.

mod adagrad;
mod batch;
mod block_sums;
#[allow(unsafe_code)]
mod blocks;
mod entry;
mod field_sums;
mod forms;
mod linear;
mod located;
mod pair_lists;
mod pairs;
#[allow(unsafe_code)]
mod partners;
mod prefetch;
#[allow(unsafe_code)]
mod quad_steps;
#[allow(unsafe_code)]
mod quads;
mod runs;
mod side;
mod slots;
mod sparse;
mod tiling;

pub use adagrad::ExampleStep;
pub use batch::{Batch, BatchView, MAX_BATCH, WORDS_PER_ENTRY};
pub use block_sums::BlockSums;
pub use entry::{Lookup, Norm, is_one_hot};
pub use linear::{linear_shares, update_linear};
pub use pair_lists::PairLists;
pub use pairs::{pair_shares, update_pairs};
pub use prefetch::{CACHED_FLOATS, PrefetchQueue};
pub use slots::{Slot, SlotLists};
pub use sparse::{add_sparse_terms, sparse_shares, update_sparse};
pub use tiling::{MAX_GROUPS, Tile, Tiling};
