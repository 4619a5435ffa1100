//! Detects a run that has diverged.
//!
//! The running loss does not show it. As in gensim, that loss leaves out each product beyond the
//! sigmoid's table, so it even falls once the steps overshoot. Instead, the exact loss is measured
//! on a sample of the corpus.

use std::f64::consts::LN_2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::runtime::{Result, Team, TryGrow, require};
use crate::view::{Shared, SpanMut};
use crate::word2vec::kernel::{Model, Sentences, mean_log_loss};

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
    const MOST: f32 = 1000.0;
    const ROWS_PER_TASK: usize = 4096;
    // Without an early exit, the loop over a row is vectorised.
    let is_small =
        |row: SpanMut| (0..row.len()).fold(true, |all, at| all & (row.get(at).abs() < MOST));
    let matrices =
        [Some(model.inputs), model.tree.map(|it| it.outputs), model.negative.map(|it| it.outputs)];
    #[allow(unsafe_code)]
    // SAFETY: the tasks only read.
    let matrices = unsafe { Shared::new(matrices) };
    let (words, bounded) = (model.word_count(), AtomicBool::new(true));
    team.run(words.div_ceil(ROWS_PER_TASK), &|task| {
        let rows = task * ROWS_PER_TASK..words.min((task + 1) * ROWS_PER_TASK);
        for matrix in matrices.get().into_iter().flatten() {
            bounded.fetch_and(rows.clone().all(|row| is_small(matrix.row(row))), Relaxed);
        }
        Ok(())
    })?;
    Ok(bounded.into_inner())
}
