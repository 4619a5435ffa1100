//! The vectors of all words of a FastText model.

use std::sync::Mutex;

use super::subwords::subword_mean;
use crate::runtime::{Result, pool};
use crate::view::Matrix;

/// The words that a thread takes at least.
const BLOCK: usize = 256;

/// The floats to add up that repay waking a thread.
const WORTH_A_THREAD: usize = 1 << 17;

/// [`subword_mean`] for each word of a vocabulary, on the library's threads. The three matrices are
/// dense, with `size` columns. Word w has the rows `rows[offsets[w]..offsets[w + 1]]` of `ngrams`.
pub fn subword_means(
    (own, ngrams): (&[f32], &[f32]),
    size: usize,
    (offsets, rows): (&[usize], &[u32]),
    means: &mut [f32],
) -> Result<()> {
    let blocks = Vec::from_iter(means.chunks_mut(BLOCK * size).map(Mutex::new));
    let threads = pool::threads_for(rows.len().saturating_mul(size), WORTH_A_THREAD);
    pool::share(threads, blocks.len(), 1, &|range| {
        let ngrams = Matrix::dense(ngrams, ngrams.len() / size, size);
        for block in range {
            let mut means = blocks[block].lock().expect("a block has one thread");
            for (word, mean) in (BLOCK * block..).zip(means.chunks_mut(size)) {
                let rows = &rows[offsets[word]..offsets[word + 1]];
                subword_mean(Some(&own[word * size..][..size]), ngrams, rows, mean);
            }
        }
        Ok(())
    })
}
