//! A hash table from words to their numbers.
//!
//! Training evicts this table from the caches, so the time of a lookup is that of its cache misses.
//! A general hash map has three in a row, which would take a third of CBOW's time. Here a word of
//! up to 27 bytes lies in its slot, so there is only one. A lookup also comes in two halves, and
//! the slot is prefetched between them.
//!
//! ```text
//! byte          0          8                     27    28           32
//! short word    | the word, in pieces of 4 bytes | len | number + 1 |
//! long word     | its hash | zeros               | 28  | number + 1 |
//! free slot     | zeros                                | 0          |
//!               \________________ Key _________________/
//! ```
//!
//! A long word whose key matches is then compared with its text.

use std::borrow::Cow;
use std::ffi::CStr;
use std::hash::{BuildHasher, RandomState};
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::FixedState;

use crate::isa::prefetch;
use crate::runtime::{Result, TryGrow, excerpt, require, try_zeroed};
use crate::system;

/// The longest word that is stored in its key.
const MAX_INLINE_BYTES: usize = 27;

/// How many words before their insertion slots are prefetched.
const LEAD: usize = 16;

/// A short word's bytes and length, or a longer word's hash. The upper half of the last number is 0.
type Key = [u64; 4];

/// Half of a cache line: a key, in whose unused bits lies 1 more than the word's number.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Slot([u64; 4]);

impl Slot {
    fn new([a, b, c, d]: Key, number: u32) -> Self {
        Self([a, b, c, d | u64::from(number + 1) << 32])
    }

    /// `None` if the slot is free.
    #[inline(always)]
    fn number(&self) -> Option<u32> {
        ((self.0[3] >> 32) as u32).checked_sub(1)
    }

    #[inline(always)]
    fn has(&self, [a, b, c, d]: Key) -> bool {
        (self.0[0] ^ a) | (self.0[1] ^ b) | (self.0[2] ^ c) | (self.0[3] ^ d) << 32 == 0
    }
}

/// Distinct words, numbered from 0 in the order in which they were inserted.
pub struct Lexicon {
    /// All words, each with a NUL after it for C.
    text: String,
    /// Where each word's NUL ends in `text`.
    ends: Vec<usize>,
    /// Their number is a power of two, and at most 3/4 are in use. Collisions probe linearly.
    /// An empty lexicon borrows its one slot, so that making it allocates nothing.
    slots: Cow<'static, [Slot]>,
    hasher: FixedState,
    allows_nul: bool,
}

/// A lookup between its two halves.
#[derive(Clone, Copy)]
pub enum Search {
    /// A short word's key, and its home slot, which is being prefetched.
    Pending(Key, usize),
    /// The result for a long word, which needed its text and so could not wait.
    Done(Option<u32>),
}

impl Default for Lexicon {
    fn default() -> Self {
        // foldhash's own random seed takes a lock, which a child of `fork` could find held.
        let hasher = FixedState::with_seed(RandomState::new().hash_one(0));
        let slots = Cow::Borrowed(&[Slot([0; 4])][..]);
        Self { text: String::new(), ends: vec![], slots, hasher, allows_nul: false }
    }
}

impl Lexicon {
    /// An empty lexicon whose words may hold NULs, and so are not for [`Self::c_word`].
    #[cfg(feature = "bindings")]
    pub fn allowing_nul() -> Self {
        Self { allows_nul: true, ..Self::default() }
    }

    /// Frees the table, which is most of the memory, and then calls `visit` with each word in turn.
    #[cfg(feature = "bindings")]
    pub fn drain<E>(
        mut self,
        mut visit: impl FnMut(&str) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.slots = Cow::Borrowed(&[]);
        (0..self.count() as u32).try_for_each(|number| visit(self.word(number)))
    }

    /// The number of words, which fits an `i32`.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// A word's number.
    #[inline]
    pub fn find(&self, word: &str) -> Option<u32> {
        self.finish(self.begin(word.as_bytes()))
    }

    /// The first half of a lookup. The second no longer needs the word's text.
    #[inline(always)]
    pub(super) fn begin(&self, word: &[u8]) -> Search {
        let key = self.key(word);
        let home = self.home(key);
        if word.len() > MAX_INLINE_BYTES {
            let matches = |number| self.word(number).as_bytes() == word;
            return Search::Done(self.probe(key, home, matches).ok());
        }
        prefetch::<1>(&self.slots[home]);
        Search::Pending(key, home)
    }

    /// The second half, which gives the word's number. No word may be inserted between the two.
    #[inline(always)]
    pub(super) fn finish(&self, search: Search) -> Option<u32> {
        match search {
            Search::Pending(key, home) => self.probe(key, home, |_| true).ok(),
            Search::Done(number) => number,
        }
    }

