//! The entries of a binary file.
//!
//! ```text
//! | word | space | 4 x size bytes of floats | perhaps LF | word | space | ...
//! ```
//!
//! Nothing says how long a word is, and it may hold spaces. So at each space the reader asks
//! whether the bytes after it could be more of the word. Nearly always they cannot, and otherwise
//! [`word_end`](super::word_end) decides.

use std::fmt::Display;

use super::entry::{Entry, decode_with_cut_letter};
use super::input::Input;
use super::readings::{AfterVector, count_outliers, possible_rest};
use super::word_end::{Ambiguity, History, WordEnd};
use crate::runtime::text::MAX_WORD_BYTES;
use crate::runtime::{Error, Result, TryGrow, excerpt};

/// How much of the later entries is looked at to decide where a word ends.
const PEEK_BYTES: usize = 1 << 16;

/// Which entry is being read.
#[derive(Clone, Copy)]
pub struct Position {
    /// Counted from 1.
    pub number: u64,
    /// Whether the header promises no entry after it.
    pub is_last: bool,
}

pub struct BinaryReader<'a> {
    input: Input<'a>,
    /// The floats in a vector.
    size: usize,
    /// The bytes of the current word, with the space after it.
    word: Vec<u8>,
    history: History,
    /// The error for the first word whose end was [`WordEnd::Doubtful`]. It is returned as soon as
    /// a later word turns out to hold a space.
    deferred: Option<Error>,
}

impl<'a> BinaryReader<'a> {
    pub fn new(input: Input<'a>, size: usize) -> Self {
        Self { input, size, word: vec![], history: History::default(), deferred: None }
    }

    /// Reads the next entry, or returns false at the end of the file. `is_known` says whether an
    /// earlier entry has a word.
    pub fn next(
        &mut self,
        entry: &mut Entry,
        position: Position,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<bool> {
        // A writer puts a line feed after every vector or after none.
        let after_vector = match (self.skip_line_feeds()?, position) {
            (_, Position { is_last: true, .. }) => AfterVector::End,
            (_, Position { number: 1, .. }) => AfterVector::LineFeedOrWord,
            (true, _) => AfterVector::LineFeed,
            (false, _) => AfterVector::Word,
        };
        if self.input.peek(1)?.is_empty() {
            return Ok(false);
        }
        self.read_word(entry, position.number, after_vector, is_known)?;
        self.read_vector(&mut entry.vector)?;
        Ok(true)
    }

    /// Returns whether there were any.
    fn skip_line_feeds(&mut self) -> Result<bool> {
        let mut any = false;
        while self.input.peek(1)? == b"\n" {
            self.input.consume(1);
            any = true;
        }
        Ok(any)
    }

    /// Reads the word of entry `number` with its space, and checks that a whole vector follows.
    fn read_word(
        &mut self,
        entry: &mut Entry,
        number: u64,
        after_vector: AfterVector,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let vector_len = self.vector_len();
        let mut len = self.input.distance(b' ', MAX_WORD_BYTES + 1)?;
        self.word.clear();
        loop {
            self.extend_word(entry, number, len)?;
            let vector = self.input.peek(vector_len)?;
            if vector.len() < vector_len {
                let word = excerpt(&entry.word);
                let problem = format_args!("the file ends within the vector of {word:?}");
                return Err(self.error(number, problem));
            }
            let outliers = count_outliers(vector);
            len = possible_rest(vector, outliers).len();
            if len > 0 {
                let word = &entry.word;
                len = self.rest_of_word(word, is_known(word), number, len, after_vector)?;
            }
            if len == 0 {
                self.history.has_outliers |= outliers > 0;
                return Ok(());
            }
        }
    }

    /// Adds the next `len` bytes to the word. The last of them should be a space.
    fn extend_word(&mut self, entry: &mut Entry, number: u64, len: usize) -> Result<()> {
        self.word.make_room(len)?;
        self.word.extend_from_slice(self.input.peek(len)?);
        self.input.consume(len);
        let has_space = self.word.ends_with(b" ");
        if !has_space && len <= MAX_WORD_BYTES {
            return Err(self.error(number, "the file ends within the word"));
        }
        let word = &self.word[..self.word.len() - usize::from(has_space)];
        match decode_with_cut_letter(word, || word.len(), &mut Vec::new())? {
            (word, None) => entry.set_word(word).map_err(|problem| self.error(number, problem)),
            _ => Err(self.error(
                number,
                "the text is not UTF-8, an earlier word holds a space, or the file has another \
                 format",
            )),
        }
    }

    /// How many of the next `rest_len` bytes belong to `word`, with the space after them. It is 0
    /// if the word is complete.
    #[cold]
    fn rest_of_word(
        &mut self,
        word: &str,
        is_duplicate: bool,
        number: u64,
        rest_len: usize,
        after_vector: AfterVector,
    ) -> Result<usize> {
        let (size, peek_len) = (self.size, rest_len + self.vector_len() + PEEK_BYTES);
        let bytes = self.input.peek(peek_len)?;
        let ends_file = bytes.len() < peek_len;
        let ambiguity =
            Ambiguity { word, is_duplicate, bytes, ends_file, rest_len, size, after_vector };
        match ambiguity.resolve(self.history) {
            WordEnd::Certain(0) => Ok(0),
            WordEnd::Certain(len) => {
                self.history.has_spaces = true;
                self.deferred.take().map_or(Ok(len), Err)
            }
            WordEnd::Doubtful(len) => {
                if self.deferred.is_none() {
                    self.deferred = Some(self.two_readings(word, number, len)?);
                }
                Ok(0)
            }
            WordEnd::Undecidable(len) => Err(self.two_readings(word, number, len)?),
        }
    }

    /// The error for a word that may or may not go on for `len` bytes.
    fn two_readings(&mut self, word: &str, number: u64, len: usize) -> Result<Error> {
        let (word, rest) = (excerpt(word), String::from_utf8_lossy(self.input.peek(len - 1)?));
        let longer = format!("{word} {}", excerpt(&rest));
        let problem = format_args!(
            "the word may be {word:?} or {longer:?}, as a binary file does not mark a space within \
             a word; save the vectors as text"
        );
        Ok(self.error(number, problem))
    }

    fn read_vector(&mut self, vector: &mut Vec<f32>) -> Result<()> {
        let len = self.vector_len();
        vector.clear();
        vector.make_room(self.size)?;
        let floats = self.input.peek(len)?.as_chunks().0;
        vector.extend(floats.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        self.input.consume(len);
        Ok(())
    }

    /// The bytes of a vector.
    fn vector_len(&self) -> usize {
        self.size * size_of::<f32>()
    }

    /// The error for a problem in entry `number`.
    pub fn error(&self, number: u64, problem: impl Display) -> Error {
        Error::Malformed(format!("{}, word {number}: {problem}", self.input.path.display()))
    }
}
