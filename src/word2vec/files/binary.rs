//! The entries of a binary file.
//!
//! A word ends at its first space unless the evidence is against that. Where the evidence falls
//! short, the first space stands for the time being, and the rest of the file settles whether that
//! was right or the file is refused.

use std::fmt::Display;

use super::entry::{Entry, mended_text};
use super::input::Input;
use super::readings::{DECISIVE, NEXT_WORD_BYTES, Sequel, count_wild, possible_rest, readings};
use crate::runtime::text::MAX_WORD_BYTES;
use crate::runtime::{Error, Result, TryGrow, excerpt};

pub struct BinaryReader<'a> {
    input: Input<'a>,
    /// The words that the header promises, and the floats in a vector.
    promised: u64,
    size: usize,
    /// The entries that have been begun.
    count: u64,
    /// The bytes of the latest word, with the space after it.
    word: Vec<u8>,
    /// Whether a word so far certainly holds a space.
    has_spaces: bool,
    /// The vectors with a wild float that no longer word would explain.
    wild_vectors: u64,
    /// The entries that read better with a longer word, though not decisively.
    suspects: u64,
    /// The refusal for the first of them, or else for the first entry with two readings as good.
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
            wild_vectors: 0,
            suspects: 0,
            doubt: None,
        }
    }

    /// Reads the next entry, unless the file ends. `is_known` tells the words before it.
    pub fn next(&mut self, entry: &mut Entry, is_known: impl Fn(&str) -> bool) -> Result<bool> {
        let mut follows_line_feed = false;
        while self.input.ahead(1)? == b"\n" {
            self.input.consume(1);
            follows_line_feed = true;
        }
        let mut len = self.input.distance(b' ', MAX_WORD_BYTES + 1)?;
        if len == 0 {
            return self.standing_doubt().map_or(Ok(false), Err);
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
            let vector = self.input.ahead(vector_len)?;
            if vector.len() < vector_len {
                let word = excerpt(&entry.word);
                return Err(self.fault(format_args!("the file ends within the vector of {word:?}")));
            }
            let wild = count_wild(vector);
            len = possible_rest(vector, wild).len();
            if len > 0 {
                len = self.rest_of_word(&entry.word, wild, len, sequel, is_known(&entry.word))?;
            } else {
                self.wild_vectors += u64::from(wild > 0);
            }
        }

        entry.vector.clear();
        entry.vector.make_room(self.size)?;
        let floats = self.input.ahead(vector_len)?.as_chunks().0;
        entry.vector.extend(floats.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        self.input.consume(vector_len);
        Ok(true)
    }

    /// Adds the next `len` bytes to the word, of which the last is to be the space that ends it.
    fn extend_word(&mut self, len: usize, entry: &mut Entry) -> Result<()> {
        self.word.make_room(len)?;
        self.word.extend_from_slice(self.input.ahead(len)?);
        self.input.consume(len);
        let has_space = self.word.ends_with(b" ");
        if !has_space && len <= MAX_WORD_BYTES {
            return Err(self.fault("the file ends within the word"));
        }
        let word = &self.word[..self.word.len() - usize::from(has_space)];
        match mended_text(word, || word.len(), &mut Vec::new())? {
            (word, None) => entry.set_word(word).map_err(|problem| self.fault(problem)),
            _ => Err(self.fault(
                "the text is not UTF-8, an earlier word holds a space, or the file has another \
                 format",
            )),
        }
    }

    /// How many of the next `rest_len` bytes belong to `word`, with their space. That is 0 if the
    /// plain reading stands, which has `wild` wild floats.
    #[cold]
    fn rest_of_word(
        &mut self,
        word: &str,
        wild: usize,
        rest_len: usize,
        sequel: Sequel,
        is_duplicate: bool,
    ) -> Result<usize> {
        let vector_len = self.size * size_of::<f32>();
        let bytes = self.input.ahead(rest_len + vector_len + NEXT_WORD_BYTES)?;
        let readings = readings(bytes, rest_len, vector_len, sequel);
        // A long vector is tame in spite of an outlier.
        let most_wild = self.size / 16;
        let plain_fits = readings.iter().any(|it| it.shift == 0);
        let is_clear = match readings[..] {
            [best, second, ..] => best.wild <= most_wild && best.wild < second.wild,
            [only] => only.wild <= most_wild,
            [] => false,
        };
        let longer = readings.iter().find(|it| it.shift > 0);
        let Some(longer) = longer.filter(|_| !(is_clear && readings[0].shift == 0)) else {
            self.wild_vectors += u64::from(wild > 0);
            return Ok(0);
        };

        // Fewer wild floats are proof enough among tame vectors, if a space is to be expected.
        let is_tame_so_far = 16 * self.wild_vectors < self.count;
        let is_expected = is_tame_so_far && (self.has_spaces || is_duplicate);
        if is_clear && (!plain_fits || is_expected || wild >= longer.wild + DECISIVE) {
            self.has_spaces = true;
            return Ok(longer.shift);
        }

        // An empty word or a duplicate is so rare that an equally good reading counts against it.
        let is_odd = is_duplicate || word.is_empty();
        let is_suspect = longer.wild <= most_wild && longer.wild < wild + usize::from(is_odd);
        if !plain_fits || self.doubt.is_none() || (is_suspect && self.suspects == 0) {
            let rest = String::from_utf8_lossy(&bytes[..longer.shift - 1]);
            let whole = format!("{} {}", excerpt(word), excerpt(&rest));
            let refusal = self.fault(format_args!(
                "the word may be {:?} or {whole:?}, as a binary file does not mark a space within \
                 a word; save the vectors as text",
                excerpt(word)
            ));
            if !plain_fits {
                return Err(refusal);
            }
            self.doubt = Some(refusal);
        }
        self.suspects += u64::from(is_suspect);
        self.wild_vectors += u64::from(wild > 0 && !is_suspect);
        Ok(0)
    }

    /// The doubt, unless the file has dispelled it. In a file without other spaces, only suspects
    /// count, and many wild vectors show that those arose by chance. That chance falls as the size
    /// of a vector grows, so it then takes more of them.
    fn standing_doubt(&mut self) -> Option<Error> {
        let stands = self.has_spaces || self.wild_vectors < self.suspects * self.size as u64;
        self.doubt.take().filter(|_| stands)
    }

    /// A fault at the latest word.
    pub fn fault(&self, problem: impl Display) -> Error {
        let (path, count) = (self.input.path.display(), self.count);
        Error::Malformed(format!("{path}, word {}: {problem}", count.max(1)))
    }
}
