//! A whole training: its settings, its epochs, and the check that it has not diverged.

mod divergence;
mod huffman;
mod options;
mod trainer;

#[cfg(feature = "internals")]
pub use huffman::HuffmanTree;
pub use options::Word2VecOptions;
pub use trainer::Trainer;
