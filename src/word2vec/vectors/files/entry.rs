//! A word with its vector, and the rules for a word that all formats share.

use std::ops::Range;

use crate::runtime::text::{MAX_WORD_BYTES, decode};
use crate::runtime::{Result, TryGrow};

pub struct Entry {
    pub word: String,
    pub vector: Vec<f32>,
}

impl Entry {
    pub fn new() -> Result<Self> {
        let mut word = String::new();
        word.make_room(MAX_WORD_BYTES)?;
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

/// Like [`decode`], for bytes that start with a word of `word_len` bytes which may have been cut in
/// the middle of a letter.
///
/// The bytes that are left of such a letter are written as escapes, such as `\xe4\xba`, and the
/// text is then built in `spare`. Unlike U+FFFD, escapes keep two words apart that differ only
/// there.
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

/// Where the incomplete letter at the end of a word is, if there is one. word2vec.c cuts a long
/// word at any byte. But a short ASCII word with one other byte at its end is more likely Latin-1,
/// so that does not count, and is refused later.
fn cut_letter(word: &[u8]) -> Option<Range<usize>> {
    const LONG_WORD: usize = 48;
    let error = str::from_utf8(word).err().filter(|error| error.error_len().is_none())?;
    let may_be_latin_1 = word.len() < LONG_WORD && word[..word.len() - 1].is_ascii();
    (!may_be_latin_1).then_some(error.valid_up_to()..word.len())
}
