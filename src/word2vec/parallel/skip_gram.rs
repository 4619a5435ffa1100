//! Skip-gram in blocks (after Zhu et al., 2019).
//!
//! The pairs of a stretch of text are sorted into a *grid* of P x P blocks, by the parts of their
//! input and their target. The P blocks of a *diagonal* share no row, so they are trained at once,
//! and the diagonals follow each other. A block uses the rows of only two parts, which stay in the
//! cache. That makes even one thread faster.
//!
//! ```text
//!                  target's part
//!                   0  1  2  3
//!              0  | a  b  c  d |     the blocks of diagonal `a` go first,
//!   input's    1  | b  a  d  c |     then those of `b`, and so on
//!   part       2  | c  d  a  b |
//!              3  | d  c  b  a |
//! ```
//!
//! A task keeps its column, because a step uses six times as many output rows as input rows.

use std::ops::Range;

use super::batch::Batch;
use super::block::Block;
use super::losses::LossSum;
use super::parts::{Deal, Parts};
use super::sorted::Sorted;
use crate::runtime::epochs::Tally;
use crate::runtime::{Result, Team, TryGrow};
use crate::view::Shared;
use crate::word2vec::corpus::BATCH_WORDS;
use crate::word2vec::kernel::{Model, NegativeSampling, mix};

/// The pairs of an average block. More would reuse the cache better, but would train each word for
/// longer on one part alone.
const BLOCK_PAIRS: usize = 3000;
/// The most pairs of a grid, at 8 bytes each.
const MAX_PAIRS: usize = 4 << 20;
/// A round takes diagonals until it has about this many pairs, or this many items. A grid is kept so
/// small that one diagonal has at most about twice those items.
const ROUND_PAIRS: usize = 40_000;
const ROUND_ITEMS: u64 = BATCH_WORDS as u64;

/// Some positions of one batch.
struct Segment {
    batch: usize,
    positions: Range<usize>,
    pairs: usize,
    /// The batch's items if this is its last segment, or else 0.
    items: u64,
}

/// The segments of the batches at hand, and the grid of some of them.
#[derive(Default)]
pub struct Blocks {
    segments: Vec<Segment>,
    /// The segments in the grid. The later ones are still to be sorted.
    grid: Range<usize>,
    /// One for each segment in the grid, and perhaps some spare ones.
    sorted: Vec<Sorted>,
    /// The diagonals that are still to be trained.
    diagonals: Range<usize>,
}

impl Blocks {
    /// Starts on new batches.
    pub fn load(&mut self, batches: &[Batch]) -> Result<()> {
        (self.grid, self.diagonals) = (0..0, 0..0);
        self.segments.clear();
        for (index, batch) in batches.iter().enumerate() {
            for positions in batch.segments() {
                let pairs = batch.windows().pairs_at(positions.clone());
                let items = if positions.end == batch.kept() { batch.items } else { 0 };
                self.segments.try_push(Segment { batch: index, positions, pairs, items })?;
            }
        }
        Ok(())
    }

    /// Whether the grid has diagonals left.
    pub fn has_diagonals(&self) -> bool {
        !self.diagonals.is_empty()
    }

    /// Whether any segment has not been in a grid.
    pub fn has_segments(&self) -> bool {
        self.grid.end < self.segments.len()
    }

    /// Makes a grid of the next segments, and returns the number of their positions.
    pub fn sort(&mut self, team: &mut Team, batches: &[Batch], deal: Deal) -> Result<usize> {
        // What is left is shared evenly among the grids that it takes.
        let rest = &self.segments[self.grid.end..];
        let pairs_left: usize = rest.iter().map(|segment| segment.pairs).sum();
        let items_left: u64 = rest.iter().map(|segment| segment.items).sum();
        let by_pairs = pairs_left.div_ceil(MAX_PAIRS.min(BLOCK_PAIRS * deal.parts().pow(2)));
        let grids =
            by_pairs.max(items_left.div_ceil(2 * ROUND_ITEMS * deal.parts() as u64) as usize);
        let (mut pairs, mut items) = (0, 0);
        let is_full = |segment: &Segment| {
            (pairs, items) = (pairs + segment.pairs, items + segment.items);
            grids > 1 && (pairs > pairs_left / grids || items > items_left / grids as u64)
        };
        let segments = &rest[..rest.iter().position(is_full).map_or(rest.len(), |last| last + 1)];

        self.sorted.make_room(segments.len().saturating_sub(self.sorted.len()))?;
        self.sorted.resize_with(self.sorted.len().max(segments.len()), Sorted::default);
        let sort = |index: usize, sorted: &mut Sorted| {
            let segment = &segments[index];
            sorted.fill(
                batches[segment.batch].windows(),
                segment.positions.clone(),
                segment.pairs,
                deal,
            )
        };
        team.for_each(&mut self.sorted[..segments.len()], sort, &mut || ())?;
        self.grid = self.grid.end..self.grid.end + segments.len();
        self.diagonals = 0..deal.parts();
        Ok(segments.iter().map(|segment| segment.positions.len()).sum())
    }

    /// Trains the next diagonals of the grid.
    pub fn train(
        &mut self,
        team: &mut Team,
        (model, sampling, shared): (Model, NegativeSampling, bool),
        parts: &Parts,
        batches: &[Batch],
        with_loss: bool,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<Tally<f64>> {
        let (segments, count) = (&self.segments[self.grid.clone()], parts.deal.parts());
        let sorted = &self.sorted[..segments.len()];
        let pairs: usize = segments.iter().map(|segment| segment.pairs).sum();
        let items: u64 = segments.iter().map(|segment| segment.items).sum();
        let first = self.diagonals.start;
        let by_items = (ROUND_ITEMS * count as u64 / items.max(1)) as usize;
        let end = count.min(first + by_items.min(ROUND_PAIRS * count / pairs.max(1)).max(1));
        self.diagonals.start = end;

        // The rate falls from diagonal to diagonal, as it would have from batch to batch.
        let [earliest, latest] = [0, segments.len() - 1].map(|at| &batches[segments[at].batch]);
        let fall = (earliest.alpha - latest.alpha) / (count - 1) as f32;
        let seed = mix(earliest.seed, segments[0].positions.start as u64);
        #[allow(unsafe_code)]
        // SAFETY: a block uses the input rows of one part and the output rows of one part, and no
        // two blocks of a diagonal have the same.
        let weights = unsafe { Shared::new((model, sampling)) };
        let loss = LossSum::default();
        let task = |phase: usize, target_part: usize| {
            let diagonal = first + phase;
            let input_part = (target_part ^ diagonal ^ seed as usize) % count;
            let index = input_part * count + target_part;
            let alpha = earliest.alpha - fall * diagonal as f32;
            let block = Block { sorted, index, alpha, with_loss };
            parts.warm_up(target_part);
            let draw = parts.sampler(target_part, mix(seed, index as u64));
            loss.add(match shared {
                true => block.train_sharing(weights.get(), draw)?,
                false => block.train(weights.get(), draw)?,
            });
            Ok(())
        };
        team.run_phases(end - first, count, &task, meanwhile)?;

        let done_before = |diagonal: usize| items * diagonal as u64 / count as u64;
        Ok(Tally { items: done_before(end) - done_before(first), loss: loss.total() })
    }
}
