//! The input rows of a model with character n-grams, and the vectors that follow from them.

use super::subword_mean;
use crate::runtime::{AlignedBuffer, Result, Team, TryGrow, scratch};
use crate::view::Matrix;
use crate::word2vec::ngrams::Ngrams;

/// The most characters of an n-gram, in a file and so in any model.
pub const MAX_N: u32 = 255;

/// The word that the `fasttext` program adds to each line. It has no n-grams.
const END_OF_LINE: &[u8] = b"</s>";

/// The words that a thread takes at a time.
const WORDS_PER_TASK: usize = 1024;

/// A row for each word, and the rows that their n-grams share.
pub struct SubwordRows {
    pub ngrams: Ngrams,
    /// The floats in a row.
    pub size: usize,
    pub words: AlignedBuffer,
    pub buckets: AlignedBuffer,
}

impl SubwordRows {
    /// Whether a word can have n-grams. The settings in a file may rule them out.
    pub fn has_ngrams(&self) -> bool {
        let Ngrams { min_n, max_n, buckets } = self.ngrams;
        buckets > 0 && max_n >= min_n.max(1)
    }

    /// Calls `work` with the buckets of a word's n-grams.
    pub fn with_buckets<R>(&self, word: &[u8], work: impl FnOnce(&[u32]) -> R) -> Result<R> {
        let Ngrams { min_n, max_n, .. } = self.ngrams;
        let (starts, lengths) = (word.len() + 2, (max_n + 1).saturating_sub(min_n) as usize);
        scratch::with(starts * lengths.min(starts), |buckets: &mut [u32]| {
            let mut len = 0;
            if word != END_OF_LINE {
                self.ngrams.for_each(word, |bucket| {
                    buckets[len] = bucket;
                    len += 1;
                });
            }
            work(&buckets[..len])
        })
    }

    /// Writes the mean of a word's rows. `number` is `None` for a word outside the vocabulary.
    pub fn compose(&self, word: &[u8], number: Option<usize>, vector: &mut [f32]) -> Result<()> {
        let own = number.map(|number| &self.words[number * self.size..][..self.size]);
        let shared = Matrix::dense(&self.buckets[..], self.ngrams.buckets as usize, self.size);
        self.with_buckets(word, |buckets| subword_mean(own, shared, buckets, vector))
    }

    /// Writes the vector of each word of the vocabulary. `word` gives the bytes for a number.
    pub fn compose_all<'w>(
        &self,
        team: &mut Team,
        word: &(dyn Fn(usize) -> &'w [u8] + Sync),
        vectors: &mut [f32],
    ) -> Result<()> {
        let mut parts = Vec::new();
        vectors.chunks_mut(WORDS_PER_TASK * self.size).try_for_each(|part| parts.try_push(part))?;
        let compose_part = |index: usize, part: &mut &mut [f32]| {
            let mut rows = (index * WORDS_PER_TASK..).zip(part.chunks_mut(self.size));
            rows.try_for_each(|(number, vector)| self.compose(word(number), Some(number), vector))
        };
        team.for_each(&mut parts, compose_part, None)
    }
}
