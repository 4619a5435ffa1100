//! The entries of a binary file.
//!
//! A word ends at its first space wherever that plain reading is valid, whatever the floats are.
//! [`BinaryReader::rest_of_word`] has the few exceptions.

use std::fmt::Display;

use super::entry::{Entry, decode_with_cut_letter};
use super::input::Input;
use super::readings::{Sequel, count_wild, is_garbled, possible_rest, readings, wild_ahead};
use crate::runtime::text::MAX_WORD_BYTES;
use crate::runtime::{Error, Result, TryGrow, excerpt};

/// A wrong reading of this many floats is never tame by chance. A right one may have an outlier
/// among them.
const LONG_VECTOR: usize = 16;
/// How far the file is in view after an entry that has several readings.
const PEEK_BYTES: usize = 1 << 16;

pub struct BinaryReader<'a> {
    input: Input<'a>,
    /// The words that the header promises, and the floats in a vector.
    promised: u64,
    size: usize,
    /// The entries that have been begun.
    count: u64,
    /// The bytes of the latest word, with the space after it.
    word: Vec<u8>,
    /// Whether a word so far holds a space, and whether a vector so far has a wild float.
    has_spaces: bool,
    has_wild: bool,
    /// The refusal for the first word that may be longer than it was read. It is due as soon as the
    /// file proves to have words with spaces.
    doubt: Option<Error>,
}

impl<'a> BinaryReader<'a> {
    pub fn new(input: Input<'a>, promised: u64, size: usize) -> Self {
        Self {
            input,
            promised,
            size,
            count: 0,
            word: vec![],
            has_spaces: false,
            has_wild: false,
            doubt: None,
        }
    }

    /// Reads the next entry, unless the file ends. `is_known` tells the words before it.
    pub fn next(&mut self, entry: &mut Entry, is_known: impl Fn(&str) -> bool) -> Result<bool> {
        let mut follows_line_feed = false;
        while self.input.peek(1)? == b"\n" {
            self.input.consume(1);
            follows_line_feed = true;
        }
        let mut len = self.input.distance(b' ', MAX_WORD_BYTES + 1)?;
        if len == 0 {
            return Ok(false);
        }
        self.count += 1;
        self.word.clear();
        let sequel = match (self.count, follows_line_feed) {
            (count, _) if count >= self.promised => Sequel::End,
            (1, _) => Sequel::Unknown,
            (_, true) => Sequel::LineFeed,
            (_, false) => Sequel::Word,
        };
        let vector_len = self.size * size_of::<f32>();
        while len > 0 {
            self.extend_word(len, entry)?;
            let vector = self.input.peek(vector_len)?;
            if vector.len() < vector_len {
                let word = excerpt(&entry.word);
                return Err(self.fault(format_args!("the file ends within the vector of {word:?}")));
            }
            let wild = count_wild(vector);
            len = possible_rest(vector, wild).len();
            if len > 0 {
                len = self.rest_of_word(&entry.word, len, sequel, is_known(&entry.word))?;
            }
            self.has_wild |= len == 0 && wild > 0;
        }

        entry.vector.clear();
        entry.vector.make_room(self.size)?;
        let floats = self.input.peek(vector_len)?.as_chunks().0;
        entry.vector.extend(floats.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        self.input.consume(vector_len);
        Ok(true)
    }

    /// Adds the next `len` bytes to the word, of which the last is to be the space that ends it.
    fn extend_word(&mut self, len: usize, entry: &mut Entry) -> Result<()> {
        self.word.make_room(len)?;
        self.word.extend_from_slice(self.input.peek(len)?);
        self.input.consume(len);
        let has_space = self.word.ends_with(b" ");
        if !has_space && len <= MAX_WORD_BYTES {
            return Err(self.fault("the file ends within the word"));
        }
        let word = &self.word[..self.word.len() - usize::from(has_space)];
        match decode_with_cut_letter(word, || word.len(), &mut Vec::new())? {
            (word, None) => entry.set_word(word).map_err(|problem| self.fault(problem)),
            _ => Err(self.fault(
                "the text is not UTF-8, an earlier word holds a space, or the file has another \
                 format",
            )),
        }
    }

    /// How many of the next `rest_len` bytes belong to `word`, with their space. That is 0 if the
    /// plain reading stands.
    #[cold]
    fn rest_of_word(
        &mut self,
        word: &str,
        rest_len: usize,
        sequel: Sequel,
        is_duplicate: bool,
    ) -> Result<usize> {
        let vector_len = self.size * size_of::<f32>();
        let view_len = rest_len + vector_len + PEEK_BYTES;
        let bytes = self.input.peek(view_len)?;
        let readings = readings(bytes, rest_len, vector_len, sequel);
        let Some(longer) = readings.iter().find(|it| it.shift > 0) else { return Ok(0) };
        let plain = readings.iter().find(|it| it.shift == 0);
        // The word " ", whose plain reading is the empty word.
        let blank = readings.iter().find(|it| it.shift == 1 && word.is_empty());
        if blank.is_none() && plain.is_some_and(|plain| plain.wild < longer.wild) {
            return Ok(0);
        }

        let (vector, later) = bytes.split_at(vector_len);
        let wild_ahead = wild_ahead(later, vector_len, bytes.len() < view_len);
        let is_among_tame = !self.has_wild && wild_ahead.is_none_or(|wild| wild == 0);
        let is_long = self.size >= LONG_VECTOR;
        // Magnitudes decide only in a long vector or among tame ones, and only for a clear winner.
        let best = readings[0];
        let is_clear = (is_long || is_among_tame || plain.is_none())
            && best.wild <= self.size / LONG_VECTOR
            && readings.get(1).is_none_or(|second| best.wild < second.wild);
        // Whether something other than the floats speaks against the plain reading.
        let is_suspect = plain.is_none() || self.has_spaces || is_duplicate || blank.is_some();
        // The floats alone do so if they are garbled, or if the only wild ones spell the rest.
        let is_aligned = best.shift.is_multiple_of(size_of::<f32>());
        let is_overwhelming =
            is_long && (is_garbled(vector) || (is_among_tame && is_aligned && best.wild == 0));

        if is_clear && (is_suspect || wild_ahead.is_none() || is_overwhelming) {
            self.has_spaces |= best.shift > 0;
            return self.doubt.take_if(|_| self.has_spaces).map_or(Ok(best.shift), Err);
        }
        if is_suspect || self.doubt.is_none() {
            let rest = String::from_utf8_lossy(&bytes[..longer.shift - 1]);
            let whole = format!("{} {}", excerpt(word), excerpt(&rest));
            let refusal = self.fault(format_args!(
                "the word may be {:?} or {whole:?}, as a binary file does not mark a space within \
                 a word; save the vectors as text",
                excerpt(word)
            ));
            if is_suspect {
                return Err(refusal);
            }
            self.doubt = Some(refusal);
        }
        Ok(0)
    }

    /// A fault at the latest word.
    pub fn fault(&self, problem: impl Display) -> Error {
        let (path, count) = (self.input.path.display(), self.count);
        Error::Malformed(format!("{path}, word {}: {problem}", count.max(1)))
    }
}