    /// A short word is read in pieces of four bytes, which overlap at its end. A plain copy would
    /// branch on the length, and mispredict it.
    #[inline(always)]
    fn key(&self, bytes: &[u8]) -> Key {
        let len = bytes.len();
        if !(1..=MAX_INLINE_BYTES).contains(&len) {
            let hash = if len == 0 { 0 } else { self.hasher.hash_one(bytes) };
            return [hash, 0, 0, (len.min(MAX_INLINE_BYTES + 1) as u64) << 24];
        }
        let few = u32::from_le_bytes([bytes[0], bytes[len / 2], bytes[len - 1], 0]);
        let (few, many): (_, &[u8]) = select_unpredictable(len < 4, (few, &[0; 4]), (0, bytes));
        let last = many.len() - 4;
        let piece = |index: usize| {
            u64::from(u32::from_le_bytes(bytemuck::pod_read_unaligned(
                &many[last.min(4 * index)..][..4],
            )))
        };
        let two = |index| piece(index) | piece(index + 1) << 32;
        // The last piece makes room for the length. The byte that it drops is in the one before too.
        [two(0) | u64::from(few), two(2), two(4), piece(6) >> 8 | (len as u64) << 24]
    }

    /// The slot at which probing starts.
    #[inline(always)]
    fn home(&self, [a, b, c, d]: Key) -> usize {
        self.hasher.hash_one((a, b, c, d)) as usize & (self.slots.len() - 1)
    }

    /// Probes from slot `at`. It returns the first number that has this key and that `matches`
    /// accepts, or else the index of the first free slot as an error.
    #[inline(always)]
    fn probe(
        &self,
        key: Key,
        mut at: usize,
        matches: impl Fn(u32) -> bool,
    ) -> std::result::Result<u32, usize> {
        while let Some(number) = self.slots[at].number() {
            if self.slots[at].has(key) && matches(number) {
                return Ok(number);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    /// A word's number, which is the next one if the word is new.
    #[inline]
    pub fn insert(&mut self, word: &str) -> Result<u32> {
        self.find(word).map_or_else(|| self.append(word), Ok)
    }

    /// Inserts the words in turn, and calls `visit` with the number of each. Their slots are
    /// prefetched, which makes it several times as fast as single calls on a large table.
    pub fn insert_all<'w>(
        &mut self,
        words: impl Iterator<Item = &'w str> + Clone,
        mut visit: impl FnMut(u32) -> Result<()>,
    ) -> Result<()> {
        let mut later = words.clone().skip(LEAD);
        for word in words {
            later.next().into_iter().for_each(|later| self.prefetch_slot(later));
            visit(self.insert(word)?)?;
        }
        Ok(())
    }

    /// Makes room in the table for that many words in all.
    pub fn reserve(&mut self, words: usize) -> Result<()> {
        if words <= self.slots.len() / 4 * 3 {
            return Ok(());
        }
        self.slots = Cow::Owned(try_zeroed((4 * words.div_ceil(3)).next_power_of_two())?);
        system::prefer_huge_pages(&self.slots);
        // Put the words back in order of their numbers, so that frequent ones get their home slots.
        for number in 0..self.count() {
            if number + LEAD < self.count() {
                self.prefetch_slot(self.word((number + LEAD) as u32));
            }
            self.place(number as u32);
        }
        Ok(())
    }

    fn prefetch_slot(&self, word: &str) {
        prefetch::<1>(&self.slots[self.home(self.key(word.as_bytes()))]);
    }

    fn append(&mut self, word: &str) -> Result<u32> {
        let number = self.count() as u32;
        require!(
            self.allows_nul || !word.contains('\0'),
            "word",
            format_args!("{:?}", excerpt(word)),
            "hold no NUL"
        );
        require!(
            number < i32::MAX as u32,
            "word",
            format_args!("{:?}", excerpt(word)),
            "be among the first {number} words"
        );
        self.reserve(self.count() + 1)?;
        self.text.make_room(word.len() + 1)?;
        self.ends.try_push(self.text.len() + word.len() + 1)?;
        self.text.extend([word, "\0"]);
        self.place(number);
        Ok(number)
    }

    fn place(&mut self, number: u32) {
        let key = self.key(self.word(number).as_bytes());
        if let Err(free) = self.probe(key, self.home(key), |_| false) {
            self.slots.to_mut()[free] = Slot::new(key, number);
        }
    }

    /// The word with a number below [`Self::count`].
    pub fn word(&self, number: u32) -> &str {
        let word = self.with_nul(number);
        &word[..word.len() - 1]
    }

    /// [`Self::word`] for C.
    pub fn c_word(&self, number: u32) -> &CStr {
        CStr::from_bytes_with_nul(self.with_nul(number).as_bytes()).expect("a word holds no NUL")
    }

    fn with_nul(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[number as usize]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_in_length_or_in_any_byte_are_told_apart() {
        let mut words = Vec::new();
        for len in 0..=2 * MAX_INLINE_BYTES {
            words.push("a".repeat(len));
            words.extend(
                (0..len).map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(len - 1 - at))),
            );
        }
        let mut lexicon = Lexicon::default();
        for (number, word) in (0..).zip(&words) {
            assert_eq!(lexicon.find(word), None);
            assert_eq!(lexicon.insert(word).unwrap(), number);
        }
        assert!((0..).zip(&words).all(|(number, word)| lexicon.insert(word).unwrap() == number));
        assert!((0..lexicon.count() as u32).map(|number| lexicon.word(number)).eq(&words));
    }
}
