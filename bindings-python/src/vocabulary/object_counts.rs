//! Counts any hashable Python objects, and tells them apart exactly as a dict does.
//!
//! A lookup follows three pointers: to a slot, to its entry, and to the entry's word. In a large
//! vocabulary each misses the cache. A dict waits for them in turn. Here the words are gathered,
//! and each step prefetches for all of them what the next step reads.

use lanekit::bindings::{TryGrow, make_huge_room, prefetch};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::counts::Counts;
use super::pause_now;
use crate::error::exception;

/// The words that are gathered.
const PENDING: usize = 128;
/// The words between two pauses for other threads.
const PAUSE_WORDS: usize = 1 << 20;
const LEAST_SLOTS: usize = 1 << 10;

struct Entry<'py> {
    /// The first object that was seen of this word.
    word: Bound<'py, PyAny>,
    hash: isize,
    count: u64,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The word's [`tag`].
    tag: u32,
    /// 1 more than the number of its entry, or 0 in a free slot.
    entry: u32,
}

pub struct ObjectCounts<'py> {
    py: Python<'py>,
    entries: Vec<Entry<'py>>,
    /// At most half are in use. Their number is a power of two, and collisions probe linearly.
    slots: Vec<Slot>,
    pending: Vec<Bound<'py, PyAny>>,
    since_pause: usize,
}

/// Spreads a hash, as that of a Python int is the int itself. The top bits choose the home slot.
#[inline]
fn tag(hash: isize) -> u32 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (hash as u64).wrapping_mul(GOLDEN);
    ((mixed ^ mixed >> 32).wrapping_mul(GOLDEN) >> 32) as u32
}

impl<'py> ObjectCounts<'py> {
    pub fn new(py: Python<'py>) -> Self {
        let slots = vec![Slot::default(); LEAST_SLOTS];
        Self { py, entries: vec![], slots, pending: Vec::with_capacity(PENDING), since_pause: 0 }
    }

    /// Counts a word, at the latest in the next [`Self::flush`].
    #[inline]
    pub fn add(&mut self, word: Bound<'py, PyAny>) -> PyResult<()> {
        self.pending.push(word);
        if self.pending.len() == PENDING { self.flush() } else { Ok(()) }
    }

    /// The most distinct words that there can be after a flush.
    pub fn most_len(&self) -> usize {
        self.entries.len() + self.pending.len()
    }

    pub fn flush(&mut self) -> PyResult<()> {
        if 2 * self.most_len() > self.slots.len() {
            self.rebuild(2 * self.slots.len())?;
        }
        self.entries.make_room(self.pending.len()).map_err(exception)?;
        let (mut hashes, mut guesses) = ([0; PENDING], [usize::MAX; PENDING]);
        let (hashes, mut pending) =
            (&mut hashes[..self.pending.len()], std::mem::take(&mut self.pending));
        for (hash, word) in hashes.iter_mut().zip(&pending) {
            *hash = word.hash()?;
            prefetch::<1>(&self.slots[self.home(tag(*hash))]);
        }
        for (guess, &hash) in guesses.iter_mut().zip(&*hashes) {
            let slot = self.slots[self.next_match(tag(hash), self.home(tag(hash)))];
            *guess = (slot.entry as usize).wrapping_sub(1);
            prefetch::<1>(self.entries.as_ptr().wrapping_add(*guess));
        }
        for entry in guesses[..hashes.len()].iter().filter_map(|&guess| self.entries.get(guess)) {
            // A short string's characters lie 48 bytes into the object.
            prefetch::<1>(entry.word.as_ptr());
            prefetch::<1>(entry.word.as_ptr().wrapping_byte_add(48));
        }
        for ((word, &hash), guess) in pending.drain(..).zip(&*hashes).zip(guesses) {
            match self.entries.get_mut(guess) {
                Some(entry) if entry.is(&word, hash)? => entry.count += 1,
                _ => self.count(word, hash)?,
            }
        }
        self.pending = pending;
        self.since_pause += hashes.len();
        if self.since_pause >= PAUSE_WORDS {
            self.since_pause = 0;
            pause_now(self.py)?;
        }
        Ok(())
    }

    /// The whole lookup, for a word that may be new. There is room for it.
    fn count(&mut self, word: Bound<'py, PyAny>, hash: isize) -> PyResult<()> {
        let tag = tag(hash);
        let mut at = self.next_match(tag, self.home(tag));
        while let Some(number) = self.slots[at].entry.checked_sub(1) {
            let entry = &mut self.entries[number as usize];
            if entry.is(&word, hash)? {
                entry.count += 1;
                return Ok(());
            }
            at = self.next_match(tag, self.after(at));
        }
        self.entries.push(Entry { word, hash, count: 1 });
        self.slots[at] = Slot { tag, entry: self.entries.len() as u32 };
        Ok(())
    }

    #[inline]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.slots.len() - 1)
    }

    /// The first slot from `at` on that is free or has this tag.
    #[inline]
    fn next_match(&self, tag: u32, mut at: usize) -> usize {
        while self.slots[at].entry != 0 && self.slots[at].tag != tag {
            at = self.after(at);
        }
        at
    }

    /// Makes that many slots, and puts the entries in.
    fn rebuild(&mut self, slots: usize) -> PyResult<()> {
        if u32::try_from(slots - 1).is_err() {
            return Err(PyMemoryError::new_err("there are more than 2**31 distinct words"));
        }
        self.slots = Vec::new();
        make_huge_room(&mut self.slots, slots).map_err(exception)?;
        self.slots.resize(slots, Slot::default());
        for (number, entry) in self.entries.iter().enumerate() {
            if let Some(later) = self.entries.get(number + 16) {
                prefetch::<1>(&self.slots[self.home(tag(later.hash))]);
            }
            let mut at = self.home(tag(entry.hash));
            while self.slots[at].entry != 0 {
                at = self.after(at);
            }
            self.slots[at] = Slot { tag: tag(entry.hash), entry: number as u32 + 1 };
        }
        Ok(())
    }
}

impl Entry<'_> {
    #[inline]
    fn is(&self, word: &Bound<PyAny>, hash: isize) -> PyResult<bool> {
        Ok(self.hash == hash && (self.word.is(word) || self.word.eq(word)?))
    }
}

/// These see only the words that have been flushed.
impl<'py> Counts<'py> for ObjectCounts<'py> {
    fn counts(&self) -> impl ExactSizeIterator<Item = u64> {
        self.entries.iter().map(|entry| entry.count)
    }

    fn word(&self, _: Python<'py>, number: usize) -> Bound<'py, PyAny> {
        self.entries[number].word.clone()
    }

    fn retain(&mut self, keeps: &[bool]) -> PyResult<()> {
        let mut keep = keeps.iter();
        self.entries.retain(|_| keep.next() == Some(&true));
        self.rebuild(self.slots.len())
    }

    fn into_words(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        drop(self.slots);
        PyList::new(py, self.entries.into_iter().map(|entry| entry.word)).map(Bound::into_any)
    }
}
