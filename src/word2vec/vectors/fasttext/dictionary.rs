//! The words of a `.bin` file, with their counts.

use std::fmt::Write;

use super::header::Header;
use super::source::Source;
use crate::runtime::text::MAX_WORD_BYTES;
use crate::runtime::{Result, TryGrow, excerpt};
use crate::word2vec::corpus::Lexicon;

/// What follows a word: a 0, its count, and its type.
pub const TAIL_BYTES: usize = 1 + size_of::<i64>() + 1;
const WORD: u8 = 0;
const LABEL: u8 = 1;

/// The entries as they lie in the file: the words, and then any labels. The `fasttext` program
/// sets aside as a label whatever starts with `__label__`, also when it trains word vectors.
#[derive(Default)]
pub struct Dictionary {
    bytes: Vec<u8>,
    /// Where each entry ends in `bytes`.
    ends: Vec<usize>,
}

impl Dictionary {
    /// The entries for these words, each with its count.
    pub fn new(lexicon: &Lexicon, counts: &[u64]) -> Result<Self> {
        let Self { mut bytes, mut ends } = Self::default();
        for (number, count) in (0..).zip(counts) {
            let word = lexicon.c_word(number).to_bytes_with_nul();
            bytes.make_room(word.len() + TAIL_BYTES)?;
            bytes.extend_from_slice(word);
            bytes.extend(count.to_le_bytes().into_iter().chain([WORD]));
            ends.try_push(bytes.len())?;
        }
        Ok(Self { bytes, ends })
    }

    pub(super) fn read(source: &mut Source, header: Header) -> Result<Self> {
        let Self { mut bytes, mut ends } = Self::default();
        for entry in 1..=header.entries {
            if !source.c_string(&mut bytes, MAX_WORD_BYTES + 1)? {
                return Err(
                    source.error(format_args!("word {entry} has more than {MAX_WORD_BYTES} bytes"))
                );
            }
            let tail @ [.., kind] = source.value::<[u8; TAIL_BYTES - 1]>()?;
            let due = if entry <= header.words { WORD } else { LABEL };
            if kind != due {
                return Err(source.error(format_args!("word {entry} has type {kind}, not {due}")));
            }
            bytes.make_room(tail.len())?;
            bytes.extend(tail);
            ends.try_push(bytes.len())?;
        }
        Ok(Self { bytes, ends })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes of a word, which may be in any encoding.
    pub(super) fn word(&self, number: usize) -> &[u8] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[number] - TAIL_BYTES]
    }

    /// The first `words` entries as text. A byte that is not UTF-8 is spelt out, as in `caf\xe9`.
    /// If another word is spelt just so, `#` and the word's number tell the two apart.
    pub(super) fn lexicon(&self, words: usize, source: &Source) -> Result<Lexicon> {
        let all = || (0..words).map(|number| self.word(number));
        let (mut lexicon, mut look_spelt) = (Lexicon::default(), Lexicon::default());
        for word in all().filter(|word| word.contains(&b'\\')).flat_map(str::from_utf8) {
            look_spelt.insert(word)?;
        }
        lexicon.reserve(words)?;
        let mut spelt = String::new();
        for (number, bytes) in (0..).zip(all()) {
            let word = match str::from_utf8(bytes) {
                Ok(word) => word,
                Err(_) => {
                    spell_out(bytes, &mut spelt)?;
                    if look_spelt.find(&spelt).or(lexicon.find(&spelt)).is_some() {
                        _ = write!(spelt, "#{number}");
                    }
                    &spelt
                }
            };
            let entry = number + 1;
            if word.len() > MAX_WORD_BYTES {
                return Err(source.error(format_args!(
                    "word {entry} is not UTF-8, and spelt out has more than {MAX_WORD_BYTES} bytes"
                )));
            }
            if lexicon.insert(word)? != number {
                let word = excerpt(word);
                return Err(source.error(format_args!("word {entry}, {word:?}, comes twice")));
            }
        }
        Ok(lexicon)
    }
}

/// Replaces `text`, and leaves room in it for a word's number.
fn spell_out(bytes: &[u8], text: &mut String) -> Result<()> {
    text.clear();
    text.make_room(r"\xff".len() * bytes.len() + "#2147483647".len())?;
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    Ok(())
}
