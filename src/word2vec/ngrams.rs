//! The character n-grams of FastText (Bojanowski et al., 2017), and the rows that they hash to.

use crate::runtime::{Result, TryGrow};

const FNV_OFFSET: u32 = 2_166_136_261;
const FNV_PRIME: u32 = 16_777_619;

/// Which n-grams a word has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ngrams {
    /// The fewest characters of an n-gram.
    pub min_n: u32,
    /// The most.
    pub max_n: u32,
    /// The rows that they share. With 0 there are no n-grams.
    pub buckets: u32,
}

impl Ngrams {
    /// Calls `visit` with the row of each n-gram of a word in UTF-8, repeats included.
    ///
    /// The word is put between `<` and `>`. Its n-grams come from left to right, the shortest
    /// first. A bracket alone is none.
    #[inline]
    pub fn for_each(self, word: &[u8], mut visit: impl FnMut(u32)) {
        if self.buckets == 0 {
            return;
        }
        let len = word.len() + 2;
        let byte = |at: usize| match at.checked_sub(1) {
            None => b'<',
            Some(at) => word.get(at).copied().unwrap_or(b'>'),
        };
        let starts_character = |at: usize| byte(at) & 0xC0 != 0x80;
        for start in (0..len).filter(|&at| starts_character(at)) {
            let (mut hash, mut characters) = (FNV_OFFSET, 0);
            for at in start..len {
                // FastText's FNV-1a extends the sign of each byte.
                hash = (hash ^ byte(at) as i8 as u32).wrapping_mul(FNV_PRIME);
                if !starts_character(at + 1) {
                    continue;
                }
                characters += 1;
                if characters > self.max_n {
                    break;
                }
                let is_bracket = characters == 1 && (start == 0 || at + 1 == len);
                if characters >= self.min_n && !is_bracket {
                    visit(hash % self.buckets);
                }
            }
        }
    }
}

/// The n-gram rows of each word of a vocabulary. Those of one word are sorted, so that training
/// finds a repeat next to the row that it repeats.
#[derive(Default)]
pub struct NgramTable {
    /// Where each word's rows end.
    ends: Vec<usize>,
    rows: Vec<u32>,
}

impl NgramTable {
    /// Appends a word that has these rows.
    pub fn push(&mut self, rows: &[u32]) -> Result<()> {
        let start = self.rows.len();
        self.rows.make_room(rows.len())?;
        self.ends.try_push(start + rows.len())?;
        self.rows.extend_from_slice(rows);
        self.rows[start..].sort_unstable();
        Ok(())
    }

    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.ends.len()
    }

    /// The rows of a word.
    #[inline(always)]
    pub fn of(&self, word: u32) -> &[u32] {
        let start = word.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.rows[start..self.ends[word as usize]]
    }
}
