//! Training and scoring on word numbers, with weights that the caller owns.
//!
//! From the inside out:
//!
//! - [`learn`] trains one input vector against a list of output rows, its *targets*.
//! - A [`step`] forms that input from a word or from a whole context, and lists the targets of
//!   hierarchical softmax or of negative sampling.
//! - A [`batch`] takes the steps for some sentences, in the order of the text. [`pairs`] and
//!   [`phases`] take those of one thread's share, for skip-gram and for CBOW.
//! - FastText and Doc2Vec are a [`family`] each, whose inputs have more rows: a [`bag`].
//! - The [`operations`] check a caller's arguments and then do one of those.
//!
//! Several threads train rows of the same matrices, so weights are views and not slices.
//!
//! A step reads and writes six or more rows at random places of a matrix that is far larger than
//! the L2 cache. Its speed therefore depends on memory more than on arithmetic, which is what
//! [`prefetch`], [`negatives`] and [`sampler`] are about.

mod additions;
mod bag;
mod bag_steps;
mod batch;
mod context;
#[cfg(feature = "bindings")]
mod documents;
mod family;
mod gradients;
mod input_rows;
mod later_rows;
mod learn;
mod listed;
mod loss;
mod model;
mod negatives;
mod operations;
mod pairs;
mod phases;
mod prefetch;
mod random;
mod rows;
mod sampler;
mod score;
mod shared;
mod sigmoid;
mod split_words;
mod step;
#[cfg(feature = "bindings")]
mod subsampled;
mod sums;
mod targets;
mod validate;
mod window_list;
mod windows;

pub use batch::train_in_order;
pub use context::Context;
#[cfg(feature = "bindings")]
pub use documents::Documents;
pub use family::{Family, Subwords};
pub use gradients::Gradients;
pub use input_rows::{InputRows, WordPair};
pub use learn::StepState;
pub use listed::{Step, StepShape};
pub use loss::mean_log_loss;
pub use model::{Architecture, Model, Tree};
pub use negatives::{LEAD, NegativeSampling};
pub use operations::{CheckedBatch, SingleStep, count_kept, score};
pub use pairs::{SHARING_PAIRS, train_pairs, train_sharing_pairs};
pub use phases::{apply_gradients, apply_slices, apply_to_tags, learn_targets, near};
pub use random::{Random, mix};
pub use sampler::lower_bound;
pub use sigmoid::{LOSS_UNIT, SIGMOID};
pub use step::{Input, Objective};
#[cfg(feature = "bindings")]
pub use subsampled::Subsampled;
pub use sums::WordSums;
pub use targets::Targets;
pub use validate::Names;
pub use window_list::WindowList;
pub use windows::{ReducedWindows, Sentences, Windows, with_scratch};
