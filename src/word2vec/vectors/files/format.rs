//! The formats of vector files.

/// The most floats in a vector, in a file and so in any model.
pub const MAX_SIZE: usize = 65_536;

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
    /// The `.bin` of Facebook's fastText: a whole model, with its n-grams and output vectors.
    FastText,
}
