//! Writing a vector file.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use super::entry::Entry;
use super::format::Word2VecFormat;
use super::input::Input;
use super::reader::Reader;
use crate::runtime::text::MAX_WORD_BYTES;
use crate::runtime::{Error, Result, TryGrow, excerpt, gzip};
use crate::word2vec::corpus::Lexicon;

/// Writes the words, of which there is at least one, and a row of `vectors` for each.
pub fn save(path: &Path, format: Word2VecFormat, words: &Lexicon, vectors: &[f32]) -> Result<()> {
    let model = Model { format, words, vectors, size: vectors.len() / words.count() };
    model.require_round_trip(path)?;
    gzip::save(path, |file| model.numbers().try_for_each(|number| model.write(number, file)))
}

struct Model<'a> {
    format: Word2VecFormat,
    words: &'a Lexicon,
    vectors: &'a [f32],
    size: usize,
}

impl Model<'_> {
    fn numbers(&self) -> std::ops::Range<u32> {
        0..self.words.count() as u32
    }

    /// Writes one entry, and the header before the first.
    fn write(&self, number: u32, file: &mut dyn Write) -> io::Result<()> {
        if number == 0 && self.format != Word2VecFormat::Headerless {
            writeln!(file, "{} {}", self.words.count(), self.size)?;
        }
        file.write_all(self.words.word(number).as_bytes())?;
        let vector = &self.vectors[number as usize * self.size..][..self.size];
        if self.format == Word2VecFormat::Binary {
            file.write_all(b" ")?;
            vector.iter().try_for_each(|value| file.write_all(&value.to_le_bytes()))
        } else {
            // The shortest digits that read back the same, with an exponent where that is due.
            vector.iter().try_for_each(|value| write!(file, " {value:?}"))?;
            writeln!(file)
        }
    }

    /// Whether a word holds something that a reader might take for part of the layout.
    fn has_separator(&self, number: u32) -> bool {
        let word = self.words.word(number);
        let starts_file = number == 0 && self.format == Word2VecFormat::Headerless;
        word.contains([' ', '\n', '\r']) || (starts_file && word.contains(['\t', '\u{feff}']))
    }

    /// Refuses a model if a word with a separator in it would not be read back as it is.
    fn require_round_trip(&self, path: &Path) -> Result<()> {
        let with_separator = || self.numbers().filter(|&number| self.has_separator(number));
        let Some(first) = with_separator().next() else { return Ok(()) };
        let Some(failed) = self.first_failure(path)? else { return Ok(()) };
        let cause = with_separator().take_while(|&number| number <= failed).last().unwrap_or(first);
        let rule = format_args!(
            "suit the word {:?}, which has a space, a tab, a line end or a byte-order mark, and \
             would not be read back",
            excerpt(self.words.word(cause))
        );
        Err(Error::invalid("format", format_args!("{:?}", self.format), rule))
    }

    /// Runs the reader over the bytes that would be written, and returns the first entry that it
    /// gets wrong.
    fn first_failure(&self, path: &Path) -> Result<Option<u32>> {
        /// An upper bound on the bytes of the header, and on those of a float with its space.
        const ITEM_BYTES: usize = 32;
        let mut preview = Preview { model: self, next: 0, pending: Cursor::default() };
        preview.pending.get_mut().make_room(MAX_WORD_BYTES + ITEM_BYTES * (self.size + 1))?;
        let mut reader = Reader::new(Input::new(path, &mut preview), None, self.format)?;
        let (mut entry, count) = (Entry::new()?, self.numbers().end);
        for number in 0..=count {
            let is_known = |word: &str| self.words.find(word).is_some_and(|known| known < number);
            let is_right = match reader.next(&mut entry, is_known) {
                Ok(true) => number < count && entry.word == self.words.word(number),
                Ok(false) => number == count,
                Err(Error::Malformed(_)) => false,
                Err(error) => return Err(error),
            };
            if !is_right {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}

/// The bytes of a model's file, made one entry at a time.
struct Preview<'a> {
    model: &'a Model<'a>,
    next: u32,
    pending: Cursor<Vec<u8>>,
}

impl Read for Preview<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let is_consumed = self.pending.position() == self.pending.get_ref().len() as u64;
        if is_consumed && self.model.numbers().contains(&self.next) {
            self.pending.set_position(0);
            self.pending.get_mut().clear();
            self.model.write(self.next, self.pending.get_mut())?;
            self.next += 1;
        }
        self.pending.read(bytes)
    }
}
