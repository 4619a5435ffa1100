//! A whole training: its settings, its epochs, and the check that it has not diverged.

mod divergence;
mod epoch;
mod export;
mod huffman;
mod options;
mod trainer;
mod weights;

#[cfg(feature = "bindings")]
pub use epoch::{Counts, Epoch, EpochSettings};
#[cfg(feature = "internals")]
pub use huffman::HuffmanTree;
pub use options::Word2VecOptions;
pub use trainer::Trainer;
