//! Reading a vector file. Memory grows with what the file holds, never with what it promises.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::Word2VecFormat;
use super::words::{
    are_tame, cut_letter, ends_like_a_number, longer_word, split_at_number, split_at_space,
};
use crate::isa::LINE;
use crate::runtime::gzip::Content;
use crate::runtime::text::{MAX_WORD_BYTES, decode, without_mark};
use crate::runtime::{Error, Result, TryGrow, excerpt, grown, require_headroom};
use crate::word2vec::Lexicon;
use crate::word2vec::options::MAX_SIZE;

/// Room for the longest word and the longest vector, at many more digits than a float has.
const MAX_LINE_BYTES: usize = 128 * MAX_SIZE;
const BUFFER_BYTES: usize = 1 << 16;

/// The words, of which there is at least one, and a row of floats for each.
pub fn load(path: &Path, format: Word2VecFormat) -> Result<(Lexicon, Vec<f32>)> {
    require_headroom()?;
    let source = BufReader::with_capacity(BUFFER_BYTES, Content::open(path)?);
    let mut reader = Reader {
        path,
        source,
        format,
        lines: 0,
        entries: 0,
        size: 0,
        bytes: vec![],
        cr_ends_lines: true,
    };
    let promised = (format != Word2VecFormat::Headerless).then(|| reader.header()).transpose()?;

    let (mut lexicon, mut vectors) = (Lexicon::default(), Vec::new());
    let (mut word, mut vector) = (String::new(), Vec::new());
    grown::<u8>(word.try_reserve(MAX_WORD_BYTES), MAX_WORD_BYTES)?;
    while reader.entry(&mut word, &mut vector)? {
        if let Some(promised) = promised.filter(|&promised| reader.entries > promised) {
            return Err(reader.fault(format_args!("the header promises only {promised} words")));
        }
        // Of two equal words, the first wins.
        if lexicon.find(&word).is_none() {
            reader.make_room(&mut vectors, promised)?;
            vectors.extend_from_slice(&vector);
            lexicon.insert(&word)?;
        }
    }
    match (reader.entries, promised) {
        (found, Some(promised)) if found < promised => Err(reader.fault(format_args!(
            "the file ends after {found} words, but its header promises {promised}"
        ))),
        (0, _) => Err(Error::malformed(path, "there is no word")),
        _ => Ok((lexicon, vectors)),
    }
}

struct Reader<'a> {
    path: &'a Path,
    source: BufReader<Content>,
    format: Word2VecFormat,
    /// How many of each have been begun.
    lines: u64,
    entries: u64,
    /// The floats in a vector, or 0 until that is known.
    size: usize,
    /// The latest line, word or vector.
    bytes: Vec<u8>,
    /// Until a line ends in LF. In such a file, a CR may be part of a word.
    cr_ends_lines: bool,
}

