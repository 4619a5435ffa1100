//! A hash table from words to their numbers.
//!
//! ```text
//! hash  ->  slot: hash, number  ->  where that word ends  ->  its text, to compare
//! ```
//!
//! Training evicts the table from the caches, so each arrow may be a cache miss. One after the
//! other, they would take a third of CBOW's time. So many words are looked up together: each step
//! is taken for all of them before the next, which lets their misses overlap.

use std::borrow::Cow;
use std::ffi::CStr;
use std::hash::{BuildHasher, RandomState};
use std::hint::select_unpredictable;
use std::iter::zip;
use std::ops::Range;

use bytemuck::Zeroable;
use foldhash::fast::FixedState;

use crate::isa::prefetch;
use crate::runtime::{Result, TryGrow, excerpt, require, try_zeroed};
use crate::system;

/// The longest word that a [`Key`] holds.
const MAX_KEY_BYTES: usize = 27;

/// How many words before their insertion slots are prefetched.
const LEAD: usize = 16;

/// A short word's bytes and length, or a longer word's hash. Its size is fixed, which makes it
/// quick to hash and to compare.
type Key = [u64; 4];

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    hash: u32,
    /// 1 more than the word's number, or 0 if the slot is free.
    successor: u32,
}

/// Distinct words, numbered from 0 in the order in which they were inserted.
pub struct Lexicon {
    /// All words, each with a NUL after it for C.
    text: String,
    /// Where each word's NUL ends in `text`.
    ends: Vec<usize>,
    /// At most half are in use. Collisions probe linearly.
    /// An empty lexicon borrows its one slot, so that making it allocates nothing.
    slots: Cow<'static, [Slot]>,
    hasher: FixedState,
    allows_nul: bool,
}

/// A lookup between its two halves.
#[derive(Clone, Copy)]
pub enum Search {
    /// A short word's key and hash. Its slot is being prefetched.
    Pending(Key, u32),
    /// The result for a long word, which needed its text and so could not wait.
    Done(Option<u32>),
}

impl Default for Lexicon {
    fn default() -> Self {
        // foldhash's own random seed takes a lock, which a child of `fork` could find held.
        let hasher = FixedState::with_seed(RandomState::new().hash_one(0));
        let slots = Cow::Borrowed(&[Slot { hash: 0, successor: 0 }][..]);
        Self { text: String::new(), ends: vec![], slots, hasher, allows_nul: false }
    }
}

impl Lexicon {
    /// An empty lexicon whose words may hold NULs, and so are not for [`Self::c_word`].
    #[cfg(feature = "bindings")]
    pub fn allowing_nul() -> Self {
        Self { allows_nul: true, ..Self::default() }
    }

    /// The number of words, which fits an `i32`.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// A word's number.
    #[inline]
    pub fn find(&self, word: &str) -> Option<u32> {
        self.find_hashed(word.as_bytes(), self.hash(self.key(word.as_bytes())))
    }

    /// The first half of a lookup. The second no longer needs the word's text.
    #[inline(always)]
    pub(super) fn begin(&self, word: &[u8]) -> Search {
        let key = self.key(word);
        let hash = self.hash(key);
        if word.len() > MAX_KEY_BYTES {
            return Search::Done(self.find_hashed(word, hash));
        }
        prefetch::<1>(&self.slots[self.home(hash)]);
        Search::Pending(key, hash)
    }

    /// The second half of some lookups. It appends each word's number, or -1 if it has none. No word
    /// may be inserted between the two halves.
    pub(super) fn finish(&self, searches: &[Search], found: &mut Vec<i32>) {
        let start = found.len();
        // The first word with the same hash is nearly always the right one.
        found.extend(searches.iter().map(|&search| {
            let guess = match search {
                Search::Pending(_, hash) => self.probe(hash, |_| true).ok(),
                Search::Done(number) => number,
            };
            guess.map_or(-1, |number| number as i32)
        }));
        let guesses = &mut found[start..];
        for &guess in &*guesses {
            let end = self.ends.get(guess.max(0) as usize).copied().unwrap_or(0);
            prefetch::<1>(self.text.as_ptr().wrapping_add(end.saturating_sub(2)));
        }
        for (&search, guess) in zip(searches, guesses) {
            let Search::Pending(key, hash) = search else { continue };
            let matches = |number| self.has_key(number, key);
            if *guess >= 0 && !matches(*guess as u32) {
                *guess = self.probe(hash, matches).map_or(-1, |number| number as i32);
            }
        }
    }

    #[inline]
    fn find_hashed(&self, word: &[u8], hash: u32) -> Option<u32> {
        self.probe(hash, |number| self.word(number).as_bytes() == word).ok()
    }

    #[inline(always)]
    fn has_key(&self, number: u32, key: Key) -> bool {
        let own = self.key(&self.text.as_bytes()[self.span(number)]);
        zip(own, key).fold(0, |differences, (a, b)| differences | a ^ b) == 0
    }

