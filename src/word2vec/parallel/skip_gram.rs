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
use super::losses::LossSum;
use super::parts::{Deal, Parts, mix};
use crate::isa::prefetch;
use crate::runtime::epochs::Tally;
use crate::runtime::{Result, Team, TryGrow, scratch, try_zeroed};
use crate::view::{Exclusive, Shared};
use crate::word2vec::kernel::{
    LEAD, Model, NegativeSampling, Pair, SHARING_PAIRS, Step, StepShape, StepState, Windows,
    train_pairs, train_sharing_pairs, with_scratch,
};

/// The pairs of an average block. More would reuse the cache better, but would train each word for
/// longer on one part alone.
const BLOCK_PAIRS: usize = 3000;
/// The most pairs of a grid, at 8 bytes each.
const MAX_PAIRS: usize = 4 << 20;
/// About how many pairs a round trains, or more if one diagonal has more.
const ROUND_PAIRS: usize = 40_000;
/// The most steps that a task draws the negatives for at once.
const STEPS: usize = 512;

/// Some positions of one batch.
struct Piece {
    batch: usize,
    positions: Range<usize>,
    pairs: usize,
    /// The batch's items if this is its last piece, or else 0.
    items: u64,
}

/// The pairs of one piece, sorted by block. Block b is `pairs[starts[b]..starts[b + 1]]`.
#[derive(Default)]
struct Sorted {
    pairs: Vec<Pair>,
    starts: Vec<u32>,
}

/// The pieces of the batches at hand, and the grid of some of them.
#[derive(Default)]
pub struct Blocks {
    pieces: Vec<Piece>,
    /// The pieces in the grid. The later ones are still to be sorted.
    grid: Range<usize>,
    /// One for each piece in the grid, and perhaps some spare ones.
    sorted: Vec<Sorted>,
    /// The diagonals that are still to be trained.
    diagonals: Range<usize>,
}

impl Blocks {
    /// Starts on new batches.
    pub fn load(&mut self, batches: &[Batch]) -> Result<()> {
        (self.grid, self.diagonals) = (0..0, 0..0);
        self.pieces.clear();
        for (index, batch) in batches.iter().enumerate() {
            for positions in batch.pieces() {
                let pairs = batch.windows().pairs_at(positions.clone());
                let items = if positions.end == batch.kept() { batch.items } else { 0 };
                self.pieces.try_push(Piece { batch: index, positions, pairs, items })?;
            }
        }
        Ok(())
    }

    /// Whether the grid has diagonals left.
    pub fn has_diagonals(&self) -> bool {
        !self.diagonals.is_empty()
    }

    /// Whether any piece has not been in a grid.
    pub fn has_pieces(&self) -> bool {
        self.grid.end < self.pieces.len()
    }

    /// Makes a grid of the next pieces, and returns the number of their positions.
    pub fn sort(&mut self, team: &mut Team, batches: &[Batch], deal: Deal) -> Result<usize> {
        // What is left is shared evenly among the grids that it takes.
        let rest = &self.pieces[self.grid.end..];
        let left: usize = rest.iter().map(|piece| piece.pairs).sum();
        let grids = left.div_ceil(MAX_PAIRS.min(BLOCK_PAIRS * deal.parts().pow(2)));
        let mut pairs = 0;
        let is_full = |piece: &Piece| {
            pairs += piece.pairs;
            grids > 1 && pairs >= left / grids
        };
        let pieces = &rest[..rest.iter().position(is_full).map_or(rest.len(), |last| last + 1)];

        self.sorted.make_room(pieces.len().saturating_sub(self.sorted.len()))?;
        self.sorted.resize_with(self.sorted.len().max(pieces.len()), Sorted::default);
        let sort = |index: usize, sorted: &mut Sorted| {
            let piece = &pieces[index];
            sorted.fill(batches[piece.batch].windows(), piece, deal)
        };
        team.for_each(&mut self.sorted[..pieces.len()], sort, &mut || ())?;
        self.grid = self.grid.end..self.grid.end + pieces.len();
        self.diagonals = 0..deal.parts();
        Ok(pieces.iter().map(|piece| piece.positions.len()).sum())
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
        let (pieces, count) = (&self.pieces[self.grid.clone()], parts.deal.parts());
        let sorted = &self.sorted[..pieces.len()];
        let pairs: usize = pieces.iter().map(|piece| piece.pairs).sum();
        let first = self.diagonals.start;
        let end = self.diagonals.end.min(first + (ROUND_PAIRS * count / pairs.max(1)).max(1));
        self.diagonals.start = end;

        // The rate falls from diagonal to diagonal, as it would have from batch to batch.
        let [earliest, latest] = [0, pieces.len() - 1].map(|at| &batches[pieces[at].batch]);
        let fall = (earliest.alpha - latest.alpha) / (count - 1) as f32;
        let seed = mix(earliest.seed, pieces[0].positions.start as u64);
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
            let draw = parts.sampler(target_part, mix(seed, index as u64));
            loss.add(match shared {
                true => block.train_sharing(weights.get(), draw)?,
                false => block.train(weights.get(), draw)?,
            });
            Ok(())
        };
        team.run_phases(end - first, count, &task, meanwhile)?;

