//! The words of a corpus, and the tables that follow from their counts.

use std::cmp::Reverse;

use super::counting::count_each_word;
use super::lexicon::Lexicon;
use super::source::{Fingerprint, Passes};
use crate::runtime::{Error, Result, Team, TryGrow, try_zeroed};
use crate::word2vec::progress::Observer;

/// Words, numbered by falling count. Of two with the same count, the one seen later comes first.
pub struct Vocabulary {
    /// The words.
    pub lexicon: Lexicon,
    counts: Vec<u64>,
    /// The corpus, and the number of all its words.
    pub(crate) corpus: (Fingerprint, u64),
}

impl Vocabulary {
    /// The words that occur at least `min_count` times in a corpus. There is at least one.
    pub fn read(
        team: &mut Team,
        corpus: &mut Passes,
        min_count: u64,
        observer: Observer,
    ) -> Result<Self> {
        let fingerprint = corpus.rewind()?;
        let (seen, counts) = count_each_word(team, corpus, observer)?;
        let Some(&most) = counts.iter().max() else {
            return Err(corpus.error("there is no word"));
        };
        if most < min_count {
            let name = corpus.path().map_or("the sentences".into(), |path| path.to_string_lossy());
            let rule = format_args!("be at most {most}, the greatest count in {name}");
            return Err(Error::invalid("min_count", min_count, rule));
        }

        let mut frequent = Vec::new();
        for (&count, first_seen) in counts.iter().zip(0..).filter(|&(&count, _)| count >= min_count)
        {
            frequent.try_push(Reverse((count, first_seen)))?;
        }
        frequent.sort_unstable();
        let corpus = (fingerprint, counts.iter().sum());
        let mut vocabulary = Self { lexicon: Lexicon::default(), counts: vec![], corpus };
        vocabulary.counts.make_room(frequent.len())?;
        vocabulary.counts.extend(frequent.iter().map(|&Reverse((count, _))| count));
        vocabulary.lexicon.reserve(frequent.len())?;
        let words = frequent.iter().map(|&Reverse((_, first_seen))| seen.word(first_seen));
        vocabulary.lexicon.insert_all(words, |_| Ok(()))?;
        Ok(vocabulary)
    }

    /// Each word's count.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// For subsampling: each word is kept if a random draw is at most its threshold. A `sample`
    /// below 1 is a share of the corpus. From 1 on, it is the count above which words are thinned.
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
        // Unlike the system's, this power has the same bits everywhere. Equal counts are neighbours,
        // and share one call.
        let mut latest = (0.0, 0.0);
        let mut power = |count: f64| {
            if count != latest.0 {
                latest = (count, libm::pow(count, exponent));
            }
            latest.1
        };
        let total: f64 = self.counts.iter().map(|&count| power(count as f64)).sum();
        let mut sum = 0.0;
        self.table(|count| {
            sum += power(count);
            (sum / total * f64::from(i32::MAX)).round_ties_even() as u32
        })
    }

    fn table(&self, mut entry: impl FnMut(f64) -> u32) -> Result<Vec<u32>> {
        let mut table = try_zeroed(self.counts.len())?;
        table.iter_mut().zip(&self.counts).for_each(|(slot, &count)| *slot = entry(count as f64));
        Ok(table)
    }
}