    /// A short word is read in pieces of four bytes, which overlap at its end. A plain copy would
    /// branch on the length, and mispredict it.
    #[inline(always)]
    fn key(&self, bytes: &[u8]) -> Key {
        let len = bytes.len();
        if !(1..=MAX_KEY_BYTES).contains(&len) {
            let hash = if len == 0 { 0 } else { self.hasher.hash_one(bytes) };
            return [hash, 0, 0, (len.min(MAX_KEY_BYTES + 1) as u64) << 24];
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
        // Three pieces hold nearly all words of English, so this branch is well predicted.
        if len <= 12 {
            return [two(0) | u64::from(few), piece(2), 0, (len as u64) << 24];
        }
        // The last piece makes room for the length. The byte that it drops is in the one before too.
        [two(0) | u64::from(few), two(2), two(4), piece(6) >> 8 | (len as u64) << 24]
    }

    #[inline(always)]
    fn hash(&self, [a, b, c, d]: Key) -> u32 {
        self.hasher.hash_one((a, b, c, d)) as u32
    }

    /// The slot at which probing starts. It rises with the hash, so growing moves the slots in order.
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first number that has this hash and that `matches` accepts, or else the index of the
    /// first free slot as an error.
    #[inline(always)]
    fn probe(&self, hash: u32, matches: impl Fn(u32) -> bool) -> std::result::Result<u32, usize> {
        let mut at = self.home(hash);
        while let Some(number) = self.slots[at].successor.checked_sub(1) {
            if self.slots[at].hash == hash && matches(number) {
                return Ok(number);
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        Err(at)
    }

    /// A word's number, which is the next one if the word is new.
    #[inline]
    pub fn insert(&mut self, word: &str) -> Result<u32> {
        let hash = self.hash(self.key(word.as_bytes()));
        self.find_hashed(word.as_bytes(), hash).map_or_else(|| self.append(word, hash), Ok)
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

    /// Makes room for that many words in all, but for their text.
    pub fn reserve(&mut self, words: usize) -> Result<()> {
        if words <= self.slots.len() / 2 {
            return Ok(());
        }
        self.ends.make_room(words - self.count())?;
        // A hash reaches no more slots than this.
        let len = words.max(self.slots.len()).saturating_mul(2).min(u32::MAX as usize);
        let larger = try_zeroed(len)?;
        system::prefer_huge_pages(&larger);
        let old = std::mem::replace(&mut self.slots, Cow::Owned(larger));
        old.iter().filter(|slot| slot.successor > 0).for_each(|&slot| self.place(slot));
        Ok(())
    }

    fn prefetch_slot(&self, word: &str) {
        prefetch::<1>(&self.slots[self.home(self.hash(self.key(word.as_bytes())))]);
    }

    fn append(&mut self, word: &str, hash: u32) -> Result<u32> {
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
        self.place(Slot { hash, successor: number + 1 });
        Ok(number)
    }

    fn place(&mut self, slot: Slot) {
        if let Err(free) = self.probe(slot.hash, |_| false) {
            self.slots.to_mut()[free] = slot;
        }
    }

    /// The word with a number below [`Self::count`].
    #[inline]
    pub fn word(&self, number: u32) -> &str {
        &self.text[self.span(number)]
    }

    /// [`Self::word`] for C.
    pub fn c_word(&self, number: u32) -> &CStr {
        let Range { start, end } = self.span(number);
        CStr::from_bytes_with_nul(&self.text.as_bytes()[start..=end]).expect("a word holds no NUL")
    }

    /// Where a word lies in `text`. Word 0 is the commonest, so a branch for it would mispredict.
    #[inline(always)]
    fn span(&self, number: u32) -> Range<usize> {
        let before = self.ends[number.saturating_sub(1) as usize];
        select_unpredictable(number == 0, 0, before)..self.ends[number as usize] - 1
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::word2vec::corpus::lookups::Lookups;

    #[test]
    fn words_that_differ_in_length_or_in_any_byte_are_told_apart() {
        let mut words = Vec::new();
        for len in 0..=2 * MAX_KEY_BYTES {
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
        let mut lookups = Lookups::reusing(&lexicon, vec![]);
        words.iter().for_each(|word| lookups.push(word.as_bytes()));
        assert!(lookups.finish().iter().copied().eq(0..words.len() as i32));
    }

    #[test]
    fn words_with_the_same_hash_are_told_apart() {
        // About 30 pairs of the known words share a hash, and 60 unknown words share one with those.
        const KNOWN: usize = 500_000;
        let words = Vec::from_iter((0..2 * KNOWN).map(|number| format!("item{number}")));
        let mut lexicon = Lexicon::default();
        lexicon.insert_all(words[..KNOWN].iter().map(String::as_str), |_| Ok(())).unwrap();
        let hashes = words[..KNOWN].iter().map(|word| lexicon.hash(lexicon.key(word.as_bytes())));
        assert!(HashSet::<u32>::from_iter(hashes).len() < KNOWN);

        let mut lookups = Lookups::reusing(&lexicon, vec![]);
        words.iter().for_each(|word| lookups.push(word.as_bytes()));
        assert!(lookups.finish().iter().copied().eq((0..KNOWN as i32).chain(vec![-1; KNOWN])));
    }
}
