//! A pass over a corpus that trains nothing and only counts.

use std::time::Instant;

use super::batches::BATCH_WORDS;
use super::source::{Corpus, checked_word};
use crate::runtime::text::Token;
use crate::runtime::{Result, workers};
use crate::word2vec::progress::{Observer, Word2VecProgress};

/// Calls `visit` with each word of the corpus, and returns how many there were.
pub fn count_words(
    corpus: &mut dyn Corpus,
    observer: Observer,
    mut visit: impl FnMut(&str) -> Result<()>,
) -> Result<u64> {
    let (start, mut words_done) = (Instant::now(), 0u64);
    corpus.read(&mut |token| {
        let Token::Word(word) = token else { return Ok(()) };
        visit(checked_word(word)?)?;
        words_done += 1;
        if words_done.is_multiple_of(BATCH_WORDS as u64) {
            let elapsed = start.elapsed();
            let progress = Word2VecProgress { words_done, elapsed, ..Default::default() };
            workers::check_cancelled(observer(&progress))?;
        }
        Ok(())
    })?;
    Ok(words_done)
}
