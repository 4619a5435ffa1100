//! The words of a corpus, and their counts.

use std::cmp::Reverse;

use super::counting::count_each_word;
use super::frequencies;
use super::lexicon::Lexicon;
use super::source::{Fingerprint, Passes};
use crate::runtime::{Error, Result, Team, TryGrow, sort_by_key};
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
        sort_by_key(&mut frequent, |&word| word);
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

    /// Each word's threshold for subsampling.
    pub fn keep_thresholds(&self, sample: f64) -> Result<Vec<u32>> {
        frequencies::keep_thresholds(&self.counts, sample)
    }

    /// The table for negative sampling, in which a word weighs count^`exponent`.
    pub fn cumulative_weights(&self, exponent: f64) -> Result<Vec<u32>> {
        // Unlike the system's, this power has the same bits everywhere.
        frequencies::cumulative_weights(&self.counts, |count| libm::pow(count, exponent))
    }
}
