//! The queries of a batch.

use super::neighbours::Query;
use crate::runtime::{Result, require};

/// What to find the neighbours of. The words that a query names are left out of its answer.
#[derive(Clone, Copy, Debug)]
pub enum Word2VecQueries<'a> {
    /// The number of a word for each query.
    Words(&'a [u32]),
    /// Words `[a, b, c]` for each query, which asks for b - a + c with each of the three scaled to
    /// length 1.
    Analogies(&'a [[u32; 3]]),
    /// A row of finite floats for each query.
    Vectors(&'a [f32]),
}

impl<'a> Word2VecQueries<'a> {
    /// The number of queries, if a vector has `size` floats.
    pub(crate) fn count(self, size: usize) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Analogies(analogies) => analogies.len(),
            Self::Vectors(vectors) => vectors.len() / size,
        }
    }

    pub(super) fn get(self, index: usize, size: usize) -> Query<'a> {
        match self {
            Self::Words(words) => Query::Word(words[index]),
            Self::Analogies(analogies) => Query::Analogy(analogies[index]),
            Self::Vectors(vectors) => Query::Vector(&vectors[index * size..][..size]),
        }
    }

    /// Refuses queries that do not suit a model of `word_count` vectors of `size` floats.
    pub(super) fn validate(self, word_count: usize, size: usize) -> Result<()> {
        let (words, vectors): (&[u32], &[f32]) = match self {
            Self::Words(words) => (words, &[]),
            Self::Analogies(analogies) => (analogies.as_flattened(), &[]),
            Self::Vectors(vectors) => (&[], vectors),
        };
        for (index, &word) in words.iter().enumerate() {
            require!(
                (word as usize) < word_count,
                format_args!("words[{index}]"),
                word,
                "be below the number of words, {word_count}"
            );
        }
        let len = vectors.len();
        require!(
            len.is_multiple_of(size),
            "vectors",
            format_args!("of {len} floats"),
            "have a multiple of {size}"
        );
        for (index, &value) in vectors.iter().enumerate() {
            require!(value.is_finite(), format_args!("vectors[{index}]"), value, "be finite");
        }
        Ok(())
    }
}
