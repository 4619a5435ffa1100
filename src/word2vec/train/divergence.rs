//! Detects a run that has diverged.
//!
//! The running loss does not show it. As in gensim, that loss leaves out each product beyond the
//! sigmoid's table, so it even falls once the steps overshoot. Instead, the exact loss is measured
//! on a sample of the corpus.

use std::f64::consts::LN_2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::runtime::{Result, Team, TryGrow, require, try_zeroed};
use crate::view::{MatrixMut, Shared, SpanMut};
use crate::word2vec::kernel::{Family, Model, Sentences, Subwords, mean_log_loss};
use crate::word2vec::ngrams::NgramTable;

/// The sample has about this many pieces, each of up to [`PIECE`] words.
const PIECES: u64 = 64;
const PIECE: u64 = 32;

/// A run has diverged if its mean loss is this many times that of an untrained model. Good runs end
/// below 1, or at a few where items repeat many times in a row. Ruined ones end in the tens or
/// thousands.
const DIVERGED: f64 = 16.0;

/// Refuses a model whose weights are huge, or whose loss on the sample is. The sample may be empty.
pub fn require_convergence(
    team: &mut Team,
    model: Model,
    sample: &Sample,
    epoch: u32,
    alpha: f32,
) -> Result<()> {
    require!(
        is_bounded(team, model)? && mean_log_loss(model, sample.sentences())? < DIVERGED * LN_2,
        "alpha",
        alpha,
        "be lower, in a new model: the vectors have diverged by epoch {epoch}, counted from 0"
    );
    Ok(())
}

/// Pieces of text from all over the corpus.
#[derive(Default)]
pub struct Sample {
    tokens: Vec<i32>,
    offsets: Vec<u64>,
}

impl Sample {
    /// Adds the pieces that start in this batch. The corpus has `words` words, of which `before`
    /// come before the batch.
    pub fn extend(&mut self, batch: Sentences, before: u64, words: u64) -> Result<()> {
        let places = before..words.min(before + batch.all().len() as u64);
        let spacing = (words / PIECES).max(PIECE);
        for place in (places.start.next_multiple_of(spacing)..places.end).step_by(spacing as usize)
        {
            let start = batch.offsets[0] + place - places.start;
            let next = batch.offsets.partition_point(|&offset| offset <= start);
            // A piece lies within a sentence, and starts earlier if that ends too soon.
            let end = batch.offsets[next].min(start + PIECE);
            let start = batch.offsets[next - 1].max(end.saturating_sub(PIECE));
            if self.offsets.is_empty() {
                self.offsets.try_push(0)?;
            }
            self.tokens.make_room(PIECE as usize)?;
            self.tokens.extend_from_slice(&batch.tokens[start as usize..end as usize]);
            self.offsets.try_push(self.tokens.len() as u64)?;
        }
        Ok(())
    }

    fn sentences(&self) -> Sentences<'_> {
        Sentences { tokens: &self.tokens, offsets: &self.offsets }
    }
}

/// Whether all weights are of a sensible size. Good vectors have elements of a few units, as
/// learning stops where a dot product passes 6. Steps that overshoot make them grow without bound.
fn is_bounded(team: &mut Team, model: Model) -> Result<bool> {
    let matrices =
        [Some(model.inputs), model.tree.map(|it| it.outputs), model.negative.map(|it| it.outputs)];
    for matrix in matrices.into_iter().flatten() {
        if !has_small_rows(team, matrix, model.word_count(), &|row| row)? {
            return Ok(false);
        }
    }
    let Family::FastText(Subwords { rows, table, .. }) = model.family else { return Ok(true) };
    // The other buckets, which are usually most, still have their first values.
    let used = used_buckets(table, rows.rows())?;
    has_small_rows(team, rows, used.len(), &|index| used[index] as usize)
}

/// Checks the rows `row(0)` to `row(count - 1)`.
fn has_small_rows(
    team: &mut Team,
    matrix: MatrixMut,
    count: usize,
    row: &(dyn Fn(usize) -> usize + Sync),
) -> Result<bool> {
    const MOST: f32 = 1000.0;
    const ROWS_PER_TASK: usize = 4096;
    // Without an early exit, the loop over a row is vectorised.
    let is_small =
        |row: SpanMut| (0..row.len()).fold(true, |all, at| all & (row.get(at).abs() < MOST));
    #[allow(unsafe_code)]
    // SAFETY: the tasks only read.
    let matrix = unsafe { Shared::new(matrix) };
    let bounded = AtomicBool::new(true);
    team.run(count.div_ceil(ROWS_PER_TASK), &|task| {
        let mut own = task * ROWS_PER_TASK..count.min((task + 1) * ROWS_PER_TASK);
        bounded.fetch_and(own.all(|index| is_small(matrix.get().row(row(index)))), Relaxed);
        Ok(())
    })?;
    Ok(bounded.into_inner())
}

/// The buckets that any word has, each once and in rising order.
fn used_buckets(table: &NgramTable, buckets: usize) -> Result<Vec<u32>> {
    let mut bits: Vec<u64> = try_zeroed(buckets.div_ceil(64))?;
    for &bucket in (0..table.word_count() as u32).flat_map(|word| table.of(word)) {
        bits[bucket as usize / 64] |= 1 << (bucket % 64);
    }
    let mut used = Vec::new();
    for (first, mut rest) in (0..).step_by(64).zip(bits) {
        while rest != 0 {
            used.try_push(first + rest.trailing_zeros())?;
            rest &= rest - 1;
        }
    }
    Ok(used)
}