impl Reader<'_> {
    /// Reads the first line, and returns the number of words that it promises.
    fn header(&mut self) -> Result<u64> {
        if !self.next_line()? {
            return Err(Error::malformed(self.path, "there is no word"));
        }
        let line = self.line()?;
        let numbers: Vec<_> =
            line.split_ascii_whitespace().take(3).map(str::parse::<u64>).collect();
        let &[Ok(words), Ok(size)] = &numbers[..] else {
            return Err(self.fault(format_args!(
                "{:?} is not a header: the number of words and the size of a vector",
                excerpt(line)
            )));
        };
        self.set_size(size)?;

        let len = self.source.get_ref().len();
        let least = if self.format == Word2VecFormat::Binary { 4 * size + 1 } else { 2 * size };
        match len.filter(|&len| len < words.saturating_mul(least)) {
            None => Ok(words),
            Some(len) => Err(self.fault(format_args!(
                "the header promises {words} words of size {size}, which is more than the file's \
                 {len} bytes can hold"
            ))),
        }
    }

    /// Makes room for one more vector, and for aligning them all. A promise that the file's length
    /// has borne out gets its room at once, and anything else grows by an eighth.
    fn make_room(&self, vectors: &mut Vec<f32>, promised: Option<u64>) -> Result<()> {
        if vectors.capacity() - vectors.len() >= self.size {
            return Ok(());
        }
        let (held, most) =
            (vectors.len() / self.size, promised.map_or(usize::MAX, |it| it as usize));
        let is_borne_out = promised.is_some() && self.source.get_ref().len().is_some();
        let words = if is_borne_out { most } else { most.min(held + 1 + held / 8) };
        let len = words * self.size + LINE;
        grown::<f32>(vectors.try_reserve_exact(len - vectors.len()), len)
    }

    fn set_size(&mut self, size: u64) -> Result<()> {
        if !(1..=MAX_SIZE as u64).contains(&size) {
            let problem =
                format_args!("the size of a vector is {size}; it must lie in 1 to {MAX_SIZE}");
            return Err(self.fault(problem));
        }
        self.size = size as usize;
        Ok(())
    }

    /// Reads the next word and its vector, unless the file ends.
    fn entry(&mut self, word: &mut String, vector: &mut Vec<f32>) -> Result<bool> {
        vector.clear();
        let binary = self.format == Word2VecFormat::Binary;
        let found = if binary { self.next_word()? } else { self.next_line()? };
        if found {
            self.entries += 1;
            if binary { self.binary_entry(word, vector) } else { self.text_entry(word, vector) }?;
        }
        Ok(found)
    }

    fn text_entry(&mut self, word: &mut String, vector: &mut Vec<f32>) -> Result<()> {
        let line = self.line()?;
        let usual = split_at_space(line).filter(|&(name, numbers)| {
            self.parse(numbers, vector).is_ok()
                && if self.size == 0 {
                    !ends_like_a_number(name)
                } else {
                    vector.len() == self.size
                }
        });
        let (name, numbers) = usual.unwrap_or_else(|| split_at_number(line));
        self.take_word(name, word)?;
        if usual.is_none() {
            self.parse(numbers, vector)?;
        }
        match (vector.len(), self.size) {
            (found, 0) => self.set_size(found as u64),
            (found, size) if found == size => Ok(()),
            (found, size) => Err(self.fault(format_args!(
                "{:?} has {found} numbers, but the size of a vector is {size}",
                excerpt(word)
            ))),
        }
    }

    fn parse(&self, numbers: &str, vector: &mut Vec<f32>) -> Result<()> {
        vector.clear();
        numbers.split_ascii_whitespace().try_for_each(|number| {
            // Digits that are too large would parse as infinity.
            let fits = |value: &f32| value.is_finite() || !number.contains(char::is_numeric);
            let not_one =
                || self.fault(format!("{:?} is not a number that a float holds", excerpt(number)));
            vector.try_push(number.parse().ok().filter(fits).ok_or_else(not_one)?)
        })
    }

    fn binary_entry(&mut self, word: &mut String, vector: &mut Vec<f32>) -> Result<()> {
        self.mend_cut_letter()?;
        let ended = self.bytes.pop_if(|&mut last| last == b' ').is_some();
        if !ended && self.bytes.len() <= MAX_WORD_BYTES {
            return Err(self.fault("the file ends within the word"));
        }
        self.take_word(self.text()?, word)?;
        self.bytes.clear();
        self.read_vector(word)?;
        if !are_tame(&self.bytes) {
            self.complete_word(word)?;
        }
        vector.make_room(self.size)?;
        vector.extend(self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        Ok(())
    }

    /// Moves the rest of a word with a space from the start of `bytes`, if that is what they hold.
    #[cold]
    fn complete_word(&mut self, word: &mut String) -> Result<()> {
        let ahead = self.source.fill_buf().map_err(|error| Content::failure(self.path, error))?;
        // A short vector may look like such a word by chance, but hardly after an empty word.
        let longer = longer_word(&self.bytes, ahead).filter(|it| it.certain || word.is_empty());
        let Some(longer) = longer else { return Ok(()) };
        let whole = format!("{word} {}", decode(&self.bytes[..longer.len - 1]).0);
        if !longer.certain {
            return Err(self.fault(format_args!(
                "the word may be {:?}, but a space in it looks like its end; save the vectors as \
                 text",
                excerpt(&whole)
            )));
        }
        self.take_word(&whole, word)?;
        self.bytes.drain(..longer.len);
        self.read_vector(word)
    }

    /// Reads on until `bytes` holds a vector.
    fn read_vector(&mut self, word: &str) -> Result<()> {
        let missing = self.size * size_of::<f32>() - self.bytes.len();
        self.bytes.make_room(missing)?;
        let read = self.source.by_ref().take(missing as u64).read_to_end(&mut self.bytes);
        if read.map_err(|error| Content::failure(self.path, error))? < missing {
            return Err(
                self.fault(format!("the file ends within the vector of {:?}", excerpt(word)))
            );
        }
        Ok(())
    }

    /// Puts U+FFFD in the place of a letter that the word was cut within.
    fn mend_cut_letter(&mut self) -> Result<()> {
        if let Some(letter) = cut_letter(&self.bytes) {
            self.bytes.make_room(char::MAX_LEN_UTF8)?;
            self.bytes.splice(letter, "\u{fffd}".bytes());
        }
        Ok(())
    }

    fn take_word(&self, text: &str, word: &mut String) -> Result<()> {
        if text.len() > MAX_WORD_BYTES {
            return Err(self.fault(format_args!("the word has more than {MAX_WORD_BYTES} bytes")));
        }
        text.clone_into(word);
        Ok(())
    }

    /// Reads the next line that is not blank, unless the file ends.
    fn next_line(&mut self) -> Result<bool> {
        while self.read_line()? {
            self.lines += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(self.fault(format_args!("the line has over {MAX_LINE_BYTES} bytes")));
            }
            self.mend_cut_letter()?;
            if !self.line()?.is_empty() {
                self.cr_ends_lines &= !self.bytes.ends_with(b"\n");
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads a line with its end, unless the file ends.
    fn read_line(&mut self) -> Result<bool> {
        if !self.cr_ends_lines {
            return self.read_until(b'\n', MAX_LINE_BYTES + 1);
        }
        self.bytes.clear();
        while self.bytes.len() <= MAX_LINE_BYTES
            && let Some(byte) = self.peek()?
            && !self.bytes.ends_with(b"\n")
            && (!self.bytes.ends_with(b"\r") || byte == b'\n')
        {
            self.bytes.try_push(byte)?;
            self.source.consume(1);
        }
        Ok(!self.bytes.is_empty())
    }

    /// Reads the next word of a binary file with its space, unless the file ends.
    fn next_word(&mut self) -> Result<bool> {
        while self.peek()? == Some(b'\n') {
            self.source.consume(1);
        }
        self.read_until(b' ', MAX_WORD_BYTES + 1)
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        let ahead = self.source.fill_buf().map_err(|error| Content::failure(self.path, error))?;
        Ok(ahead.first().copied())
    }

    fn read_until(&mut self, end: u8, most: usize) -> Result<bool> {
        self.bytes.clear();
        // In steps, as `read_until` cannot report a failed allocation.
        while self.bytes.len() < most && self.bytes.last() != Some(&end) {
            let step = BUFFER_BYTES.min(most - self.bytes.len());
            self.bytes.make_room(step)?;
            let read = self.source.by_ref().take(step as u64).read_until(end, &mut self.bytes);
            if read.map_err(|error| Content::failure(self.path, error))? == 0 {
                break;
            }
        }
        Ok(!self.bytes.is_empty())
    }

    fn line(&self) -> Result<&str> {
        let line = self.text()?.trim_ascii_end();
        Ok(if self.lines == 1 { without_mark(line) } else { line })
    }

    fn text(&self) -> Result<&str> {
        match decode(&self.bytes) {
            (text, None) => Ok(text),
            (_, Some(problem)) if self.lines == 1 && self.entries == 0 => Err(self.fault(problem)),
            _ => Err(self.fault("the text is not UTF-8, or the file has another format")),
        }
    }

    /// A fault at the latest line, or at the latest word of a binary file.
    fn fault(&self, problem: impl Display) -> Error {
        if self.format == Word2VecFormat::Binary && self.entries > 0 {
            Error::Malformed(format!("{}, word {}: {problem}", self.path.display(), self.entries))
        } else {
            Error::malformed_line(self.path, self.lines, problem)
        }
    }
}
