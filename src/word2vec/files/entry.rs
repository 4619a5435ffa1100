//! A word with its vector, and what holds for a word in any format.

use std::ops::Range;

use crate::runtime::text::MAX_WORD_BYTES;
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

/// If the word `bytes[..end]` was cut within a letter, spells out what is left of that, as in
/// `\xe4\xba`. Unlike U+FFFD, this keeps two words apart that differ only there.
pub fn escape_cut_letter(bytes: &mut Vec<u8>, end: usize) -> Result<()> {
    if let Some(letter) = cut_letter(&bytes[..end]) {
        let escaped = bytes[letter.clone()].escape_ascii().to_string();
        bytes.make_room(escaped.len())?;
        bytes.splice(letter, escaped.bytes());
    }
    Ok(())
}

/// word2vec.c cuts a long word at any byte. A short word of ASCII and one other byte is more likely
/// to be Latin-1, and is left to be refused.
fn cut_letter(word: &[u8]) -> Option<Range<usize>> {
    const LONG_WORD: usize = 48;
    let fault = str::from_utf8(word).err().filter(|fault| fault.error_len().is_none())?;
    let may_be_latin_1 = word.len() < LONG_WORD && word[..word.len() - 1].is_ascii();
    (!may_be_latin_1).then_some(fault.valid_up_to()..word.len())
}
