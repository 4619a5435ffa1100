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
//!
//! Doc2Vec's pairs of a tag and a word are sorted likewise, and follow a block's pairs of words.

use std::ops::Range;

use super::batch::Batch;
use super::block::Block;
use super::losses::LossSum;
use super::parts::{Parts, step_shape};
use super::sorted::{InputKind, Sorted};
use super::subwords::Sums;
use crate::runtime::epochs::Tally;
use crate::runtime::{Result, Team, TryGrow};
use crate::view::Shared;
use crate::word2vec::corpus::BATCH_WORDS;
use crate::word2vec::kernel::{Architecture, Family, InputRows, Model, NegativeSampling, mix};

/// The pairs of an average block. More would reuse the cache better, but would train each word for
/// longer on one part alone.
const BLOCK_PAIRS: usize = 3000;
/// The most pairs of a grid, at 8 bytes each.
const MAX_PAIRS: usize = 4 << 20;
/// About the most segments of a grid of Doc2Vec. A tag is trained in just one grid of each epoch, and
/// the further its steps are spread, the less its vector resembles an inferred one.
const TAGGED_SEGMENTS: usize = 4;
/// A round takes diagonals until it has about this many pairs, or this many items. A grid is kept so
/// small that one diagonal has at most about twice those items.
const ROUND_PAIRS: usize = 40_000;
const ROUND_ITEMS: u64 = BATCH_WORDS as u64;

/// Some positions of one batch.
struct Segment {
    batch: usize,
    positions: Range<usize>,
    /// The pairs of each [`InputKind`].
    pairs: [usize; 2],
    /// The batch's items if this is its last segment, or else 0.
    items: u64,
}

impl Segment {
    fn all_pairs(&self) -> usize {
        self.pairs.iter().sum()
    }
}

const KINDS: [InputKind; 2] = [InputKind::Words, InputKind::Tags];

/// The segments of the batches at hand, and the grid of some of them.
#[derive(Default)]
pub struct Blocks {
    segments: Vec<Segment>,
    /// The segments in the grid. The later ones are still to be sorted.
    grid: Range<usize>,
    /// One for each segment in the grid, and perhaps some spare ones.
    sorted: Vec<[Sorted; 2]>,
    /// What is still to be trained of the grid: its diagonals, or for FastText its segments.
    left: Range<usize>,
    sums: Sums,
}

impl Blocks {
    /// Starts on new batches.
    pub fn load(&mut self, batches: &[Batch]) -> Result<()> {
        (self.grid, self.left) = (0..0, 0..0);
        self.segments.clear();
        for (index, batch) in batches.iter().enumerate() {
            for positions in batch.segments() {
                let windows = batch.windows();
                let pairs =
                    [windows.pairs_at(positions.clone()), windows.tag_pairs_at(positions.clone())];
                let items = if positions.end == batch.kept() { batch.items } else { 0 };
                self.segments.try_push(Segment { batch: index, positions, pairs, items })?;
            }
        }
        Ok(())
    }

    /// Whether any of the grid is still to be trained.
    pub fn has_grid(&self) -> bool {
        !self.left.is_empty()
    }

    /// Whether any segment has not been in a grid.
    pub fn has_segments(&self) -> bool {
        self.grid.end < self.segments.len()
    }

    /// Makes a grid of the next segments, and returns the number of their positions.
    pub fn sort(
        &mut self,
        team: &mut Team,
        (model, sampling): (&Model, &NegativeSampling),
        batches: &[Batch],
        parts: &Parts,
    ) -> Result<usize> {
        let (deal, is_apart) = (parts.deal, step_shape(model, sampling).is_apart);
        // What is left is shared evenly among the grids that it takes.
        let rest = &self.segments[self.grid.end..];
        let pairs_left: usize = rest.iter().map(Segment::all_pairs).sum();
        let items_left: u64 = rest.iter().map(|segment| segment.items).sum();
        let by_pairs = pairs_left.div_ceil(MAX_PAIRS.min(BLOCK_PAIRS * deal.parts().pow(2)));
        let grids =
            by_pairs.max(items_left.div_ceil(2 * ROUND_ITEMS * deal.parts() as u64) as usize);
        let has_tags = matches!(model.family, Family::Doc2Vec(_));
        let grids = if has_tags { grids.max(rest.len().div_ceil(TAGGED_SEGMENTS)) } else { grids };
        let (mut pairs, mut items) = (0, 0);
        let is_full = |segment: &Segment| {
            (pairs, items) = (pairs + segment.all_pairs(), items + segment.items);
            grids > 1 && (pairs > pairs_left / grids || items > items_left / grids as u64)
        };
        let segments = &rest[..rest.iter().position(is_full).map_or(rest.len(), |last| last + 1)];

        self.sorted.make_room(segments.len().saturating_sub(self.sorted.len()))?;
        self.sorted.resize_with(self.sorted.len().max(segments.len()), Default::default);
        let sort = |index: usize, sorted: &mut [Sorted; 2]| {
            let Segment { batch, positions, pairs, .. } = &segments[index];
            for kind in KINDS {
                let (inputs, pairs) = ((batches[*batch].windows(), kind), pairs[kind as usize]);
                let seed = mix(batches[*batch].seed, (2 * positions.start + kind as usize) as u64);
                sorted[kind as usize].fill(
                    inputs,
                    (positions.clone(), pairs),
                    parts,
                    is_apart.then_some(seed),
                )?;
            }
            Ok(())
        };
        team.for_each(&mut self.sorted[..segments.len()], sort, None)?;
        self.grid = self.grid.end..self.grid.end + segments.len();
        let has_subwords = matches!(model.family, Family::FastText(_));
        self.left = 0..if has_subwords { segments.len() } else { deal.parts() };
        Ok(segments.iter().map(|segment| segment.positions.len()).sum())
    }

