//! The input vectors, and the factors that slow or freeze their training.

use bytemuck::{Pod, Zeroable};

use super::learn::InputAndGradient;
use crate::view::{MatrixMut, SpanMut};

/// A word of a context, and the word that it is to predict.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WordPair {
    pub input: u32,
    pub target: u32,
}

/// A row for each word, n-gram or tag, and the lock factors.
#[derive(Clone, Copy)]
pub struct InputRows<'a> {
    /// The vectors.
    pub rows: MatrixMut<'a>,
    /// The update of row r is multiplied by `locks[r % locks.len()]`.
    pub locks: &'a [f32],
}

impl<'a> InputRows<'a> {
    #[inline(always)]
    pub(super) fn lock_factor(&self, word: u32) -> f32 {
        match self.locks {
            &[only] => only,
            locks => locks[word as usize % locks.len()],
        }
    }

    /// One of the rows as an input. See [`InputAndGradient::of_row`].
    #[inline(always)]
    pub(super) fn of(&self, word: u32, scratch: SpanMut<'a>) -> InputAndGradient<'a> {
        InputAndGradient::of_row(self.rows.row(word as usize), self.lock_factor(word), scratch)
    }
}
