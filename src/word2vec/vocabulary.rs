//! The words of a corpus, and the tables that follow from their counts.

use std::cmp::Reverse;
use std::ffi::{CStr, CString};
use std::path::Path;

use foldhash::HashMap;

use crate::runtime::text::{Token, read_tokens};
use crate::runtime::{Error, Result, TryPush, try_zeroed};

/// Words, numbered by falling count. Of two with the same count, the one seen later comes first.
pub struct Vocabulary {
    numbers: HashMap<Box<str>, u32>,
    words: Vec<CString>,
    counts: Vec<u64>,
}

impl Vocabulary {
    /// The words that occur at least `min_count` times in a text file. There is at least one.
    pub fn read(path: &Path, min_count: u64) -> Result<Self> {
        let mut tally = count_words(path)?;
        let Some(most) = tally.values().map(|tally| tally.count).max() else {
            return Err(Error::malformed(path, "the file holds no word"));
        };
        if most < min_count {
            let rule = format!("be at most {most}, the greatest count in {}", path.display());
            return Err(Error::invalid("min_count", min_count, rule));
        }
        let mut frequent = Vec::new();
        for entry in tally.drain().filter(|(_, tally)| tally.count >= min_count) {
            frequent.try_push(entry)?;
        }
        frequent.sort_unstable_by_key(|(_, tally)| Reverse((tally.count, tally.arrival)));
        if frequent.len() > i32::MAX as usize {
            return Err(Error::malformed(
                path,
                "the file holds more than 2147483647 different words",
            ));
        }

        let mut vocabulary = Self { numbers: HashMap::default(), words: vec![], counts: vec![] };
        reserve(&mut vocabulary.numbers, frequent.len())?;
        for (number, (word, tally)) in (0..).zip(frequent) {
            vocabulary.words.try_push(CString::new(&*word).expect("a token holds no NUL"))?;
            vocabulary.counts.try_push(tally.count)?;
            vocabulary.numbers.insert(word, number);
        }
        Ok(vocabulary)
    }

    /// Each word's count.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// A word's number.
    pub fn find(&self, word: &str) -> Option<u32> {
        self.numbers.get(word).copied()
    }

    /// The word with a number.
    pub fn word(&self, number: usize) -> Option<&CStr> {
        self.words.get(number).map(CString::as_c_str)
    }

    /// For subsampling: the greatest draw that keeps each word. A `sample` below 1 is a share of
    /// the corpus, and from 1 on it is the count above which words are thinned.
    pub fn keep_thresholds(&self, sample: f64) -> Result<Vec<u32>> {
        let total = self.counts.iter().sum::<u64>() as f64;
        let target = match sample {
            0.0 => total,
            ..1.0 => sample * total,
            _ => (sample * (3.0 + 5f64.sqrt()) / 2.0).floor(),
        };
        self.table(|count| {
            let probability = ((count / target).sqrt() + 1.0) * (target / count);
            (f64::from(u32::MAX) * probability.min(1.0)) as u32
        })
    }

    /// For negative sampling: the cumulative sums of count^`exponent`, scaled to end at 2^31 - 1.
    pub fn cumulative_weights(&self, exponent: f64) -> Result<Vec<u32>> {
        let total: f64 = self.counts.iter().map(|&count| (count as f64).powf(exponent)).sum();
        let mut sum = 0.0;
        self.table(|count| {
            sum += count.powf(exponent);
            (sum / total * f64::from(i32::MAX)).round_ties_even() as u32
        })
    }

    fn table(&self, mut entry: impl FnMut(f64) -> u32) -> Result<Vec<u32>> {
        let mut table = try_zeroed(self.counts.len())?;
        table.iter_mut().zip(&self.counts).for_each(|(slot, &count)| *slot = entry(count as f64));
        Ok(table)
    }
}

struct Tally {
    count: u64,
    /// How many different words came before this one.
    arrival: usize,
}

fn count_words(path: &Path) -> Result<HashMap<Box<str>, Tally>> {
    let mut tallies = HashMap::<Box<str>, Tally>::default();
    read_tokens(path, |token, _| {
        let Token::Word(word) = token else { return Ok(()) };
        if let Some(tally) = tallies.get_mut(word) {
            tally.count += 1;
        } else {
            reserve(&mut tallies, 1)?;
            tallies.insert(word.into(), Tally { count: 1, arrival: tallies.len() });
        }
        Ok(())
    })?;
    Ok(tallies)
}

fn reserve<Value>(map: &mut HashMap<Box<str>, Value>, more: usize) -> Result<()> {
    map.try_reserve(more)
        .map_err(|_| Error::out_of_memory::<(Box<str>, Value)>(2 * map.len() + more))
}
