//! Sentences as the library takes them.

use lanekit::bindings::word2vec::Sentences;

/// The token of a word that the model does not have.
pub const UNKNOWN: i32 = -1;

/// Sentences of tokens, end to end.
pub struct Batch {
    tokens: Vec<i32>,
    /// Where each sentence starts, and the last one ends.
    offsets: Vec<u64>,
}

impl Default for Batch {
    fn default() -> Self {
        Self { tokens: Vec::new(), offsets: vec![0] }
    }
}

impl Batch {
    /// The offsets rise from 0 to the number of tokens.
    pub fn new(tokens: Vec<i32>, offsets: Vec<u64>) -> Self {
        assert!(offsets.is_sorted() && offsets.last() == Some(&(tokens.len() as u64)));
        Self { tokens, offsets }
    }

    pub fn tokens(&self) -> &[i32] {
        &self.tokens
    }

    pub fn view(&self) -> Sentences<'_> {
        Sentences { tokens: &self.tokens, offsets: &self.offsets }
    }

    /// The tokens and the offsets.
    pub fn into_parts(self) -> (Vec<i32>, Vec<u64>) {
        (self.tokens, self.offsets)
    }

    pub fn sentences(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The tokens of each sentence.
    pub fn each(sentences: Sentences<'_>) -> impl Iterator<Item = &[i32]> + Clone {
        let tokens = sentences.tokens;
        sentences.offsets.array_windows().map(|&[start, end]| &tokens[start as usize..end as usize])
    }

    /// Appends a sentence of tokens.
    pub fn push(&mut self, sentence: impl Iterator<Item = i32>) {
        self.tokens.extend(sentence);
        self.offsets.push(self.tokens.len() as u64);
    }
}
