//! The models that build on word2vec. They share its steps, and differ in the rows of their inputs.

use super::input_rows::InputRows;
use crate::view::MatrixMut;
use crate::word2vec::ngrams::NgramTable;

/// Which rows an input has, besides those of its words.
#[derive(Clone, Copy)]
pub enum Family<'a> {
    /// None.
    Word2Vec,
    /// Each word brings the rows of its character n-grams (Bojanowski et al., 2017).
    FastText(Subwords<'a>),
    /// FastText with each word's rows added up already: input row i stands for `counts[i]` rows.
    /// Only training in parts makes such a model, for its own steps.
    Summed {
        /// A number for each input row.
        counts: &'a [u32],
    },
    /// The rows of a document's tags take part in all of its steps (Le and Mikolov, 2014).
    ///
    /// With skip-gram that is DBOW, which trains only the tags if the window is 0. With CBOW or
    /// concatenation it is DM.
    #[cfg_attr(not(feature = "bindings"), allow(dead_code, reason = "only Python trains it"))]
    Doc2Vec(InputRows<'a>),
}

/// The weights of FastText's n-grams.
#[derive(Clone, Copy)]
pub struct Subwords<'a> {
    /// A row per bucket.
    pub rows: MatrixMut<'a>,
    /// As [`InputRows::locks`].
    pub locks: &'a [f32],
    /// The buckets of each word of the model.
    pub table: &'a NgramTable,
}

impl<'a> Family<'a> {
    /// The matrix of the n-grams or of the tags.
    #[inline(always)]
    pub fn further_rows(&self) -> Option<InputRows<'a>> {
        match *self {
            Self::FastText(subwords) => Some(subwords.input_rows()),
            Self::Doc2Vec(tags) => Some(tags),
            Self::Word2Vec | Self::Summed { .. } => None,
        }
    }
}

impl<'a> Subwords<'a> {
    #[inline(always)]
    pub(super) fn input_rows(&self) -> InputRows<'a> {
        InputRows { rows: self.rows, locks: self.locks }
    }

    /// What skip-gram multiplies the sum of a word's rows by. gensim does not count its own row.
    #[inline(always)]
    pub fn skip_gram_factor(&self, word: u32) -> f32 {
        1.0 / self.table.of(word).len().max(1) as f32
    }

    /// If a gradient is added to each row of a word, its skip-gram input moves by this times that
    /// gradient. `own_lock` is the lock factor of the word's own row.
    ///
    /// A row that the word has k times gets the gradient k times, and is also added up k times.
    #[inline(always)]
    pub fn gain(&self, word: u32, own_lock: f32) -> f32 {
        let mut sum = own_lock;
        for repeats in self.table.of(word).chunk_by(u32::eq) {
            sum += self.input_rows().lock_factor(repeats[0]) * repeats.len().pow(2) as f32;
        }
        sum * self.skip_gram_factor(word)
    }
}
