//! Looks up many words at once, so that their cache misses overlap.

use arrayvec::ArrayVec;

use super::lexicon::{Lexicon, Search};

/// The lookups that may be pending.
pub const PENDING: usize = 128;

/// The numbers of a run of words, with -1 for unknown ones. The latest lookups stay pending while
/// their slots are prefetched.
pub struct Lookups<'a> {
    lexicon: &'a Lexicon,
    found: Vec<i32>,
    pending: ArrayVec<Search, PENDING>,
}

impl<'a> Lookups<'a> {
    /// An empty run.
    #[cfg(feature = "bindings")]
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self::reusing(lexicon, vec![])
    }

    /// An empty run, in the memory of an earlier one.
    pub fn reusing(lexicon: &'a Lexicon, mut found: Vec<i32>) -> Self {
        found.clear();
        Self { lexicon, found, pending: ArrayVec::new() }
    }

    /// The number of words, pending ones included.
    pub fn count(&self) -> usize {
        self.found.len() + self.pending.len()
    }

    /// Appends the number of a word, which may be any bytes.
    #[inline(always)]
    pub fn push(&mut self, word: &[u8]) {
        if self.pending.is_full() {
            self.finish();
        }
        self.pending.push(self.lexicon.begin(word));
    }

    /// Finishes the pending lookups, and returns all numbers.
    pub fn finish(&mut self) -> &mut Vec<i32> {
        self.lexicon.finish(&self.pending, &mut self.found);
        self.pending.clear();
        &mut self.found
    }
}
