//! The vector files that word2vec has always written.

mod load;
mod save;

pub use load::load;
pub use save::save;

/// The layout of a vector file. Words are UTF-8, and end at the first space.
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

/// Whether a word could also be read as a shorter one, a tab and a number. Only the size of a
/// vector tells, and without a header the first line has to give that.
fn is_ambiguous(word: &str) -> bool {
    word.rsplit_once('\t').is_some_and(|(_, rest)| rest.parse::<f32>().is_ok())
}
