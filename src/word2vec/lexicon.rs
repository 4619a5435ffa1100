//! Words and their numbers.

use std::ffi::CStr;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::runtime::{Error, Result, TryPush, require};

/// Distinct words, numbered from 0 in the order of their arrival.
#[derive(Default)]
pub struct Lexicon {
    spellings: Spellings,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

/// All words in one buffer, each with a NUL after it for C.
#[derive(Default)]
struct Spellings {
    text: String,
    ends: Vec<usize>,
}

impl Spellings {
    #[inline]
    fn with_nul(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[number as usize]]
    }

    #[inline]
    fn get(&self, number: u32) -> &str {
        let word = self.with_nul(number);
        &word[..word.len() - 1]
    }
}

impl Lexicon {
    /// The number of words, which fits an `i32`.
    pub fn count(&self) -> usize {
        self.spellings.ends.len()
    }

    /// A word's number.
    #[inline]
    pub fn find(&self, word: &str) -> Option<u32> {
        let is_it = |&number: &u32| self.spellings.get(number) == word;
        self.numbers.find(hash(&self.hasher, word), is_it).copied()
    }

    /// A word's number, which is the next one if the word is new.
    #[inline]
    pub fn insert(&mut self, word: &str) -> Result<u32> {
        self.find(word).map_or_else(|| self.append(word), Ok)
    }

    fn append(&mut self, word: &str) -> Result<u32> {
        let number = self.count() as u32;
        require!(!word.contains('\0'), "word", format!("{word:.60?}"), "hold no NUL");
        require!(
            number < i32::MAX as u32,
            "word",
            format!("{word:.60?}"),
            "be among the first {number} different ones"
        );
        let Self { spellings, numbers, hasher } = self;
        numbers
            .try_reserve(1, |&number| hash(hasher, spellings.get(number)))
            .map_err(|_| Error::out_of_memory::<u32>(2 * number as usize))?;
        let end = spellings.text.len() + word.len() + 1;
        spellings.text.try_reserve(word.len() + 1).map_err(|_| Error::out_of_memory::<u8>(end))?;
        spellings.ends.try_push(end)?;
        spellings.text.extend([word, "\0"]);
        numbers.insert_unique(hash(hasher, word), number, |&n| hash(hasher, spellings.get(n)));
        Ok(number)
    }

    /// The word with a number below [`Self::count`].
    pub fn word(&self, number: u32) -> &str {
        self.spellings.get(number)
    }

    /// [`Self::word`] for C.
    pub fn c_word(&self, number: u32) -> &CStr {
        let word = self.spellings.with_nul(number).as_bytes();
        CStr::from_bytes_with_nul(word).expect("a word holds no NUL")
    }

    /// All words, in the order of their numbers.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        (0..self.count() as u32).map(|number| self.word(number))
    }
}

#[inline]
fn hash(hasher: &RandomState, word: &str) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(word.as_bytes());
    state.finish()
}
