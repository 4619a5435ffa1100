//! Reading a vector file. Memory grows with what the file holds, never with what it promises.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use super::{Word2VecFormat, is_ambiguous};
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
    let file = File::open(path).map_err(|error| Error::reading(path, error))?;
    let source = BufReader::with_capacity(BUFFER_BYTES, file);
    let mut reader = Reader { path, source, format, lines: 0, entries: 0, size: 0, bytes: vec![] };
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
            vectors.make_room(vector.len())?;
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
    source: BufReader<File>,
    format: Word2VecFormat,
    /// How many of each have been begun.
    lines: u64,
    entries: u64,
    /// The floats in a vector, or 0 until that is known.
    size: usize,
    /// The latest line, word or vector.
    bytes: Vec<u8>,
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

        let metadata = self.source.get_ref().metadata();
        let len = metadata.ok().filter(|file| file.is_file()).map(|file| file.len());
        let least = if self.format == Word2VecFormat::Binary { 4 * size + 1 } else { 2 * size };
        match len.filter(|&len| len < words.saturating_mul(least)) {
            None => Ok(words),
            Some(len) => Err(self.fault(format_args!(
                "the header promises {words} words of size {size}, which is more than the file's \
                 {len} bytes can hold"
            ))),
        }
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
        let (name, numbers) = line.split_once(' ').or(line.split_once('\t')).unwrap_or((line, ""));
        if self.size == 0 && is_ambiguous(name) {
            return Err(self.fault("without a header, it is unclear whether the tab ends the word"));
        }
        self.take_word(name, word)?;
        for number in numbers.split_ascii_whitespace() {
            // Digits that are too large would parse as infinity.
            let fits = |value: &f32| value.is_finite() || !number.contains(char::is_numeric);
            let not_one =
                || self.fault(format!("{:?} is not a number that a float holds", excerpt(number)));
            vector.try_push(number.parse().ok().filter(fits).ok_or_else(not_one)?)?;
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

    fn binary_entry(&mut self, word: &mut String, vector: &mut Vec<f32>) -> Result<()> {
        let ended = self.bytes.pop_if(|&mut last| last == b' ').is_some();
        if !ended && self.bytes.len() <= MAX_WORD_BYTES {
            return Err(self.fault("the file ends within the word"));
        }
        self.take_word(self.text()?, word)?;
        self.bytes.clear();
        self.bytes.make_room(self.size * size_of::<f32>())?;
        vector.make_room(self.size)?;
        self.bytes.resize(self.size * size_of::<f32>(), 0);
        match self.source.read_exact(&mut self.bytes) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Err(self.fault(format!("the file ends within the vector of {:?}", excerpt(word))))
            }
            outcome => outcome.map_err(|error| Error::reading(self.path, error)),
        }?;
        vector.extend(self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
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
        while self.read_until(b'\n', MAX_LINE_BYTES + 1)? {
            self.lines += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(self.fault(format_args!("the line has over {MAX_LINE_BYTES} bytes")));
            }
            if !self.line()?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the next word of a binary file with its space, unless the file ends.
    fn next_word(&mut self) -> Result<bool> {
        let unreadable = |error| Error::reading(self.path, error);
        while self.source.fill_buf().map_err(unreadable)?.starts_with(b"\n") {
            self.source.consume(1);
        }
        self.read_until(b' ', MAX_WORD_BYTES + 1)
    }

    fn read_until(&mut self, end: u8, most: usize) -> Result<bool> {
        self.bytes.clear();
        // In steps, as `read_until` cannot report a failed allocation.
        while self.bytes.len() < most && self.bytes.last() != Some(&end) {
            let step = BUFFER_BYTES.min(most - self.bytes.len());
            self.bytes.make_room(step)?;
            let read = self.source.by_ref().take(step as u64).read_until(end, &mut self.bytes);
            if read.map_err(|error| Error::reading(self.path, error))? == 0 {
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
