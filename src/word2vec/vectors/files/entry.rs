//! A word with its vector, and what holds for a word in any format.

use std::ops::Range;

use crate::runtime::text::{MAX_WORD_BYTES, decode};
use crate::runtime::{Result, TryGrow, grown};

pub struct Entry {
    pub word: String,
    pub vector: Vec<f32>,
}

impl Entry {
    pub fn new() -> Result<Self> {
        let mut word = String::new();
        grown::<u8>(word.try_reserve(MAX_WORD_BYTES), MAX_WORD_BYTES)?;
        Ok(Self { word, vector: vec![] })
    }

    /// Takes a word, or says what is wrong with it.
    pub fn set_word(&mut self, word: &str) -> std::result::Result<(), String> {
        if word.len() > MAX_WORD_BYTES {
            return Err(format!("the word has more than {MAX_WORD_BYTES} bytes"));
        }
        word.clone_into(&mut self.word);
        Ok(())
    }
}

/// The text of `bytes`, which start with a word of `word_len` bytes, or what is wrong with it.
///
/// If the word was cut within a letter, what is left of that is spelt out in `spare`, as in
/// `\xe4\xba`. Unlike U+FFFD, this keeps two words apart that differ only there.
#[inline]
pub fn decode_with_cut_letter<'a>(
    bytes: &'a [u8],
    word_len: impl FnOnce() -> usize,
    spare: &'a mut Vec<u8>,
) -> Result<(&'a str, Option<&'static str>)> {
    let decoded = decode(bytes);
    let Some(letter) = decoded.1.and_then(|_| cut_letter(&bytes[..word_len()])) else {
        return Ok(decoded);
    };
    spare.clear();
    spare.make_room(bytes.len() + r"\xff".len() * letter.len())?;
    spare.extend_from_slice(&bytes[..letter.start]);
    spare.extend(bytes[letter.clone()].escape_ascii());
    spare.extend_from_slice(&bytes[letter.end..]);
    Ok(decode(spare))
}

/// word2vec.c cuts a long word at any byte. A short word of ASCII and one other byte is more likely
/// to be Latin-1, and is left to be refused.
fn cut_letter(word: &[u8]) -> Option<Range<usize>> {
    const LONG_WORD: usize = 48;
    let fault = str::from_utf8(word).err().filter(|fault| fault.error_len().is_none())?;
    let may_be_latin_1 = word.len() < LONG_WORD && word[..word.len() - 1].is_ascii();
    (!may_be_latin_1).then_some(fault.valid_up_to()..word.len())
}
