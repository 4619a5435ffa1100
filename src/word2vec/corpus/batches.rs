//! Turns the pieces of a corpus into word numbers, and gathers those into batches.
//!
//! The batches depend only on the words and the line ends, not on where the pieces were cut. So a
//! text gives the same model however its file was saved, and from a caller's own sentences too.

use std::collections::VecDeque;
use std::mem;
use std::path::Path;

use super::lexicon::Lexicon;
use super::lookups::Lookups;
use super::source::{MAX_PIECE_WORDS, Piece};
use crate::runtime::text::Token;
use crate::runtime::{Result, TryGrow};
use crate::word2vec::kernel::Sentences;

/// The most words of a batch, and so of a sentence. A longer one is cut.
pub const BATCH_WORDS: usize = 10_000;

/// The words of a piece as numbers, with -1 for unknown ones. Its first and last lines may go on in
/// other pieces.
#[derive(Default)]
pub struct Numbered {
    /// The numbers.
    pub tokens: Vec<i32>,
    /// The number of tokens before each line end.
    pub line_ends: Vec<usize>,
}

impl Numbered {
    /// Replaces the content by that of a piece, or by as much of it as comes before an error.
    pub(crate) fn fill(
        &mut self,
        piece: &Piece,
        path: Option<&Path>,
        lexicon: &Lexicon,
    ) -> Result<()> {
        self.line_ends.clear();
        let mut words = Lookups::reusing(lexicon, mem::take(&mut self.tokens));
        words.finish().make_room(MAX_PIECE_WORDS)?;
        let outcome = piece.tokens(path, |token| match token {
            Token::Word(word) => {
                words.push(word.as_bytes());
                Ok(())
            }
            Token::EndOfLine => self.line_ends.try_push(words.count()),
        });
        self.tokens = mem::take(words.finish());
        outcome
    }
}

/// Whole sentences with at most [`BATCH_WORDS`] in all.
#[derive(Default)]
pub struct RawBatch {
    tokens: Vec<i32>,
    offsets: Vec<u64>,
    /// The line of each sentence, from 0.
    pub lines: Vec<u32>,
}

impl RawBatch {
    pub fn sentences(&self) -> Sentences<'_> {
        Sentences { tokens: &self.tokens, offsets: &self.offsets }
    }

    /// The number of tokens in whole sentences.
    fn finished(&self) -> usize {
        self.offsets.last().map_or(0, |&end| end as usize)
    }

    fn end_sentence(&mut self, line: u32) -> Result<()> {
        if self.offsets.is_empty() {
            self.offsets.try_push(0)?;
        }
        if self.tokens.len() == self.finished() {
            return Ok(());
        }
        self.lines.try_push(line)?;
        self.offsets.try_push(self.tokens.len() as u64)
    }
}

/// Puts as many whole sentences into each batch as fit. No batch is empty.
#[derive(Default)]
pub struct Batcher {
    /// The batches that are full, in order.
    pub ready: VecDeque<RawBatch>,
    /// Whole sentences, and then the start of the next one.
    open: RawBatch,
    used: Vec<RawBatch>,
    /// The line of the next word.
    pub line: u32,
}

impl Batcher {
    /// Appends the next piece.
    pub fn push(&mut self, Numbered { tokens, line_ends }: &Numbered) -> Result<()> {
        let mut start = 0;
        for &end in line_ends {
            self.extend(&tokens[mem::replace(&mut start, end)..end])?;
            self.open.end_sentence(self.line)?;
            self.line = self.line.saturating_add(1);
        }
        self.extend(&tokens[start..])
    }

    /// Ends the last sentence and the last batch.
    pub fn finish(&mut self) -> Result<()> {
        self.open.end_sentence(self.line)?;
        if self.open.tokens.is_empty() { Ok(()) } else { self.close() }
    }

    /// Takes the oldest `count` of the ready batches, to use their memory again.
    pub fn recycle(&mut self, count: usize) -> Result<()> {
        self.used.make_room(count).map(|()| self.used.extend(self.ready.drain(..count)))
    }

    fn extend(&mut self, mut tokens: &[i32]) -> Result<()> {
        while !tokens.is_empty() {
            if self.open.tokens.len() == BATCH_WORDS {
                if self.open.finished() == 0 {
                    self.open.end_sentence(self.line)?;
                }
                self.close()?;
            }
            let room = BATCH_WORDS - self.open.tokens.len();
            let (now, later) = tokens.split_at(room.min(tokens.len()));
            self.open.tokens.make_room(room)?;
            self.open.tokens.extend_from_slice(now);
            tokens = later;
        }
        Ok(())
    }

    /// Makes the open batch ready, and moves its unfinished sentence to a new one.
    fn close(&mut self) -> Result<()> {
        let mut next = self.used.pop().unwrap_or_default();
        next.tokens.clear();
        next.offsets.clear();
        next.lines.clear();
        next.tokens.make_room(BATCH_WORDS)?;
        next.tokens.extend(self.open.tokens.drain(self.open.finished()..));
        self.ready.make_room(1)?;
        self.ready.push_back(mem::replace(&mut self.open, next));
        Ok(())
    }
}
