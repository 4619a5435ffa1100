//! The vector files that word2vec has always written.

mod binary;
mod entry;
mod input;
mod lines;
mod load;
mod reader;
mod readings;
mod save;
mod split;
mod text;

pub use load::load;
pub use save::save;

/// The layout of a vector file. Words are UTF-8, and the file may be compressed by gzip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Word2VecFormat {
    /// The line `words size`, then a line for each word with the word and its numbers.
    Text,
    /// The line `words size`, then for each word the word, a space and little-endian floats.
    Binary,
    /// Text without the first line, as GloVe writes it.
    Headerless,
}