        let items: u64 = pieces.iter().map(|piece| piece.items).sum();
        let done_before = |diagonal: usize| items * diagonal as u64 / count as u64;
        Ok(Tally { items: done_before(end) - done_before(first), loss: loss.total() })
    }
}

impl Sorted {
    /// A counting sort, which keeps the order of the text within each block.
    fn fill(&mut self, windows: Windows, piece: &Piece, deal: Deal) -> Result<()> {
        let count = deal.parts();
        if self.pairs.len() < piece.pairs {
            self.pairs = vec![];
            self.pairs = try_zeroed(piece.pairs + piece.pairs / 16)?;
        }
        self.starts.clear();
        self.starts.make_room(count * count + 2)?;
        self.starts.resize(count * count + 2, 0);
        let (words, starts) = (windows.words, &mut self.starts[..]);
        scratch::with(words.len() + 3 * piece.pairs, |scratch: &mut [u32]| {
            let (parts, listed) = scratch.split_at_mut(words.len());
            let listed: &mut [[u32; 3]] = listed.as_chunks_mut().0;
            for (part, &word) in parts.iter_mut().zip(words) {
                *part = deal.part_of(word) as u32;
            }
            // Block b is counted two places on. Summing turns place b + 1 into its start, and
            // filling moves that to its end, which is the start of the next.
            let mut len = 0;
            for target in piece.positions.clone() {
                let [left, right] = windows.reaches[target].map(|reach| reach as usize);
                for other in target - left..target + right {
                    let input = other + usize::from(other >= target);
                    listed[len] =
                        [words[input], words[target], parts[input] * count as u32 + parts[target]];
                    len += 1;
                }
            }
            for &[_, _, block] in &*listed {
                starts[block as usize + 2] += 1;
            }
            for block in 1..starts.len() {
                starts[block] += starts[block - 1];
            }
            for &[input, target, block] in &*listed {
                let next = &mut starts[block as usize + 1];
                self.pairs[*next as usize] = Pair { input, target };
                *next += 1;
            }
        })
    }

    fn block(&self, index: usize) -> &[Pair] {
        &self.pairs[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

/// One block of a grid. Each piece holds a run of its pairs.
struct Block<'a> {
    sorted: &'a [Sorted],
    index: usize,
    alpha: f32,
    with_loss: bool,
}

impl Block<'_> {
    /// Trains the pairs, each with negatives of its own. It returns the loss, if that is wanted.
    fn train(
        &self,
        (model, sampling): (Model, NegativeSampling),
        draw: impl Fn(usize) -> [u32; 2],
    ) -> Result<Option<f64>> {
        let shape = StepShape::new(sampling.draws);
        let room =
            (STEPS / shape.steps).max(1) * shape.steps * size_of::<Step>() / size_of::<u32>();
        with_scratch(model, room, |[work], scratch| {
            let steps: &mut [Step] = bytemuck::cast_slice_mut(scratch);
            let (mut loss, mut drawn) = (self.with_loss.then_some(0.0), 0);
            self.in_runs(steps.len() / shape.steps, |pairs| {
                let steps = &mut steps[..pairs.len() * shape.steps];
                for (pair, steps) in pairs.iter().zip(steps.chunks_exact_mut(shape.steps)) {
                    shape.fill(steps, pair.input, pair.target, |number| draw(drawn + number));
                    drawn += shape.draws();
                }
                let state = StepState::new(Exclusive, self.alpha, loss, work);
                loss = train_pairs(model, sampling.outputs, (shape, steps), state);
            });
            loss
        })
    }

    /// [`Self::train`] with shared negatives.
    fn train_sharing(
        &self,
        (model, sampling): (Model, NegativeSampling),
        draw: impl Fn(usize) -> [u32; 2],
    ) -> Result<Option<f64>> {
        let sets = (STEPS / SHARING_PAIRS.max(sampling.draws)).max(1);
        with_scratch(model, sets * sampling.draws + LEAD + 1, |[work], samples| {
            let (mut loss, mut drawn) = (self.with_loss.then_some(0.0), 0);
            self.in_runs(sets * SHARING_PAIRS, |pairs| {
                let samples =
                    &mut samples[..(pairs.len().div_ceil(SHARING_PAIRS) * sampling.draws + LEAD)
                        .next_multiple_of(2)];
                for two in samples.as_chunks_mut().0 {
                    *two = draw(drawn);
                    drawn += 1;
                }
                let state = StepState::new(Exclusive, self.alpha, loss, work);
                loss = train_sharing_pairs(model, sampling, pairs, samples, state);
            });
            loss
        })
    }

    /// Calls `visit` with all the pairs, `len` at a time. That is at most [`STEPS`].
    fn in_runs(&self, len: usize, mut visit: impl FnMut(&[Pair])) {
        let runs = self.sorted.iter().map(|sorted| sorted.block(self.index));
        for run in runs.clone() {
            run.iter().step_by(8).take(16).for_each(|pair| prefetch::<2>(pair));
        }
        let (mut pairs, mut held) = ([Pair::default(); STEPS], 0);
        for mut run in runs {
            while let Some(now) =
                run.split_off(..run.len().min(len - held)).filter(|it| !it.is_empty())
            {
                pairs[held..][..now.len()].copy_from_slice(now);
                held += now.len();
                if held == len {
                    visit(&pairs[..std::mem::take(&mut held)]);
                }
            }
        }
        visit(&pairs[..held]);
    }
}
