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

/// A row per word, and the lock factors.
#[derive(Clone, Copy)]
pub struct InputRows<'a> {
    pub rows: MatrixMut<'a>,
    /// The update of word w's row is multiplied by `locks[w % locks.len()]`.
    pub locks: &'a [f32],
}

impl<'a> InputRows<'a> {
    #[inline(always)]
    pub fn lock_factor(&self, word: u32) -> f32 {
        match self.locks {
            &[only] => only,
            locks => locks[word as usize % locks.len()],
        }
    }

    /// A word's row as an input, whose gradient goes straight into that row. A frozen row must keep
    /// its bits, so its update is written to `scratch`.
    #[inline(always)]
    pub fn of(&self, word: u32, scratch: SpanMut<'a>) -> InputAndGradient<'a> {
        let (row, factor) = (self.rows.row(word as usize), self.lock_factor(word));
        let to = if factor == 0.0 { scratch.slice(0..row.len()) } else { row };
        InputAndGradient { vector: row, from: row, factor, to }
    }
}