    /// Trains the next diagonals of the grid, or for FastText the next segment.
    pub fn train(
        &mut self,
        team: &mut Team,
        (model, sampling): (Model, NegativeSampling),
        parts: &Parts,
        batches: &[Batch],
        with_loss: bool,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<Tally<f64>> {
        let (segments, count) = (&self.segments[self.grid.clone()], parts.deal.parts());
        let sorted = &self.sorted[..segments.len()];
        let grid = Grid { segments, sorted, batches, sampling, parts, with_loss };
        let first = self.left.start;
        if let Family::FastText(subwords) = model.family {
            self.left.start += 1;
            let Segment { batch, positions, items, .. } = &segments[first];
            let grid =
                Grid { segments: &segments[first..][..1], sorted: &sorted[first..][..1], ..grid };
            let text = (&batches[*batch], positions.clone());
            let loss = self.sums.train(team, (model, subwords), text, |team, summed| {
                grid.train(team, summed.model, summed.row_of_word, 0..count, meanwhile)
            })?;
            return Ok(Tally { items: *items, loss });
        }
        let pairs: usize = segments.iter().map(Segment::all_pairs).sum();
        let items: u64 = segments.iter().map(|segment| segment.items).sum();
        let by_items = (ROUND_ITEMS * count as u64 / items.max(1)) as usize;
        let end = count.min(first + by_items.min(ROUND_PAIRS * count / pairs.max(1)).max(1));
        self.left.start = end;
        let loss = grid.train(team, model, &[], first..end, meanwhile)?;
        let done_before = |diagonal: usize| items * diagonal as u64 / count as u64;
        Ok(Tally { items: done_before(end) - done_before(first), loss })
    }
}

/// Some segments, whose pairs are sorted.
#[derive(Clone, Copy)]
struct Grid<'a> {
    segments: &'a [Segment],
    sorted: &'a [[Sorted; 2]],
    batches: &'a [Batch],
    sampling: NegativeSampling<'a>,
    parts: &'a Parts,
    with_loss: bool,
}

impl Grid<'_> {
    /// Trains some diagonals, and returns their loss. See [`Block`] for `row_of_word`.
    fn train(
        self,
        team: &mut Team,
        model: Model,
        row_of_word: &[u32],
        diagonals: Range<usize>,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<f64> {
        let Self { segments, sorted, batches, sampling, parts, with_loss } = self;
        let count = parts.deal.parts();
        let pairs =
            KINDS.map(|kind| segments.iter().map(|it| it.pairs[kind as usize]).sum::<usize>());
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
            let diagonal = diagonals.start + phase;
            let input_part = (target_part ^ diagonal ^ seed as usize) % count;
            let index = input_part * count + target_part;
            let alpha = earliest.alpha - fall * diagonal as f32;
            parts.warm_up(target_part, (pairs[0] + pairs[1]) / count.pow(2));
            for kind in KINDS.into_iter().filter(|&kind| pairs[kind as usize] > 0) {
                let (mut model, sampling) = weights.get();
                if let (InputKind::Tags, Family::Doc2Vec(InputRows { rows, locks })) =
                    (kind, model.family)
                {
                    (model.inputs, model.locks) = (rows, locks);
                }
                let block = Block { sorted, kind, row_of_word, index, alpha, with_loss };
                let stream = index + kind as usize * count.pow(2);
                let draw = parts.sampler(target_part, mix(seed, stream as u64));
                loss.add(match model.architecture {
                    Architecture::SkipGram { shared: true }
                        if !step_shape(&model, &sampling).is_apart =>
                    {
                        block.train_sharing((model, sampling), draw)?
                    }
                    _ => block.train((model, sampling), draw)?,
                });
            }
            Ok(())
        };
        team.run_phases(diagonals.len(), count, &task, meanwhile)?;
        Ok(loss.total())
    }
}
